// The queue's rows. All have one height, so a change in one moves no other.

import { fill, h } from "../lib/dom.js";
import { name, shaded } from "../lib/message.js";
import { tag } from "../lib/parts.js";
import { age } from "../lib/words.js";
import { itemTags, needsCare, outcome } from "./wording.js";

function rowContent(item, showChannel) {
  const { author, text, verdict } = item.message;
  const tone = item.decision?.action === "approve" ? "good" : null;
  return [
    h(".who", name(author), showChannel && h("span.soft", item.channel), h("time")),
    h("p", shaded(text, verdict.spans, 48, 32)),
    h(".tags", item.state === "pending" ? itemTags(item) : tag(outcome(item), tone)),
  ];
}

export function itemList(onChoose) {
  const element = h(".items", { role: "listbox", "aria-label": "Items", tabindex: 0 });
  const drawn = new Map();

  function rowFor(item, showChannel) {
    const { id } = item;
    if (!drawn.has(id)) drawn.set(id, { row: h(".item", { id: `item-${id}`, role: "option", onclick: () => onChoose(id) }) });
    const entry = drawn.get(id);
    const look = JSON.stringify([item.state, item.size, item.norms, item.decision?.id, item.message.id, showChannel]);
    if (entry.look !== look) fill(entry.row, rowContent(item, showChannel));
    entry.look = look;
    entry.row.classList.toggle("care", needsCare(item));
    const time = entry.row.querySelector("time");
    if (time.textContent !== age(item.created)) time.textContent = age(item.created);
    return entry.row;
  }

  function draw(rows, selected, showChannel) {
    for (const [id, { row }] of drawn) {
      if (rows.shown.has(id)) continue;
      row.remove();
      drawn.delete(id);
    }
    let next = element.firstChild;
    for (const item of rows.shown.values()) {
      const row = rowFor(item, showChannel);
      row.ariaSelected = String(item.id === selected);
      row.classList.toggle("stale", !rows.belongs(item));
      if (row === next) next = row.nextSibling;
      else element.insertBefore(row, next);
    }
    element.setAttribute("aria-activedescendant", selected ? `item-${selected}` : "");
  }

  return { element, draw, reveal: (id) => drawn.get(id)?.row.scrollIntoView({ block: "nearest" }) };
}
