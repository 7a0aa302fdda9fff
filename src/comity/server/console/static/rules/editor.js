// A text area with line numbers. An unsaved draft outlasts a visit to another page.

import { fill, h } from "../lib/dom.js";
import { paced } from "../lib/timing.js";

const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

/** `stored` is `{ text }` and whatever else tells its version. `check` runs at first and after edits. */
export function editor({ key, label, placeholder, stored, check }) {
  let base = drafts.get(key)?.base ?? stored;
  const area = h("textarea", { "aria-label": label, placeholder, spellcheck: "false", autocapitalize: "off", wrap: "off" });
  const [numbers, state] = [h(".numbers", { "aria-hidden": "true" }), h("span.soft.grow")];
  const recheck = paced(() => check(area.value), 400);
  const isChanged = () => area.value !== base.text.replaceAll("\r\n", "\n");

  function edited() {
    if (isChanged()) drafts.set(key, { text: area.value, base });
    else drafts.delete(key);
    fill(state, isChanged() && "Not saved");
    numbers.textContent = area.value.split("\n").map((_, at) => at + 1).join("\n");
    recheck();
  }

  function goTo(line) {
    const lines = area.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    area.focus();
    area.scrollTo(0, parseFloat(getComputedStyle(area).lineHeight) * (line - 6));
  }

  area.value = (drafts.get(key) ?? stored).text;
  area.addEventListener("input", edited);
  area.addEventListener("scroll", () => (numbers.scrollTop = area.scrollTop));
  edited();
  return {
    element: h(".editor", numbers, area),
    state,
    goTo,
    text: () => area.value,
    base: () => base,
    write(text) {
      area.value = text;
      edited();
    },
    /** What is stored now. The text stays as it is. */
    rebase(saved) {
      base = saved;
      edited();
    },
    find(words) {
      const line = area.value.split("\n").findIndex((text) => text.toLowerCase().includes(words.toLowerCase()));
      if (line >= 0) goTo(line + 1);
    },
  };
}
