// What a community's model has learned from its moderators.

import { api } from "../lib/api.js";
import { fill, h, styles } from "../lib/dom.js";
import { empty, heading, select, tile } from "../lib/parts.js";
import { counted, number } from "../lib/words.js";
import { versionCard } from "./versions.js";

await styles(import.meta.resolve("./learning.css"));

const ABOUT = "Each channel learns from its own decisions. A version goes live only if it does better on decisions that it never saw.";
const named = (id) => (id ? `Version ${id}` : "Base model");

function community(model, page) {
  const next = model.missing ? `The next version needs about ${counted(model.missing, "more decision")}` : "Enough for the next version";
  const waiting = model.versions.find(({ state }) => state === "waiting");
  return [
    waiting && h("p.notice.warn", `The rules do more than queue messages, so version ${waiting.id} goes live only when an owner approves it.`),
    h(
      ".tiles",
      tile("Judging messages", named(model.live), model.live ? `On ${model.base}` : model.base),
      tile("Perspective scores", named(model.approved), "They change only when an owner approves"),
      tile("Decisions to learn from", number(model.decisions), next),
    ),
    model.versions.map((version) => versionCard(version, model, page)),
    !model.versions.length && h(".card", empty("Nothing learned yet", "Decide items in the queue, and report what was missed. Relabel an item to say which norm it breaks.")),
  ];
}

export default async function (page) {
  const names = page.channel ? [page.channel] : (await api.get("v1/channels")).map(({ name }) => name);
  const shown = h(".stack");
  let channel = names.find((name) => name === page.parameters.get("channel")) ?? names[0] ?? "";

  async function load() {
    const model = await api.get("v1/models", { channel });
    if (model.channel === channel) fill(shown, community(model, page));
  }

  const onchange = (event) => ((channel = event.target.value), load());
  const picker = names.length > 1 && select({ "aria-label": "Community", value: channel, onchange }, names.map((name) => [name, name]));
  await page.live(load, "settings");
  page.every(15, () => load().catch(() => {}));
  fill(page.root, heading(picker || !channel ? "Learning" : `Learning in ${channel}`, ABOUT, picker), shown);
}
