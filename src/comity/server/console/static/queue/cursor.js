// The chosen item, and when the list may move: after the moderator's own action, or while they are away.

import { api } from "../lib/api.js";
import { paced } from "../lib/timing.js";
import { Rows } from "./rows.js";

export const [PAGE, MOST_LOADED] = [50, 200];
// An item that the moderator did not expect takes no action for this long.
const REST = 600;

export class Cursor {
  id = null;
  resting = false;
  #timer;

  /** `wanted` are the parameters of /v1/queue. `draw(moved)` is called after every change. */
  constructor(wanted, draw) {
    Object.assign(this, { wanted, draw, limit: PAGE, loaded: false, rows: new Rows(wanted.state) });
    // A slow query is repeated less often.
    this.load = paced(() => this.#load(), (taken) => Math.max(400, 4 * taken));
  }

  get item() {
    return this.rows.shown.get(this.id);
  }

  async #load() {
    const { limit, loaded, rows } = this;
    await rows.load(() => api.get("v1/queue", { ...this.wanted, limit }), limit);
    this.loaded = true;
    if (this.item) return this.draw();
    rows.settle();
    this.choose(rows.shown.keys().next().value, loaded);
  }

  choose(id, unexpected = false) {
    this.id = id ?? null;
    this.resting = unexpected && this.id !== null;
    clearTimeout(this.#timer);
    if (this.resting) this.#timer = setTimeout(() => this.choose(this.id), REST);
    this.draw(true);
  }

  step(by) {
    const ids = [...this.rows.shown.keys()];
    this.choose(ids[ids.indexOf(this.id) + by] ?? this.id);
  }

  toTop() {
    this.rows.settle();
    this.choose(this.rows.shown.keys().next().value);
  }

  update(item) {
    this.rows.update(item);
    if (this.rows.shown.has(item.id)) this.draw();
  }

  /** Go on to the next row, unless something more urgent has come. With `still`, no row moves. */
  leave(still) {
    const next = this.rows.after(this.id);
    const [urgent] = still ? [] : this.rows.overtaking(next);
    const target = urgent ?? next;
    if (!still || !target) this.rows.settle(target);
    this.choose(target?.id, Boolean(urgent));
  }

  goTo(item, unexpected) {
    this.rows.update(item);
    this.rows.settle(item);
    this.choose(item.id, unexpected);
  }

  tidy() {
    const { item, rows } = this;
    rows.settle(item && rows.belongs(item) ? item : null);
    if (this.item) this.draw();
    else this.choose(rows.shown.keys().next().value, true);
  }
}
