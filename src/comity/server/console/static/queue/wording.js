import { normTag, tag } from "../lib/parts.js";
import { counted, duration, REASONS } from "../lib/words.js";

const DONE = { approve: "Approved", remove: "Removed", warn: "Warned", timeout: "Timed out", ban: "Banned" };
const RECORDED = { remove: "removal", warn: "warning", timeout: "timeout", ban: "ban" };
const IN_DANGER = 3;

/** Whether the author may be speaking of harming themselves. */
export const needsCare = (item) => item.urgency >= IN_DANGER;
export const isWave = (item) => item.size > 1;

export function done({ action, seconds, only_recorded }) {
  const length = seconds ? ` for ${duration(seconds)}` : "";
  return only_recorded ? `Only recorded (${RECORDED[action]}${length})` : DONE[action] + length;
}

/** How an item stands that is not pending. */
export function outcome({ state, decision }) {
  if (decision) return `${done(decision)} by ${decision.actor}`;
  return { merged: "Merged into a wave", gone: "No longer in this list", decided: "Lifted on the platform" }[state];
}

export function itemTags(item) {
  const byPerson = ["watched", "reported"].includes(item.reason);
  return [
    needsCare(item) && tag("needs care", "care"),
    isWave(item) && tag(`wave of ${counted(item.size, "message")}`, "accent"),
    byPerson && tag(REASONS[item.reason], "accent"),
    item.norms.filter((norm) => !byPerson || norm !== "incivility").map(normTag),
  ];
}
