"""The HTTP APIs, for one caller who waits for each answer. `benchmarks.serving` puts them under load."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from secrets import token_hex
from typing import Any

import httpx2

from benchmarks.common import serving
from benchmarks.serving import ANALYZE, BODIES
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import Case, Cost, print_growth, timed
from comity import Message
from comity.server.perspective.attributes import SCORE_OF

_CHECK, _CHECK_MANY, _OPENAI = "/v1/check", "/v1/check-many", "/v1/moderations"
_CHANNEL, _SUGGEST = "/v1/channels/NAME/messages", "/v1alpha1/comments:suggestscore"
Body = Callable[[Any], object]


def report(inputs: Inputs) -> None:
    with serving() as http:
        print_growth("HTTP", _cases(inputs, http), inputs.shrink)


def _cases(inputs: Inputs, http: httpx2.Client) -> Iterator[Case]:
    def case(path: str, name: str, usual: int, unit: str, bodies: Callable[[int], list[object]]) -> Case:
        def run(size: int) -> Cost:
            return timed(_post, http, path.replace("NAME", token_hex(8)), bodies(size))

        return Case(f"`{path}`{name}", usual, unit, run)

    def each(path: str, body: Body, usual: int = 100) -> Case:
        return case(path, ": chat", usual, "requests", lambda size: list(map(body, chat(size))))

    def one(path: str, name: str, usual: int, unit: str, make: Callable[[int], object], body: Body) -> Case:
        return case(path, name, usual, unit, lambda size: [body(make(size))])

    chat, abuse = partial(inputs.texts, "chat"), partial(inputs.texts, "abuse")
    long = partial(inputs.one_text, "comments")
    yield each(_CHECK, BODIES[_CHECK])
    yield one(_CHECK, ": one text of comments", 250, "words", long, lambda text: {"text": text})
    yield one(_CHECK_MANY, ": chat", 100, "texts", chat, lambda texts: {"texts": texts})
    yield one(_CHECK_MANY, ", explained: abuse", 20, "texts", abuse, lambda t: {"texts": t, "explain": True})
    yield one(_CHANNEL, ": chat", 100, "messages", inputs.messages, _messages)
    yield one(_CHANNEL, ": abuse", 20, "messages", inputs.raid, _messages)
    yield each(ANALYZE, BODIES[ANALYZE])
    yield one(ANALYZE, ", all attributes with spans: one text", 250, "words", long, _with_spans)
    yield each(_OPENAI, BODIES[_OPENAI])
    yield one(_OPENAI, ": chat", 100, "texts", chat, BODIES[_OPENAI])
    yield each(_SUGGEST, _suggestion, 20)  # last, since the server may start to learn from these


def _post(http: httpx2.Client, path: str, bodies: list[object]) -> None:
    for body in bodies:
        http.post(path, json=body).raise_for_status()


def _messages(said: list[Message]) -> object:
    """At their own pace, ending now."""
    start = time.time() - said[-1].time
    return {"messages": [{"author": m.author, "text": m.text, "time": start + m.time} for m in said]}


def _with_spans(text: str) -> object:
    every = {name: {} for name in SCORE_OF}
    return BODIES[ANALYZE](text) | {"requestedAttributes": every, "spanAnnotations": True}


def _suggestion(text: str) -> object:
    return {"comment": {"text": text}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
