// Above every page: alarms, lost connections, failed actions and the progress of long ones.

import { address, api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { button } from "../lib/parts.js";
import { counted } from "../lib/words.js";
import { approveHeld } from "./targets.js";
import { progressBar, redrawn } from "./wording.js";

const POLL_SECONDS = 3;
const SOUND_SECONDS = 15;
const LONG_QUEUE = 5;
const MOST_SHOWN = 3;
// The alarms that someone here has answered, and how many failures they have seen in each channel.
const answered = new Set();
const seen = new Map();
let audio;

/** A browser plays it only once the page has been clicked or typed in. */
function sound() {
  audio ??= new AudioContext();
  audio.resume();
  if (audio.state !== "running" && !navigator.userActivation?.hasBeenActive) return;
  for (const delay of [0, 0.25, 0.5]) {
    const tone = new OscillatorNode(audio, { frequency: 880 });
    tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
    tone.start(audio.currentTime + delay);
    tone.stop(audio.currentTime + delay + 0.14);
  }
}

export default function (page) {
  let alarms = [];
  const notice = (tone, ...content) => h(".notice.row", { class: tone, role: tone === "danger" && "alert" }, content);
  const details = ({ channel }) => h("a", { href: `#/${address("channels", { show: channel })}` }, "Details");
  const review = (one) => (answered.add(one.alarm), approveHeld(one.channel).then(load));

  const alarm = (one, at) =>
    notice(
      "danger",
      h("span.lead", h("strong", `Automatic actions in ${one.channel} are stopped`), ` after a spike. Held: ${counted(one.held, "message")}.`),
      h(
        ".row",
        button(["Review", at === 0 && h("kbd", "y")], () => review(one), "primary"),
        !answered.has(one.alarm) && button("Silence", () => (answered.add(one.alarm), load())),
        button("Resume", () => api.delete(`v1/live/${one.channel}/alarm`).then(load)),
      ),
    );

  function news(one) {
    const dismiss = button("Dismiss", () => (seen.set(one.channel, one.failed), load()), "small");
    const failures = `${counted(one.failed, "action")} in ${one.channel} may not have been carried out.`;
    return [
      one.failed > seen.get(one.channel) && notice("warn", h("span.lead", failures), details(one), dismiss),
      one.state === "failed" && notice("warn", h("span.lead", `${one.channel} is not connected.`), details(one)),
      one.progress?.waiting >= LONG_QUEUE && notice("accent", h("strong", one.channel), progressBar(one.progress)),
    ];
  }

  const draw = redrawn((chosen) => fill(page.root, alarms.map(alarm), chosen.flatMap(news).filter(Boolean).slice(0, MOST_SHOWN)));

  async function load() {
    const found = await api.get("v1/live").catch(() => null);
    if (!found) return;
    const known = alarms.map((one) => one.alarm);
    alarms = found.filter((one) => one.alarm && one.acting);
    if (alarms.some((one) => !known.includes(one.alarm) && !answered.has(one.alarm))) sound();
    for (const { channel, failed } of found) seen.set(channel, Math.min(seen.get(channel) ?? 0, failed));
    draw(found.filter((one) => !page.channel || one.channel === page.channel), alarms, [...answered], [...seen]);
  }

  page.keys([{ keys: ["y"], does: "Review what an alarm holds", run: () => alarms.length && review(alarms[0]) }]);
  page.every(POLL_SECONDS, load);
  page.every(SOUND_SECONDS, () => alarms.some((one) => !answered.has(one.alarm)) && sound());
  return page.live(load, "alarm");
}
