// The verdicts on recent chat that a change would alter.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { chatLine } from "../lib/message.js";
import { card, normTag, tag } from "../lib/parts.js";
import { counted, duration, number } from "../lib/words.js";

function outcome({ flagged, violations, action, seconds }) {
  if (!flagged) return tag("passes", "good");
  return [violations.map(normTag), action !== "review" && h("small", action, seconds && ` ${duration(seconds)}`)];
}

const change = ({ message, before, after }) =>
  h(".change", chatLine({ ...message, verdict: after.flagged ? after : before }), h(".row", outcome(before), h("span.soft", "→"), outcome(after)));

/** `asked` is the body of /v1/rules/preview. */
export async function showPreview(place, asked) {
  const found = await api.post("v1/rules/preview", asked);
  const summary = found.changed
    ? [h("strong", counted(found.changed, "verdict")), ` would change in the last ${counted(found.messages, "message")}.`]
    : `Nothing would change in the last ${counted(found.messages, "message")}.`;
  const flags = `${number(found.flagged_after)} would be flagged, against ${number(found.flagged_before)} now.`;
  const changes = found.changed > 0 && h(".changes", { tabindex: 0 }, found.changes.map(change));
  fill(place, card("Preview", h("div", h("p", summary), h("p.soft", flags)), changes)).scrollIntoView({ block: "nearest" });
}
