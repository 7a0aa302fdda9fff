// The live chat beside the queue. It holds still while the pointer or the focus is in it.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { keyOf } from "../lib/keys.js";
import { button } from "../lib/parts.js";
import { choosableLine } from "./people.js";

const MOST_LINES = 100;
const DRAWING_SECONDS = 0.25;
const STEPS = { ArrowUp: -1, k: -1, ArrowDown: 1, j: 1 };

export function liveChat(page, watches) {
  const lines = h(".lines");
  // A reversed column keeps to its end by itself, where its scrollTop is 0.
  const scroller = h(".scroller", { tabindex: 0, role: "group", "aria-label": "Live chat", onkeydown }, lines);
  const paused = button("Chat is paused", resume, "paused");
  const watched = button("Watched", () => watches.showAll(), "quiet");
  const element = h("aside.chat", h("header", h("h2.grow", "Live chat"), watched), scroller, paused);
  const keys = new WeakMap();
  let waiting = [];
  let pointed = false;
  let chosen = false;

  const keyFor = ({ channel, id }) => `${channel} ${id}`;
  const isHeld = () => pointed || chosen || scroller.scrollTop < -8;

  function draw() {
    paused.hidden = !isHeld() || !waiting.length;
    if (isHeld() || !waiting.length || document.hidden) return;
    const have = new Set([...lines.children].map((line) => keys.get(line)));
    for (const message of waiting.splice(0)) {
      if (have.has(keyFor(message))) continue;
      have.add(keyFor(message));
      keys.set(lines.appendChild(choosableLine(message, watches)), keyFor(message));
    }
    while (lines.childElementCount > MOST_LINES) lines.firstChild.remove();
  }

  function resume() {
    if (element.contains(document.activeElement)) document.activeElement.blur();
    pointed = chosen = false;
    scroller.scrollTop = 0;
    draw();
  }

  function choose(line) {
    line?.focus();
    chosen ||= Boolean(line);
  }

  /** No key that is pressed here may decide an item. */
  function onkeydown(event) {
    const [key, line] = [keyOf(event), event.target.closest(".line")];
    if (!chosen && line) return;
    if (key !== "?") event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape" || key === "c") resume();
    else if (key === "Enter") line?.click();
    else if (key in STEPS) choose(line ? line[STEPS[key] < 0 ? "previousSibling" : "nextSibling"] : lines.lastChild);
    else return;
    event.preventDefault();
  }

  scroller.addEventListener("pointermove", (event) => (pointed = event.pointerType === "mouse"));
  scroller.addEventListener("pointerleave", () => (pointed = false));
  scroller.addEventListener("focusout", () => (chosen = false));
  scroller.addEventListener("focusin", (event) => (chosen = event.target.matches(".line:focus-visible")));
  page.on("message", ({ channel, message }) => {
    if (waiting.push({ ...message, channel }) > MOST_LINES) waiting.shift();
  });
  page.every(DRAWING_SECONDS, draw);
  paused.hidden = true;

  async function load() {
    const recent = await api.get("console/chat", { channel: page.channel });
    const stored = new Set(recent.map(keyFor));
    const newer = waiting.slice(waiting.findLastIndex((message) => stored.has(keyFor(message))) + 1);
    waiting = [...recent, ...newer].slice(-MOST_LINES);
    if (!isHeld()) fill(lines);
    draw();
  }

  const showWatches = () => fill(watched, "Watched", watches.all.length > 0 && ` (${watches.all.length})`);
  return { element, load, showWatches, enter: () => choose(lines.lastChild) };
}
