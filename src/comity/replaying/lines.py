"""A replay's summary as labelled lines of text."""

from collections.abc import Iterator, Mapping
from typing import Any

from comity.readers.logs import Log
from comity.replaying.summary import RULE_KINDS
from comity.replaying.wording import GROUP_LABELS, counted, length, shortened, stretch

_NAMES_SHOWN, _WAVES_SHOWN = 12, 5

Lines = Iterator[tuple[str, str]]


def summary_lines(summary: dict[str, Any], log: Log) -> Lines:
    """A line whose value is empty is not meant to be shown."""
    start, end, channels = summary["start"], summary["end"], summary["channels"]
    where = f"#{shortened(*channels)}" if len(channels) == 1 else counted(len(channels), "channel")
    yield (
        "Replayed",
        f"{summary['log']} ({summary['format']}): {counted(summary['messages'], 'message')} in {where}",
    )
    yield "Time", "no timestamps" if start is None else f"{stretch(start, end, log)} ({length(end - start)})"
    yield "Category", shortened(summary["category"] or "", 80)
    yield "Rules", f"{summary['rules']}, with model {summary['model']}"
    yield "Unreadable", summary["unreadable"] and counted(summary["unreadable"], "line")
    yield from (("", shortened(problem, 200)) for problem in summary["first_unreadable"])
    yield "Over 1 MB", summary["too_long"] and f"{counted(summary['too_long'], 'message')}, not judged"
    yield from (("", which) for which in summary["first_too_long"])
    yield (
        "Not English",
        summary["languages"] and f"{_counts(summary['languages'])}; abuse there can go unseen",
    )
    yield from _flag_lines(summary)
    yield "Waves", f"{summary['wave_count']:,}"
    for wave in summary["waves"][:_WAVES_SHOWN]:
        size = f"{counted(wave['accounts'], 'account')}, {counted(wave['messages'], 'message')}"
        place = f" in #{shortened(wave['channel'])}" if len(channels) > 1 else ""
        yield "", f"{size}{place}: {shortened(wave['text'])}"
    yield from _agreement_lines(summary["removed"], summary["agreement"])


def _flag_lines(summary: dict[str, Any]) -> Lines:
    flagged, danger = summary["flagged"], summary["in_danger"]
    yield "Flagged", f"{counted(flagged, 'message')} ({flagged / (summary['messages'] or 1):.1%})"
    for group, found in summary["groups"].items():
        yield f"  {GROUP_LABELS[group]}", _counts(found["norms"])
    yield from ((key.capitalize(), _counts(summary[key])) for key in (*RULE_KINDS.values(), "actions"))
    yield "Urgent", danger and f"{counted(danger, 'message')} may speak of the author's own self-harm"


def _agreement_lines(removed: int, agreement: dict[str, Any]) -> Lines:
    undone, unmatched = agreement["reversed"], agreement["unmatched"]
    if removed:
        yield "Really removed", counted(removed, "message")
        for who, label in (("person", "  by people"), ("bot", "  by bots")):
            yield (
                label,
                "{removed_and_flagged:,} flagged, {removed_and_missed:,} missed".format(**agreement[who]),
            )
        yield "  reversed", undone and f"{undone:,}, left out"
        yield "Flagged and left", f"{agreement['flagged_and_left']:,}"
    yield "Unmatched", unmatched and f"{counted(unmatched, 'removal')} matched no message"
    yield "Note", agreement["note"]


def _counts(counts: Mapping[str, int | None]) -> str:
    parts = [f"{name} {'off' if count is None else f'{count:,}'}" for name, count in counts.items()]
    more = len(parts) - _NAMES_SHOWN
    return ", ".join(parts[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
