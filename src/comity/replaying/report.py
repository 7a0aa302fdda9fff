"""The HTML report of a replay: its summary, a timeline and examples."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from zlib import crc32

from comity.chat.bots import Decider
from comity.chat.penalties import IN_DANGER
from comity.chat.verdict import ChatVerdict
from comity.display import Segment, segments
from comity.message import Removal
from comity.pages import render
from comity.replaying import wording
from comity.replaying.playback import Playback, Row, decided_by
from comity.replaying.summary import RULE_KINDS
from comity.replaying.timeline import Timeline
from comity.rules.actions import Action

URGENT_SHOWN, SHOWN_BY_NORM, SHOWN_BY_OUTCOME = 10, 3, 6
_CHARACTERS_SHOWN = 400
_LONGEST_EXPLAINED = 2000
# Some of the examples of missed removals may yet be reversed.
_KEPT = 20


@dataclass(frozen=True)
class Example:
    channel: str
    author: str
    time: float | None
    parts: list[Segment]
    verdict: ChatVerdict
    action: Action | None
    removal: Removal | None
    decider: Decider | None
    reversed: bool


class _Best:
    """The rows of the highest rank, one for each key."""

    def __init__(self) -> None:
        self._rows: dict[object, tuple[float, Row]] = {}
        self._least = float("-inf")

    def offer(self, row: Row, key: object, rank: float) -> None:
        if rank > self._least and (key not in self._rows or rank > self._rows[key][0]):
            self._rows[key] = rank, row
            if len(self._rows) > _KEPT:
                self._least = self._rows.pop(min(self._rows, key=lambda key: self._rows[key][0]))[0]

    def rows(self) -> list[Row]:
        return [row for _, row in sorted(self._rows.values(), key=lambda kept: -kept[0])]


class Report:
    """Gathers what the page shows, in memory that does not grow with the log."""

    def __init__(self, playback: Playback) -> None:
        self._playback, self._log = playback, playback.log
        self._timeline = Timeline(playback.log)
        self._urgent, self._left = _Best(), _Best()
        self._by_norm: dict[str, _Best] = defaultdict(_Best)
        self._missed: dict[Decider, _Best] = {"person": _Best(), "bot": _Best()}

    def add(self, rows: list[Row]) -> None:
        self._timeline.add(rows)
        for row in rows:
            if row.verdict.violations or row.line.removal:
                self._offer(row)

    def _offer(self, row: Row) -> None:
        verdict, message = row.verdict, row.line.message
        # Ranking by a digest draws a fair sample with no near-copies, the same on every run.
        lot = crc32(row.line.copies.skeleton.encode(errors="replace"))
        decider = decided_by(row.line, self._log.tick)
        if not verdict.violations and decider:
            self._missed[decider].offer(row, lot, lot)
            return
        in_danger = verdict.urgency >= IN_DANGER
        self._urgent.offer(row, (row.channel, message.account) if in_danger else lot, verdict.urgency)
        for norm in verdict.violations:
            self._by_norm[norm].offer(row, lot, lot)
        if not decider:
            self._left.offer(row, lot, lot)

    def page(self, summary: dict[str, Any]) -> str:
        urgent = self._urgent.rows()
        in_danger = sum(row.verdict.urgency >= IN_DANGER for row in urgent)
        missed = {
            who: [row for row in best.rows() if not row.line.reversed] for who, best in self._missed.items()
        }
        return render(
            "replay.html",
            title=PurePath(summary["log"]).name,
            summary=summary,
            timeline=self._timeline.chart() if summary["messages"] else None,
            urgent=self._examples(urgent, max(URGENT_SHOWN, in_danger)),
            by_norm={norm: self._examples(b.rows(), SHOWN_BY_NORM) for norm, b in self._by_norm.items()},
            missed={who: self._examples(rows, SHOWN_BY_OUTCOME) for who, rows in missed.items()},
            left=self._examples(self._left.rows(), SHOWN_BY_OUTCOME),
            rule_kinds=RULE_KINDS,
            in_danger=IN_DANGER,
            wording=wording,
            log=self._log,
        )

    def _examples(self, rows: list[Row], most: int) -> list[Example]:
        return [self._example(row) for row in rows[:most]]

    def _example(self, row: Row) -> Example:
        verdict, line, message = row.verdict, row.line, row.line.message
        spans = verdict.spans if verdict.flagged else []
        scored = any(cause.kind == "score" for cause in verdict.causes)
        if scored and not self._playback.explain and len(message.text) <= _LONGEST_EXPLAINED:
            spans = spans + self._playback.moderator.check(message.text).spans
        return Example(
            row.channel,
            message.author,
            message.time,
            segments(message.text, spans, _CHARACTERS_SHOWN),
            verdict,
            Action(verdict.action, verdict.seconds) if verdict.action else None,
            line.removal,
            decided_by(line, self._log.tick),
            line.reversed,
        )
