// One version of a community's model: what became of it, its figures, and what can be done with it.

import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { button, tag } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { counted, moment, normName, number } from "../lib/words.js";

const STATES = {
  live: ["live", "good"],
  waiting: ["waiting for the owner", "warn"],
  replaced: ["replaced"],
  refused: ["did not go live"],
  "rolled back": ["rolled back", "danger"],
  dropped: ["dropped"],
  "other base": ["for another base model"],
};
const share = (value) => `${(100 * value).toFixed(1)}%`;
// The last of each is 1 where more is better, and -1 where less is.
const FIGURES = [
  ["loss", "Held back: loss", (value) => value.toFixed(3), -1],
  ["wrong", "Held back: wrong", number, -1],
  ["general_auc", "General set: AUC", (value) => (100 * value).toFixed(1), 0],
  ["general_right", "General set: right", share, 0],
  ["chat_flagged", "Ordinary chat flagged", share, 0],
];

function figures(given) {
  return FIGURES.filter(([key]) => given[key]).map(([key, label, spell, better]) => {
    const [before, after] = given[key];
    const tone = ["danger", null, "good"][1 + Math.sign(better * (after - before))];
    return h("div", h("dt", label), h("dd", `${spell(before)} → `, h("strong", { class: tone }, spell(after))));
  });
}

function basis({ figures: { decisions, held_back, scores = [], thresholds }, approver, repairs }) {
  const learned = scores.map((name, at) => `${normName(name)} (threshold ${thresholds[at].toFixed(2)})`);
  return [
    `From ${counted(decisions, "decision")}, ${number(held_back)} of them held back.`,
    learned.length > 0 && ` Refitted: ${learned.join(", ")}.`,
    repairs > 0 && ` Fitted again ${counted(repairs, "time")}, without decisions that were taken back.`,
    approver && ` Approved by ${approver}.`,
  ];
}

async function approve(version, model) {
  const bearing = model.needs_approval ? "trigger the actions in the rules, and give" : "give";
  const question = h("p", `It will ${bearing} this community's Perspective scores. Thresholds that a site has tuned may need another look.`);
  const submit = () => api.post(`v1/models/${version.id}/approval`);
  if (await ask(`Approve version ${version.id}?`, question, { label: "Approve", submit })) toast(`Approved version ${version.id}`);
}

async function rollBack(version) {
  await api.post(`v1/models/${version.id}/rollback`);
  toast(`Rolled back version ${version.id}`);
}

export function versionCard(version, model, page) {
  const { id, state, approver } = version;
  const current = state === "live" || state === "waiting";
  const actions = [
    page.isOwner && current && !approver && button("Approve", () => approve(version, model), state === "waiting" ? "primary" : null),
    (current || id === model.approved) && (page.isOwner || !approver) && button(state === "waiting" ? "Discard" : "Roll back", () => rollBack(version)),
  ];
  return h(
    "article.card.version",
    { class: current && state, "aria-label": `Version ${id}` },
    h(".row", h("h2", `Version ${id}`), tag(...STATES[state]), id === model.approved && tag("Perspective", "accent"), h("time", moment(version.created)), h(".row", actions)),
    h("p", version.reason),
    h("p.soft", basis(version)),
    h("dl", figures(version.figures)),
  );
}
