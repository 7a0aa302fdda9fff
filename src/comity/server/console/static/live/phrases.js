// Clearing a phrase from the last minutes, and catching it for a while.

import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { tamed } from "../lib/message.js";
import { field, form, section, select, tag } from "../lib/parts.js";
import { counted, duration } from "../lib/words.js";
import { reach, targetList } from "./targets.js";
import { deed, redrawn } from "./wording.js";

const DEEDS = [["delete"], ["timeout", 60], ["timeout", 600], ["timeout", 3600], ["ban"]];
const lengths = (...list) => list.map((seconds) => [seconds, seconds ? duration(seconds) : "no time"]);

/** The form is built once, so that a refresh never takes what is being typed. */
export function phraseCard(channel, { action, reload }) {
  const path = `v1/live/${channel}/phrases`;
  const [list, off] = [h("ul.entries"), h("p.soft", "This needs acting to be switched on.")];

  async function preview(values, element) {
    const [kind, seconds] = DEEDS[values.deed];
    const wanted = { phrase: values.phrase, back: Number(values.back) };
    const { phrase, targets, searched } = await api.post(`${path}/preview`, wanted);
    const onward = Number(values.catch) ? ` So is anyone else who says it in the next ${duration(values.catch)}.` : "";
    const about = h("p", `Of ${counted(searched, "message")}, this reaches `, h("strong", reach(targets)), ".");
    const spares = h("p.soft", `Those listed are dealt with at once.${onward} Regulars and people with a role are spared.`);
    const submit = () => api.post(path, { ...wanted, catch: Number(values.catch), action: kind, seconds });
    const options = { label: `Clear: ${deed(kind, seconds)}`, cautious: kind === "ban", submit };
    if (!(await ask(`Clear “${tamed(phrase)}”?`, [about, targetList(targets), spares], options))) return;
    element.elements.phrase.value = "";
    await reload();
  }

  const entry = form(
    preview,
    field("Phrase", h("input", { name: "phrase", required: true, maxlength: 200, autocomplete: "off" }), "Disguised spellings count too."),
    h(
      ".row.bottoms",
      field("From the last", select({ name: "back", value: 300 }, lengths(60, 300, 900, 3600))),
      field("And for the next", select({ name: "catch", value: 60 }, lengths(0, 60, 600, 3600))),
      field("Action", select({ name: "deed" }, DEEDS.map((pair, at) => [at, deed(...pair)]))),
      h("button.primary", "Preview"),
    ),
  );

  function row({ id, phrase, action: kind, seconds, actor, accounts, left }) {
    const stop = (undo) => () => api.delete(`${path}/${id}`, { undo });
    return h(
      "li",
      h("p", h("strong", h("bdi", tamed(phrase))), h("span.soft", ` ${deed(kind, seconds)}, by ${tamed(actor)}: ${counted(accounts, "account")}`)),
      left ? tag(`up to ${counted(left, "minute")} left`, "accent") : tag("over"),
      action("Stop", stop(false), "small"),
      accounts > 0 && action("Undo", stop(true), "small"),
    );
  }

  const draw = redrawn((phrases) => fill(list, phrases.map(row)));
  function show({ acting, phrases }) {
    [entry.hidden, off.hidden] = [!acting, acting];
    draw(phrases.map((one) => ({ ...one, left: Math.ceil(one.left / 60) })));
  }

  return { element: section("Clear a phrase", null, off, entry, list), show };
}
