"""How quickly the console opens on a large store, and how it bears a fast chat.

PYTHONPATH=.:tests python -m benchmarks.console [ITEMS] [SECONDS]

It uses a new SQLite file. A busy machine stretches the wall times, and hardly the CPU times.
"""

import random
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import median, quantiles
from types import SimpleNamespace

import httpx2
from browsing import WIDE, launch, login_cookie
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import empty_home, print_table, server_cpu, serving
from comity import Message, Moderator
from comity.chat.verdict import ChatVerdict
from comity.readers.logs import open_log
from comity.review.items import joined
from comity.server.console.demo import EXAMPLE
from comity.server.console.volume import count_new
from comity.store import messages as stored
from comity.store.database import Store
from comity.store.schema import channels, decisions, items, messages

CHANNEL, RATE, TICK, REPEATS = "examplefox", 100, 0.05, 7
QUERIES = {
    "The first page": "/v1/queue",
    "Of one channel": f"/v1/queue?channel={CHANNEL}",
    "Of one norm": "/v1/queue?norm=doxing",
    "Of one reason": "/v1/queue?reason=new_term",
    "A search": "/v1/queue?search=idiot",
    "Decided items": "/v1/queue?state=decided",
    "An item with its context": "/v1/queue/{item}",
    "The channels' counts": "/v1/channels",
    "The overview of 30 days": "/console/overview?hours=720",
}
# Notes the frame after the first row appears, and the time between frames.
WATCHER = """
window.gaps = [];
let last, seen;
requestAnimationFrame(function frame(now) {
  if (last) gaps.push(now - last);
  last = now;
  if (seen) window.shown ??= performance.now();
  seen = document.querySelector(".item");
  window.forget = () => (seen = window.shown = undefined);
  requestAnimationFrame(frame);
});
"""
SHOWN = "async () => { while (!window.shown) await new Promise(requestAnimationFrame); return shown }"


def flagged_in(chat: list[Message]) -> list[tuple[Message, ChatVerdict]]:
    verdicts = Moderator(rules="twitch").channel(CHANNEL).check_many(chat, explain=True)
    return [pair for pair in zip(chat, verdicts, strict=True) if pair[1].flagged]


def fill(store: Store, flagged: list[tuple[Message, ChatVerdict]], total: int) -> None:
    """Items from the last two days, of which nine in ten are pending."""
    chance, now = random.Random(0), time.time()
    rows = {items: [], messages: [], decisions: []}
    for number in range(1, total + 1):
        (message, verdict), when = chance.choice(flagged), now - 172_800 * (1 - number / total)
        own = {"channel": CHANNEL, "created": when}
        state = "pending" if number % 10 else "decided"
        kind = {"norms": joined(verdict.violations), "reason": verdict.reason, "state": state}
        rows[items].append(own | kind | {"urgency": verdict.urgency + chance.random() / 100})
        message = replace(message, id=str(number), author=f"viewer_{number % 20_000}", time=when)
        rows[messages].append(stored.as_row(CHANNEL, message, verdict, "api", when) | {"item_id": number})
        if state == "decided":
            rows[decisions].append(
                own | {"item_id": number, "actor": "bot", "source": "bot", "action": "ban"}
            )
    with store.write() as connection:
        connection.execute(channels.insert().values(name=CHANNEL, created=now))
        for table, values in rows.items():
            if values:
                connection.execute(table.insert(), values)
    for _ in range(0, total, 10_000):
        count_new(store)


class Meter:
    """Chromium's own counts for a page. Its durations are the main thread's CPU time."""

    def __init__(self, page: Page) -> None:
        self._session = page.context.new_cdp_session(page)
        self._session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read(self) -> dict[str, float]:
        return {one["name"]: one["value"] for one in self._session.send("Performance.getMetrics")["metrics"]}

    def read_collected(self) -> dict[str, float]:
        self._session.send("HeapProfiler.collectGarbage")
        return self.read()


def time_queries(http: httpx2.Client, total: int) -> Iterator[tuple[str, ...]]:
    for name, query in QUERIES.items():
        path, cpu = query.format(item=total // 2 + 1), server_cpu(http)
        walls = [http.get(path).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)]
        yield name, f"{1000 * median(walls):.0f}", f"{1000 * (server_cpu(http) - cpu) / REPEATS:.0f}"


