// Chatters' names and words, shown so that they cannot disturb the page.

import { h } from "./dom.js";
import { clock, moment } from "./words.js";

// Controls, and marks that reorder what follows. Each is shown as a sign.
const UNSAFE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const PILED = /(\p{M}{3})\p{M}+/gu;

export const tamed = (text) => text.replace(UNSAFE, "\ufffd").replace(PILED, "$1");

// In a chat, a hue of its own helps the eye to follow a name.
const hue = (author) => Array.from(author).reduce((sum, letter) => (37 * sum + 137 * letter.codePointAt(0)) % 360, 0);

export const name = (author) => h("bdi.name", { style: { "--hue": hue(author) } }, tamed(author || "(no name)"));

/** A text with its spans shaded by weight. Past `limit` characters, the stretch round the heaviest.
 * With `fitting`, only that many are sure to be seen, so the heaviest is kept among them. */
export function shaded(text, spans = [], limit = Infinity, fitting = limit) {
  const points = Array.from(text); // spans count code points
  const heaviest = spans.reduce((most, span) => (span.weight > most.weight ? span : most), spans[0]);
  let start = Math.max(0, Math.min((heaviest?.start ?? 0) - Math.floor(limit / 3), points.length - fitting));
  if (start > 0) start += Math.max(0, points.slice(start - 1, heaviest.start).indexOf(" ")); // to a word's edge
  const end = Math.min(points.length, start + limit);
  const parts = [start > 0 && "…"];
  let at = start;
  const upTo = (edge) => tamed(points.slice(at, (at = Math.max(at, Math.min(edge, end)))).join(""));
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    parts.push(upTo(span.start));
    const words = upTo(span.end);
    const style = { "--weight": Math.min(Math.max(span.weight, 0), 1) };
    if (words) parts.push(h("mark", { style, title: `weight ${span.weight.toFixed(2)}` }, words));
  }
  return h("bdi.said", parts, upTo(end), end < points.length && "…");
}

/** A stored message as a line of chat. A list of them goes in a `.lines`. */
export function chatLine(message, ...extras) {
  const { flagged, spans } = message.verdict ?? {};
  return h(
    ".line",
    { class: flagged && "flagged" },
    h("time", { title: moment(message.time) }, clock(message.time)),
    h("p", name(message.author), " ", shaded(message.text, flagged ? spans : [], 500)),
    extras,
  );
}

/** With `phrase`, that is shaded where it stands undisguised, in place of the verdict's spans. */
export function chatLines(messages, { phrase } = {}) {
  const marked = (message) => {
    const at = message.text.toLowerCase().indexOf(phrase.toLowerCase());
    const start = Array.from(message.text.toLowerCase().slice(0, at)).length;
    const spans = at < 0 ? [] : [{ start, end: start + Array.from(phrase).length, weight: 0.5 }];
    return { ...message, verdict: { flagged: true, spans } };
  };
  return h(".lines", messages.map((message) => chatLine(phrase ? marked(message) : message)));
}
