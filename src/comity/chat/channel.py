"""One live chat: its recent past, and the verdicts that follow from it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

import numpy as np

from comity.chat import features, learned, signals
from comity.chat.penalties import Penalties, is_own_self_harm, urgency
from comity.chat.precedents import Precedents
from comity.chat.setting import Judge, Reading, Setting
from comity.chat.shape import shape_of
from comity.chat.tallies import refreshed
from comity.chat.target import target_of
from comity.chat.verdict import ChatVerdict, Wave
from comity.chat.window import Line, Window
from comity.errors import InputError
from comity.message import Message, Removal
from comity.model.inputs import Input
from comity.rules.norms import DESCRIPTIVE, Target
from comity.rules.rules import Rule
from comity.verdict import Cause, Span, Verdict

# From this score, a message counts towards a pile-on.
_HOSTILE = 0.2
_BANS_REMEMBERED = 1000
_NO_NORMS = (*DESCRIPTIVE, "profanity")


@dataclass(slots=True)
class _Seen:
    """A message in its context, with all that its verdict needs but the risk."""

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


class Judged(NamedTuple):
    """A verdict, what its risk rests on, and its message's line, where a later removal will show."""

    verdict: ChatVerdict
    line: Line
    features: list[float]


class Channel:
    """Judges a chat's messages in the order in which they come. Get one from `Moderator.channel`."""

    def __init__(self, name: str, judge: Judge) -> None:
        self.name = name
        #: Whether the stream is on. While it is not, rules take their `offline_action`.
        self.live = True
        #: The accounts whose every message goes to review.
        self.watched: frozenset[str] = frozenset()
        self._category: str | None = None
        self._statements: list[str] = []
        self._window, self._precedents = Window(), Precedents()
        self._originals, self._penalties = signals.Originals(), Penalties()
        self._banned: dict[str, list[Line]] = {}
        self._lock = Lock()
        self.use(judge)

    def use(self, judge: Judge, statements: Iterable[str] | None = None) -> None:
        """Go on with another moderator's rules, model and terms, or other statements. The context stays."""
        self._statements = self._statements if statements is None else list(statements)
        self._setting = Setting(self.name, judge, self._statements, self._category)

    @property
    def category(self) -> str | None:
        """The broadcast's category, such as a game's title or "Just Chatting"."""
        return self._category

    @category.setter
    def category(self, category: str | None) -> None:
        self._category = category
        self.use(self._setting.judge)

    def learn(self, statement: str) -> None:
        """Add a knowledge statement to those of the rules."""
        self._statements.append(statement)
        self.use(self._setting.judge)

    def recent(self) -> list[Message]:
        """The messages of the last two minutes, the oldest first."""
        with self._lock:
            return [line.message for line in self._window.lines]

    def check(self, message: Message) -> ChatVerdict:
        """Judge the next message and explain the verdict."""
        return self.check_many([message], explain=True)[0]

    def check_many(self, messages: Iterable[Message], explain: bool = False) -> list[ChatVerdict]:
        """The verdicts that the messages would get one by one, several times faster."""
        events = [(self, message) for message in messages]
        if wrong := [type(message).__name__ for _, message in events if not isinstance(message, Message)]:
            raise InputError(f"A channel checks a Message(author, text), not {wrong[0]}.")
        return [judged.verdict for judged in judge_chat(events, explain)]

    def removed(self, removal: Removal) -> Message | None:
        """Note what a moderator did, which bears on later risks. Return the message that it was about."""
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
                refreshed(self._banned, line.author, [], _BANS_REMEMBERED)[:] = [line]
            return line.message

    def upheld(self, message: Message, upheld: bool = True) -> None:
        """As `removed`, for a message of any age. With False, take that back."""
        with self._lock:
            shape = shape_of(message.text, self._setting.emotes(message))
            self._precedents.note(message.account, shape, 1 if upheld else -1)

    def pardon(self, message: Message, pardoned: bool = True) -> None:
        """Let a message raise no later penalty. With False, it counts as an offence again."""
        with self._lock:
            self._penalties.pardon(message, pardoned)

    def _reverse(self, unban: Removal) -> Message | None:
        for account, (line,) in self._banned.items():
            if unban.is_about(line.message):
                del self._banned[account]
                line.reversed = True
                self._precedents.note(line.author, line.shape, -1)
                return line.message
        return None

    def _see(self, setting: Setting, reading: Reading, alone: Verdict) -> _Seen:
        message, window = reading.message, self._window
        shape = shape_of(reading.written, setting.emotes(message))
        sore = setting.knowledge.is_sore(shape.skeleton)
        scores, causes, spans = setting.apply(reading, alone, sore)
        with self._lock:
            sent = time.time() if message.time is None else message.time
            line = window.add(message, sent, shape, flagged=bool(causes))
            target, others = None, 0
            if alone.covered and (
                max(scores["harassment"], scores["threat"]) >= _HOSTILE or "harassment" in alone.violations
            ):
                target, victim = target_of(message, reading.text, setting.names, window.names)
                others = window.aim(line, victim)
            wave = signals.wave_of(line, window, setting.limits["waves"], self.name)
            measures = signals.of_shape(shape) | signals.of_author(line, window.by_author[line.author])
            measures["waves"] = max(len(line.copies.authors), setting.limits["waves"]) if wave else 0
            measures["copies"] = self._originals.is_stolen(line)
            numbers = [
                *features.of_text(line, scores, "advertising" in alone.violations, not alone.covered),
                *features.of_chat(line, window, measures["repeats"], wave is not None, others, sore),
                *self._precedents.see(line.author, shape),
                line.copies.removed / line.copies.size,
            ]
            read = learned.newest_input(setting.judge, window, setting.category)
        scores["repetition"], repeated = signals.strength(measures, setting)
        if "waves" not in setting.rules.signals:
            wave = None
        return _Seen(setting, line, alone, scores, causes + repeated, spans, target, wave, numbers, read)

    def _decide(self, seen: _Seen, risk: float) -> ChatVerdict:
        setting, scores, message = seen.setting, seen.scores, seen.line.message
        rules, causes = setting.rules, seen.causes
        scores["incivility"] = 0.0 if causes else risk
        if scores["incivility"] >= setting.thresholds["incivility"] and "incivility" in rules.norms:
            # The catch-all must not bring back a norm that the channel has switched off.
            off = (name for name in scores if name not in rules.norms and name not in _NO_NORMS)
            if max(map(scores.__getitem__, off), default=0) < 0.5 and scores["repetition"] < 0.5:
                causes = [Cause("incivility", "score", "risk", f"a risk of {risk:.2f}")]
        if message.account in self.watched:
            causes = [*causes, Cause("incivility", "watch", "watched", "a watched account")]
        broken = {cause: rule for cause in causes if _binds(rule := rules.rule_for(cause), seen)}
        if not broken:
            return ChatVerdict([], scores, None, seen.spans, seen.alone.language, [], risk)
        violations = list(dict.fromkeys(cause.norm for cause in broken))
        in_danger = scores["self_harm"] >= setting.judge.thresholds.get("self_harm", 0.5)
        if in_danger := in_danger and is_own_self_harm(scores, seen.line.shape.skeleton):
            applied = [rules.norms.get("self_harm") or Rule.of("self_harm")]
        else:
            applied = list(broken.values())
        with self._lock:
            action = self._penalties.action(applied, message, seen.line.time, self.live, rules)
        known = any(cause.kind == "knowledge" for cause in broken)
        return ChatVerdict(
            violations,
            scores,
            "known_term" if known else seen.alone.reason or "implicit",
            seen.spans,
            seen.alone.language,
            list(broken),
            risk,
            seen.target if "harassment" in violations or "threat" in violations else None,
            *action,
            seen.wave,
            urgency(violations, risk, in_danger),
        )


