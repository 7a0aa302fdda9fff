// Before the console: logging in, or joining by a link.

import { api, session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { brand, field, form } from "../lib/parts.js";

export const password = (name, isNew) =>
  h("input", {
    name,
    type: "password",
    required: true,
    minlength: isNew && 10,
    autocomplete: isNew ? "new-password" : "current-password",
  });

function showForm(app, { title, about, label, isNew, problem, send }) {
  return new Promise((done) => {
    const name = h("input", { name: "name", required: true, autocomplete: "username", autocapitalize: "off" });
    const fields = form(
      async (values) => done(await send(values)),
      problem && h("p.notice.warn", problem),
      field("Name", name),
      field("Password", password("password", isNew), isNew && "At least 10 characters."),
      h("button.primary", label),
    );
    fill(app, h("main.entrance", brand(), h(".card", h("h1", title), fields), h("p.soft", about)));
    name.focus();
  });
}

const logIn = (app, problem) =>
  showForm(app, {
    title: "Log in",
    about: ["No account yet? Open your invitation or, on the first run, the link in the server's terminal. A lost password is reset there with ", h("code", "comity users reset"), "."],
    label: "Log in",
    problem,
    send: (values) => api.post("console/login", values),
  });

async function join(app, token) {
  const { role } = await api.post("console/invited", { token });
  await showForm(app, {
    title: `Create your ${role} account`,
    about: role === "owner" ? "An owner sets the rules and invites moderators." : "Your name is shown beside your decisions.",
    label: "Create account",
    isNew: true,
    send: (values) => api.post("console/join", { ...values, token }),
  });
}

/** Returns once someone is logged in. `kind` and `token` are those of the link that they came by, if any. */
export async function enter(app, kind, token) {
  let problem;
  try {
    if (kind === "join") await join(app, token);
    if (kind === "demo") await api.post("console/login", { name: "demo", password: token });
  } catch (error) {
    problem = error.message;
  }
  if (kind) history.replaceState(null, "", location.pathname);
  for (;;) {
    await session.read().catch((error) => (problem = error.message));
    if (session.user) return;
    await logIn(app, problem);
    problem = "The login was not kept. Let this site set cookies.";
  }
}
