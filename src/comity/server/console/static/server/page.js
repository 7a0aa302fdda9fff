// The owner's page: people, API keys, what was refused, and the audit log.

import { api } from "../lib/api.js";
import { ask, tell } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { button, card, empty, field, heading, section, select, table, tag } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { day, number } from "../lib/words.js";
import { auditLog } from "./audit.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
const ONLY_HERE = "This link opens only on this computer. For someone elsewhere, first follow “HTTPS for remote moderators” in docs/server.md, and invite them from that address.";

function showSecret(title, secret, advice, warning) {
  const shown = h("input.grow", { readonly: true, value: secret, "aria-label": title, onfocus: () => shown.select() });
  // A page that did not come by HTTPS has no clipboard.
  const copy = navigator.clipboard && button("Copy", () => navigator.clipboard.writeText(secret).then(() => fill(copy, "Copied")), "primary");
  return tell(title, h("p", advice), h(".row", shown, copy), warning && h("p.notice.warn", warning));
}

async function invite() {
  const roles = select({ name: "role" }, [["moderator", "Moderator"], ["owner", "Owner"]]);
  const content = field("Role", roles, "A moderator decides items and terms. An owner also saves rules and sees this page.");
  const made = await ask("Invite someone", content, { label: "Make a link", submit: (values) => api.post("console/invitations", values) });
  const warning = LOOPBACK.test(location.hostname) && ONLY_HERE;
  if (made) await showSecret("Invitation link", new URL(`#/join/${made.token}`, location).href, "Send it to one person. It works once, within a week.", warning);
}

async function addKey(scopes) {
  const box = ([scope, meaning]) =>
    h("label.check", h("input", { type: "checkbox", name: "scopes", value: scope, checked: scope === "score" }), h("span", h("strong", scope), h("small.soft", ` ${meaning}`)));
  const content = [field("Name", h("input", { name: "name", required: true, maxlength: 60 })), h("div", Object.entries(scopes).map(box))];
  const submit = ({ name }, form) => api.post("console/keys", { name, scopes: new FormData(form).getAll("scopes") });
  const made = await ask("Add an API key", content, { label: "Add", submit });
  if (made) await showSecret("API key", made.key, "Copy it now. It cannot be shown again.");
}

export default async function (page) {
  const [access, audit] = [h(".stack"), auditLog()];
  const action = (label, work, kind) => button(label, () => work().then(load), kind);

  async function load() {
    const [found, refusals] = await Promise.all([api.get("console/access"), api.get("v1/refusals"), audit.load()]);
    fill(access, sections(found, refusals));
  }

  function ending(label, name, consequence, submit) {
    const confirm = () => ask(`${label} ${name}?`, h("p", consequence), { label, cautious: true, submit });
    return action(label, confirm, "small");
  }

  const person = ({ id, name, role, created }) => [
    h("strong", name),
    role,
    h("span.soft", `joined ${day(created)}`),
    id !== page.user.id && ending("Remove", name, "They are logged out at once. Their decisions stay.", () => api.delete(`console/people/${id}`)),
  ];
  const invited = ({ id, role, inviter, expires }) => [
    h("span.soft", `invited by ${inviter}`),
    role,
    h("span.soft", `until ${day(expires)}`),
    action("Withdraw", () => api.delete(`console/invitations/${id}`).then(() => toast("The link no longer works")), "small"),
  ];
  const key = ({ name, scopes, created }) => [
    h("strong", name),
    h(".row", scopes.map((scope) => tag(scope))),
    h("span.soft", day(created)),
    ending("Revoke", name, "Programs that use this key are refused from now on.", () => api.delete("console/keys", { name })),
  ];

  function sections({ people, invitations, keys, scopes }, refusals) {
    const live = keys.filter(({ revoked }) => !revoked);
    const refused = refusals.map(({ caller, cause, count }) => [caller, cause, number(count)]);
    const keyList = live.length ? table(["Name", "Scopes", "Added", "#"], live.map(key)) : empty("No keys", "A program needs one to call the API.");
    return [
      h(
        ".grid",
        section("People", action("Invite", invite), table(["Name", "Role", "", "#"], [...people.map(person), ...invitations.map(invited)])),
        section("API keys", action("Add a key", () => addKey(scopes)), keyList),
      ),
      card("Refused in the last seven days", refused.length ? table(["Caller", "Cause", "#Requests"], refused) : h("p.soft", "Nothing was refused.")),
    ];
  }

  await page.live(load);
  fill(page.root, heading("Server", "Who may do what, and what they have done."), access, card("Audit log", audit.element));
}
