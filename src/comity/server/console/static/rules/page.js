// Editing the rules and the knowledge statements, with a preview on recent chat.

import { api } from "../lib/api.js";
import { fill, h, styles } from "../lib/dom.js";
import { empty, heading, segments, select } from "../lib/parts.js";
import { knowledgeTab } from "./knowledge.js";
import { rulesTab } from "./rules.js";

await styles(import.meta.resolve("./rules.css"));

const TABS = [["rules", "Rules"], ["knowledge", "Knowledge statements"]];

export default async function (page) {
  const names = (await api.get("v1/channels")).map(({ name }) => name);
  const body = h("div");
  let tab = page.parameters.get("tab") ?? "rules";
  let channel = page.parameters.get("channel") ?? (page.channel || (names.length === 1 ? names[0] : ""));

  async function show(find) {
    const root = h(".workbench");
    fill(body, root);
    if (tab !== "knowledge") return rulesTab(root, page, channel, find);
    if (channel) return knowledgeTab(root, channel, find);
    fill(body, h(".card", empty("Choose a channel", "Knowledge statements belong to one channel.")));
  }

  const onchange = (event) => ((channel = event.target.value), show());
  const places = [["", "The whole server"], ...names.map((name) => [name, name])];
  const choices = [
    segments("Part", TABS, tab, (chosen) => ((tab = chosen), show())),
    select({ "aria-label": "Whose rules", value: channel, onchange }, places),
  ];
  fill(page.root, heading("Rules", "What is flagged, and what follows. Try a change on recent chat before you save it.", choices), body);
  await show(page.parameters.get("find"));
}
