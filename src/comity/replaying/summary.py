"""The counts of a replay."""

from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from comity.chat.bots import is_fine
from comity.chat.penalties import IN_DANGER
from comity.chat.verdict import ChatVerdict
from comity.replaying.agreement import Agreement
from comity.replaying.playback import Excerpt, Playback, Row, decided_by
from comity.replaying.waves import Waves
from comity.replaying.wording import moment, shortened
from comity.rules.actions import Action
from comity.rules.norms import GROUPS

#: The summary's key for each kind of cause but a score.
RULE_KINDS = {"signal": "signals", "term": "terms", "pattern": "patterns", "knowledge": "knowledge"}
_TOO_LONG_NAMED = 5
_GROUP_OF = {norm: group for group, norms in GROUPS.items() for norm in norms}


class Summary:
    """:param rules: the name of the preset or file."""

    def __init__(self, playback: Playback, rules: str) -> None:
        self._playback, self._log, self._rules = playback, playback.log, rules
        self._start, self._end = float("inf"), float("-inf")
        # By channel.
        self._messages, self._flagged, self._removed = Counter[str](), Counter[str](), Counter[str]()
        self._groups, self._norms, self._actions = Counter[str](), Counter[str](), Counter[Action]()
        self._fired: dict[str, Counter[str]] = defaultdict(Counter)
        self._languages = Counter[str]()
        self._in_danger = self._too_long = self._untimed = 0
        self._first_too_long: list[str] = []
        self._agreement, self._waves = Agreement(), Waves()

    def add(self, rows: list[Row]) -> None:
        self._messages.update([row.channel for row in rows])
        times = [row.line.message.time or 0.0 for row in rows]
        self._start, self._end = min(self._start, *times), max(self._end, *times)
        self._languages.update([row.verdict.language for row in rows if not row.verdict.covered])
        for row in rows:
            if row.verdict.violations or row.line.removal:
                self._add_outcome(row)
            if isinstance(message := row.line.message, Excerpt):
                self._too_long += 1
                if self._too_long <= _TOO_LONG_NAMED:
                    when = moment(message.time, self._log)
                    self._first_too_long.append(f"{when}, from {shortened(message.author)}")

    def _add_outcome(self, row: Row) -> None:
        tick = self._log.tick
        self._agreement.add(row, decided_by(row.line, tick))
        if removal := row.line.removal:
            self._removed[row.channel] += 1
            self._untimed += removal.time is None or not is_fine(tick)
        if row.verdict.violations:
            self._flagged[row.channel] += 1
            self._add_flag(row.verdict)
        if row.verdict.wave:
            self._waves.add(row.channel, row.verdict.wave, row.line.message)

    def _add_flag(self, verdict: ChatVerdict) -> None:
        for norm in verdict.violations:
            self._norms[norm] += 1
        for group in {_GROUP_OF.get(norm, "other") for norm in verdict.violations}:
            self._groups[group] += 1
        for kind, name in dict.fromkeys((cause.kind, cause.name) for cause in verdict.causes):
            self._fired[kind][name] += 1
        self._actions[Action(verdict.action or "review", verdict.seconds)] += 1
        self._in_danger += verdict.urgency >= IN_DANGER

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, from which the terminal's summary and the report are also made."""
        log, playback = self._log, self._playback
        timed = log.tick is not None and bool(self._messages)
        waves = [asdict(entry) for entry in self._waves.largest()]
        return {
            "log": log.name,
            "format": log.format,
            "rules": self._rules,
            "model": playback.moderator.model_version,
            "category": playback.category,
            "messages": self._messages.total(),
            "channels": {
                name: {"messages": count, "flagged": self._flagged[name], "removed": self._removed[name]}
                for name, count in self._messages.most_common()
            },
            "start": self._start if timed else None,
            "end": self._end if timed else None,
            "dated": log.dated,
            "unreadable": log.unreadable,
            "first_unreadable": log.problems,
            "too_long": self._too_long,
            "first_too_long": self._first_too_long,
            "languages": dict(self._languages.most_common()),
            "flagged": self._flagged.total(),
            "in_danger": self._in_danger,
            "groups": self._by_group(),
            **{key: dict(self._fired[kind].most_common()) for kind, key in RULE_KINDS.items()},
            "actions": {str(a): self._actions[a] for a in sorted(self._actions, key=lambda a: a.strength)},
            "wave_count": self._waves.count,
            "waves": waves if timed else [wave | {"start": None, "end": None} for wave in waves],
            "removed": self._removed.total(),
            "agreement": self._agreement.to_dict()
            | {"unmatched": playback.removals.unmatched, "note": self._agreement_note()},
        }

    def _by_group(self) -> dict[str, Any]:
        """A norm that is off has no count, unless a term or pattern has broken it all the same."""
        counts = dict.fromkeys(self._playback.moderator.rules.norms, 0) | self._norms
        others = tuple(norm for norm in counts if norm not in _GROUP_OF)
        return {
            group: {"flagged": self._groups[group], "norms": {norm: counts.get(norm) for norm in norms}}
            for group, norms in (GROUPS | {"other": others}).items()
            if norms
        }

    def _agreement_note(self) -> str | None:
        if self._untimed:
            return (
                "This log does not time its removals to the second, "
                "so each counts as a person's unless it names a known bot."
            )
        if self._removed:
            return None
        found = (
            "No removal matched a message"
            if self._playback.removals.unmatched
            else "This log has no removals"
        )
        return f"{found}, so the flags cannot be compared with moderators' decisions."
