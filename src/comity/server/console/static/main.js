// The start. It imports little, so that the first answers are on their way while the other modules load.

import { api, session } from "./lib/api.js";
import { toastError } from "./lib/toast.js";
import { applyTheme } from "./shell/theme.js";

// A link's token is in its fragment, which no log sees.
const LINK = /^#\/(join|demo)\/([\w-]+)/;

// A refusal that no page handles is told to the user as it stands.
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name === "Refusal") {
    event.preventDefault();
    toastError(event.reason);
  }
});
addEventListener("hashchange", () => LINK.test(location.hash) && location.reload());

applyTheme();
const app = document.getElementById("app");
const [, kind, token] = LINK.exec(location.hash) ?? [];
const channel = sessionStorage.getItem("channel") ?? "";
// Without a cookie, which the server notes in the page, the request would only count as a refusal.
const atQueue = "cookie" in app.dataset && ["", "#/queue"].includes(location.hash);
let ahead = atQueue ? api.get("v1/queue", { channel: channel || null }).catch(() => null) : null;
const [{ showShell }] = await Promise.all([import("./shell/shell.js"), kind || session.read().catch(() => {})]);
if (!session.user) {
  ahead = null;
  await (await import("./shell/entrance.js")).enter(app, kind, token);
}
session.onEnd = () => location.reload();
await showShell(app, channel, ahead);
