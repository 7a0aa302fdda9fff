// Why an item is in the queue, as pairs of a label and what stands beside it.

import { address } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { tamed } from "../lib/message.js";
import { normTag } from "../lib/parts.js";
import { counted, duration, REASONS } from "../lib/words.js";

const TARGETS = { broadcaster: "the broadcaster", inside: "someone in the broadcast", outside: "someone outside it" };
const link = (text, path, parameters) => h("a", { href: `#/${address(path, parameters)}` }, text);
const action = (kind, seconds) => (seconds ? `${kind} for ${duration(seconds)}` : kind);

/** A link to where the rule is written. */
function change({ kind, name, norm }, channel) {
  if (kind === "term") return link("Change", "lexicon", { term: name, channel });
  if (kind === "knowledge") return link("Change", "rules", { tab: "knowledge", find: name, channel });
  const find = { signal: `[signals.${name}]`, score: `[norms.${norm}]`, pattern: name }[kind];
  return find && link("Change", "rules", { find, channel });
}

function decoded({ text, verdict }) {
  const points = Array.from(text);
  return verdict.spans
    .map(({ start, end, term }) => [points.slice(start, end).join(""), term])
    .filter(([written, term]) => written.toLowerCase() !== term.toLowerCase())
    .map(([written, term]) => h("div", h("bdi", tamed(written)), " → ", h("strong", h("bdi", tamed(term)))));
}

export function facts(item) {
  const { verdict } = item.message;
  const rules = verdict.causes.map((cause) =>
    h(".row", cause.kind !== "watch" && normTag(cause.norm), h("bdi", tamed(cause.detail)), change(cause, item.channel)),
  );
  const spellings = decoded(item.message);
  const [word] = verdict.spans.toSorted((a, b) => b.weight - a.weight);
  const byWord = word && verdict.reason?.endsWith("_term") && verdict.causes.every(({ kind }) => kind === "score");
  const allow = byWord && link(`Allow “${tamed(word.term)}”`, "lexicon", { term: word.term, channel: item.channel });
  return [
    rules.length && ["Rule", rules],
    spellings.length && ["Reads as", spellings],
    verdict.target && ["Aimed at", TARGETS[verdict.target]],
    ["Reason", h(".row", REASONS[item.reason] ?? item.reason, allow)],
    verdict.action && verdict.action !== "review" && ["Rules ask for", action(verdict.action, verdict.seconds)],
    !verdict.covered && ["Language", `${verdict.language}, which the model does not cover`],
  ].filter(Boolean);
}

/** The author's record, which only an item's detail has. */
export function record({ strikes, next_penalty: { kind, seconds } }) {
  return ["Strikes", strikes ? `${counted(strikes, "strike")}; the next step is ${action(kind, seconds)}` : "none"];
}
