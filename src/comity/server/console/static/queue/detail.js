// The chosen item. What its row knows is shown at once, and its context when that has come.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { name, shaded } from "../lib/message.js";
import { button, tag } from "../lib/parts.js";
import { paced } from "../lib/timing.js";
import { clock, counted, moment, number } from "../lib/words.js";
import { itemLines, load } from "../pages.js";
import { facts, record } from "./facts.js";
import { choosableLine } from "./people.js";
import { isWave, itemTags, needsCare, outcome } from "./wording.js";

const CHAT_BEFORE = 8;
const WAVE_SHOWN = 12;
const CARE = "This person may be at risk, and needs care rather than punishment. Reach out in private and point them to help, such as findahelpline.com.";

const section = (title, ...content) => h("section", { "aria-label": title }, h("h3", title), content);
const pairs = (list) => list.map(([label, content]) => [h("dt", label), h("dd", content)]);

function standing(item, reopen) {
  const when = item.decision?.created && `, ${moment(item.decision.created)}`;
  const undo = item.decision && button(["Undo decision", h("kbd", "u")], reopen, "small");
  return h(".notice.accent.row", h("p.grow", outcome(item), when), undo);
}

function subject(item, watches, reopen) {
  const { message, channel } = item;
  const badges = [...message.roles, message.first && "first message", message.regular && "regular"];
  const watch = watches.has(channel, message.account) ? "Lift watch" : "Watch";
  const saidByRules = !isWave(item) && !needsCare(item) && String(item.norms) === String(message.verdict.violations);
  return [
    h(
      ".row",
      name(message.author),
      badges.map((text) => text && tag(text)),
      h("span.soft.grow", { title: moment(message.time) }, `${channel && `in ${channel}, `}${clock(message.time)}`),
      channel && message.account && button([watch, h("kbd", "f")], () => watches.toggle(channel, message), "quiet"),
    ),
    h("blockquote", shaded(message.text, message.verdict.spans, 4000)),
    !saidByRules && h(".row", itemTags(item)),
    item.state !== "pending" && standing(item, reopen),
    needsCare(item) && h("p.notice.care", CARE),
  ];
}

function surroundings({ channel, size, message, messages, context }, watches) {
  const line = (one) => choosableLine({ ...one, channel }, watches);
  const lines = (...parts) => h(".lines", parts);
  const own = line(message);
  own.classList.add("own");
  const hidden = context.before.slice(0, -CHAT_BEFORE);
  const more = button(`Show ${number(hidden.length)} before these`, () => more.replaceWith(...hidden.map(line)), "quiet");
  const around = [context.before.slice(-CHAT_BEFORE).map(line), own, context.after.map(line)];
  const rest = size > WAVE_SHOWN && h("p.soft", `and ${counted(size - WAVE_SHOWN, "more", "more")}`);
  return [
    size > 1 && section("In this wave", lines(messages.slice(0, WAVE_SHOWN).map(line)), rest),
    context.earlier.length > 0 && section("Earlier from this author", lines(context.earlier.map(line))),
    section("The chat around it", lines(hidden.length > 0 && more, around)),
  ];
}

export function itemDetail(page, watches, reopen) {
  const [top, known, added, context] = [h(".subject"), h("div"), h("div"), h(".context")];
  const element = h("article.detail", { "aria-label": "Item", tabindex: 0 }, top, h("dl.facts", known, added), context);
  let item, look;

  const loadContext = paced(async () => {
    if (!item || page.signal.aborted) return;
    const { id } = item;
    const found = await api.get(`v1/queue/${id}`).catch(() => null);
    if (!found || item?.id !== id) return;
    fill(context, surroundings(found, watches));
    const lines = await Promise.allSettled(itemLines.map(async (module) => (await load(module))(found, page)));
    const own = !isWave(found) && !needsCare(found) && record(found);
    if (item?.id === id) fill(added, pairs([own, ...lines.map(({ value }) => value)].filter(Boolean)));
  }, 100);

  function show(shown) {
    const now = JSON.stringify(shown && [shown, watches.has(shown.channel, shown.message.account)]);
    if (look === now) return;
    look = now;
    if (shown?.id !== item?.id) {
      [added, context].forEach((part) => fill(part));
      element.scrollTop = 0;
    }
    item = shown;
    element.hidden = !item;
    if (!item) return;
    fill(top, subject(item, watches, reopen));
    fill(known, pairs(facts(item)));
    loadContext();
  }

  element.hidden = true;
  return { element, show, refresh: loadContext };
}
