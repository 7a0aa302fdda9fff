// The frame round every page: the top bar, the banners, and which page and channel are shown.

import { api, session } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { bind } from "../lib/keys.js";
import { brand, button, chosen, empty, select } from "../lib/parts.js";
import { follow, stream } from "../lib/stream.js";
import { paced, sleep } from "../lib/timing.js";
import { number } from "../lib/words.js";
import { banners, load, pages } from "../pages.js";
import { newPage } from "./page.js";

const PATIENCE = 500;

const offered = () => pages.filter((entry) => !entry.owner || session.user.role === "owner");
const current = () => offered().find(({ path }) => location.hash.split("?")[0] === `#/${path}`) ?? pages[0];

const dialogs = () => import("./account.js");
const showKeys = async () => (await dialogs()).showKeys();
const showAccount = async () => (await dialogs()).showAccount();

const main = h("main");
const notices = h(".banners");
const offline = h("p.notice.warn", { role: "alert" });
const status = h("span.status", h("span", "Connecting"));
const badge = h("span.badge");
const picker = h("span.picker");
let channel;
let waiting = 0;
let links;
let following, showing;

function showTitle() {
  fill(badge, waiting > 0 && number(waiting));
  document.title = `${waiting ? `(${number(waiting)}) ` : ""}${current().title} · Comity`;
}

function showConnection(live) {
  status.dataset.live = live;
  fill(status, h("span", live ? "Live" : "Reconnecting"));
  fill(offline, !live && "The connection to the server is lost, so this page may be out of date. Reconnecting…");
}

async function loadChannels() {
  const found = await api.get("v1/channels");
  const names = [...new Set(["", ...found.map(({ name }) => name), channel])];
  if (picker.dataset.names !== String(names)) {
    picker.dataset.names = names;
    const onchange = chosen(chooseChannel);
    const options = names.map((name) => [name, name || "All channels"]);
    fill(picker, select({ "aria-label": "Channel", value: channel, onchange }, options));
  }
  waiting = found.reduce((sum, one) => sum + (!channel || one.name === channel ? one.pending : 0), 0);
  showTitle();
}

async function showPage(ahead) {
  showing?.abort();
  const { signal } = (showing = new AbortController());
  const entry = current();
  const root = h(".page", { "data-page": entry.path });
  for (const link of links) link.ariaCurrent = link.hash === `#/${entry.path}` ? "page" : null;
  links.find((link) => link.ariaCurrent).scrollIntoView({ block: "nearest", inline: "center" });
  showTitle();
  fill(main, root);
  try {
    const show = await load(entry.module);
    if (!signal.aborted) await show(newPage(root, channel, signal, ahead));
  } catch (error) {
    if (!root.hasChildNodes()) fill(root, empty("This page could not be loaded", [error.message, " ", button("Reload", () => location.reload())]));
    throw error;
  }
}

async function chooseChannel(name, ahead) {
  sessionStorage.setItem("channel", (channel = name));
  following?.abort();
  showing?.abort();
  const { signal } = (following = new AbortController());
  follow(channel, signal);
  // What is read before the stream is ready has to be read again.
  const ready = new Promise((done) => stream.addEventListener("ready", done, { signal }));
  if (!ahead) await Promise.race([Promise.all([ready, load(current().module)]), sleep(PATIENCE)]);
  if (signal.aborted) return;
  const shown = showPage(ahead);
  // At the start, nothing else competes with the queue's rows.
  if (ahead) await Promise.race([Promise.allSettled([shown]), sleep(PATIENCE)]);
  if (signal.aborted) return;
  fill(notices, banners.map((module) => {
    const root = h("div");
    load(module).then((show) => signal.aborted || show(newPage(root, channel, signal)));
    return root;
  }));
  await Promise.all([shown, loadChannels(), dialogs()]);
}

export function showShell(app, firstChannel, ahead) {
  links = offered().map(({ path, title }, at) => h("a", { href: `#/${path}` }, title, at === 0 && badge));
  const tools = h(".tools", picker, status, button("Shortcuts", showKeys, "help"), button(session.user.name, showAccount, "account"));
  fill(app, h("header.top", brand(), h("nav", { "aria-label": "Pages" }, links), tools), offline, notices, main);

  const recount = paced(() => loadChannels().catch(() => {}), 1500);
  for (const type of ["item", "merged", "settings"]) stream.addEventListener(type, recount);
  stream.addEventListener("message", ({ detail }) => {
    if (!picker.dataset.names?.split(",").includes(detail.channel)) recount();
  });
  stream.addEventListener("ready", () => {
    if (status.dataset.live === "false") recount();
    showConnection(true);
  });
  stream.addEventListener("lost", () => showConnection(false));
  addEventListener("hashchange", () => showPage());
  bind([{ keys: ["?"], does: "Show these shortcuts", run: showKeys }]);
  return chooseChannel(firstChannel, ahead);
}
