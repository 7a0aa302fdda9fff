// As much of an event as its stage shows and, at the end, everyone's labels.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { chatLine, shaded, tamed } from "../lib/message.js";
import { button, normTag, tag } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { TARGETS } from "./labels.js";

export const STAGES = ["The message alone", "With the chat", "With the video"];

function chat({ before, message, after, earlier }) {
  const subject = chatLine(message);
  const lines = h(".lines", { tabindex: 0 }, before.map((one) => chatLine(one)), subject, after.map((one) => chatLine(one)));
  subject.classList.add("subject");
  new ResizeObserver(() => (lines.scrollTop = subject.offsetTop - 0.7 * lines.clientHeight)).observe(lines);
  return [
    h("h3", "The chat"),
    lines,
    earlier.length > 0 && [h("h3", "Earlier from this author"), h(".lines", earlier.map((one) => chatLine(one)))],
  ];
}

export function eventCard(event, video) {
  const step = (title, at) => h("li", { class: at + 1 < event.stage && "passed", "aria-current": at + 1 === event.stage && "step" }, title);
  return h(
    "section.card",
    { "aria-label": "Event" },
    h(".row", h("h2.grow", `Event ${event.id}`), event.removed ? tag("removed", "danger") : tag("not removed")),
    h("ol.steps", STAGES.map(step)),
    h("p.utterance", shaded(event.text)),
    video,
    event.message && chat(event),
  );
}

export function everyonesLabels(event, reload) {
  const cell = (label) => h(".row", label.norms.map(normTag), label.target && label.target !== "non-identifiable" && h("small.soft", `at ${TARGETS[label.target]}`));
  const stage = (title, at) => {
    const given = event.labels.filter((label) => label.stage === at + 1);
    return given.length > 0 && [h("h3", title), h("dl.facts", given.map((label) => [h("dt", tamed(label.annotator)), h("dd", cell(label))]))];
  };
  const adopt = async (statement) => {
    await api.post(`v1/annotation/events/${event.id}/knowledge`, { statement });
    toast(`Added to the statements of ${event.channel}`);
    await reload();
  };
  const statement = (text) =>
    h(".row.statement", h("bdi.grow", tamed(text)), event.known.includes(text) ? tag("in the channel", "good") : button("Add to the channel", () => adopt(text), "small"));
  const statements = [...new Set(event.labels.flatMap(({ knowledge }) => knowledge))];
  return [
    event.labels.length ? STAGES.map(stage) : h("p.soft", "Nobody has labelled this event."),
    statements.length > 0 && [h("h3", "Knowledge statements"), statements.map(statement)],
  ];
}
