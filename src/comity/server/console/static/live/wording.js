import { h } from "../lib/dom.js";
import { tag } from "../lib/parts.js";
import { duration, number } from "../lib/words.js";

export const PLATFORMS = { twitch: "Twitch", youtube: "YouTube" };

const CONNECTIONS = {
  starting: ["Connecting"],
  connected: ["Connected", "good"],
  problem: ["Trouble", "warn"],
  failed: ["Not connected", "danger"],
  ended: ["Ended"],
};
const STATES = {
  waiting: ["waiting", "accent"],
  sending: ["sending", "accent"],
  done: ["done", "good"],
  covered: ["already done", "good"],
  unsure: ["unsure", "warn"],
  failed: ["failed", "danger"],
  stale: ["dropped", "danger"],
  cancelled: ["cancelled"],
  spared: ["spared"],
  protected: ["spared"],
  skipped: ["skipped"],
};
const KINDS = { delete: "delete", remove: "delete", warn: "warn", timeout: "time out", ban: "ban" };

export const connectionTag = ({ state }) => tag(...CONNECTIONS[state]);

export function modeTag({ acting, automatic, alarm }) {
  if (!acting) return tag("Watching only");
  if (alarm) return tag("Stopped by the alarm", "danger");
  return tag(automatic.length ? "Acting, also automatically" : "Acting", "accent");
}

export const deed = (kind, seconds) => KINDS[kind] + (seconds ? ` for ${duration(seconds)}` : "");

/** `state` may start with "lift ". */
export function stateTag(state, count = 1) {
  const [text, tone] = STATES[state.replace("lift ", "")];
  return tag(`${count > 1 ? `${number(count)} ` : ""}${state.startsWith("lift ") ? "undo " : ""}${text}`, tone);
}

export function progressBar({ settled, waiting }) {
  const total = settled + waiting;
  const bar = h("progress.grow", { max: total, value: settled, "aria-label": "Actions sent" });
  return h("span.row.grow", `Sending: ${number(settled)} of ${number(total)} done`, bar);
}

/** A function that draws again only when its data has changed, so that nothing moves under a finger. */
export function redrawn(draw) {
  let shown;
  return (...data) => shown !== (shown = JSON.stringify(data)) && draw(...data);
}
