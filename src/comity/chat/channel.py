"""One live chat, and the verdicts that its rules give."""

from collections.abc import Iterable
from threading import Lock

from comity.chat.batch import judge_chat
from comity.chat.context import Context, Seen
from comity.chat.penalties import Penalties, is_own_self_harm, urgency
from comity.chat.setting import Judge, Setting, set_measured
from comity.chat.verdict import ChatVerdict
from comity.errors import InputError
from comity.message import Message, Removal
from comity.rules.norms import DESCRIPTIVE
from comity.rules.rules import Rule
from comity.verdict import Cause, Span

_NO_NORMS = (*DESCRIPTIVE, "profanity")
_WATCHED = Cause("incivility", "watch", "watched", "a watched account")


class Channel:
    """Judges a chat's messages in the order in which they come. Get one from `Moderator.channel`."""

    def __init__(self, name: str, judge: Judge) -> None:
        self.name = name
        #: Whether the stream is on. While it is not, rules take their `offline_action`.
        self.live = True
        #: The accounts whose every message goes to review.
        self.watched: frozenset[str] = frozenset()
        self.context = Context()
        self.setting = Setting(name, judge, (), None)
        self._penalties, self._penalising = Penalties(), Lock()

    def use(self, judge: Judge, statements: Iterable[str] | None = None) -> None:
        """Go on with another moderator's rules, model and terms, or other statements. The context stays."""
        statements = self.setting.statements if statements is None else statements
        self.setting = Setting(self.name, judge, statements, self.category)

    @property
    def category(self) -> str | None:
        """The broadcast's category, such as a game's title or "Just Chatting"."""
        return self.setting.category

    @category.setter
    def category(self, category: str | None) -> None:
        self.setting = Setting(self.name, self.setting.judge, self.setting.statements, category)

    def learn(self, statement: str) -> None:
        """Add a knowledge statement to those of the rules."""
        self.use(self.setting.judge, (*self.setting.statements, statement))

    def recent(self) -> list[Message]:
        """The messages of the last two minutes, the oldest first."""
        return self.context.recent()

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
        return self.context.removed(removal)

    def upheld(self, message: Message, upheld: bool = True) -> None:
        """As `removed`, for a message of any age. With False, take that back."""
        (reading,) = self.setting.read([message])
        self.context.upheld(message.account, reading.shape, upheld)

    def pardon(self, message: Message, pardoned: bool = True) -> None:
        """Let a message raise no later penalty. With False, it counts as an offence again."""
        with self._penalising:
            self._penalties.pardon(message, pardoned)

    def decide(self, seen: Seen) -> ChatVerdict:
        """The verdict on a message that the context has seen. If it calls for a penalty, that counts."""
        causes = _causes(seen)
        if seen.line.author in self.watched:
            causes = [*causes, _WATCHED]
        broken = _binding(causes, seen) if causes else None
        if broken:
            verdict = self._flag(seen, broken)
        else:
            verdict = ChatVerdict([], seen.scores, None, seen.spans, seen.alone.language, [], seen.risk)
        if seen.classified:  # only now, so that the rules do not take these scores for norms
            verdict.scores.update(seen.classified)
        return verdict

    def _flag(self, seen: Seen, broken: dict[Cause, Rule]) -> ChatVerdict:
        scores, line, rules = seen.scores, seen.line, seen.setting.rules
        violations = list(dict.fromkeys(cause.norm for cause in broken))
        in_danger = scores["self_harm"] >= seen.setting.judge.thresholds.get("self_harm", 0.5)
        if in_danger := in_danger and is_own_self_harm(scores, line.shape.skeleton):
            applied = [rules.norms.get("self_harm") or Rule.of("self_harm")]
        else:
            applied = list(broken.values())
        with self._penalising:
            action = self._penalties.action(applied, line.message, line.time, self.live, rules)
        known = any(cause.kind == "knowledge" for cause in broken)
        return ChatVerdict(
            violations,
            scores,
            "known_term" if known else seen.alone.reason or "implicit",
            seen.spans,
            seen.alone.language,
            list(broken),
            seen.risk,
            seen.target if "harassment" in violations or "threat" in violations else None,
            *action,
            seen.wave,
            urgency(violations, seen.risk, in_danger),
        )


def _causes(seen: Seen) -> list[Cause]:
    """Score `incivility`, which is the cause where the risk is high and there is no other."""
    scores, norms = seen.scores, seen.setting.rules.norms
    unexplained = 0.0 if seen.causes else seen.risk
    set_measured(scores, "incivility", unexplained)
    if unexplained >= seen.setting.thresholds["incivility"] and "incivility" in norms:
        # The catch-all must not bring back a norm that the channel has switched off.
        off = (score for name, score in scores.items() if name not in norms and name not in _NO_NORMS)
        if max(off, default=0) < 0.5 and scores["repetition"] < 0.5:
            return [Cause("incivility", "score", "risk", f"a risk of {seen.risk:.2f}")]
    return seen.causes


def _binding(causes: list[Cause], seen: Seen) -> dict[Cause, Rule]:
    """The causes whose rules hold for this author and this target."""
    return {
        cause: rule
        for cause, rule in zip(causes, map(seen.setting.rules.rule_for, causes), strict=True)
        if set(rule.exempt).isdisjoint(seen.line.roles) and seen.target in (None, *rule.targets)
    }


def spans_of(channel: Channel, message: Message) -> list[Span]:
    """The spans of an explained verdict, for a message that the channel has judged already."""
    setting = channel.setting
    (reading,) = setting.read([message])
    return setting.apply(reading, setting.judge.check_many([reading.text], True)[0], sore=False)[2]
