"""Channels that an admin removes, and those that go because they hold nothing."""

import time

import pytest
import serving
from live import CHANNEL
from serving import INSULT, until
from sqlalchemy import select

from comity.message import Message
from comity.review import channels, closing, communities, intake
from comity.review.desk import Desk
from comity.review.retention import expire
from comity.server.limits import Limits
from comity.store.database import Store
from comity.store.upgrades import all_tables

HOLDINGS = {
    "items": ("POST", "/channels/{}/messages", {"messages": [{"author": "ann", "text": INSULT}]}),
    "rules": ("PUT", "/rules", {"text": 'preset = "strict"'}),
    "terms": ("PUT", "/terms", {"term": "turnip"}),
    "watches": ("POST", "/channels/{}/watches", {"account": "ann"}),
    "knowledge": ("PATCH", "/channels/{}", {"knowledge": ["turnip means idiot"]}),
}


def give(server, channel, what):
    method, path, body = HOLDINGS[what]
    server.call(method, path.format(channel), body if "{}" in path else body | {"channel": channel})


def names(server):
    return [channel["name"] for channel in server.call("GET", "/channels")]


def tables_with(store, channel):
    with store.read() as connection:
        return {
            table.name
            for table in all_tables().sorted_tables
            if "channel" in table.c and connection.execute(select(table).filter_by(channel=channel)).first()
        }


def test_removing_a_channel_deletes_its_chat_and_frees_its_place(database, server, monkeypatch):
    monkeypatch.setattr(communities, "MOST_CHANNELS", 2)
    monkeypatch.setattr(closing, "_MESSAGES", 2)
    for channel in ("old", "other"):
        server.post([{"author": f"viewer{n}", "text": f"hello {n}"} for n in range(5)], channel)
    server.call("DELETE", "/channels/Old")
    server.say("hello", channel="new")
    assert names(server) == ["new", "other"]
    assert [len(server.call("GET", f"/channels/{name}/messages")) for name in ("old", "other")] == [0, 5]
    assert server.call("GET", "/audit")[0]["action"] == "remove channel"
    assert server.http.delete("/v1/channels/old").status_code == 404


def test_what_people_made_or_decided_goes_only_by_force(database, server):
    for what in HOLDINGS:
        give(server, what, what)
        answer = server.http.delete(f"/v1/channels/{what}")
        assert answer.status_code == 409 and f"has {what}." in answer.text
        give(server, "full", what)
    server.decide(server.queue(channel="full")[0]["id"], "ban")

    server.call("DELETE", "/channels/full", force=True)
    assert tables_with(server.store, "full") <= {"audit", "volumes"}
    assert names(server) == sorted(HOLDINGS)
    assert [item["channel"] for item in server.queue()] == ["items"]
    assert not server.say("what a turnip", "ann", "full")["verdict"]["flagged"]


def test_a_live_channel_must_be_disconnected_first(database, live):
    live.connect().decide("ann", "ban")
    live.settle()
    closing.remove_unused(live.server.desk, time.time())
    answer = live.server.http.delete(f"/v1/channels/{CHANNEL}", params={"force": True})
    assert answer.status_code == 409 and "Disconnect it first" in answer.text
    live.call("DELETE", f"/live/{CHANNEL}")
    live.call("DELETE", f"/channels/{CHANNEL}", force=True)
    assert tables_with(live.server.store, CHANNEL) <= {"audit", "volumes"}


def test_only_a_channel_that_holds_nothing_goes_by_itself(database, server):
    for what in HOLDINGS:
        give(server, what, what)
    server.call("PATCH", "/channels/category", {"category": "Chess"})
    server.call("PATCH", "/channels/offline", {"live": False})
    server.say("hello", channel="article")
    expire(server.store, 0, time.time())
    server.say("hello", channel="chatting")
    closing.remove_unused(server.desk, 0)
    assert "article" in names(server)
    closing.remove_unused(server.desk, time.time())
    assert names(server) == sorted([*HOLDINGS, "category", "offline", "chatting"])


def test_a_server_removes_a_channel_once_its_chat_has_expired():
    with serving.running(Limits(keep=0.1)) as server:
        server.say("hello")
        assert until(lambda: names(server) == [])


@pytest.mark.parametrize(
    "use",
    [
        lambda desk: intake.take(desk, [intake.Post("article", Message("ann", INSULT))]),
        lambda desk: channels.watch(desk, "article", "ann", "ann", "test"),
    ],
)
def test_a_server_that_has_not_heard_of_a_removal_stores_nothing_without_its_channel(database, use):
    with Store() as store:
        one, other = Desk(store), Desk(store)
        one.communities.channel("article")
        closing.remove_channel(other, "article", "test")
        use(one)
        assert [channel["name"] for channel in channels.list_channels(other)] == ["article"]
