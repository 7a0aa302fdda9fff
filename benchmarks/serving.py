"""The server under load, and its agreement with Perspective. Nothing else should be running."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

import httpx2
import numpy as np
import typer

from benchmarks.common import empty_home, labelled, print_table, read, server_cpu, serving
from comity.server.perspective.attributes import SCALE, attributes
from comity.training.metrics import percent, spearman
from recipe.perspective import SETS, as_served, stored_scores
from recipe.sources import FOREIGN_CHANNELS, TEST_CHANNELS

_CONNECTIONS, _LONG_BYTES, _WARM_SECONDS = 32, 20_000, 1
_THRESHOLDS = (0.5, 0.7, 0.8, 0.9)
ANALYZE = "/v1alpha1/comments:analyze"
BODIES: dict[str, Callable[[str], object]] = {
    # As Coral asks.
    ANALYZE: lambda text: {
        "comment": {"text": text},
        "doNotStore": True,
        "requestedAttributes": {"TOXICITY": {}},
        "languages": ["en"],
    },
    "/v1/moderations": lambda text: {"input": text},
    "/v1/check": lambda text: {"text": text, "explain": False},
}


def _requests(http: httpx2.Client, path: str, texts: list[str]) -> Iterator[bytes]:
    bearer = http.headers["Authorization"]
    target = f"{path}?key={bearer.split()[1]}" if path == ANALYZE else path
    head = f"POST {target} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    head += "" if path == ANALYZE else f"Authorization: {bearer}\r\n"
    bodies = (json.dumps(BODIES[path](text)) for text in texts)
    return cycle([f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode() for body in bodies])


class Client(asyncio.Protocol):
    """Sends a request as soon as the last is answered. It shares the server's cores, so it does little."""

    def __init__(self, requests: Iterator[bytes], until: float, pause: float) -> None:
        self._requests, self._until, self._pause = requests, until, pause
        self.seconds: list[float] = []
        self.refused = 0
        self.done = asyncio.Event()

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._next()

    def connection_lost(self, _: Exception | None) -> None:
        self.done.set()

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, blank, body = self._received.partition(b"\r\n\r\n")
        if blank and len(body) >= int(head.partition(b"content-length: ")[2].partition(b"\r")[0]):
            self.seconds.append(time.perf_counter() - self._sent)
            self.refused += not head.startswith(b"HTTP/1.1 200")
            self._next()

    def _next(self) -> None:
        if time.perf_counter() + self._pause >= self._until:
            self._transport.close()
        elif self._pause:
            asyncio.get_running_loop().call_later(self._pause, self._send)
        else:
            self._send()

    def _send(self) -> None:
        self._received, self._sent = b"", time.perf_counter()
        self._transport.write(next(self._requests))


async def load(
    port: int, requests: Iterator[bytes], seconds: float, long: Iterator[bytes] | None
) -> list[Client]:
    """With `long`, one more client sends those, and rests a second before each."""
    until = time.perf_counter() + seconds
    clients = [Client(requests, until, 0) for _ in range(_CONNECTIONS)]
    clients += [Client(long, until, 1)] if long else []
    for client in clients:
        await asyncio.get_running_loop().create_connection(lambda client=client: client, "127.0.0.1", port)
    for client in clients:
        await client.done.wait()
    return clients


def chat(data: Path) -> list[str]:
    """Messages drawn at random from the English training channels, so that few repeat each other."""
    columns = read(data / "chat" / "twitch.parquet")
    texts = columns["text"][~np.isin(columns["channel"], (*TEST_CHANNELS, *FOREIGN_CHANNELS))]
    return [text for text in np.random.default_rng(0).choice(texts, 300_000, replace=False) if text]


def long_comments(data: Path) -> list[str]:
    """No set has a comment of 20 KB, so each is real news comments, one to a paragraph."""
    comments = labelled(data, "civil_comments", "dev")
    joined = "\n\n".join(comments["text"][comments["natural_rate"]]).encode()
    starts = range(0, 20 * _LONG_BYTES, _LONG_BYTES)
    return [joined[start : start + _LONG_BYTES].decode(errors="ignore") for start in starts]