def time_opening(page: Page, meter: Meter, http: httpx2.Client) -> Iterator[tuple[str, ...]]:
    def measure(before: str) -> tuple[float, ...]:
        page.goto(f"{http.base_url}/{before}")
        page.wait_for_timeout(500)
        server, own, started = server_cpu(http), 0, 0
        if before.startswith("#"):
            own = meter.read()["TaskDuration"]
            started = page.evaluate("forget(), location.hash = '#/queue', performance.now()")
        else:
            page.goto(str(http.base_url))
        wall = page.evaluate(SHOWN) - started
        return wall, 1000 * (meter.read()["TaskDuration"] - own), 1000 * (server_cpu(http) - server)

    for name, before, repeats in (
        ("The first visit", "healthz", 1),
        ("Loading it again", "healthz", REPEATS),
        ("From another of its pages", "#/rules", REPEATS),
    ):
        samples = [measure(before) for _ in range(repeats)]
        yield name, *(f"{median(column):.0f}" for column in zip(*samples, strict=True))


def send_chat(http: httpx2.Client, chat: list[Message], seconds: int) -> float:
    """The example chat's lines, from 3,000 accounts. Return the share that is flagged."""
    started, chance, flags = time.monotonic(), random.Random(0), []
    while len(flags) < RATE * seconds:
        time.sleep(TICK)
        due = min(int(RATE * (time.monotonic() - started)) - len(flags), 1000)
        said = [
            {"author": f"viewer_{chance.randrange(3000)}", "text": m.text}
            for m in chance.choices(chat, k=due)
        ]
        answer = http.post(f"/v1/channels/{CHANNEL}/messages", json={"messages": said}).raise_for_status()
        flags += [receipt["verdict"]["flagged"] for receipt in answer.json()["results"]]
    return sum(flags) / len(flags)


def time_chat(
    page: Page, meter: Meter, http: httpx2.Client, chat: list[Message], seconds: int
) -> Iterator[tuple[str, str]]:
    """A moderator decides an item every two seconds meanwhile."""
    page.evaluate("gaps.length = 0")
    before, server, started, sizes = meter.read(), server_cpu(http), time.monotonic(), []
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send_chat, http, chat, seconds)
        while not sending.done():
            page.keyboard.press("a")
            page.wait_for_timeout(2000)
            if not sizes and time.monotonic() - started > seconds / 3:
                sizes.append(meter.read_collected())
    taken, gaps, busy = time.monotonic() - started, page.evaluate("gaps"), meter.read()["TaskDuration"]
    sizes.append(meter.read_collected())
    yield "Messages a second, and the share flagged", f"{RATE * seconds / taken:.0f}, {sending.result():.0%}"
    yield "The page's main thread, of one core", f"{(busy - before['TaskDuration']) / taken:.0%}"
    yield "The server, of one core", f"{(server_cpu(http) - server) / taken:.0%}"
    yield (
        "Ms between frames: median, 99th percentile",
        f"{median(gaps):.0f}, {quantiles(gaps, n=100)[-1]:.0f}",
    )
    yield "Nodes after a third, and at the end", ", ".join(f"{size['Nodes']:.0f}" for size in sizes)
    yield "The heap's MB then", ", ".join(f"{size['JSHeapUsedSize'] / 1e6:.1f}" for size in sizes)


def main(total: int = 100_000, seconds: int = 60) -> None:
    with open_log(EXAMPLE) as log:
        chat = [event for _, event in log if isinstance(event, Message)]
    with empty_home(), Store() as store:
        fill(store, flagged_in(chat), total)
        with serving() as http, sync_playwright() as playwright:
            url = str(http.base_url)
            print_table(
                f"Requests, with {total:,} items", ("", "Wall ms", "Server CPU ms"), time_queries(http, total)
            )
            name, value = login_cookie(SimpleNamespace(store=store, url=url))
            page = launch(playwright).new_page(viewport=WIDE)
            page.context.add_cookies([{"name": name, "value": value, "url": url}])
            page.add_init_script(WATCHER)
            meter = Meter(page)
            headings = "", "Wall ms", "Page CPU ms", "Server CPU ms"
            print_table("Until the queue's rows are drawn", headings, time_opening(page, meter, http))
            print_table(f"{seconds} seconds of chat", ("", ""), time_chat(page, meter, http, chat, seconds))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
