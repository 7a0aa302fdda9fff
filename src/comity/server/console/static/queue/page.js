// The queue's page: the list, the chosen item and the live chat, side by side or, on a phone, in turn.

import { fill, h } from "../lib/dom.js";
import { button, empty, segments } from "../lib/parts.js";
import { drawn } from "../lib/timing.js";
import { toast } from "../lib/toast.js";
import { counted, number } from "../lib/words.js";
import { Cursor, MOST_LOADED, PAGE } from "./cursor.js";
import { filters } from "./filters.js";
import { itemList } from "./list.js";
import { needsCare } from "./wording.js";

const STATES = [["pending", "Pending"], ["decided", "Decided"]];
const AWAY = 30_000;
// Another server's changes, and the ages of the rows, come with no event.
const REFRESH_SECONDS = 10;

function nothing({ state, ...wanted }) {
  if (wanted.search || wanted.norm || wanted.reason) return empty("Nothing fits", "Try other words or filters.");
  if (state === "decided") return empty("No decisions yet", "They are kept here, and can be undone.");
  return empty("All clear", "Flagged messages appear here as they come.");
}

// The module of the other panes. The first time, it is loaded once the rows are drawn.
let panesModule;

export default async function (page) {
  let cursor, panes;
  let lastActive = Date.now();
  const back = () => button("‹ Queue", () => showPane("list"), "back");
  const filter = filters(() => open(cursor.wanted.state));
  const list = itemList((id) => (showPane("item"), cursor.choose(id)));
  const isStill = () => matchMedia("(hover: hover)").matches && list.element.matches(":hover");
  const chatPlace = h("aside.chat");
  const [states, count, blank] = [h(".grow"), h("span.soft.grow"), h(".blank")];
  const overtaking = button("", () => cursor.toTop(), "small");
  const more = button("Show more", () => ((cursor.limit += PAGE), cursor.load()), "small");

  /** Where a pane hides the list, the browser's Back leads to the list and not out of the console. */
  function showPane(pane) {
    page.root.dataset.pane = pane;
    if (pane !== "list" && !list.element.checkVisibility() && !history.state?.overList) history.pushState({ overList: true }, "");
  }

  function draw(moved) {
    const { rows, item, loaded, wanted } = cursor;
    list.draw(rows, cursor.id, new Set([...rows.shown.values()].map(({ channel }) => channel)).size > 1);
    if (moved) list.reveal(cursor.id);
    panes?.draw();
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

  function open(state, ahead) {
    const opened = new Cursor({ state, channel: page.channel || null, ...filter.values }, (moved) => {
      if (cursor === opened && !page.signal.aborted) draw(moved);
    }, ahead);
    cursor = opened;
    fill(states, segments("State", STATES, state, open));
    draw();
    return cursor.load();
  }

  function addPanes() {
    panes = panesModule.panes(page, { get cursor() { return cursor; }, isStill, showPane, back });
    blank.before(...panes.work);
    chatPlace.replaceWith(panes.chat);
    panes.draw();
  }

  async function loadTheRest() {
    panesModule ??= await import("./panes.js").catch(() => toast("Part of this page could not be loaded. Reload it.", "danger"));
    if (!panesModule || page.signal.aborted) return;
    if (!panes) addPanes();
    await Promise.all([panes.load(), filter.loadNorms()]);
  }

  const reload = () => cursor.load().catch(() => {});
  page.on("item", ({ item }) => (cursor.update(item), reload()));
  page.on("merged", ({ item }) => cursor.rows.shown.has(item) && cursor.update({ ...cursor.rows.shown.get(item), state: "merged" }));
  page.on("ready", reload);
  page.every(REFRESH_SECONDS, () => {
    if (Date.now() - lastActive > AWAY && !isStill() && !document.querySelector("dialog")) cursor.tidy();
    reload();
  });
  for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
    addEventListener(type, () => (lastActive = Date.now()), { signal: page.signal, capture: true, passive: true });
  }
  addEventListener("popstate", () => showPane("list"), { signal: page.signal });
  page.keys([
    { keys: ["j", "ArrowDown"], does: "Next item", repeats: true, run: () => cursor.step(1) },
    { keys: ["k", "ArrowUp"], does: "Previous item", repeats: true, run: () => cursor.step(-1) },
    { keys: ["n"], does: "Sort, and go to the top", run: () => cursor.toTop() },
    { keys: ["d"], does: "Pending or decided", run: () => open(cursor.wanted.state === "pending" ? "decided" : "pending") },
    { keys: ["/"], does: "Search", run: () => (showPane("list"), filter.search.select()) },
    { keys: ["Escape"], does: "Leave a field or the chat", run: () => showPane("list") },
  ]);

  const head = h("header", h(".row", states, button("Chat", () => showPane("chat"), "to-chat")), filter.element);
  showPane("list");
  fill(
    page.root,
    h("section.list", { "aria-label": "Queue" }, head, h(".count", count, more, overtaking), list.element),
    h(".work", back(), blank),
    chatPlace,
  );
  const opening = open("pending", page.ahead);
  if (panesModule) addPanes();
  await opening.finally(() => drawn().then(() => void loadTheRest()));
}
