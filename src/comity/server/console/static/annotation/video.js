// An event's video: a clip that stays in the browser, or a link that opens elsewhere. The server sees neither.

import { fill, h } from "../lib/dom.js";
import { field } from "../lib/parts.js";
import { moment } from "../lib/words.js";

// The paper shows a minute around the event.
const LEAD = 30;
// By channel, so that the next event needs nothing chosen again.
const chosen = new Map();

/** A web address that opens `seconds` into its video, or nothing. */
function linkAt(written, seconds) {
  const url = URL.parse(written.trim());
  if (!["http:", "https:"].includes(url?.protocol)) return null;
  if (seconds == null) return url.href;
  if (/(^|\.)twitch\.tv$/.test(url.hostname)) {
    url.searchParams.set("t", `${Math.floor(seconds / 3600)}h${Math.floor(seconds / 60) % 60}m${seconds % 60}s`);
  } else if (/(^|\.)(youtube\.com|youtu\.be)$/.test(url.hostname)) url.searchParams.set("t", seconds);
  else url.hash = `t=${seconds}`;
  return url.href;
}

export function videoPanel({ channel, message }) {
  if (!chosen.has(channel)) chosen.set(channel, { link: "", began: "" });
  const own = chosen.get(channel);
  const shown = h(".stack");
  const seconds = () => (own.began ? Math.max(0, Math.floor(message.time - LEAD - new Date(own.began) / 1000)) : null);

  function draw() {
    const href = linkAt(own.link, seconds());
    const unplayable = () => fill(shown, h("p.notice.warn", "This browser cannot play that file. Try MP4 or WebM."));
    fill(
      shown,
      own.clip && h("video", { controls: true, src: `${own.clip}#t=${seconds() ?? 0}`, onerror: unplayable }),
      href && h("p", h("a", { href, target: "_blank", rel: "noopener noreferrer" }, own.began ? `Open the video ${LEAD} seconds before the message` : "Open the video")),
      own.link && !href && h("p.notice.warn", "A link starts with https://"),
    );
  }

  function onchange({ target: { files } }) {
    if (!files.length) return;
    URL.revokeObjectURL(own.clip);
    own.clip = URL.createObjectURL(files[0]);
    draw();
  }

  function play() {
    const video = shown.querySelector("video");
    if (!video) shown.querySelector("a")?.click();
    else if (video.paused) video.play().catch(() => {});
    else video.pause();
  }

  const input = (key, properties) => h("input", { ...properties, value: own[key], oninput: (event) => ((own[key] = event.target.value), draw()) });
  const fields = h(
    ".fields",
    field("A clip on this device", h("input", { type: "file", accept: "video/*", onchange }), "It is never uploaded."),
    field("Or a link", input("link", { type: "url", placeholder: "https://www.twitch.tv/videos/…" })),
    field("When the video begins", input("began", { type: "datetime-local", step: 1 }), `The message is from ${moment(message.time)}.`),
  );
  draw();
  return { element: h(".stack", shown, fields), play };
}
