// The dialogs of the top bar: one's own account, and the keys.

import { api, session } from "../lib/api.js";
import { ask, tell } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { bindings, keyName } from "../lib/keys.js";
import { button, field, segments } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { password } from "./entrance.js";
import { applyTheme, theme, THEMES } from "./theme.js";

async function changePassword() {
  const fields = [
    field("Present password", password("old")),
    field("New password", password("new", true), "At least 10 characters. Your other logins will end."),
  ];
  const submit = (values) => api.put("console/password", values);
  if (await ask("Change password", fields, { label: "Change", submit })) toast("Your password is changed.");
}

async function logOut() {
  await api.delete("console/login");
  location.reload();
}

export const showAccount = () =>
  tell(
    `${session.user.name}, ${session.user.role}`,
    h(".row", h("span.soft", "Appearance"), segments("Appearance", THEMES, theme(), applyTheme)),
    h(".row", button("Change password", changePassword), button("Log out", logOut)),
  );

export function showKeys() {
  const row = ({ keys, does }) => h("div", h("dt", keys.map((key) => h("kbd", keyName(key)))), h("dd", does));
  return tell("Shortcuts", h("dl.keys", [...bindings].filter(({ does }) => does).map(row)));
}
