// The chosen item, and when the list may move: after the moderator's own action, or while they are away.

import { api } from "../lib/api.js";
import { paced } from "../lib/timing.js";
import { Rows } from "./rows.js";

export const [PAGE, MOST_LOADED] = [50, 200];
// An item that the moderator did not expect takes no action for this long.
const REST = 600;

export async function fetchItem(id) {
  const { messages, context, ...item } = await api.get(`v1/queue/${id}`);
  return item;
}

export class Cursor {
  id = null;
  resting = false;
  #timer;
  #ahead;

  /** `wanted` are the parameters of /v1/queue. `draw(moved)` is called after every change.
   * `ahead` promises an answer that was asked for earlier, which stands in for the first. */
  constructor(wanted, draw, ahead) {
    this.#ahead = ahead;
    Object.assign(this, { wanted, draw, limit: PAGE, loaded: false, rows: new Rows(wanted.state) });
    // A slow query is repeated less often.
    this.load = paced(() => this.#load(), (taken) => Math.max(400, 8 * taken));
  }

  get item() {
    return this.rows.shown.get(this.id);
  }

  async #load() {
    const { limit, loaded, rows } = this;
    const ahead = this.#ahead;
    this.#ahead = null;
    const fetch = async () => (await ahead) ?? api.get("v1/queue", { ...this.wanted, limit });
    await rows.load(fetch, limit, ({ id }) => id === this.id);
    if (ahead) this.load().catch(() => {}); // it may have missed events
    this.loaded = true;
    if (!this.item) return this.toTop(loaded);
    this.draw();
    // It may only have been relabelled, or pushed down by more urgent ones.
    const unsure = rows.belongs(this.item) || this.item.state === "gone";
    if (unsure && !rows.isListed(this.id)) await this.check(this.item);
  }

  /** Ask how one item stands. */
  async check(item) {
    const gone = (error) => (error.status === 404 ? { ...item, state: "gone" } : Promise.reject(error));
    this.update(await fetchItem(item.id).catch(gone));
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

  toTop(unexpected) {
    this.rows.settle();
    this.choose(this.rows.shown.keys().next().value, unexpected);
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
    if (!this.item || !this.rows.belongs(this.item)) return this.toTop(true);
    this.rows.settle(this.item);
    this.draw();
  }
}
