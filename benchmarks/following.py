"""One process follows many busy Twitch channels. Nothing else should be running.

The local Twitch of the tests runs in this process and sends real chat, with its timeouts and bans, at random
moments. A delay runs from its sending a message until this process has read the verdict: from the event
stream of `comity serve`, which tells only what is on disk, or from the output of `comity watch --json`.
Twitch's limit on joins is lifted, or joining 200 channels would take 100 seconds.
"""

import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import httpx2
import numpy as np
import orjson
import typer

from benchmarks.common import print_table
from comity.message import Message, Removal
from comity.readers.logs import open_log
from comity.store.database import Store
from comity.store.keys import add_key
from recipe.sources import training_logs

_COMITY = (
    "from comity.platforms.twitch import timing; timing.LIMIT_WINDOW = 0; from comity.cli import main; main()"
)
_WARMING_SECONDS, _DRAINING_SECONDS = 5, 60
Event = Message | Removal
#: A process's id, and its verdicts as they come.
Follower = tuple[int, Iterable[dict[str, Any]]]


def read_chat(data: Path) -> list[Event]:
    events: list[Event] = []
    for path in training_logs(data):
        with open_log(path) as log:
            events += (
                event for _, event in log if isinstance(event, Message) or event.kind in ("timeout", "ban")
            )
    return [event for event in events if event.author and re.fullmatch(r"\w+", event.author, re.ASCII)]


@contextmanager
def _comity(*arguments: str, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, "-c", _COMITY, *arguments], **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


@contextmanager
def serve(names: list[str], effort: str) -> Iterator[Follower]:
    with Store() as store:
        headers = {"Authorization": f"Bearer {add_key(store, 'benchmark', ['admin'], 'benchmark')}"}
    with _comity("serve", "--port", "0", "--effort", effort, stderr=subprocess.PIPE) as process:
        url = re.search(r"http://\S+", process.stderr.readline().decode())[0]
        with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
            for name in names:
                http.post("/v1/live", json={"platform": "twitch", "target": name}).raise_for_status()
            with http.stream("GET", "/v1/events", params={"chat": True}) as stream:
                lines = (line for line in stream.iter_lines() if line.startswith('data: {"type":"message"'))
                events = (orjson.loads(line[6:])["message"] for line in lines)
                yield process.pid, (event | event["verdict"] for event in events)


@contextmanager
def watch(names: list[str], effort: str) -> Iterator[Follower]:
    with _comity(
        "watch",
        "twitch",
        "--json",
        "--effort",
        effort,
        *names,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        yield process.pid, map(orjson.loads, process.stdout)


async def _send(twitch: Any, streams: dict[str, Iterator[Event]], rate: float, count: int) -> None:
    chance, names, due = random.Random(0), list(streams), time.monotonic()
    for _ in range(count):
        due += chance.expovariate(rate)
        await asyncio.sleep(due - time.monotonic())
        name = chance.choice(names)
        while isinstance(event := next(streams[name]), Removal):
            twitch.moderate(event.kind, name, event.author.lower(), round(event.seconds or 0), "modowl", "")
        twitch.chat.say(name, event.author.lower(), event.text, {})


def _usage(pid: int) -> tuple[float, float]:
    """A process's CPU seconds and its megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGESIZE") / 1e6


def measure(twitch: Any, follower: Follower, chat: list[Event], rate: float, seconds: float) -> list[str]:
    (pid, verdicts), names = follower, list(twitch.channels)
    warming, count = round(rate * _WARMING_SECONDS), round(rate * seconds)
    starts = np.linspace(0, len(chat), len(names), endpoint=False, dtype=int)
    streams = {name: cycle(chat[start:] + chat[:start]) for name, start in zip(names, starts, strict=True)}
    found: list[tuple[float, bool]] = []

    def listen() -> None:
        with suppress(httpx2.ReadError):  # the stream is closed on a server that never catches up
            found.extend(
                (time.time() - one["time"], one["flagged"]) for one in islice(verdicts, warming + count)
            )

    def send(messages: int) -> None:
        asyncio.run_coroutine_threadsafe(_send(twitch, streams, rate, messages), twitch.loop).result()

    while not all(map(twitch.chat.listeners, names)):
        time.sleep(0.5)
    (listener := threading.Thread(target=listen, daemon=True)).start()
    send(warming)
    (before, _), judged = _usage(pid), len(found)
    send(count)
    listener.join(_DRAINING_SECONDS)
    after, megabytes = _usage(pid)
    delays, flagged = np.array(found[warming:]).T
    return [
        f"{len(delays):,} of {count:,}",
        f"{flagged.mean():.1%}",
        *(f"{1000 * delay:,.0f}" for delay in np.percentile(delays, (50, 99, 100))),
        f"{1000 * (after - before) / (len(found) - judged):.2f}",
        f"{megabytes:,.0f}",
    ]


def main(
    data: Path,
    channels: int = 200,
    a_minute: int = 316,
    seconds: float = 45,
    only: str = "",
    effort: str = "auto",
) -> None:
    """ONLY is serve or watch. COMITY_DATABASE_URL may name an empty database."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import fake_twitch

    chat, names, rows = read_chat(data), [f"channel{number}" for number in range(channels)], []
    for command in (one for one in (serve, watch) if only in ("", one.__name__)):
        with tempfile.TemporaryDirectory() as home, fake_twitch.running() as twitch:
            os.environ.update(twitch.settings, COMITY_HOME=home)
            twitch.channels.clear()
            twitch.chat.window = 0
            for name in names:
                twitch.add_channel(name)
            with command(names, effort) as follower:
                rows.append(
                    [command.__name__, *measure(twitch, follower, chat, channels * a_minute / 60, seconds)]
                )
    print_table(
        f"{channels} channels at {a_minute} messages a minute each, for {seconds:g} seconds, effort {effort}",
        ("Command", "Verdicts", "Flagged", "p50 ms", "p99 ms", "Slowest ms", "CPU ms a message", "MB"),
        rows,
    )


if __name__ == "__main__":
    typer.run(main)
