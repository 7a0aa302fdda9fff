// Volume, norms, and how often moderators agree with Comity.

import { api } from "../lib/api.js";
import { columnChart, meter } from "../lib/charts.js";
import { fill, h } from "../lib/dom.js";
import { card, empty, heading, normTag, segments, table, tile } from "../lib/parts.js";
import { clock, counted, day, number, percent, REASONS } from "../lib/words.js";

const PERIODS = [[1, "Hour"], [24, "Day"], [168, "Week"], [720, "30 days"]];
let hours = 1;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const items = (tally) => sum(Object.values(tally));
const judged = ({ upheld = 0, approved = 0 }) => upheld + approved;
const agreement = (tally) => (tally.upheld ?? 0) / judged(tally);

/** Minutes and hours as they come, and longer periods by the reader's own days. */
function volumeCharts(volume) {
  const slots = Map.groupBy(volume, ([start]) => (hours > 24 ? day(start) : start));
  const labels = [...slots.keys()].map((key) => (hours > 24 ? key : clock(key).slice(0, 5)));
  const chart = (name, column, tone) => {
    const values = [...slots.values()].map((rows) => sum(rows.map((row) => row[column])));
    return card(`${name} ${{ 1: "a minute", 24: "an hour" }[hours] ?? "a day"}`, columnChart(labels, [{ name, tone, values }]));
  };
  return h(".grid", chart("Messages", 1, "accent"), chart("Flags", 2, "shade"));
}

function breakdown(title, tallies, label) {
  const sorted = Object.entries(tallies).sort(([, a], [, b]) => items(b) - items(a));
  const row = ([key, tally]) => [
    label(key),
    meter(items(tally) / items(sorted[0][1])),
    number(items(tally)),
    judged(tally) ? [percent(agreement(tally)), h("small.soft", ` of ${number(judged(tally))}`)] : h("span.soft", "–"),
  ];
  return card(`By ${title.toLowerCase()}`, sorted.length ? table([title, "", "#Items", "#Upheld"], sorted.map(row)) : empty("No items in this time"));
}

function report({ volume, total, norms, reasons }) {
  const [said, flagged] = [1, 2].map((column) => sum(volume.map((row) => row[column])));
  return [
    h(
      ".tiles",
      tile("Messages", number(said), "judged in this time"),
      tile("Flagged", number(flagged), said ? `${((100 * flagged) / said).toFixed(1)}% of them` : "none of them"),
      tile("Waiting", number(total.pending ?? 0), "items from this time"),
      tile("Agreement", percent(agreement(total)), `upheld, of ${counted(judged(total), "flag")} decided`),
      tile("Missed", number(total.missed ?? 0), "acted on, but not flagged"),
    ),
    volumeCharts(volume),
    h(".grid", breakdown("Norm", norms, normTag), breakdown("Reason", reasons, (reason) => REASONS[reason] ?? reason)),
    h("small.soft", "A wave is one item. Agreement counts people's decisions on Comity's flags, and leaves out bots, watched users and those who needed care."),
  ];
}

export default async function (page) {
  const body = h(".stack");
  async function load() {
    const asked = hours;
    const found = await api.get("console/overview", { hours, channel: page.channel });
    if (asked === hours) fill(body, report(found));
  }

  const periods = segments("Period", PERIODS, hours, (chosen) => ((hours = chosen), load()));
  await page.live(load);
  page.every(15, () => document.hidden || load().catch(() => {}));
  fill(page.root, heading("Overview", page.channel || "All channels", periods), body);
}
