// Reporting a message that was missed, and watching its author.

import { api } from "../lib/api.js";
import { dialog, tell } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { chatLine, chatLines, name } from "../lib/message.js";
import { button, empty, table } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { day } from "../lib/words.js";

export class Watches {
  all = [];

  constructor(page, onChange) {
    this.load = async () => {
      this.all = (await api.get("console/watches")).filter((one) => !page.channel || one.channel === page.channel);
      onChange();
    };
  }

  has(channel, account) {
    return this.all.some((one) => one.channel === channel && one.account === account);
  }

  async toggle(channel, { account, author }) {
    const lifting = this.has(channel, account);
    const path = `v1/channels/${channel}/watches`;
    await (lifting ? api.delete(path, { account }) : api.post(path, { account, author: author || null }));
    await this.load();
    toast(lifting ? ["No longer watching ", name(author)] : ["Every message from ", name(author), " now comes to the queue"]);
  }

  showAll() {
    const list = h("div");
    const lift = (one) => button("Lift watch", () => this.toggle(one.channel, one).then(draw), "small");
    const row = (one) => [name(one.author), one.channel, day(one.created), lift(one)];
    const nobody = empty("Nobody is watched", "Choose a line of chat to watch its author.");
    const draw = () => fill(list, this.all.length ? table(["User", "Channel", "Since", "#"], this.all.map(row)) : nobody);
    return tell("Watched users", draw());
  }
}

async function report({ channel, id }) {
  const item = await api.post("v1/queue", { channel, message_id: id });
  toast(item.state === "pending" ? "The message is in the queue" : "That message has been decided already");
}

function offer(message, watches) {
  const { channel, account } = message;
  return dialog("This message", (close) => {
    const choice = (label, work, kind) => button(label, () => work().then(close), kind);
    const watch = watches.has(channel, account) ? "Lift watch" : "Watch user";
    const choices = [
      choice("Report message", () => report(message), "primary"),
      choice(watch, () => watches.toggle(channel, message)),
      button("Cancel", () => close()),
    ];
    return h(".stack", chatLines([message]), h(".row", choices));
  });
}

/** A line of chat that offers those two when it is chosen. The message must have its `channel`. */
export function choosableLine(message, watches) {
  const line = chatLine(message);
  line.tabIndex = -1;
  line.addEventListener("click", () => getSelection().isCollapsed && offer(message, watches));
  return line;
}
