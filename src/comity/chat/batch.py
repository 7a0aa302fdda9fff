"""Judging the messages of any number of channels together, which is several times faster than one by one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from comity.chat import learned
from comity.chat.context import Seen
from comity.chat.setting import Judge
from comity.chat.verdict import ChatVerdict
from comity.chat.window import Line
from comity.message import Message, Removal
from comity.text.batch import batches
from comity.verdict import Verdict

if TYPE_CHECKING:
    from comity.chat.channel import Channel

# Even at full effort, this much text takes the encoder about a second.
_STEP_CHARACTERS = 60_000

Events = Sequence[tuple["Channel", Message | Removal]]


class Judged(NamedTuple):
    """A verdict, what its risk rests on, and its message's line, where a later removal will show."""

    verdict: ChatVerdict
    line: Line
    features: list[float]


def judge_chat(events: Events, explain: bool = False, scored: "Batch | None" = None) -> list[Judged]:
    """A verdict for each message. Removals take effect at their place among the messages."""
    return Batch(events).score(explain, scored).judge()


class Batch:
    """`judge_chat` in two parts. Scoring needs no context, so it can run beside an earlier batch."""

    def __init__(self, events: Events) -> None:
        self.events = events
        messages: dict[Channel, list[Message]] = defaultdict(list)
        for channel, event in events:
            if isinstance(event, Message):
                messages[channel].append(event)
        self._readings = {channel: channel.setting.read(said) for channel, said in messages.items()}
        self._alone: dict[Judge, dict[str, Verdict]] = defaultdict(dict)

    def score(self, explain: bool, scored: "Batch | None" = None) -> "Batch":
        """:param scored: a batch whose texts need not be scored again."""
        for judge, alone in scored._alone.items() if scored else ():
            self._alone[judge] |= alone
        for step in self.scoring(explain):
            step()
        return self

    def scoring(self, explain: bool) -> Iterator[Callable[[], None]]:
        """The work of `score` in short steps, for a caller that may have to stop between them."""
        texts: dict[Judge, list[str]] = defaultdict(list)
        for readings in self._readings.values():
            texts[readings[0].setting.judge] += [reading.text for reading in readings]
        for judge, said in texts.items():
            known = self._alone[judge]
            # The encoder is fastest on texts of one length.
            new = sorted([text for text in dict.fromkeys(said) if text not in known], key=len)
            for some in batches(new, _STEP_CHARACTERS):
                yield partial(self._score, judge, some, explain)

    def _score(self, judge: Judge, texts: Sequence[str], explain: bool) -> None:
        self._alone[judge].update(zip(texts, judge.check_many(texts, explain), strict=True))

    def judge(self) -> list[Judged]:
        unread = {channel: iter(readings) for channel, readings in self._readings.items()}
        seen: list[tuple[Channel, Seen]] = []
        by_judge: dict[Judge, list[Seen]] = defaultdict(list)
        for channel, event in self.events:
            if isinstance(event, Removal):
                channel.removed(event)
                continue
            reading = next(unread[channel])
            judge = reading.setting.judge
            one = channel.context.see(reading, self._alone[judge][reading.text])
            seen.append((channel, one))
            by_judge[judge].append(one)
        for judge, alike in by_judge.items():
            _predict(judge, alike)
        return [Judged(channel.decide(one), one.line, one.features) for channel, one in seen]


def _predict(judge: Judge, seen: list[Seen]) -> None:
    risks, added = learned.risks_and_scores(
        judge, [one.features for one in seen], [one.input for one in seen]
    )
    for one, risk in zip(seen, risks, strict=True):
        one.risk = risk
    for one, scores in zip(seen, added, strict=False):
        one.classified = scores
