"""Old chat goes, and what moderators need stays."""

import time

import pytest
import serving
from chatting import noise
from serving import INSULT, until
from sqlalchemy import select

from comity.review import retention
from comity.server.limits import Limits
from comity.store.schema import messages, term_examples

pytestmark = pytest.mark.usefixtures("database")
HOUR = 3600
KEEP = Limits().keep


def chat(count, start, author=None):
    return [
        {"author": author or f"v{start + n}", "text": f"hello {noise(start + n)}", "time": start + n}
        for n in range(count)
    ]


def texts(server, channel="examplefox"):
    return [message["text"] for message in server.call("GET", f"/channels/{channel}/messages", limit=1000)]


def expire(server, hours):
    return retention.expire(server.store, KEEP, time.time() + hours * HOUR)


def shown(server, item):
    detail = server.call("GET", f"/queue/{item}")
    return [*detail["messages"], *(message for part in detail["context"].values() for message in part)]


def test_chat_is_kept_for_three_days(server):
    server.post(chat(5, 0))
    assert (expire(server, 71), expire(server, 73), texts(server)) == (0, 5, [])


def test_items_keep_their_context_and_nothing_else(server, monkeypatch):
    monkeypatch.setattr(retention, "_ITEMS", 1)
    monkeypatch.setattr(retention, "_MESSAGES", 7)
    server.post([*chat(1, 0, "viewer_one"), *chat(40, 1000)])
    pending = server.say(INSULT, time=1040)["item"]
    server.post(chat(50, 1041))
    decided = server.say("you absolute moron", "b", time=1091)["item"]
    server.post(chat(20, 1092))
    server.decide(decided, "ban")
    before = shown(server, pending) + shown(server, decided)
    assert expire(server, 73) == 113 - len(before) == 50
    assert shown(server, pending) + shown(server, decided) == before
    assert server.queue(state="decided")[0]["decision"]["action"] == "ban"
    assert expire(server, 1000) == 0


def test_a_new_item_keeps_its_old_context_and_the_chat_that_follows(server):
    server.post([*chat(1, 0, "viewer_one"), *chat(1, 1000), *chat(1, 2000)])
    with server.store.write() as connection:
        connection.execute(messages.update().values(received=0))
    item = server.say(INSULT, time=2001)["item"]
    assert expire(server, 0) == 1
    server.post(chat(1, 2002))
    assert (expire(server, 73), len(shown(server, item))) == (0, 4)


def test_the_evidence_for_a_term_stays_while_the_term_does(server):
    server.post([{"author": "a", "text": "what a turnip"}, *chat(3, 0)])
    term = server.call("PUT", "/terms", {"term": "turnip"})["id"]
    with server.store.write() as connection:
        first = connection.scalar(select(messages.c.id).order_by(messages.c.id))
        connection.execute(term_examples.insert().values(term_id=term, message_id=first))
    assert (expire(server, 73), texts(server)) == (3, ["what a turnip"])
    server.call("DELETE", f"/terms/{term}")
    assert expire(server, 73) == 1


def test_the_context_of_an_erased_item_expires_unless_another_shares_it(server, comity):
    server.post(chat(3, 0))
    server.say(INSULT, time=100)
    server.post(chat(2, 150))
    other = server.say("you absolute moron", "b", time=260)["item"]
    assert expire(server, 73) == 0
    comity("erase", "viewer_one")
    assert (expire(server, 73), len(shown(server, other))) == (3, 3)


def test_a_running_server_expires_chat_by_itself():
    with serving.running(Limits(keep=1)) as server:
        server.say(INSULT, time=0)
        server.post(chat(3, 1000))
        until(lambda: texts(server) == [INSULT])


def test_a_wrong_length_of_time_is_refused(comity):
    result = comity("serve", "--keep", "soon")
    assert result.code == 1 and "'soon' is no length of time" in result.err
