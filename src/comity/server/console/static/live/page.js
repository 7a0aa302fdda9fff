// Live channels: connecting them, logging in, acting, and what was sent.

import { address, api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { button, card, empty, field, heading, select, table } from "../lib/parts.js";
import { paced } from "../lib/timing.js";
import { accountCard } from "./accounts.js";
import { actingCard } from "./acting.js";
import { phraseCard } from "./phrases.js";
import { connectionCard, outboxCard } from "./status.js";
import { connectionTag, modeTag, PLATFORMS, redrawn } from "./wording.js";

const POLL_SECONDS = 2;
const place = (channel) => `#/${address("channels", { show: channel })}`;

async function addChannel() {
  const content = [
    field("Platform", select({ name: "platform" }, Object.entries(PLATFORMS))),
    field("Channel or video", h("input", { name: "target", required: true, autofocus: true }), "Paste the address of the Twitch channel, or of the YouTube stream."),
    field("Name in Comity", h("input", { name: "channel", pattern: "\\w[\\w.:@\\-]{0,99}", title: "Letters, digits and _ . : @ -, with no spaces" }), "Optional. For YouTube, give one that will suit later streams too."),
    h("p.soft", "Comity starts by watching only."),
  ];
  const submit = ({ channel, ...rest }) => api.post("v1/live", { ...rest, channel: channel || null });
  const added = await ask("Add a channel", content, { label: "Add", submit });
  if (added) location.hash = place(added.channel);
}

function overview(all, shown, isOwner) {
  if (!all.length) {
    const advice = isOwner ? "Add one to see its chat judged. Nothing is sent until you allow it." : "An owner can add one.";
    return h(".card", empty("No channel is connected", advice));
  }
  const row = (one) => [
    one.channel === shown ? h("strong", one.channel) : h("a", { href: place(one.channel) }, one.channel),
    PLATFORMS[one.platform],
    h(".row", connectionTag(one), modeTag(one)),
  ];
  return all.length > 1 && card("Connected channels", h(".long", table(["Channel", "Platform", "State"], all.map(row))));
}

export default function (page) {
  const [list, connection, acting, outbox, clearing, accounts] = Array.from({ length: 6 }, () => h(".slot"));
  const chosen = [h(".stack", { hidden: true }, connection, acting), h(".slot", { hidden: true }, clearing, outbox)];
  // Rises with each change, so that a switch whose change was refused or cancelled is drawn again.
  let changes = 0;
  let phrases;

  const change = (work) => Promise.resolve(work()).finally(() => (changes++, reload()));
  const tools = { isOwner: page.isOwner, change, action: (label, work, kind) => button(label, () => change(work), kind), reload: () => reload() };
  const drawList = redrawn((all, shown) => fill(list, overview(all, shown, page.isOwner)));
  const drawAccounts = redrawn((logins) => fill(accounts, Object.entries(logins).map((pair) => accountCard(...pair, tools))));
  const drawConnection = redrawn((live) => fill(connection, connectionCard(live, tools)));
  const drawActing = redrawn((live, loggedIn) => fill(acting, actingCard(live, loggedIn, tools)));
  const drawOutbox = redrawn((live) => fill(outbox, outboxCard(live, tools)));
  const only = (live, ...keys) => Object.fromEntries(["channel", "platform", ...keys].map((key) => [key, live[key]]));

  async function load() {
    const [all, logins] = await Promise.all([api.get("v1/live"), api.get("v1/platforms")]);
    const names = all.map(({ channel }) => channel);
    const shown = [page.parameters.get("show"), page.channel, names[0]].find((one) => names.includes(one));
    const live = shown && (await api.get(`v1/live/${shown}`));
    drawList(all.map((one) => only(one, "state", "acting", "automatic", "alarm")), shown);
    drawAccounts(logins);
    for (const part of chosen) part.hidden = !live;
    if (!live) return;
    if (phrases?.channel !== shown) fill(clearing, (phrases = { channel: shown, ...phraseCard(shown, tools) }).element);
    phrases.show(live);
    drawConnection(only(live, "target", "state", "note", "gaps", "notices"));
    drawActing(only(live, "acting", "automatic", "spike", "norms"), logins[live.platform].logged_in, changes);
    drawOutbox(only(live, "progress", "decisions", "unsent"));
  }

  // The shell says when the server is lost.
  const reload = paced(() => page.signal.aborted || load().catch((error) => error.name === "Refusal" || Promise.reject(error)));
  const add = page.isOwner && button("Add a channel", () => change(addChannel), "primary");
  fill(page.root, heading("Channels", "Live chat from Twitch and YouTube, and what Comity may do there.", add), list, h(".grid.halves", chosen[0], h(".stack", chosen[1], accounts)));
  page.every(POLL_SECONDS, reload);
  return page.live(reload, "alarm", "settings");
}
