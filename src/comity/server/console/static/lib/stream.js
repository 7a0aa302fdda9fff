// The server's events. It is read with fetch, since EventSource hides the pulse that shows a line is alive.

import { address, session } from "./api.js";
import { sleep } from "./timing.js";

const SILENCE = 8000;
const LONGEST_WAIT = 5000;

/** Dispatches each event by its `type`, as `detail`. `ready` begins a connection and `lost` ends one. */
export const stream = new EventTarget();
const tell = (event) => stream.dispatchEvent(new CustomEvent(event.type, { detail: event }));

async function read(channel, signal) {
  const line = new AbortController();
  let watchdog = setTimeout(() => line.abort(), SILENCE);
  try {
    const answer = await fetch(address("v1/events", { chat: true, channel: channel || null }), {
      signal: AbortSignal.any([signal, line.signal]),
      cache: "no-store",
    });
    if (answer.status === 401) session.onEnd();
    if (!answer.ok) return;
    const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", part; !(part = await reader.read()).done; ) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => line.abort(), SILENCE);
      const blocks = (rest + part.value).split("\n\n");
      rest = blocks.pop();
      for (const block of blocks) if (block.startsWith("data: ")) tell(JSON.parse(block.slice(6)));
    }
  } finally {
    clearTimeout(watchdog);
  }
}

/** Stay connected until the signal aborts. */
export async function follow(channel, signal) {
  let wait = 250;
  stream.addEventListener("ready", () => (wait = 250), { signal });
  while (!signal.aborted) {
    await read(channel, signal).catch(() => {});
    if (signal.aborted) return;
    tell({ type: "lost" });
    await sleep((wait = Math.min(2 * wait, LONGEST_WAIT)));
  }
}
