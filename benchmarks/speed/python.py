"""The library on each kind of text."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import Case, Cost, print_growth, timed
from comity import Message, Moderator

_WARMING = Message("viewer", "w4rm up, you id*ot")


def report(inputs: Inputs) -> None:
    def many(name: str, work: Callable[..., object], kind: str, usual: int, **options: str) -> Case:
        return Case(f"{name}: {kind}", usual, "texts", _running(work, partial(inputs.texts, kind), **options))

    def long(kind: str, usual: int) -> Case:
        run = _running(Moderator.check, partial(inputs.one_text, kind))
        return Case(f"`check`: one text of {kind}", usual, "words", run)

    def live(name: str, usual: int, make: Callable[[int], list[Message]], explain: bool) -> Case:
        run = _running(lambda own, said: own.channel("one").check_many(said, explain), make, rules="twitch")
        return Case(name, usual, "messages", run)

    cases = (
        many("`score`", Moderator.score, "chat", 500),
        many("`score`", Moderator.score, "comments", 50),
        many("`check_many`", Moderator.check_many, "long comments", 5),
        many("`check_many`", Moderator.check_many, "non-ASCII", 200),
        many("`check_many`", Moderator.check_many, "disguised abuse", 30),
        many("`check_many`, fast", Moderator.check_many, "disguised abuse", 200, effort="fast"),
        many("`check_many`, explained", partial(Moderator.check_many, explain=True), "abuse", 20),
        long("comments", 2000),
        long("disguised abuse", 1000),
        live("`Channel.check_many`: chat", 500, inputs.messages, False),
        live("`Channel.check_many`, explained: abuse", 20, inputs.raid, True),
    )
    print_growth("Python", cases, inputs.shrink)


def _running(
    work: Callable[[Moderator, Any], object], make: Callable[[int], object], **options: str
) -> Callable[[int], Cost]:
    def run(size: int) -> Cost:
        moderator = Moderator(**options)
        moderator.channel("warming").check(_WARMING)
        return timed(work, moderator, make(size))

    return run
