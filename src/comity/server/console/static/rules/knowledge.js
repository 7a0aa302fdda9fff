// A channel's knowledge statements, one a line.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button, card } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { editor } from "./editor.js";
import { showPreview } from "./preview.js";
import { statementList } from "./summary.js";

const EXAMPLES = [
  'LanternLOL is an emote that means "that was funny".',
  '"grelled" means a slur for new players.',
  'The streamer is also called "the fox".',
  "The streamer is playing blind.",
  'The streamer bans the phrase "hurry up".',
];
const statementsIn = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export async function knowledgeTab(root, channel, find) {
  async function read() {
    const found = (await api.get("v1/channels")).find(({ name }) => name === channel);
    return { text: found?.knowledge.join("\n") ?? "" };
  }

  const [result, preview] = [h("div"), h("div")];
  const placeholder = "Say what an emote or a phrase means here, or give a fact about the streamer.";
  const text = editor({ key: `knowledge ${channel}`, label: "Knowledge statements", placeholder, stored: await read(), check });

  async function check(draft) {
    fill(preview);
    const found = await api.post("console/knowledge/check", { channel, statements: statementsIn(draft) });
    fill(result, found.length > 0 && card("What they do", statementList(found)));
  }

  async function save() {
    const [draft, stored] = [text.text(), await read()];
    if (statementsIn(stored.text).join("\n") !== statementsIn(text.base().text).join("\n")) {
      return toast("Someone else has changed these statements. Copy yours, then discard your changes to see theirs.", "danger");
    }
    await api.patch(`v1/channels/${channel}`, { knowledge: statementsIn(draft) });
    text.rebase({ text: draft });
    toast("The statements are saved, and in force");
  }

  async function tryOut() {
    const rules = await api.get("v1/rules", { channel });
    await showPreview(preview, { channel, text: rules.text, knowledge: statementsIn(text.text()) });
  }

  async function discard() {
    text.rebase(await read());
    text.write(text.base().text);
  }

  const actions = [button("Save", save, "primary"), button("Preview", tryOut), button("Discard changes", discard, "quiet"), text.state];
  const examples = card("Examples", h("ul.examples", EXAMPLES.map((example) => h("li", example))));
  const head = h(".row", h("h2.grow", `What Comity should know about ${channel}`), h("small.soft", "One statement a line"));
  fill(root, h(".card.short", head, text.element, h(".row", actions)), h(".stack", preview, result, examples));
  if (find) text.find(find);
}
