import { api } from "../lib/api.js";
import { fill } from "../lib/dom.js";
import { chatLines } from "../lib/message.js";
import { card, heading } from "../lib/parts.js";

export default function (page) {
  return page.live(async () => {
    const { items } = await api.get("v1/queue", { channel: page.channel || null });
    fill(page.root, heading("Queue"), card("Pending", chatLines(items.map(({ message }) => message))));
  }, "item");
}
