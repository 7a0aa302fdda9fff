"""Small charts as inline SVG. `templates/base.html` styles them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

Range = tuple[float, float]
Point = tuple[float, float]

_WIDTH, _HEIGHT = 420, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 406, 16, 208
_SERIES_COLOURS = 5
_LEGEND_LINE = 18
_STRIP_HEADING, _STRIP_BARS, _STRIP_LABELS = 32, 56, 38


@dataclass(frozen=True)
class _Axes:
    """Turns values into places in the picture."""

    x_range: Range
    y_range: Range

    def x(self, value: float) -> float:
        return _place(value, self.x_range, _LEFT, _RIGHT)

    def y(self, value: float) -> float:
        return _place(value, self.y_range, _BOTTOM, _TOP)

    def draw(self, x_title: str, y_title: str, y_ticks: Mapping[float, str]) -> list[Markup]:
        parts = []
        for value, label in y_ticks.items():
            y = self.y(value)
            parts += [_line("grid", (_LEFT, y), (_RIGHT, y)), _text(label, _LEFT - 7, y + 4, "end")]
        parts += [_text(label, self.x(value), _BOTTOM + 17) for value, label in _ticks(self.x_range).items()]
        upright = Markup('<g transform="rotate(-90)">{}</g>').format(
            _text(y_title, -(_TOP + _BOTTOM) / 2, 13)
        )
        return [*parts, upright, _text(x_title, (_LEFT + _RIGHT) / 2, _HEIGHT - 6)]


def histogram(counts: Sequence[int], *, title: str, threshold: float | None = None) -> Markup:
    """Counts of scores in equal bins from 0 to 1, on a log scale since most rows score near 0."""
    decades = max(1, math.ceil(math.log10(max(*counts, 1))))
    # The axis starts below a count of 1, so that a lone row has a bar.
    axes = _Axes((0, 1), (-0.3, decades))
    ticks = {
        float(power): f"{10 ** (power % 3)}{('', 'k', 'M', 'G')[power // 3]}" for power in range(decades + 1)
    }
    parts = [
        *axes.draw("score", "rows (log scale)", ticks),
        _line("grid", (_LEFT, _BOTTOM), (_RIGHT, _BOTTOM)),
    ]
    bar = Markup('<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="2">{}</rect>')
    for place, count in enumerate(counts):
        if count:
            low, high = place / len(counts), (place + 1) / len(counts)
            style = "bar over" if threshold is not None and (low + high) / 2 >= threshold else "bar"
            left, right, top = axes.x(low) + 1, axes.x(high) - 1, axes.y(math.log10(count))
            hint = Markup("<title>{:.2f} to {:.2f}: {:,}</title>").format(low, high, count)
            parts.append(bar.format(style, left, top, right - left, _BOTTOM - top, hint))
    if threshold is not None:
        parts.append(_line("guide", (axes.x(threshold), _TOP), (axes.x(threshold), _BOTTOM)))
    return _picture(f"Histogram of {title}", parts, _HEIGHT)


def line_chart(
    series: Mapping[str, Iterable[Point]],
    *,
    x_title: str,
    y_title: str,
    x_range: Range = (0, 1),
    y_range: Range = (0, 1),
    diagonal: bool = False,
) -> Markup:
    """A line for each named series of (x, y) points, with a legend. Points that are not finite are left out.

    :param diagonal: draw a guide from corner to corner, as a calibration plot needs.
    """
    axes = _Axes(x_range, y_range)
    parts = axes.draw(x_title, y_title, _ticks(y_range))
    if diagonal:
        parts.append(_line("guide", (_LEFT, _BOTTOM), (_RIGHT, _TOP)))
    for place, (name, points) in enumerate(series.items()):
        style = f"series series-{place % _SERIES_COLOURS}"
        legend = _HEIGHT + _LEGEND_LINE * place + 10
        parts += [
            _line(style, *((axes.x(x), axes.y(y)) for x, y in points if math.isfinite(x + y))),
            _line(style, (_LEFT, legend), (_LEFT + 18, legend)),
            _text(name, _LEFT + 26, legend + 4, "start"),
        ]
    return _picture(f"{y_title} against {x_title}", parts, _HEIGHT + _LEGEND_LINE * len(series) + 4)


def bar_strips(
    strips: Mapping[str, Sequence[int]], hints: Sequence[str | None], labels: Mapping[int, Sequence[str]]
) -> Markup:
    """Named rows of bars over one axis, each on its own scale. Its text keeps its size at any width.

    :param hints: what each slot along the axis stands for. `None` is a break in the axis.
    :param labels: the lines of text under some of the slots.
    """
    slot, parts, floor = 100 / len(hints), [], 0
    for name, counts in strips.items():
        top, most = floor + _STRIP_HEADING, max(counts)
        floor = top + _STRIP_BARS
        scale = f"tallest bar {most:,}" if most else "none"
        parts += [_label(name, 0, top - 8, "name"), _label(scale, 100, top - 8, "scale")]
        for place, (count, hint) in enumerate(zip(counts, hints, strict=True)):
            if hint is None:
                parts.append(_block("break", place * slot, slot, floor, _STRIP_BARS, "a long silence"))
            elif count:
                left, height = (place + 0.1) * slot, max(_STRIP_BARS * count / most, 2)
                parts.append(
                    _block(f"bar {name.lower()}", left, 0.8 * slot, floor, height, f"{hint}: {count:,}")
                )
        parts.append(_block("floor", 0, 100, floor + 1, 1, name))
    tick = Markup('<line class="tick" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>')
    for place, lines in labels.items():
        parts.append(tick.format(place * slot, floor, floor + 5))
        parts += [_label(line, place * slot, floor + 18 + 14 * row, "time") for row, line in enumerate(lines)]
    svg = Markup('<svg class="chart strips" height="{}" role="img" aria-label="{} over time">{}</svg>')
    return svg.format(floor + _STRIP_LABELS, ", ".join(strips), Markup().join(parts))


def _block(style: str, left: float, width: float, bottom: float, height: float, hint: str) -> Markup:
    """`left` and `width` are percentages."""
    block = Markup('<rect class="{}" x="{:.2f}%" width="{:.2f}%" y="{:.1f}" height="{:.1f}">{}</rect>')
    return block.format(style, left, width, bottom - height, height, Markup("<title>{}</title>").format(hint))


def _label(words: str, percent: float, y: int, style: str) -> Markup:
    return Markup('<text class="{}" x="{:.2f}%" y="{}">{}</text>').format(style, percent, y, words)


def _place(value: float, limits: Range, start: float, end: float) -> float:
    share = (value - limits[0]) / ((limits[1] - limits[0]) or 1)
    return start + min(max(share, 0), 1) * (end - start)


def _ticks(limits: Range) -> dict[float, str]:
    values = (limits[0] + (limits[1] - limits[0]) * step / 5 for step in range(6))
    return {value: f"{value:.3g}" for value in values}


def _line(style: str, *points: Point) -> Markup:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return Markup('<polyline class="{}" points="{}"/>').format(style, path)


def _text(words: str, x: float, y: float, anchor: str = "middle") -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>').format(x, y, anchor, words)


def _picture(label: str, parts: list[Markup], height: int) -> Markup:
    svg = Markup('<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>')
    return svg.format(_WIDTH, height, label, Markup().join(parts))
