// The rules of a channel or of the server. Anyone may try a change, and only an owner saves one.

import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { button, card, field } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { editor } from "./editor.js";
import { showPreview } from "./preview.js";
import { summary } from "./summary.js";

function whose({ origin, channel }) {
  if (origin === "own") return channel ? `The rules of ${channel}` : "The server's rules";
  return origin === "server" ? "The server's rules, which this channel follows" : "The default rules";
}

function askForProse() {
  const area = h("textarea", { name: "text", rows: 9, required: true, maxlength: 20_000, placeholder: "No spoilers or backseating.\nEnglish only.\nDon't ask for subs." });
  const content = field("Your channel's rules, in plain English", area, "They replace the text in the editor. Nothing is saved yet.");
  return ask("Import rules", content, { label: "Import", submit: (values) => api.post("console/rules/import", values) });
}

export async function rulesTab(root, page, channel, find) {
  const read = () => api.get("console/rules", { channel });
  const [title, result, preview, unplaced] = [h("h2.grow"), h("div"), h("div"), h("p.notice.warn")];
  const text = editor({ key: `rules ${channel}`, label: "Rules file", stored: await read(), check });
  const drop = button("Drop these rules", dropOwn, "quiet");

  async function check(draft) {
    fill(preview);
    const { problems, rules } = await api.post("console/rules/check", { text: draft });
    const problem = ({ line, message }) =>
      h("p.notice.danger", line > 0 && [button(`Line ${line}`, () => text.goTo(line), "small"), " "], message);
    fill(result, rules ? card("What they come to", summary(rules)) : card("Errors", problems.map(problem)));
  }

  function showOrigin() {
    fill(title, whose(text.base()));
    drop.hidden = !page.isOwner || text.base().origin !== "own";
  }

  async function store(draft) {
    const { version } = await api.put("v1/rules", { channel, text: draft, version: text.base().version });
    text.rebase({ channel, text: draft ?? "", version, origin: "own" });
    showOrigin();
  }

  async function discard() {
    text.rebase(await read());
    text.write(text.base().text);
    fill(unplaced);
    showOrigin();
  }

  async function dropOwn() {
    const next = h("p", channel ? "The channel then follows the server's rules." : "The default rules then apply.");
    if (await ask("Drop these rules?", next, { label: "Drop", cautious: true, submit: () => store(null) })) await discard();
  }

  async function importProse() {
    const imported = await askForProse();
    if (!imported) return;
    text.write(imported.text);
    const lines = imported.unplaced.map(({ sentence, reason }) => `\n${sentence} (${reason})`);
    fill(unplaced, lines.length > 0 && [h("strong", "These were not placed:"), lines]);
  }

  const save = () => store(text.text()).then(() => toast("The rules are saved, and in force"));
  const actions = [
    page.isOwner && button("Save", save, "primary"),
    button("Preview", () => showPreview(preview, { channel, text: text.text() })),
    button("Discard changes", discard, "quiet"),
    text.state,
    !page.isOwner && h("small.soft", "Only an owner can save rules."),
  ];
  const reach = !channel && h("small.soft", "Once saved, they govern every channel that has none of its own, and single texts sent to the API.");
  const head = h(".row", title, drop, button("Import from prose", importProse));
  fill(root, h(".card", head, reach, text.element, h(".row", actions)), h(".stack", unplaced, preview, result));
  showOrigin();
  if (find) text.find(find);
}
