// Numbers, times and names as people read them.

const UNITS = [["week", 604_800], ["day", 86_400], ["hour", 3600], ["minute", 60], ["second", 1]];
const NORMS = { nsfw: "sexual", self_harm: "self-harm" };
const numbers = new Intl.NumberFormat();

export const REASONS = {
  known_term: "known term",
  new_term: "new or disguised term",
  implicit: "no term of the lexicon",
  watched: "watched user",
  reported: "reported",
  cleared: "a cleared phrase",
  removed: "removed on the platform",
  feedback: "a site's feedback",
};

export const now = () => Date.now() / 1000;
export const number = (value) => numbers.format(value);
export const percent = (share) => (Number.isFinite(share) ? `${Math.round(100 * share)}%` : "–");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const normName = (norm) => (Object.hasOwn(NORMS, norm) ? NORMS[norm] : norm.replaceAll("_", " "));

/** Takes Unix seconds. A format is slow to make, so that waits for its first use. */
function timeAs(options) {
  let format;
  return (time) => (format ??= new Intl.DateTimeFormat(undefined, options)).format(1000 * time);
}

export const clock = timeAs({ timeStyle: "medium", hourCycle: "h23" });
export const moment = timeAs({ dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
export const day = timeAs({ month: "short", day: "numeric" });

/** "10 minutes", in the largest unit that fits whole. */
export function duration(seconds) {
  const [unit, size] = UNITS.find(([, size]) => seconds % size === 0) ?? UNITS.at(-1);
  return counted(seconds / size, unit);
}

/** "now", "5m" or "2h". */
export function age(time) {
  const passed = now() - time;
  const [unit, size] = UNITS.find(([, size]) => passed >= size && size > 1) ?? [];
  return unit ? `${Math.floor(passed / size)}${unit[0]}` : "now";
}
