"""The console's requests on stores of three sizes. `benchmarks.console` adds the browser."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import httpx2

from benchmarks.common import empty_home, serving
from benchmarks.console import CHANNEL, QUERIES, fill, flagged_in
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import Case, Cost, print_growth, timed
from comity import Message
from comity.chat.verdict import ChatVerdict
from comity.store.database import Store

_ITEMS, _TEXTS = 2000, 50
_REQUESTS = {name: ("GET", path, None) for name, path in QUERIES.items()} | {
    "A term's past matches": ("GET", f"/v1/terms/matches?term=idiot&channel={CHANNEL}", None),
    "A preview of rules": ("POST", "/v1/rules/preview", {"channel": CHANNEL, "text": 'preset = "strict"'}),
}


def report(inputs: Inputs) -> None:
    with ExitStack() as servers:

        @cache
        def server(size: int) -> httpx2.Client:
            stock(inputs, size, servers.enter_context(empty_home()) / "comity.db")
            return servers.enter_context(serving())

        def case(name: str, method: str, path: str, body: object) -> Case:
            def run(size: int) -> Cost:
                http, target = server(size), path.format(item=size // 2 + 1)
                return timed(lambda: http.request(method, target, json=body).raise_for_status())

            return Case(name, _ITEMS, "items", run)

        cases = (case(name, *request) for name, request in _REQUESTS.items())
        print_growth("The console's requests", cases, inputs.shrink, ())


def stock(inputs: Inputs, size: int, path: Path) -> None:
    """Make a database with this many items."""
    with Store(f"sqlite:///{path}") as store:
        fill(store, _flagged(inputs), size)


@cache
def _flagged(inputs: Inputs) -> list[tuple[Message, ChatVerdict]]:
    return flagged_in(inputs.raid(_TEXTS))
