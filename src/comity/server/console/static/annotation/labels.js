// Choosing one stage's labels: norms, a target and knowledge statements.

import { ask } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { tamed } from "../lib/message.js";
import { button, field, select } from "../lib/parts.js";
import { normName } from "../lib/words.js";

const UNKNOWN = "non-identifiable";
const KEYS = {
  discrimination: "d", harassment: "h", doxing: "p", nsfw: "x", self_harm: "s", illegal: "l", spoiler: "o", controversial: "c",
  begging: "g", repetition: "r", advertising: "a", backseating: "b", other_streamers: "m", language: "u", incivility: "i", [UNKNOWN]: "n",
};
export const TARGETS = { broadcaster: "the broadcaster", inside: "others present", outside: "someone outside", [UNKNOWN]: UNKNOWN };

const toggle = (label, key, pressed, onclick) =>
  h("button", { type: "button", "aria-pressed": String(pressed), "aria-keyshortcuts": key, onclick }, label, h("kbd", { "aria-hidden": "true" }, key));
const input = (name, placeholder, value) => h("input", { name, placeholder, value, required: true, maxlength: 400, pattern: ".*\\S.*", autocomplete: "off" });
const sentence = (one) => (one.span ? `${one.span} is ${one.kind} that means ${one.meaning}` : `${one.streamer} ${one.fact}`);

const askMeaning = () =>
  ask("What does it mean?", [
    field("The emote or words", input("span", "gamba")),
    field("is", select({ name: "kind" }, [["text", "text"], ["emoji", "an emoji or emote"]])),
    field("that means", input("meaning", "gambling")),
  ], { label: "Add" });

const askFact = (channel) =>
  ask("What must one know about the streamer?", [
    field("The streamer", input("streamer", "", channel)),
    field("The fact", input("fact", "has banned the emote PogU")),
  ], { label: "Add" });

/** It starts from the annotator's labels of the stage before. `changed` is told whether a norm is chosen. */
export function labelPicker(event, names, changed) {
  const earlier = event.labels.at(-1);
  const element = h(".stack");
  const norms = new Set(earlier?.norms);
  const knowledge = [];
  let target = earlier?.target ?? UNKNOWN;

  function choose(norm) {
    if (!norms.delete(norm)) {
      if (norm === UNKNOWN || norms.has(UNKNOWN)) norms.clear();
      norms.add(norm);
    }
    draw();
  }

  const aim = (chosen) => ((target = chosen), draw());
  const add = async (asking) => {
    const statement = await asking;
    if (statement) knowledge.push(statement);
    draw();
  };
  const statement = (one, at) =>
    h(".row.statement", h("bdi.grow", tamed(sentence(one))), button("Remove", () => (knowledge.splice(at, 1), draw()), "small"));
  const all = [...names, UNKNOWN];
  const adding = [["e", "Explain a word", () => add(askMeaning())], ["f", "Add a fact", () => add(askFact(event.channel))]];

  function draw() {
    fill(
      element,
      h(".choices", { role: "group", "aria-label": "Norms" }, all.map((norm) => toggle(normName(norm), KEYS[norm], norms.has(norm), () => choose(norm)))),
      norms.has("harassment") && [
        h("h3", "Aimed at"),
        h(".choices", { role: "group", "aria-label": "Target" }, Object.entries(TARGETS).map(([value, label], at) => toggle(label, String(at + 1), value === target, () => aim(value)))),
      ],
      h("h3", "Knowledge needed"),
      knowledge.map(statement),
      h(".choices", adding.map(([key, label, run]) => button([label, h("kbd", { "aria-hidden": "true" }, key)], run))),
    );
    changed(norms.size > 0);
  }

  draw();
  return {
    element,
    labels: () => ({ norms: [...norms], target: norms.has("harassment") ? target : null, knowledge }),
    keys: [
      ...all.map((norm) => ({ keys: [KEYS[norm]], does: normName(norm), run: () => choose(norm) })),
      ...Object.entries(TARGETS).map(([value, label], at) => ({ keys: [String(at + 1)], does: `Target: ${label}`, run: () => aim(value) })),
      ...adding.map(([key, does, run]) => ({ keys: [key], does, run })),
    ],
  };
}
