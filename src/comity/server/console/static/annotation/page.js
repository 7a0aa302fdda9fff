// Labelling events: from the message alone, then with the chat, then with the video.

import { api } from "../lib/api.js";
import { fill, h, styles } from "../lib/dom.js";
import { bind } from "../lib/keys.js";
import { button, card, empty, heading } from "../lib/parts.js";
import { agreementTable } from "./agreement.js";
import { eventCard, everyonesLabels, STAGES } from "./event.js";
import { labelPicker } from "./labels.js";
import { videoPanel } from "./video.js";

await styles(import.meta.resolve("./annotation.css"));

const ABOUT = "Say which norms an event breaks, three times, with more context each time. You see others' labels only after giving yours.";
const withKey = (label, key) => [label, h("kbd", { "aria-hidden": "true" }, key)];

export default async function (page) {
  const [left, right, agreement] = [h(".stack"), h(".stack"), h("div")];
  let names, showing;

  async function next() {
    const found = await api.get("v1/annotation/next", { channel: page.channel });
    names = found.norms;
    show(found.event);
  }

  async function count() {
    fill(agreement, await agreementTable(page, next));
  }

  function labelling(event, video, keys) {
    let sending = false;
    async function send(labels) {
      if (sending) return;
      sending = true;
      try {
        const after = await api.post(`v1/annotation/events/${event.id}/labels`, { stage: event.stage, ...labels });
        await (labels.norms || event.stage > 1 ? show(after) : next());
      } catch (error) {
        if ([404, 409].includes(error.status)) await next();
        throw error;
      } finally {
        sending = false;
      }
      await count();
    }
    const save = button(withKey("Save", "Enter"), () => send(picker.labels()), "primary");
    const leave = button(withKey(video ? "No video" : "Skip this event", "q"), () => send({ norms: null }));
    const picker = labelPicker(event, names, (chosen) => (save.disabled = !chosen));
    keys.push(
      ...picker.keys,
      { keys: ["Enter"], does: "Save and go on", run: () => save.click() },
      { keys: ["q"], does: "Leave this event", run: () => leave.click() },
      ...(video ? [{ keys: ["v"], does: "Play or open the video", run: video.play }] : []),
    );
    return card("Which norms does it break?", picker.element, h(".row.end", leave, save));
  }

  function finished(event, keys) {
    const onward = button(withKey("Next event", "Enter"), next, "primary");
    const reload = async () => show(await api.get(`v1/annotation/events/${event.id}`));
    keys.push({ keys: ["Enter"], does: "Next event", run: () => onward.click() });
    return card("Everyone's labels", everyonesLabels(event, reload), h(".row.end", onward));
  }

  function show(event) {
    if (page.signal.aborted) return;
    showing?.abort();
    showing = new AbortController();
    const keys = [];
    const video = event?.stage === STAGES.length ? videoPanel(event) : null;
    const advice = ["Events are the items of the queue, removed ones first. ", button("Look again", next, "small")];
    fill(left, event ? eventCard(event, video?.element) : h(".card", empty("Nothing left to label", advice)));
    fill(right, event && (event.stage > STAGES.length ? finished(event, keys) : labelling(event, video, keys)));
    page.root.scrollIntoView(); // on a phone, the new context is above the buttons
    bind(keys, AbortSignal.any([showing.signal, page.signal]));
  }

  // Enter saves, except on a control that it has its own meaning for.
  page.root.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("a, button:not([aria-pressed])")) event.stopPropagation();
  });
  await Promise.all([next(), page.live(count)]);
  fill(page.root, heading("Annotation", ABOUT), h(".annotating", left, right, card("Agreement", agreement)));
}