def _binds(rule: Rule, seen: _Seen) -> bool:
    exempt = any(role in rule.exempt for role in seen.line.roles)
    return not exempt and (seen.target is None or seen.target in rule.targets)


def spans_of(channel: Channel, message: Message) -> list[Span]:
    """The spans of an explained verdict, for a message that the channel has judged already."""
    setting = channel._setting
    reading = Reading(message, setting.knowledge)
    return setting.apply(reading, setting.judge.check_many([reading.text], True)[0], sore=False)[2]


def judge_chat(
    events: Sequence[tuple[Channel, Message | Removal]], explain: bool = False, scored: "Batch | None" = None
) -> list[Judged]:
    """Judge the messages of any channels in one batch. Removals take effect at their place among them."""
    return Batch(events).score(explain, scored).judge()


class Batch:
    """`judge_chat` in two steps. The first needs no context, so it can run beside an earlier batch."""

    def __init__(self, events: Sequence[tuple[Channel, Message | Removal]]) -> None:
        self.events = events
        settings = ((channel._setting, event) for channel, event in events if isinstance(event, Message))
        self._readings = [(setting, Reading(message, setting.knowledge)) for setting, message in settings]
        self._places: dict[Judge, list[int]] = defaultdict(list)
        for place, (setting, _) in enumerate(self._readings):
            self._places[setting.judge].append(place)
        self._alone: dict[Judge, dict[str, Verdict]] = {}

    def score(self, explain: bool, scored: "Batch | None" = None) -> "Batch":
        """:param scored: a batch whose texts need not be scored again."""
        for judge, chosen in self._places.items():
            alone = self._alone[judge] = dict(scored._alone.get(judge, {})) if scored else {}
            said = dict.fromkeys([self._readings[place][1].text for place in chosen])
            if texts := [text for text in said if text not in alone]:
                alone.update(zip(texts, judge.check_many(texts, explain), strict=True))
        return self

    def judge(self) -> list[Judged]:
        seen: list[tuple[Channel, _Seen]] = []
        for channel, event in self.events:
            if isinstance(event, Removal):
                channel.removed(event)
            else:
                setting, reading = self._readings[len(seen)]
                alone = self._alone[setting.judge][reading.text]
                seen.append((channel, channel._see(setting, reading, alone)))
        risks, added = np.empty(len(seen)), dict[int, dict[str, float]]()
        for judge, chosen in self._places.items():
            numbers = np.array([seen[at][1].features for at in chosen], np.float32)
            inputs = [seen[at][1].input for at in chosen]
            risks[chosen], scores = learned.risks_and_scores(judge, numbers, inputs)
            added.update(zip(chosen, scores, strict=False))
        judged = [
            Judged(channel._decide(one, risk), one.line, one.features)
            for (channel, one), risk in zip(seen, risks.round(4).tolist(), strict=True)
        ]
        # Only now, so that the rules do not take these scores for norms.
        for at, more in added.items():
            judged[at].verdict.scores.update(more)
        return judged
