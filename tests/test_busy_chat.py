"""What keeps the delay of busy chat short, counted and not timed."""

import gc
import json
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from serving import until
from sqlalchemy import event, select

from comity.message import Message
from comity.review import intake
from comity.review.desk import Desk
from comity.review.learning import loop
from comity.server import learning
from comity.server.console import volume
from comity.store.columns import to_json
from comity.store.database import Store
from comity.store.schema import messages
from comity.store.schema_volumes import volumes


def row_by_row(store):
    """The statements that the driver is given more than one set of values for."""
    found = []
    event.listen(store.engine, "do_executemany", lambda _, statement, *__: found.append(statement))
    return found


def test_chat_and_its_counts_are_stored_in_order_with_many_rows_to_a_statement(database):
    posts = [intake.Post(f"channel{n % 3}", Message(f"viewer{n}", f"hello {n}")) for n in range(1200)]
    with Store() as store:
        desk, statements = Desk(store), row_by_row(store)
        for some in (posts[:1100], posts[1100:]):
            intake.take(desk, some)
            volume.count_new(store)
        with store.read() as connection:
            texts = connection.scalars(select(messages.c.text).order_by(messages.c.id)).all()
            counts = connection.scalars(select(volumes.c.messages).filter_by(step=volume.HOUR)).all()
    assert (texts, sum(counts), statements) == ([post.event.text for post in posts], 1200, [])


@pytest.mark.parametrize(
    "value", ["plain", "line\u2028end\x85", "\0", "\ud800", 1e-05, np.float64(0.5), 2**70]
)
def test_json_is_ascii_and_loses_nothing(value):
    written = to_json({"value": value})
    assert written.isascii() and written.isprintable() and json.loads(written) == {"value": value}


def test_a_server_collects_young_garbage_without_waiting_for_more(server):
    class Cycle:
        def __init__(self):
            self.itself = self

    gc.disable()
    try:
        cycles = [weakref.ref(Cycle()) for _ in range(2)]  # a collection could catch one being made
        assert until(lambda: any(cycle() is None for cycle in cycles))
    finally:
        gc.enable()


@pytest.mark.parametrize(("busy", "share"), [(False, 0.5), (True, 0.1)])
def test_learning_takes_less_of_the_time_while_chat_is_busy(monkeypatch, busy, share):
    clock, rounds = [0], []
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def work(channel):
        rounds.append(channel)
        clock[0] += 1

    with Store() as store:
        desk = Desk(store)
        for number in range(20):
            desk.communities.register(f"channel{number}")
        learner = loop.Loop(desk)
        learner.round = work
        while clock[0] < 20:
            learner.step(busy)
            clock[0] += 1
    assert len(rounds) == 20 * share


def test_the_server_tells_learning_when_chat_is_busy(server, monkeypatch):
    told = []
    monkeypatch.setattr(learning, "BUSY_MESSAGES", 0)
    monkeypatch.setattr(loop.Loop, "step", lambda _, busy: told.append(busy))
    assert not any(until(lambda: told))
    server.say("hello")
    assert until(lambda: True in told and not told[-1])
