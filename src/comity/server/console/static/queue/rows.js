// Which items the list holds, and in what order. Nothing here touches the page.
//
// The server's order is taken up only in `settle`. Between two calls a row keeps its place: a new item goes
// to the end, and one that has been decided elsewhere stays where it is.

const MOST_ROWS = 300;

export class Rows {
  /** What the list shows, by id. */
  shown = new Map();
  /** How many items fit the filters, shown or not. */
  total = 0;
  #latest = new Map();
  #settled = new Set();
  #meanwhile = new Map();
  #expected = new Map();

  constructor(state) {
    this.state = state;
  }

  belongs = (item) => item.state === this.state;

  isListed = (id) => this.#latest.has(id);

  /** Take the server's first `limit` items. What changed while they were on their way is newer than they.
   * A row that they lack has gone, unless it `isChosen`. */
  async load(fetch, limit, isChosen) {
    this.#meanwhile.clear();
    const { items, total } = await fetch();
    this.total = total;
    this.#latest = new Map(items.map((item) => [item.id, this.#expected.get(item.id) ?? this.#meanwhile.get(item.id) ?? item]));
    for (const item of this.shown.values()) {
      const expected = items.length < limit || this.#order(item, items.at(-1)) < 0;
      const vanished = expected && !this.#latest.has(item.id) && !this.#meanwhile.has(item.id);
      if (vanished && this.belongs(item) && !isChosen(item)) this.shown.set(item.id, { ...item, state: "gone" });
    }
    for (const item of this.#latest.values()) {
      if (this.shown.has(item.id) || (this.belongs(item) && this.shown.size < MOST_ROWS)) this.shown.set(item.id, item);
    }
  }

  /** Show an item as it will be, whatever else is heard of it, until its request is `answered`. */
  expect(item) {
    this.#expected.set(item.id, item);
    this.update(item);
  }

  answered(id) {
    this.#expected.delete(id);
  }

  update(heard) {
    const item = this.#expected.get(heard.id) ?? heard;
    this.#meanwhile.set(item.id, item);
    for (const held of [this.shown, this.#latest]) if (held.has(item.id)) held.set(item.id, item);
  }

  /** Sort, and drop what no longer belongs, except for the item `kept`. */
  settle(kept) {
    const items = new Map([...this.#latest].filter(([, item]) => this.belongs(item)));
    if (kept) items.set(kept.id, kept);
    this.shown = new Map([...items].sort(([, a], [, b]) => this.#order(a, b)));
    this.#settled = new Set(items.keys());
  }

  /** The items that have come since the last sorting and that would stand before this one, in order. */
  overtaking(item) {
    const fresh = [...this.#latest.values()].filter((other) => this.belongs(other) && !this.#settled.has(other.id));
    return fresh.filter((other) => !item || this.#order(other, item) < 0);
  }

  /** The row to go on with: the next that belongs, or else the nearest before. */
  after(id) {
    const items = [...this.shown.values()];
    const at = items.findIndex((item) => item.id === id);
    return items.slice(at + 1).find(this.belongs) ?? items.slice(0, at).findLast(this.belongs);
  }

  #order(a, b) {
    return (this.state === "pending" && b.urgency - a.urgency) || b.id - a.id;
  }
}
