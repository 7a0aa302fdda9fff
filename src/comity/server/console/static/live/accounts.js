// The moderator's login on each platform, and YouTube's API key.

import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { tamed } from "../lib/message.js";
import { button, field, section, tag } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { PLATFORMS } from "./wording.js";

const link = (href, text) => h("a", { href, target: "_blank", rel: "noreferrer" }, text ?? href.replace(/^https?:\/\//, ""));
const steps = (...list) => h("ol.how-to", list.map((step) => h("li", step)));
const bold = (text) => h("strong", text);
const input = (name, more) => h("input", { name, required: true, autocomplete: "off", spellcheck: "false", ...more });

const googleProject = () => [
  "Open ", link("https://console.cloud.google.com/apis/library/youtube.googleapis.com", "YouTube Data API v3"),
  " in the Google Cloud console. Create a project if it asks for one, and press ", bold("Enable"), ".",
];
const googleCredentials = (kind) => [
  "Open ", link("https://console.cloud.google.com/apis/credentials", "Credentials"), ", press ", bold("Create credentials"),
  " and choose ", bold(kind), ".",
];
const CLIENTS = {
  twitch: ({ client_id }) => [
    h("p", "Twitch lets a program act only under a client id of your own. Getting one is free, and is done once."),
    steps(
      ["Open ", link("https://dev.twitch.tv/console/apps"), ", log in, and press ", bold("Register Your Application"), ". Twitch asks for two-factor authentication."],
      ["Give it any name, the redirect URL ", h("code", "http://localhost"), ", any category, and the client type ", bold("Public"), "."],
      ["Create it, press ", bold("Manage"), ", and copy the ", bold("Client ID"), "."],
    ),
    field("Client ID", input("client_id", { value: client_id })),
  ],
  youtube: ({ client_id }) => [
    h("p", "Google lets a program act only under a client of your own. Getting one is free, and is done once."),
    steps(
      googleProject(),
      ["Fill in the ", bold("OAuth consent screen"), ", and add the moderator's Google account as a test user."],
      [googleCredentials("OAuth client ID"), " Its type is ", bold("TVs and Limited Input devices"), "."],
    ),
    field("Client ID", input("client_id", { value: client_id })),
    field("Client secret", input("client_secret", { type: "password", required: !client_id }), client_id && "Leave it empty to use the last one."),
  ],
};
const NEEDS = {
  twitch: "Watching needs no login. Acting does, and so do moderators' names, the category and blocked terms.",
  youtube: "Watching needs an API key or a login. Acting needs a login.",
};

function logIn(platform, status) {
  const submit = ({ client_id, client_secret }) =>
    api.post(`v1/platforms/${platform}/login`, { client_id, client_secret: client_secret || null });
  return ask(`Log in to ${PLATFORMS[platform]}`, CLIENTS[platform](status), { label: "Get a code", submit });
}

function logOut(platform) {
  const submit = () => api.delete(`v1/platforms/${platform}/login`).then(({ message }) => toast(message));
  return ask(`Log out of ${PLATFORMS[platform]}?`, h("p", "Comity can no longer act there."), { label: "Log out", cautious: true, submit });
}

function setKey() {
  const content = [
    steps(googleProject(), googleCredentials("API key"), "Copy the key."),
    field("API key", input("key", { type: "password" }), "It stays on the server, and is never shown again."),
  ];
  return ask("YouTube API key", content, { label: "Save", submit: (values) => api.put("v1/platforms/youtube/key", values) });
}

const waitingCode = ({ user_code, address }, cancel) =>
  h(
    ".notice.accent.stack",
    h("p", "Open ", /^https?:\/\//.test(address) ? link(address) : address, " as one of the channel's moderators, and enter this code."),
    h(".row", h("code.user-code.grow", user_code), cancel),
  );

export function accountCard(platform, status, { isOwner, action }) {
  const { logged_in, account, problem, failure, code, key } = status;
  const trouble = failure ?? problem;
  return section(
    `${PLATFORMS[platform]} login`,
    logged_in ? tag(["Logged in", account && [" as ", h("bdi", tamed(account))]], "good") : tag("Not logged in"),
    h("p.soft", NEEDS[platform], key && " An API key is stored."),
    trouble && !code && h("p.notice.danger", trouble),
    code && waitingCode(code, action("Cancel", () => api.delete(`v1/platforms/${platform}/code`))),
    isOwner && !code && h(
      ".row",
      action(logged_in ? "Log in again" : "Log in", () => logIn(platform, status)),
      logged_in && action("Log out", () => logOut(platform)),
      platform === "youtube" && action(key ? "Replace the API key" : "Add an API key", setKey),
    ),
  );
}
