// What a page or a banner is given to work with. All that it starts here ends when it is left.

import { session } from "../lib/api.js";
import { bind } from "../lib/keys.js";
import { stream } from "../lib/stream.js";
import { paced } from "../lib/timing.js";

export function newPage(root, channel, signal, ahead) {
  const on = (type, hear) => stream.addEventListener(type, (event) => hear(event.detail), { signal });
  return {
    root,
    signal,
    /** The chosen channel. "" is all of them, or the whole server. */
    channel,
    /** When the console opens at the queue, a promise of its first items. They may be stale, or null. */
    ahead,
    /** `{ id, name, role }` */
    user: session.user,
    isOwner: session.user.role === "owner",
    /** Those of `#/path?name=value`. */
    parameters: new URLSearchParams(location.hash.split("?")[1]),
    /** Hear one type of the server's events. */
    on,
    /** Shortcuts, each `{ keys: ["j"], does: "Next item", run }`. The help lists them. */
    keys: (list) => bind(list, signal),
    /** Run `load` now, after each reconnection, and on events of these types, at most once a second. */
    live(load, ...types) {
      const run = paced(() => signal.aborted || load(), 1000);
      for (const type of ["ready", ...types]) on(type, run);
      return run();
    },
    every(seconds, work) {
      if (signal.aborted) return;
      const timer = setInterval(work, 1000 * seconds);
      signal.addEventListener("abort", () => clearInterval(timer));
    },
  };
}
