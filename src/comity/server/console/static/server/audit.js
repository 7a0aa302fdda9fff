import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { tamed } from "../lib/message.js";
import { button, table } from "../lib/parts.js";
import { moment } from "../lib/words.js";

const PAGE = 100;
const spelled = (value) => (typeof value === "object" && !Array.isArray(value) ? JSON.stringify(value) : [value].flat().join(", "));

function row({ time, actor, action, channel, detail }) {
  const details = Object.entries(detail).filter(([, value]) => value != null).map(([key, value]) => `${key} ${spelled(value)}`);
  const more = tamed([channel && `in ${channel}`, ...details].filter(Boolean).join(" · "));
  return [h("small.soft", moment(time)), h("bdi", tamed(actor)), [action, " ", h("bdi.soft", more)]];
}

/** A page of entries at a time, the newest first. */
export function auditLog() {
  const element = h(".stack");

  async function load(before) {
    const entries = await api.get("v1/audit", { before });
    const older = entries.length === PAGE && button("Older", () => load(entries.at(-1).id));
    fill(element, h(".row", before && button("Newest", () => load()), older), table(["When", "Who", "Did"], entries.map(row)));
    element.firstChild.hidden = !before && !older;
  }

  return { element, load };
}
