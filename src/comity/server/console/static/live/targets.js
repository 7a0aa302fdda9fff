// Whom a bulk action will reach, shown before anything is sent.

import { api } from "../lib/api.js";
import { ask, tell } from "../lib/dialog.js";
import { h, styles } from "../lib/dom.js";
import { name, shaded } from "../lib/message.js";
import { tag } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { counted } from "../lib/words.js";
import { deed } from "./wording.js";

await styles(import.meta.resolve("./live.css"));

export function reach(targets) {
  const spared = targets.filter((one) => one.spared).length;
  return `${counted(targets.length - spared, "account")}${spared ? `, sparing ${spared}` : ""}`;
}

function row({ message, count, spared, kind, seconds }) {
  const fate = spared ? tag(`spared: ${spared.replace("_", " ")}`, "good") : kind && tag(deed(kind, seconds), "warn");
  return h("li", h("p", name(message.author), " ", h("span.soft", shaded(message.text, [], 80), count > 1 && ` (${count})`)), fate);
}

export const targetList = (targets) =>
  targets.length > 0 && h("ul.reached", targets.toSorted((a, b) => !a.spared - !b.spared).map(row));

/** Ask whether to do what the rules proposed during an alarm, in a whole channel or for one item. */
export async function approveHeld(channel, item) {
  const { targets, upto } = await api.get(`v1/live/${channel}/held`, { item });
  const title = "What the rules proposed";
  if (targets.every(({ spared }) => spared)) {
    return tell(title, h("p", "Nothing is left to carry out. Anyone who is spared waits in the queue."), targetList(targets));
  }
  const about = h("p", "This acts on ", h("strong", reach(targets)), ` in ${channel}. Enter carries it out.`);
  const submit = () => api.post(`v1/live/${channel}/held`, { upto, item });
  const approved = await ask(title, [about, targetList(targets)], { label: "Carry out", submit });
  if (approved) toast(`Acting on ${counted(approved.accounts, "account")}`);
}
