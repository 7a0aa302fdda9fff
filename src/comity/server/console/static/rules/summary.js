// What a rules text comes to.

import { h } from "../lib/dom.js";
import { normTag, table } from "../lib/parts.js";
import { normName } from "../lib/words.js";

const action = (rule) => rule.action + (rule.offline_action === rule.action ? "" : `; offline, ${rule.offline_action}`);
const lasting = ({ until, expired }) => until && h("small.soft", expired ? " expired" : ` until ${until}`);

export const statementList = (statements) =>
  h(".stack", statements.map(({ statement, effects }) => {
    const told = effects.length ? h("p.effect", effects.join("; ")) : h("p.effect.warn", "No effect: nothing in it is understood.");
    return h(".statement", h("p", statement), told);
  }));

export function summary({ norms, signals, phrases, allowed, links, languages, penalties, knowledge }) {
  const ladder = `${penalties.steps.join(", then ")}; an offence lapses after ${penalties.lapse}`;
  const facts = [
    ["Links", links ? `only to ${links.join(", ") || "nowhere"}` : "all allowed"],
    ["Languages", languages?.join(", ") ?? "all allowed"],
    ["Penalties", penalties.used ? ladder : "no rule uses them"],
    allowed.length > 0 && ["Never flagged", allowed.map((one) => h("div", one.text, lasting(one)))],
  ];
  return [
    phrases.length > 0 && table(["Phrase", "Norm", "Action"], phrases.map((one) => [[h("code", one.text), lasting(one)], normTag(one.norm), action(one)])),
    table(["Norm", "Action", "#Flags from"], norms.map((one) => [normTag(one.name), action(one), one.threshold.toFixed(2)])),
    signals.length > 0 && table(["Signal", "Action", "#Limit"], signals.map((one) => [normName(one.name), action(one), one.limit])),
    h("dl.facts", facts.filter(Boolean).map(([label, value]) => [h("dt", label), h("dd", value)])),
    knowledge.length > 0 && statementList(knowledge),
  ];
}
