"""The library beside its peers: many texts at once, and one at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.common import print_table
from benchmarks.peers import alt_profanity_check, detoxify
from benchmarks.speed.chat import STRETCH
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import Cost, timed, typical
from comity import Moderator

_COMMENTS, _CHAT, _SINGLES = 2000, 50_000, 100
_DETOXIFY_SAMPLES = 400, 1000
Scoring = Callable[[list[str]], object]
# Each run gets a new Moderator, which remembers no word from the run before.
_SYSTEMS: dict[str, Callable[[], Scoring]] = {
    "alt-profanity-check": alt_profanity_check,
    "`score`": lambda: Moderator().score,
    "`score`, full": lambda: Moderator(effort="full").score,
    "`score`, fast": lambda: Moderator(effort="fast").score,
    "`check_many`": lambda: Moderator().check_many,
    "`check_many`, explained": lambda: partial(Moderator().check_many, explain=True),
    "`check_many`, fast": lambda: Moderator(effort="fast").check_many,
}


def report(inputs: Inputs) -> None:
    comments = inputs.pools["comments"][: inputs.shrunk(_COMMENTS)]
    chat = inputs.stretches(STRETCH)["text"][: inputs.shrunk(_CHAT)].tolist()
    peer = detoxify()
    peer(["warm up"])
    _bulk(inputs, peer, (comments, chat))
    _singly(peer, [_spread(texts, inputs.shrunk(_SINGLES)) for texts in (comments, chat)])


def _bulk(inputs: Inputs, peer: Scoring, kinds: tuple[list[str], list[str]]) -> None:
    samples = map(_spread, kinds, map(inputs.shrunk, _DETOXIFY_SAMPLES))
    bases = [len(sample) / timed(peer, sample).seconds for sample in samples]
    rows = [["Detoxify", *(f"{rate:,.1f}" for rate in bases)]]
    for name, build in _SYSTEMS.items():
        rates = (len(texts) / typical(_anew, build, texts).seconds for texts in kinds)
        rows.append([name, *(f"{r:,.0f} ({r / base:,.0f}x)" for r, base in zip(rates, bases, strict=True))])
    headings = "", f"{len(kinds[0]):,} comments", f"{len(kinds[1]):,} chat messages"
    print_table("Texts a second (times Detoxify)", headings, rows)


def _singly(peer: Scoring, kinds: list[list[str]]) -> None:
    moderator, fast = Moderator(), Moderator(effort="fast")
    systems: dict[str, Scoring] = {
        "Detoxify": peer,
        "alt-profanity-check": alt_profanity_check(),
        "`check`": lambda batch: moderator.check(batch[0]),
        "`check`, fast": lambda batch: fast.check(batch[0]),
    }
    rows = []
    for name, scoring in systems.items():
        times = ([1000 * timed(scoring, [text]).seconds for text in texts] for texts in kinds)
        rows.append([name, *(f"{np.median(found):.2f} / {np.quantile(found, 0.95):.2f}" for found in times)])
    print_table("Milliseconds for one text, median / 95th percentile", ("", "Comment", "Chat"), rows)


def _anew(build: Callable[[], Scoring], texts: list[str]) -> Cost:
    return timed(build(), texts)


def _spread(texts: list[str], count: int) -> list[str]:
    return texts[:: len(texts) // count][:count]