def _speed(data: Path, seconds: float) -> None:
    texts, rows = chat(data), []
    with empty_home(), serving() as http:
        long = _requests(http, ANALYZE, long_comments(data))
        runs = (*((path, None) for path in BODIES), (ANALYZE, long))
        for number, (path, beside) in enumerate(runs):
            # The server remembers recent scores, so no run repeats the texts of another or of its warm-up.
            own = texts[number :: len(runs)]
            asyncio.run(load(http.base_url.port, _requests(http, path, own[::-1]), _WARM_SECONDS, None))
            requests = _requests(http, path, own)
            cpu = server_cpu(http)
            clients = asyncio.run(load(http.base_url.port, requests, seconds, beside))
            cpu = server_cpu(http) - cpu
            waits = np.concatenate([client.seconds for client in clients[:_CONNECTIONS]]) * 1000
            name = f"`{path}`{', beside 20 KB comments' if beside else ''}"
            times = (f"{value:.1f}" for value in np.percentile(waits, [50, 99]))
            refused = sum(client.refused for client in clients)
            rows.append(
                [name, f"{len(waits) / seconds:,.0f}", *times, f"{1000 * cpu / len(waits):.2f}", refused]
            )
    headings = "", "Requests a second", "p50 ms", "p99 ms", "Server's CPU ms a request", "Refused"
    print_table(
        f"Chat messages over {_CONNECTIONS} connections, for {seconds:g} seconds each", headings, rows
    )
    waits = np.array(clients[-1].seconds) * 1000
    row = len(waits), f"{np.median(waits):.0f}", f"{waits.max():.0f}"
    print_table("20 KB comments under that load", ("Comments", "Median ms", "Slowest ms"), [row])


def _at(threshold: float, ours: np.ndarray, theirs: np.ndarray) -> str:
    held, wanted = ours >= threshold, theirs >= threshold
    both = (held & wanted).sum()
    return " / ".join(map(percent, ((held == wanted).mean(), both / held.sum(), both / wanted.sum())))


def _agreement(data: Path) -> None:
    moderator, sets = as_served(), {}
    for name in SETS:
        texts, theirs = stored_scores(data, name, fitting=False)
        scores = moderator.score(texts)
        sets[name] = np.stack([theirs, attributes(scores)["TOXICITY"], scores["toxicity"]])
    sets["both"] = np.hstack(list(sets.values()))
    rows = [
        [
            f"{name} ({len(theirs):,}), {kind}",
            f"{np.corrcoef(ours, theirs)[0, 1]:.3f}",
            f"{spearman(theirs, ours):.3f}",
            f"{np.abs(ours - theirs).mean():.3f}",
            *(_at(threshold, ours, theirs) for threshold in _THRESHOLDS),
        ]
        for name, (theirs, *both) in sets.items()
        for kind, ours in zip(("mapped", "unmapped"), both, strict=True)
    ]
    print_table(
        f"TOXICITY against Perspective's, on rows not used for the map: agreement / precision / recall."
        f" The model is {moderator.model_version}; the map is for {json.loads(SCALE.read_bytes())['model']}",
        ("", "Pearson", "Spearman", "Mean error", *(f"At {threshold}" for threshold in _THRESHOLDS)),
        rows,
    )
    held = (
        [f"{name}, {kind}", *((scores >= threshold).sum() for threshold in _THRESHOLDS)]
        for name in SETS
        for kind, scores in zip(("Perspective", "mapped", "unmapped"), sets[name], strict=True)
    )
    print_table("Rows that reach each threshold", ("", *map(str, _THRESHOLDS)), held)


def main(data: Path, seconds: float = 15, speed: bool = True, agreement: bool = True) -> None:
    if speed:
        _speed(data, seconds)
    if agreement:
        _agreement(data)


if __name__ == "__main__":
    typer.run(main)
