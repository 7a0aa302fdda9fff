// One channel's connection, and the actions that were sent there.

import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { name, shaded, tamed } from "../lib/message.js";
import { field, section, tag } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { clock, counted, moment } from "../lib/words.js";
import { connectionTag, deed, PLATFORMS, progressBar, stateTag } from "./wording.js";

const GAPS_SHOWN = 3;
const TONES = { failed: "danger", problem: "warn" };

const told = (list) => h("ul.entries", list.map(({ time, text }) => h("li", h("p", text), h("time", moment(time)))));
const folded = (summary, list) => list.length > 0 && h("details", h("summary", summary), told(list));

function nextVideo({ channel }) {
  const content = field("Address of the video", h("input", { name: "target", required: true }), "The channel keeps its rules and its queue, and starts by watching only.");
  const submit = ({ target }) => api.post("v1/live", { platform: "youtube", target, channel });
  return ask("Follow the next stream", content, { label: "Follow", submit });
}

async function importTerms({ channel }) {
  const { found, added } = await api.post(`v1/live/${channel}/blocked-terms`);
  toast(`Twitch has ${counted(found, "public blocked term")}. Added to the rules, under incivility: ${added}.`);
}

function disconnect({ channel }) {
  const about = h("p", "Comity stops reading this chat, and cancels the actions that wait. The queue and the rules stay.");
  return ask(`Disconnect ${channel}?`, about, { label: "Disconnect", cautious: true, submit: () => api.delete(`v1/live/${channel}`) });
}

export function connectionCard(live, { isOwner, action }) {
  const { channel, platform, target, state, note, gaps, notices } = live;
  return section(
    "Connection",
    connectionTag(live),
    h("p", h("strong", channel), h("span.soft", `${target === channel ? "" : ` follows ${target}`} on ${PLATFORMS[platform]}`)),
    note && h(TONES[state] ? "p.notice" : "p.soft", { class: TONES[state] }, note),
    h(
      ".row",
      state !== "connected" && action("Try again", () => api.post(`v1/live/${channel}/reconnect`)),
      isOwner && (platform === "twitch" ? action("Import blocked terms", () => importTerms(live)) : action("Next stream", () => nextVideo(live))),
      isOwner && action("Disconnect", () => disconnect(live), "danger"),
    ),
    h("h3", "Gaps"),
    gaps.length ? told(gaps.slice(0, GAPS_SHOWN)) : h("p.soft", "No chat is known to be missing."),
    folded("Earlier gaps", gaps.slice(GAPS_SHOWN)),
    folded("History of the connection", notices),
  );
}

export function outboxCard({ channel, progress, decisions, unsent }, { action }) {
  const row = ({ id, action: kind, seconds, actor, source, created, undone, message, states, notes }) =>
    h(
      "li",
      h(
        "div",
        h(".row", h("strong", deed(kind, seconds)), Object.entries(states).map((pair) => stateTag(...pair)), undone && tag("undone")),
        h("p", name(message.author), " ", shaded(message.text, [], 80)),
        h("small.soft", `${clock(created)}, by ${tamed(actor)}${source === "automatic" ? ", automatically" : ""}. ${notes.join(" ")}`),
      ),
      !undone && action("Undo", () => api.delete(`v1/decisions/${id}`), "small"),
    );
  const again = () => api.post(`v1/live/${channel}/actions`, { actions: unsent });
  return section(
    "Actions sent",
    unsent.length > 0 && action(`Send ${counted(unsent.length, "failed action")} again`, again, "small"),
    progress && h("div", progressBar(progress)),
    decisions.length ? h("ul.entries.long", decisions.map(row)) : h("p.soft", "None yet."),
  );
}
