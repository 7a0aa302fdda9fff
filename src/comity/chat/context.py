"""All that a channel remembers of its chat, and what a new message looks like against that."""

import time
from dataclasses import dataclass
from threading import Lock

from comity.chat import features, learned, signals
from comity.chat.precedents import Precedents
from comity.chat.setting import Reading, Setting, set_measured
from comity.chat.shape import Shape
from comity.chat.tallies import refreshed
from comity.chat.target import target_of
from comity.chat.verdict import Wave
from comity.chat.window import Line, Window
from comity.message import Message, Removal
from comity.model.inputs import Input
from comity.rules.norms import Target
from comity.verdict import Cause, Span, Verdict

# From this score, a message counts towards a pile-on.
_HOSTILE = 0.2
_BANS_REMEMBERED = 1000


@dataclass(slots=True)
class Seen:
    """A message in its context, with all that its verdict needs. The last two are set for a batch at once.

    :param alone: the verdict on its text outside any channel.
    :param classified: the scores of the model's chat classifier, if it has one.
    """

    setting: Setting
    line: Line
    alone: Verdict
    scores: dict[str, float]
    causes: list[Cause]
    spans: list[Span]
    target: Target | None
    wave: Wave | None
    features: list[float]
    input: Input | None
    risk: float = 0.0
    classified: dict[str, float] | None = None


class Context:
    """Threads can share it."""

    def __init__(self) -> None:
        self._window, self._precedents, self._originals = Window(), Precedents(), signals.Originals()
        self._banned: dict[str, Line] = {}
        self._lock = Lock()

    def recent(self) -> list[Message]:
        with self._lock:
            return [line.message for line in self._window.lines]

    def see(self, reading: Reading, alone: Verdict) -> Seen:
        """Take in the next message."""
        setting, message, shape = reading.setting, reading.message, reading.shape
        window, covered = self._window, alone.covered
        sore = setting.knowledge.is_sore(shape.skeleton)
        scores, causes, spans = setting.apply(reading, alone, sore)
        with self._lock:
            sent = time.time() if message.time is None else message.time
            line = window.add(message, sent, shape, bool(causes))
            target, others = None, 0
            if covered and (
                scores["harassment"] >= _HOSTILE
                or scores["threat"] >= _HOSTILE
                or "harassment" in alone.violations
            ):
                target, victim = target_of(message, reading.text, setting.names, window.by_name)
                others = window.aim(line, victim)
            wave = signals.wave_of(line, window, setting.limits["waves"], setting.name)
            own = window.by_author[line.author]
            repeats, flood = signals.of_author(line, own)
            measures = (
                *signals.of_shape(shape),
                repeats,
                flood,
                max(len(line.copies.authors), setting.limits["waves"]) if wave else 0,
                self._originals.is_stolen(line),
            )
            numbers = features.of_text(shape, scores, "advertising" in alone.violations, not covered)
            numbers += features.of_chat(line, len(own), repeats, wave is not None, others, sore)
            numbers += self._precedents.see(line)
            read = learned.newest_input(setting.judge, window, setting.category)
        strength, repeated = signals.strength(measures, setting)
        set_measured(scores, "repetition", strength)
        if wave and "waves" not in setting.rules.signals:
            wave = None
        return Seen(setting, line, alone, scores, causes + repeated, spans, target, wave, numbers, read)

    def removed(self, removal: Removal) -> Message | None:
        with self._lock:
            if removal.kind == "unban":
                return self._reverse(removal)
            if not (line := self._window.find(removal)):
                return None
            if line.removal is None:
                line.removal = removal
                line.copies.removed += 1
                self._precedents.note(line.author, line.shape)
            if removal.kind != "delete" and not line.reversed:
                refreshed(self._banned, line.author, line, _BANS_REMEMBERED)
                self._banned[line.author] = line
            return line.message

    def upheld(self, account: str, shape: Shape, upheld: bool) -> None:
        with self._lock:
            self._precedents.note(account, shape, 1 if upheld else -1)

    def _reverse(self, unban: Removal) -> Message | None:
        for account, line in self._banned.items():
            if unban.is_about(line.message):
                del self._banned[account]
                line.reversed = True
                self._precedents.note(line.author, line.shape, -1)
                return line.message
        return None
