// Small parts that every page uses.

import { fill, h } from "./dom.js";
import { normName } from "./words.js";

const TONES = { self_harm: "care", threat: "danger", doxing: "danger", discrimination: "danger", harassment: "warn", nsfw: "warn" };

/** `tone` is accent, good, warn, danger or care. */
export const tag = (text, tone) => h("span.tag", { class: tone }, text);
export const normTag = (norm) => tag(normName(norm), TONES[norm]);

export const brand = () => h(".brand", h("img", { src: import.meta.resolve("../icon.svg"), alt: "" }), h("span", "Comity"));

export const heading = (title, about, ...actions) =>
  h("header.heading", h("div", h("h1", title), about && h("p.soft", about)), h(".row", actions));

export const card = (title, ...content) => h("section.card", { "aria-label": title }, h("h2", title), content);
/** A card with something beside its title. */
export const section = (title, action, ...content) =>
  h("section.card", { "aria-label": title }, h(".row", h("h2.grow", title), action), content);
export const tile = (label, value, note) => h(".tile", h("span", label), h("strong", value), h("small.soft", note));
export const empty = (title, advice) => h(".empty", h("strong", title), advice && h("p", advice));
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small.soft", hint));

/** `options` are `[value, label]`. */
export const select = (properties, options) =>
  h("select", properties, options.map(([value, label]) => h("option", { value }, label)));

/** A menu's `onchange`. After a choice by mouse, the keys are the page's again. */
export const chosen = (take) => ({ target }) => {
  if (target.matches(":hover")) target.blur();
  take(target.value);
};

/** `kind` is a class: primary, danger, quiet or small. Presses are ignored while `work` runs. */
export function button(label, work, kind) {
  const onclick = (event) => busy(event.currentTarget, work);
  return h("button", { type: "button", class: kind, onclick }, label);
}

async function busy(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}

/** `submit` gets the named fields' values, and the form. A refusal is shown in the form. */
export function form(submit, ...content) {
  const problem = h("p.notice.danger", { role: "alert" });
  const element = h("form.stack", content, problem);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    fill(problem);
    try {
      await busy(element, () => submit(Object.fromEntries(new FormData(element, event.submitter)), element));
    } catch (error) {
      if (error.name !== "Refusal") throw error;
      fill(problem, error.message);
    }
  });
  return element;
}

/** A heading that starts with # is of a column of numbers. */
export function table(headings, rows) {
  const kind = (column) => ({ class: headings[column].startsWith("#") && "number" });
  const head = h("tr", headings.map((text, column) => h("th", kind(column), text.replace(/^#/, ""))));
  const body = rows.map((cells) => h("tr", cells.map((cell, column) => h("td", kind(column), cell))));
  return h(".table", h("table", h("thead", head), h("tbody", body)));
}

/** One choice out of a few `[value, label]`. */
export function segments(label, options, first, choose) {
  const group = h(".segments", { role: "group", "aria-label": label });
  const draw = (pressed) =>
    fill(group, options.map(([value, text]) => {
      const onclick = () => (draw(value), choose(value));
      return h("button", { type: "button", "aria-pressed": String(value === pressed), onclick }, text);
    }));
  return draw(first);
}
