"""A channel's rules and knowledge, and what they make of a message before any context counts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

import numpy as np

from comity.chat.knowledge import Knowledge
from comity.chat.names import Names
from comity.chat.shape import shape_of
from comity.message import Message
from comity.model.arrays import logit, sigmoid
from comity.model.model import Model
from comity.model.risk import Risk
from comity.reasons import spans_for
from comity.rules.norms import CHANNEL_NORMS, SIGNALS
from comity.rules.rules import Rules
from comity.text.disguises import Edit
from comity.text.fold import Folder, Rewrite, apply
from comity.text.language import LANGUAGES, wrong_language
from comity.text.limits import check_size
from comity.verdict import Cause, Span, Verdict

_ACTION = re.compile(r"\s*(?:/me|\x01ACTION) +")
#: The signals of repetition with their default limits, in the order in which they are measured.
REPETITION = {
    name: SIGNALS[name][1]
    for name in ("walls", "capitals", "art", "zalgo", "repeats", "flood", "waves", "copies")
}


class Judge(Protocol):
    """What a channel needs of a `Moderator`."""

    model: Model
    risk: Risk
    rules: Rules
    thresholds: dict[str, float]

    @property
    def folder(self) -> Folder: ...

    def check_many(self, texts: Iterable[str], explain: bool = False) -> list[Verdict]: ...


class Reading:
    """A message as its channel reads it.

    :ivar written: its text without an action prefix.
    :ivar text: the same with known meanings spelled out.
    :ivar folded: `text` and `prose()` with their disguises undone, where the rules look at words.
    """

    __slots__ = ("_edits", "_prefix", "emotes", "folded", "message", "setting", "shape", "text", "written")

    def __init__(self, message: Message, setting: "Setting") -> None:
        check_size(message.text)
        prefix = _ACTION.match(message.text)
        self.message, self.setting, self._prefix = message, setting, prefix.end() if prefix else 0
        self.emotes = (*message.emotes, *setting.emotes) if message.emotes else setting.emotes
        self.written = message.text[self._prefix :].removesuffix("\x01") if prefix else message.text
        self.shape = shape_of(self.written, self.emotes)
        self._edits: Sequence[Edit] = setting.knowledge.edits(self.written)
        self.text = apply(self.written, self._edits) if self._edits else self.written
        self.folded = "", ""

    def prose(self) -> str:
        """The text without the emotes that the platform or the rules name."""
        emotes = self.emotes
        return " ".join([word for word in self.text.split() if word not in emotes]) if emotes else self.text

    def moved(self, spans: Iterable[Span]) -> list[Span]:
        """Spans of `text` as spans of the message. Those within one spelled-out meaning become one."""
        rewrite, moved = Rewrite(self._edits), list[Span]()
        for span in sorted(spans, key=lambda span: span.start):
            start, end = (edge + self._prefix for edge in rewrite.origin(span.start, span.end))
            if moved and start < moved[-1].end:
                last = moved.pop()
                span = Span(0, 0, f"{last.term} {span.term}", max(last.weight, span.weight))
                start, end = last.start, max(end, last.end)
            moved.append(replace(span, start=start, end=end))
        return moved


class Setting:
    """It never changes. A channel makes a new one, so a message is judged by the one that read it."""

    def __init__(self, name: str, judge: Judge, statements: Iterable[str], category: str | None) -> None:
        self.name, self.statements, self.category = name, tuple(statements), category
        self.judge, self.rules = judge, (rules := judge.rules)
        self.knowledge = Knowledge([*rules.knowledge, *self.statements], category, judge.model.vocabulary)
        self.names = Names([name, *self.knowledge.aliases], rules.streamers)
        self.emotes = (*rules.emotes, *self.knowledge.emotes)
        #: The limit of each signal of repetition, in the order of `REPETITION`.
        self.limits = {
            signal: (rules.signals[signal].limit if signal in rules.signals else None) or limit or 1
            for signal, limit in REPETITION.items()
        }
        self.thresholds = {
            norm: (rules.norms[norm].limit if norm in rules.norms else None) or threshold
            for norm, threshold in CHANNEL_NORMS.items()
        }
        # A folder sees through disguises of the words that it knows.
        self._own_folder = judge.model.folder(self.knowledge.terms) if self.knowledge.terms else None
        self._reads_words = bool(self.knowledge.terms or rules.norms.keys() & {"language", "other_streamers"})

    def read(self, messages: Iterable[Message]) -> list[Reading]:
        readings = [Reading(message, self) for message in messages]
        if self._reads_words:
            # Folding costs far more by the call than by the text.
            pairs = [(reading.text, reading.prose()) for reading in readings]
            texts = list({text for pair in pairs for text in pair})
            folded = dict(zip(texts, self._folder().fold_many(texts), strict=True))
            for reading, (text, prose) in zip(readings, pairs, strict=True):
                reading.folded = folded[text], folded[prose]
        return readings

    def apply(
        self, reading: Reading, alone: Verdict, sore: bool
    ) -> tuple[dict[str, float], list[Cause], list[Span]]:
        """The scores, causes and spans of the verdict on a reading's text, as this channel changes them."""
        scores, causes, spans = alone.scores.copy(), alone.causes.copy(), alone.spans
        for norm, shift in self.knowledge.shifts(sore).items():
            if shift < 0 or alone.covered:
                scores[norm] = _shifted(scores[norm], shift)
                causes = [cause for cause in causes if (cause.kind, cause.name) != ("score", norm)]
                if alone.covered and scores[norm] >= self.judge.thresholds.get(norm, 2):
                    causes.insert(0, Cause.of_score(norm, scores[norm]))
        if self._reads_words:
            spans = spans + self._read_words(reading, scores, causes)
        return scores, causes, reading.moved(spans) if spans else []

    def _folder(self) -> Folder:
        return self._own_folder or self.judge.folder

    def _read_words(self, reading: Reading, scores: dict[str, float], causes: list[Cause]) -> list[Span]:
        folder, (folded, folded_prose) = self._folder(), reading.folded
        matches = self.knowledge.terms.matches(folded)
        causes += dict.fromkeys(self.knowledge.cause(match.term) for match in matches)
        if "other_streamers" in self.rules.norms:
            named = self.names.streamers(folded)
            matches = matches + named
            set_measured(scores, "other_streamers", float(bool(named)))
            for name in dict.fromkeys(match.term.term for match in named):
                causes.append(Cause("other_streamers", "signal", "streamers", f"the streamer {name}"))
        if "language" in self.rules.norms:
            code = wrong_language(reading.prose(), folded_prose, folder.english, self.rules.languages)
            scores["language"] = float(code is not None)
            if code:
                causes.append(
                    Cause("language", "signal", "languages", LANGUAGES.get(code, "another language"))
                )
        return spans_for(folder.fold(reading.text), {match[:2]: 1.0 for match in matches}) if matches else []


def set_measured(scores: dict[str, float], norm: str, measured: float) -> None:
    """Set a score that a channel measures. If the user has trained one of that name, the higher stands."""
    scores[norm] = max(measured, scores[norm]) if norm in scores else measured


@lru_cache(maxsize=4096)
def _shifted(score: float, shift: float) -> float:
    return round(float(sigmoid(logit(np.array(score)) + shift)), 4)
