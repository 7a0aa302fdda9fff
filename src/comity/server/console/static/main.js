import { session } from "./lib/api.js";
import { toastError } from "./lib/toast.js";
import { enter } from "./shell/entrance.js";
import { showShell } from "./shell/shell.js";
import { applyTheme } from "./shell/theme.js";

// A refusal that no page handles is told to the user as it stands.
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name === "Refusal") {
    event.preventDefault();
    toastError(event.reason);
  }
});

applyTheme();
const app = document.getElementById("app");
await enter(app);
session.onEnd = () => location.reload();
await showShell(app);
