// In a queue item's detail: what a decision will do on the platform, and what became of it.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { name } from "../lib/message.js";
import { button } from "../lib/parts.js";
import { sleep } from "../lib/timing.js";
import { counted } from "../lib/words.js";
import { approveHeld, reach } from "./targets.js";
import { deed, PLATFORMS, redrawn, stateTag } from "./wording.js";

const POLL = 1000;
const NAMED = 20;

function outlook(item, { reach: mode, targets, alarm, actions }) {
  if (item.state !== "pending") return !actions.length && h("span.soft", "Comity sent nothing.");
  if (mode === "none") return null;
  if (mode === "watching") return h("span.soft", "Watching only: a decision is recorded, and nothing is sent.");
  const [only] = targets;
  if (targets.length === 1 && only.spared) return `Nothing will be sent: ${only.spared.replace("_", " ")}.`;
  const held = alarm && item.message.verdict.action !== "review";
  return h(
    ".row",
    targets.length > 1 ? `A decision acts on ${reach(targets)}.` : "A decision is carried out.",
    held && button("Review proposal", () => approveHeld(item.channel, item.id), "small"),
  );
}

export default async function (item, page) {
  if (!item.channel) return;
  const ask = () => api.get(`v1/queue/${item.id}/actions`);
  const first = await ask();
  if (first.reach === "none" && !first.actions.length) return;
  const element = h(".outcomes");
  const send = (rows) => api.post(`v1/live/${item.channel}/actions`, { actions: rows.map(({ id }) => id) }).then(ask).then(draw);

  function outcome(rows, named) {
    const [{ kind, seconds, lift, state, note, retriable, author }] = rows;
    const again = state === "spared" ? "Act anyway" : "Send again";
    return h(
      ".row",
      stateTag(state, rows.length),
      h("span", lift ? `lift the ${kind}` : deed(kind, seconds), named && [" ", name(author)]),
      note && h("span.soft", note),
      retriable && button(again, () => send(rows), "small"),
    );
  }

  const draw = redrawn((found) => {
    const spared = found.actions.filter(({ state }) => state === "spared");
    const rest = found.actions.filter(({ state }) => state !== "spared");
    const alike = Map.groupBy(rest, ({ id, author, ...traits }) => JSON.stringify(traits));
    fill(
      element,
      outlook(item, found),
      [...alike.values()].map((rows) => outcome(rows)),
      spared.slice(0, NAMED).map((row) => outcome([row], true)),
      spared.length > NAMED && h("span.soft", `and ${counted(spared.length - NAMED, "more", "more")} spared`),
    );
    element.dataset.open = found.actions.some(({ state }) => state === "waiting" || state === "sending");
  });

  async function keepUp() {
    while ((await sleep(POLL), element.isConnected && !page.signal.aborted)) {
      if (element.dataset.open === "true") await ask().then(draw, () => {});
    }
  }

  draw(first);
  keepUp();
  return [`On ${PLATFORMS[first.platform] ?? "the platform"}`, element];
}
