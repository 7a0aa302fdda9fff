"""How a log is cut into batches, what is kept between them, and how that work stops."""

import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import orjson
import pytest
from chatting import noise

from comity import Moderator
from comity.chat import batch
from comity.readers.logs import open_log
from comity.replaying import playback
from comity.replaying.replay import replay_log


@pytest.fixture
def played(tmp_path, monkeypatch):
    """Makes the playback of some records, in batches of ten."""
    monkeypatch.setattr(playback, "_BATCH_EVENTS", 10)

    def play(records):
        (path := tmp_path / "chat.jsonl").write_bytes(b"\n".join(map(orjson.dumps, records)))
        log = stack.enter_context(open_log(path))
        return playback.Playback(log, Moderator("twitch", effort="fast"), explain=False)

    with ExitStack() as stack:
        yield play


def said(times, **more):
    return [{"author": f"u{n}", "text": noise(n), "time": time, **more} for n, time in enumerate(times)]


def test_a_busy_channel_that_has_fallen_silent_is_let_go(played, monkeypatch):
    alive, make = weakref.WeakSet(), playback.WatchedChannel

    def watched(*given):
        alive.add(channel := make(*given))
        return channel

    monkeypatch.setattr(playback, "WatchedChannel", watched)
    monkeypatch.setattr(playback, "_SILENT_EVENTS", 250)
    rows = played(
        said([0], channel="quiet") + said(range(60), channel="busy") + said(range(400), channel="on")
    )
    assert sum(map(len, rows)) == 461
    assert sorted(channel.name for channel in alive) == ["on", "quiet"]


def test_rows_do_not_pile_up_behind_a_clock_that_stands_still(played, monkeypatch):
    monkeypatch.setattr(playback, "MOST_MESSAGES", 20)
    rows = played([*said([5] * 100), {"text": "hi", "time": "unreadable"}])
    next(iter(rows))
    assert rows.log.unreadable == 0


def test_channels_in_different_categories_share_a_batch(played, monkeypatch):
    sizes, make = [], playback.Batch
    monkeypatch.setattr(playback, "Batch", lambda events: sizes.append(len(events)) or make(events))
    categories = {"a": "Chess", "b": "Art"}
    records = [{"kind": "stream", "channel": name, "category": one} for name, one in categories.items()]
    records += [one | {"kind": "message", "channel": name} for one in said(range(10)) for name in categories]
    rows = [row for rows in played([one | {"comity": 1} for one in records]) for row in rows]
    assert [(row.channel, row.category) for row in rows] == [*categories.items()] * 10
    assert sizes == [10, 10]


def test_ctrl_c_waits_for_one_step_of_scoring_at_most(played, monkeypatch):
    rows, thread = played(said(range(0, 6000, 200))), ThreadPoolExecutor(1)
    check_many, stopped, scored = rows.moderator.check_many, Event(), []

    def score(texts, explain):
        if len(scored) >= 10:
            stopped.wait(30)
        scored.extend(texts)
        return check_many(texts, explain)

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(batch, "_STEP_CHARACTERS", 1)
    monkeypatch.setattr(playback, "ThreadPoolExecutor", lambda _: thread)
    monkeypatch.setattr(rows.moderator, "check_many", score)
    with pytest.raises(KeyboardInterrupt) as _kept_alive:
        replay_log(rows, "twitch", out=None, report=None, on_batch=interrupt)
    stopped.set()
    thread.shutdown()
    assert len(scored) in (10, 11)
