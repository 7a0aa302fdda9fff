// What stands beside the list: the chosen item with its actions, and the live chat.

import { actionBar } from "./actions.js";
import { liveChat } from "./chat.js";
import { canUndo, decide, reopen, undoLast } from "./decisions.js";
import { itemDetail } from "./detail.js";
import { Watches } from "./people.js";
import { relabel } from "./questions.js";

/** `queue` has the present `cursor`, `isStill()`, `showPane(name)` and `back()`, which makes a button. */
export function panes(page, queue) {
  const watches = new Watches(page, () => (chat.showWatches(), draw()));
  const detail = itemDetail(page, watches, () => reopen(queue.cursor));
  const chat = liveChat(page, watches);
  const actions = actionBar(page, {
    decide: (action) => decide(queue.cursor, action, queue.isStill),
    relabel: () => queue.cursor.item && relabel(queue.cursor.item),
    undo: () => undoLast(queue.cursor),
    reopen: () => reopen(queue.cursor),
  });

  function draw() {
    const { item, resting } = queue.cursor;
    detail.show(item);
    actions.show(item, { canUndo: canUndo(), resting });
  }

  function watchAuthor() {
    const { channel, message } = queue.cursor.item ?? {};
    if (channel && message.account) watches.toggle(channel, message);
  }

  page.on("ready", detail.refresh);
  page.keys([
    { keys: ["f"], does: "Watch the author, or stop", run: watchAuthor },
    { keys: ["c"], does: "Into the chat, and back", run: () => (queue.showPane("chat"), chat.enter()) },
  ]);
  chat.element.firstChild.prepend(queue.back());
  const load = () => Promise.all([page.live(chat.load), page.live(watches.load, "settings")]);
  return { work: [actions.element, detail.element], chat: chat.element, draw, load };
}
