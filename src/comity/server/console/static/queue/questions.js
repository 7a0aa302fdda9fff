// What a moderator is asked before some actions. Each gives nothing if they cancel.

import { api } from "../lib/api.js";
import { ask, dialog } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { chatLines, name, shaded } from "../lib/message.js";
import { button, tag } from "../lib/parts.js";
import { stream } from "../lib/stream.js";
import { paced } from "../lib/timing.js";
import { counted, duration, normName } from "../lib/words.js";
import { needsCare } from "./wording.js";

const LENGTHS = [60, 600, 3600, 86_400, 604_800];
const USUAL_LENGTH = 600;
export const VERBS = { approve: "Approve", remove: "Remove", warn: "Warn", timeout: "Time out", ban: "Ban" };

function askLength({ message }) {
  const suggested = message.verdict.seconds ?? USUAL_LENGTH;
  const lengths = [...new Set([...LENGTHS, suggested])];
  return dialog("Time out for how long?", (close) => {
    const choice = (seconds, at) => {
      const properties = { class: seconds === suggested && "primary", autofocus: seconds === suggested };
      return h("button", { ...properties, onclick: () => close(seconds) }, duration(seconds), h("kbd", at + 1));
    };
    const onkeydown = ({ key }) => lengths[key - 1] && close(lengths[key - 1]);
    const choices = h(".choices", lengths.map(choice), button("Cancel", () => close(), "quiet"));
    return h(".stack", { onkeydown }, chatLines([message]), choices);
  });
}

/** Everyone whom the action would hit. The list grows with the wave, and an account can be taken out. */
async function confirmWave(item, label) {
  const [summary, list] = [h("p"), h(".targets")];
  const spare = ({ account }) => api.post(`console/waves/${item.id}/spared`, { account }).then(show);
  const row = (one) =>
    h(
      ".row",
      name(one.author),
      [...one.roles, one.regular && "regular"].map((role) => role && tag(role, "warn")),
      h("span.soft.grow", shaded(one.text, [], 80)),
      button("Take out", () => spare(one), "small"),
    );
  // Rows are only added at the end, so that none moves under the pointer.
  const rows = new Map();
  async function show() {
    const [accounts, sent] = await Promise.all([api.get(`console/waves/${item.id}`), api.get(`v1/queue/${item.id}/actions`)]);
    const spared = sent.reach === "acting" ? sent.targets.filter((one) => one.spared).length : 0;
    const sparing = spared > 0 && `, sparing ${spared}: regulars and those with a role`;
    const held = new Set(accounts.map(({ account }) => account));
    for (const [account, element] of rows) element.hidden = !held.has(account);
    for (const one of accounts) if (!rows.has(one.account)) rows.set(one.account, list.appendChild(row(one)));
    fill(summary, "This acts on ", h("strong", counted(accounts.length - spared, "account")), sparing, ". One that you take out comes back as an item of its own.");
  }
  await show();
  const [refresh, open] = [paced(show, 300), new AbortController()];
  stream.addEventListener("item", ({ detail }) => detail.item.id === item.id && refresh(), { signal: open.signal });
  return ask(`${label}: the whole wave`, [summary, list], { label }).finally(() => open.abort());
}

/** The body of the decision, once any questions about it are answered. */
export async function settleAction(item, action) {
  const punishes = !["approve", "remove"].includes(action);
  if (punishes && needsCare(item)) {
    const warning = h("p.notice.care", "This person may be at risk. A punishment can cut them off from help.");
    if (!(await ask("Punish someone who may need care?", warning, { label: "Go on", cautious: true }))) return;
  }
  const seconds = action === "timeout" ? await askLength(item) : null;
  if (action === "timeout" && !seconds) return;
  const label = VERBS[action] + (seconds ? ` for ${duration(seconds)}` : "");
  // A wave with one message may have more by the time of the answer.
  if (item.wave && action !== "approve") {
    if (!(await confirmWave(item, label))) return;
  } else if (action === "ban" && !(await ask("Ban this user?", chatLines([item.message]), { label }))) return;
  return { action, seconds };
}

export async function relabel(item) {
  const norms = [...new Set([...(await api.get("console/norms")), ...item.norms])];
  const box = (norm) => h("label.check", h("input", { type: "checkbox", name: norm, checked: item.norms.includes(norm) }), normName(norm));
  const boxes = h(".norms", { onkeydown }, norms.toSorted((a, b) => normName(a).localeCompare(normName(b))).map(box));

  function onkeydown(event) {
    const labels = [...boxes.children];
    const at = labels.indexOf(event.target.parentNode);
    const onward = [...labels.slice(at + 1), ...labels.slice(0, at + 1)];
    const next = { ArrowDown: onward[0], ArrowUp: onward.at(-2) }[event.key];
    (next ?? onward.find((label) => label.textContent[0] === event.key))?.control.focus();
  }

  const hint = h("small.soft.for-keys", "A letter or an arrow moves, Space ticks, and Enter saves.");
  const submit = (values) => api.put(`v1/queue/${item.id}/norms`, { norms: Object.keys(values) });
  return ask("Which norms does it break?", [boxes, hint], { label: "Relabel", submit });
}
