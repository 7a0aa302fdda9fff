// Charts that fit their container. A series is `{ name, values, tone }`, with a tone as for tags.

import { h, svg } from "./dom.js";
import { number } from "./words.js";

const colour = (tone = "accent") => ({ "--colour": `var(--${tone})` });

/** A round number at or over `most`, whose half is round too. */
function ceiling(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= most);
}

function frame(labels, series, top, format, marks) {
  const told = (at) => series.filter(({ values }) => values[at] != null).map((one) => `${one.name}: ${format(one.values[at])}`);
  const places = new Set([0, (labels.length - 1) >> 1, labels.length - 1]);
  return h(
    "figure.chart",
    { role: "img", "aria-label": `Chart of ${series.map(({ name }) => name).join(", ")}` },
    h(".scale", [top, top / 2, 0].map((value) => h("span", format(value)))),
    h(".plot", marks, h(".slots", labels.map((label, at) => h("div", { title: [label, ...told(at)].join("\n") })))),
    h(".axis", [...places].map((at) => h("span", labels[at]))),
    series.length > 1 && h("figcaption", series.map(({ name, tone }) => h("span", { style: colour(tone) }, name))),
  );
}

/** A column for each label, with the series stacked. */
export function columnChart(labels, series, { format = number } = {}) {
  const totals = labels.map((_, at) => series.reduce((sum, { values }) => sum + values[at], 0));
  const top = ceiling(Math.max(2, ...totals));
  const part = ({ values, tone }, at) => h("i", { style: { ...colour(tone), height: `${(100 * values[at]) / top}%` } });
  const columns = labels.map((_, at) => h("div", series.map((one) => one.values[at] > 0 && part(one, at))));
  return frame(labels, series, top, format, h(".columns", columns));
}

/** A line for each series. A null value has no point. */
export function lineChart(labels, series, { format = number, top } = {}) {
  top ??= ceiling(Math.max(2, ...series.flatMap(({ values }) => values)));
  const lines = series.map(({ values, tone }) => {
    const place = (value, at) => `${(100 * (at + 0.5)) / labels.length},${100 - (100 * value) / top}`;
    const points = values.flatMap((value, at) => (value == null ? [] : place(value, at)));
    const dots = svg("path.dots", { d: points.map((point) => `M${point}h0.001`).join("") });
    return svg("g", { style: colour(tone) }, svg("polyline", { points: points.join(" ") }), dots);
  });
  return frame(labels, series, top, format, svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines));
}

/** A bar for a table's cell. `share` is from 0 to 1. */
export const meter = (share, tone) => h(".meter", h("i", { style: { ...colour(tone), width: `${100 * (share || 0)}%` } }));
