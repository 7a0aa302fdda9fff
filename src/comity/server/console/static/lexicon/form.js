// Adding a term, or changing one.

import { address, api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { chatLines, tamed } from "../lib/message.js";
import { field, form, select } from "../lib/parts.js";
import { paced } from "../lib/timing.js";
import { toast } from "../lib/toast.js";
import { counted, duration, moment, normName, now, number } from "../lib/words.js";

const STATES = { active: "Active", blocked: "Blocked", allowed: "Allowed" };
const MEANINGS = {
  active: "It flags every message that holds it.",
  blocked: "It never matches, and is never proposed again.",
  allowed: "It is hidden from the model too, so it cannot cause a flag.",
};
const LIFETIMES = [3600, 7200, 86_400, 604_800, 30 * 86_400];

/** Its value is the seconds that a term lasts, or empty. */
export const expiry = () =>
  select({ name: "lasts", "aria-label": "Expiry" }, [["", "No expiry"], ...LIFETIMES.map((seconds) => [seconds, `For ${duration(seconds)}`])]);

export async function putTerm({ term, channel, state, norm, lasts }) {
  const stored = await api.put("v1/terms", { term, channel, state, norm, until: lasts ? now() + Number(lasts) : null });
  toast(`“${tamed(stored.term)}” is ${state}${stored.until ? ` until ${moment(stored.until)}` : ""}`);
}

export async function pastMatches(term, channel) {
  const { total, searched, messages } = await api.get("v1/terms/matches", { term, channel });
  const summary = `It matches ${number(total)} of the last ${counted(searched, "message")}.`;
  return [h("p.soft", summary), total > 0 && h(".matches", { tabindex: 0 }, chatLines(messages, { phrase: term }))];
}

export function termForm(page, norms, channels) {
  const [matches, note, meaning] = [h(".stack"), h("p.notice.accent"), h("span")];
  const term = h("input", { name: "term", required: true, maxlength: 200, autocomplete: "off", autocapitalize: "off" });
  const state = select({ name: "state" }, Object.entries(STATES));
  const norm = select({ name: "norm", value: "harassment" }, norms.map((name) => [name, normName(name)]));
  const places = [["", "Everywhere"], ...channels.map(({ name }) => [name, name])];
  const channel = select({ name: "channel", value: page.channel }, places);
  const lasts = expiry();

  const showMatches = paced(async () => {
    const written = term.value.trim();
    fill(matches, written && (await pastMatches(written, channel.value).catch(() => null)));
  }, (taken) => Math.max(500, 2 * taken));

  function explain() {
    fill(meaning, MEANINGS[state.value]);
    norm.disabled = state.value !== "active";
  }

  async function submit(values) {
    await putTerm(values);
    term.value = lasts.value = "";
    fill(note);
    showMatches();
  }

  const fields = h(".pairs", field("State", state), field("Norm", norm), field("Where", channel), field("Expiry", lasts));
  const element = form(submit, note, field("Word or phrase", term), fields, h(".row", h("small.soft.grow", meaning), h("button.primary", "Save term")), matches);
  state.addEventListener("change", explain);
  for (const control of [term, channel]) control.addEventListener("input", showMatches);
  explain();

  function edit(found) {
    [term.value, state.value, norm.value, channel.value] = [found.term, found.state, found.norm, found.channel];
    explain();
    showMatches();
    state.focus();
  }

  /** Open the term that flagged a message in a channel. One that is not stored may stand in the rules. */
  function find(written, where, stored) {
    const own = (place) => stored.find((one) => one.term === written && one.channel === place);
    const found = own(where) ?? own("");
    const rules = h("a", { href: `#/${address("rules", { find: written, channel: where })}` }, "the rules");
    fill(note, !found && ["This term is not stored here. Allow it below or, if it stands in ", rules, ", change it there."]);
    edit(found ?? { term: written, state: "allowed", norm: "harassment", channel: where });
  }

  return { element, edit, find };
}
