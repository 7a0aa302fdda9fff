// The queue's page: the list, the chosen item and the live chat, side by side or, on a phone, in turn.

import { fill, h, styles } from "../lib/dom.js";
import { button, empty, segments } from "../lib/parts.js";
import { counted, number } from "../lib/words.js";
import { actionBar } from "./actions.js";
import { liveChat } from "./chat.js";
import { Cursor, MOST_LOADED, PAGE } from "./cursor.js";
import { canUndo, decide, reopen, undoLast } from "./decisions.js";
import { itemDetail } from "./detail.js";
import { filters } from "./filters.js";
import { itemList } from "./list.js";
import { Watches } from "./people.js";
import { relabel } from "./questions.js";
import { needsCare } from "./wording.js";

await styles(import.meta.resolve("./queue.css"));

const STATES = [["pending", "Pending"], ["decided", "Decided"]];
const AWAY = 30_000;
// Another server's changes, and the ages of the rows, come with no event.
const REFRESH_SECONDS = 10;

function nothing({ state, ...wanted }) {
  if (wanted.search || wanted.norm || wanted.reason) return empty("Nothing fits", "Try other words or filters.");
  if (state === "decided") return empty("No decisions yet", "They are kept here, and can be undone.");
  return empty("All clear", "Flagged messages appear here as they come.");
}

export default function (page) {
  let cursor;
  let lastActive = Date.now();
  const showPane = (pane) => (page.root.dataset.pane = pane);
  const watches = new Watches(page, () => (chat.showWatches(), draw()));
  const filter = filters(() => open(cursor.wanted.state));
  const list = itemList((id) => (showPane("item"), cursor.choose(id)));
  const detail = itemDetail(page, watches, () => reopen(cursor));
  const chat = liveChat(page, watches);
  const isStill = () => matchMedia("(hover: hover)").matches && list.element.matches(":hover");
  const actions = actionBar(page, {
    decide: (action) => decide(cursor, action, isStill),
    relabel: () => cursor.item && relabel(cursor.item),
    undo: () => undoLast(cursor),
    reopen: () => reopen(cursor),
  });
  const [states, count, blank] = [h(".grow"), h("span.soft.grow"), h(".blank")];
  const overtaking = button("", () => cursor.toTop(), "small");
  const more = button("Show more", () => ((cursor.limit += PAGE), cursor.load()), "small");

  function draw(moved) {
    const { rows, item, loaded, resting, wanted } = cursor;
    list.draw(rows, cursor.id, new Set([...rows.shown.values()].map(({ channel }) => channel)).size > 1);
    if (moved) list.reveal(cursor.id);
    detail.show(item);
    actions.show(item, { canUndo: canUndo(), resting });
    fill(count, loaded && counted(rows.total, "item"));
    fill(blank, loaded && !item && nothing(wanted));
    page.root.classList.toggle("none", loaded && !item);
    more.hidden = rows.total <= cursor.limit || cursor.limit >= MOST_LOADED;
    const ahead = item ? rows.overtaking(item) : [];
    const what = wanted.state === "decided" ? "newer" : "more urgent";
    const text = ahead.some(needsCare) ? "Someone needs care" : `${number(ahead.length)} ${what}`;
    if (overtaking.firstChild?.textContent !== text) fill(overtaking, text, h("kbd", "n"));
    overtaking.className = ahead.some(needsCare) ? "small care" : "small primary";
    overtaking.hidden = !ahead.length;
  }

  function open(state) {
    const opened = new Cursor({ state, channel: page.channel || null, ...filter.values }, (moved) => {
      if (cursor === opened && !page.signal.aborted) draw(moved);
    });
    cursor = opened;
    fill(states, segments("State", STATES, state, open));
    draw();
    return cursor.load();
  }

  function watchAuthor() {
    const { channel, message } = cursor.item ?? {};
    if (channel && message.account) watches.toggle(channel, message);
  }

  const reload = () => cursor.load().catch(() => {});
  page.on("item", ({ item }) => (cursor.update(item), reload()));
  page.on("merged", ({ item }) => cursor.rows.shown.has(item) && cursor.update({ ...cursor.rows.shown.get(item), state: "merged" }));
  page.on("ready", () => (reload(), detail.refresh()));
  page.every(REFRESH_SECONDS, () => {
    if (Date.now() - lastActive > AWAY && !isStill() && !document.querySelector("dialog")) cursor.tidy();
    reload();
  });
  for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
    addEventListener(type, () => (lastActive = Date.now()), { signal: page.signal, capture: true, passive: true });
  }
  page.keys([
    { keys: ["j", "ArrowDown"], does: "Next item", repeats: true, run: () => cursor.step(1) },
    { keys: ["k", "ArrowUp"], does: "Previous item", repeats: true, run: () => cursor.step(-1) },
    { keys: ["n"], does: "Sort, and go to the top", run: () => cursor.toTop() },
    { keys: ["f"], does: "Watch the author, or stop", run: watchAuthor },
    { keys: ["d"], does: "Pending or decided", run: () => open(cursor.wanted.state === "pending" ? "decided" : "pending") },
    { keys: ["/"], does: "Search", run: () => (showPane("list"), filter.search.select()) },
    { keys: ["c"], does: "Into the chat, and back", run: () => (showPane("chat"), chat.enter()) },
    { keys: ["Escape"], does: "Leave a field or the chat", run: () => showPane("list") },
  ]);

  const back = () => button("‹ Queue", () => showPane("list"), "back");
  const head = h("header", h(".row", states, button("Chat", () => showPane("chat"), "to-chat")), filter.element);
  chat.element.firstChild.prepend(back());
  showPane("list");
  fill(
    page.root,
    h("section.list", { "aria-label": "Queue" }, head, h(".count", count, more, overtaking), list.element),
    h(".work", back(), actions.element, detail.element, blank),
    chat.element,
  );
  // The items come first, and the rest after them.
  return open("pending").finally(() => Promise.all([page.live(chat.load), page.live(watches.load, "settings")]));
}
