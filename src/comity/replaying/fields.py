"""What a replay writes for each message."""

from collections.abc import Iterator
from typing import Any

from comity.chat.verdict import ChatVerdict
from comity.replaying.playback import EXCERPT_CHARACTERS, NOT_JUDGED, Excerpt, Playback, Row, decided_by
from comity.replaying.wording import moment
from comity.rules.norms import CHANNEL_NORMS
from comity.scanning.fields import VERDICT_COLUMNS, verdict_cells
from comity.scanning.values import Encode

_TOO_LONG = f"The text is over the limit of 1 MB. These are its first {EXCERPT_CHARACTERS:,} characters."
_NOT_JUDGED = dict.fromkeys(NOT_JUDGED.to_dict()) | {"error": _TOO_LONG}
_MESSAGE_COLUMNS: dict[str, type] = {
    "channel": str, "author": str, "text": str, "time": float, "when": str, "id": str,
    "moderated": bool, "moderated_by": str,
}  # fmt: skip
_CHAT_COLUMNS: dict[str, type] = {
    "causes": str, "risk": float, "target": str, "action": str, "seconds": int, "wave": str, "urgency": float,
}  # fmt: skip


def record_of(row: Row, tick: float | None) -> dict[str, Any]:
    verdict, line = row.verdict, row.line
    message = line.message
    record: dict[str, Any] = {
        "channel": row.channel,
        "author": message.author,
        "text": message.text,
        "time": None if tick is None else message.time,
    }
    if message.id is not None:
        record["id"] = message.id
    record["moderated"] = line.removal is not None
    record["moderated_by"] = line.removal and decided_by(line, tick)
    record.update(_NOT_JUDGED if isinstance(message, Excerpt) else verdict.to_dict())
    return record


class ReplayFields:
    def __init__(self, playback: Playback) -> None:
        self._log, moderator = playback.log, playback.moderator
        in_chat = (norm for norm in CHANNEL_NORMS if norm in moderator.rules.norms)
        learned = moderator.model.classifier.score_names if moderator.model.classifier else ()
        self._scores = list(dict.fromkeys([*moderator.score_names, *in_chat, *learned]))
        before = _MESSAGE_COLUMNS | VERDICT_COLUMNS | _CHAT_COLUMNS
        # A trained score may be called "moderated".
        scores = [f"{name}_score" if name in (*before, "error") else name for name in self._scores]
        self._columns = before | dict.fromkeys(scores, float) | {"error": str}
        self.header = list(self._columns)

    def kinds(self) -> list[type]:
        return list(self._columns.values())

    def lines(self, batch: list[Row], encode: Encode) -> list[bytes]:
        tick = self._log.tick
        return [encode(record_of(row, tick)) for row in batch]

    def columns(self, batch: list[Row]) -> list[tuple[Any, ...]]:
        return list(zip(*self._rows(batch), strict=True))

    def _rows(self, batch: list[Row]) -> Iterator[list[Any]]:
        log, tick = self._log, self._log.tick
        not_judged = [*[None] * (len(self.header) - len(_MESSAGE_COLUMNS) - 1), _TOO_LONG]
        for channel, verdict, line, *_ in batch:
            message = line.message
            yield [
                channel,
                message.author,
                message.text,
                None if tick is None else message.time,
                None if tick is None else moment(message.time, log),
                message.id,
                line.removal is not None,
                line.removal and decided_by(line, tick),
                *(not_judged if isinstance(message, Excerpt) else self._cells(verdict)),
            ]

    def _cells(self, verdict: ChatVerdict) -> list[Any]:
        return [
            *verdict_cells(verdict),
            "; ".join([cause.detail for cause in verdict.causes]),
            verdict.risk,
            verdict.target,
            verdict.action,
            verdict.seconds,
            verdict.wave and verdict.wave.id,
            verdict.urgency,
            *map(verdict.scores.get, self._scores),
            None,
        ]
