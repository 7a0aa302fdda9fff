// A community's own terms: those proposed to it, those in force, and how their number has grown.

import { api } from "../lib/api.js";
import { lineChart } from "../lib/charts.js";
import { fill, h, styles } from "../lib/dom.js";
import { tamed } from "../lib/message.js";
import { button, card, empty, heading, normTag, section, table, tag } from "../lib/parts.js";
import { toast } from "../lib/toast.js";
import { day, moment, now, number } from "../lib/words.js";
import { termForm } from "./form.js";
import { proposals } from "./proposals.js";

await styles(import.meta.resolve("./lexicon.css"));

const MOST_SHOWN = 100;
const DAY = 86_400;
const TONES = { active: "warn", allowed: "good" };

function growth(terms) {
  const active = terms.filter(({ state }) => state === "active");
  const first = active.reduce((least, { decided }) => Math.min(least, decided), now());
  const step = DAY * Math.max(1, Math.ceil((now() - first) / DAY / 29));
  const points = Math.max(7, Math.ceil((now() - first) / step) + 1);
  const times = Array.from({ length: points }, (_, at) => now() - (points - 1 - at) * step);
  const series = (name, tone, isCounted) => {
    const inForce = (time) => active.filter((term) => isCounted(term) && term.decided <= time + 60 && (term.until ?? Infinity) > time);
    return { name, tone, values: times.map((time) => inForce(time).length) };
  };
  const lines = [series("All active terms", "accent", () => true), series("Learned from chat", "warn", ({ origin }) => origin === "learned")];
  return lineChart(times.map(day), lines);
}

const about = ({ origin, channel, until }) => [origin === "learned" && "learned", channel ? `in ${channel}` : "everywhere", until && `until ${moment(until)}`];
const stateTag = ({ state, until }) => (until && until < now() ? tag("expired") : tag(state, TONES[state]));

function termTable(terms, edit) {
  const forget = async (term) => {
    await api.delete(`v1/terms/${term.id}`);
    toast(`Forgot “${tamed(term.term)}”`);
  };
  const row = (term) => [
    [h("strong", h("bdi", tamed(term.term))), h("small.soft", about(term).filter(Boolean).join(", "))],
    h(".row", stateTag(term), term.state === "active" && normTag(term.norm)),
    h(".row.end", button("Change", () => edit(term), "small"), button("Forget", () => forget(term), "small")),
  ];
  const rest = terms.length - MOST_SHOWN;
  return [
    table(["Term", "State", ""], terms.slice(0, MOST_SHOWN).map(row)),
    rest > 0 && h("p.soft", `and ${number(rest)} more, which the search finds`),
  ];
}

export default async function (page) {
  const [norms, channels] = await Promise.all([api.get("console/norms"), api.get("v1/channels")]);
  const [chart, listed] = [h("div"), h(".stack")];
  const search = h("input", { type: "search", placeholder: "Search terms", "aria-label": "Search terms", oninput: list });
  const editor = termForm(page, norms, channels);
  const proposed = proposals();
  let decided = [];

  function list() {
    const found = decided.filter(({ term }) => term.includes(search.value.trim().toLowerCase()));
    const advice = decided.length ? "No term fits the search." : "The model's own terms are always in force, and are not listed.";
    fill(listed, found.length ? termTable(found, editor.edit) : empty("No terms", advice));
  }

  async function load() {
    const terms = (await api.get("v1/terms")).filter(({ channel }) => !page.channel || [page.channel, ""].includes(channel));
    decided = terms.filter(({ state }) => state !== "proposed");
    proposed.show(terms.filter(({ state }) => state === "proposed"));
    fill(chart, growth(decided));
    list();
  }

  await page.live(load, "settings");
  page.keys([{ keys: ["/"], does: "Search", run: () => search.select() }]);
  const terms = section("Terms", search, listed);
  fill(
    page.root,
    heading("Lexicon", "A term flags wherever it stands as a whole word, in any disguise. A proposal does nothing until you accept it."),
    h(".lexicon", h(".stack", card("Proposed", proposed.element), terms), h(".stack", card("Add or change a term", editor.element), card("Growth", chart))),
  );
  if (page.parameters.has("term")) editor.find(page.parameters.get("term"), page.parameters.get("channel") ?? "", decided);
}
