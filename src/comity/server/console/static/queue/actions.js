// The bar of actions, and their keys.

import { fill, h } from "../lib/dom.js";
import { VERBS } from "./questions.js";
import { needsCare } from "./wording.js";

const KEYS = { approve: "a", remove: "r", warn: "w", timeout: "t", ban: "b" };
const TONES = { approve: "good", ban: "danger" };

/** `run` has `decide(action)`, `relabel()`, `undo()` and `reopen()`. */
export function actionBar(page, run) {
  const control = (label, key, onclick, kind) =>
    h("button", { onclick, class: kind, "aria-label": label, "aria-keyshortcuts": key }, h("span", label), h("kbd", key));
  const rulings = Object.entries(KEYS).map(([action, key]) => control(VERBS[action], key, () => run.decide(action), TONES[action]));
  const relabel = control("Relabel", "l", run.relabel, "quiet");
  const undo = control("Undo", "z", run.undo, "quiet");
  const element = h(".actions", { role: "toolbar", "aria-label": "Actions" }, rulings, h(".grow"), relabel, undo);

  page.keys([
    ...Object.entries(KEYS).map(([action, key]) => ({ keys: [key], does: VERBS[action], run: () => run.decide(action) })),
    { keys: ["l"], does: "Relabel", run: run.relabel },
    { keys: ["z"], does: "Undo my last decision", run: run.undo },
    { keys: ["u"], does: "Undo this item's decision", run: run.reopen },
  ]);

  function show(item, { canUndo, resting }) {
    for (const ruling of rulings) ruling.disabled = item?.state !== "pending" || resting;
    const approval = item && needsCare(item) ? "Looked after" : VERBS.approve;
    if (rulings[0].ariaLabel !== approval) fill(rulings[0].firstChild, (rulings[0].ariaLabel = approval));
    relabel.disabled = !item;
    undo.disabled = !canUndo;
  }

  return { element, show };
}
