"""What becomes of labels, norms and decisions when messages go from one item into another."""

import json
import time

import pytest
from live import CHANNEL, stalled
from serving import INSULT, until
from sqlalchemy import select

from comity.review import items, queue, retention
from comity.review.annotation import stages
from comity.review.erasure import erase_person
from comity.store import schema

pytestmark = pytest.mark.usefixtures("database")


def label(server, event, norm, annotators=("one", "two"), through=3):
    for annotator in annotators:
        for stage in range(1, through + 1):
            stages.label(server.desk, event, annotator, stage, [norm])


def merge(server, into, *others):
    with server.store.write() as connection:
        moving = [message for other in others for message in queue.messages_of(connection, other)]
        assert sorted(items.move(connection, moving, into)) == sorted(others)


def exported(server):
    lines = server.http.post("/v1/annotation/export", json={"stage": 1}).text.splitlines()
    return [json.loads(line) for line in lines]


def stored_items(server):
    with server.store.read() as connection:
        return set(connection.scalars(select(schema.items.c.id)))


def test_clearing_a_phrase_keeps_the_labels_of_every_item(live):
    server, texts = live.connect().server, ["beetroot pickle parade", "this pickle parade needs beetroot"]
    first, second = (live.say(*line)["item"] for line in zip(("ann", "bob"), texts, strict=True))
    label(server, first, "spoiler")
    label(server, second, "begging", through=1)
    with server.events() as events:
        live.call("POST", f"/live/{CHANNEL}/phrases", {"phrase": "pickle parade"})
        merged = (event["item"] for event in events if event["type"] == "merged")
        assert {next(merged), next(merged)} == {first, second}
    (cleared,) = server.queue(state="decided")
    assert (cleared["size"], server.queue()) == (2, [])

    found = [(one["message"]["text"], one["norms"], one["action"]["kind"]) for one in exported(server)]
    assert found == [(texts[0], ["spoiler"], "delete"), (texts[1], ["begging"], "delete")]
    assert server.call("GET", "/annotation/agreement")[0]["compared"] == 2
    resumed = stages.next_event(server.desk, "one", CHANNEL)
    assert (resumed["id"], resumed["stage"], resumed["removed"]) == (second, 2, True)
    assert stages.label(server.desk, second, "one", 2, ["begging"])["text"] == texts[1]


def test_each_labelled_message_is_offered_once_and_removed_ones_first(server):
    heir, first, second, newer = (server.say(f"{INSULT} {n}", channel=f"c{n}")["item"] for n in range(4))
    for event in (first, second):
        label(server, event, "harassment")
    merge(server, heir, first, second)
    server.decide(heir, "remove")
    assert stages.event(server.desk, heir, "one") == stages.event(server.desk, first, "one")
    offered = []
    while event := stages.next_event(server.desk, "three", ""):
        label(server, event["id"], "harassment", ["three"])
        offered.append(event["id"])
    assert offered == [second, first, newer]


def test_a_merged_item_with_labels_is_out_of_the_queue_and_is_erased_with_them(server):
    heir, other = (server.say(INSULT, author)["item"] for author in ("ann", "bob"))
    label(server, heir, "harassment")
    label(server, other, "spoiler")
    merge(server, heir, other)
    assert [one["norms"] for one in exported(server)] == [["harassment"], ["spoiler"]]
    assert server.call("GET", "/channels")[0]["pending"] == 1
    assert server.http.get("/console/overview?hours=1").json()["total"] == {"pending": 1}
    for method, path, body in (
        ("GET", "", None),
        ("GET", "/actions", None),
        ("POST", "/decision", {"action": "ban"}),
        ("PUT", "/norms", {"norms": []}),
    ):
        assert server.http.request(method, f"/v1/queue/{other}{path}", json=body).status_code == 404
    assert erase_person(server.store, "bob", None, "owner").items == 0
    assert stored_items(server) == {heir}


def test_a_labelled_message_that_leaves_a_wave_takes_its_event_along(server):
    wave, other = (server.say(INSULT, author)["item"] for author in ("ann", "bob"))
    merge(server, wave, other)
    label(server, wave, "harassment")
    server.http.post(f"/console/waves/{wave}/spared", json={"account": "ann"}).raise_for_status()
    server.decide(wave, "ban")
    assert [one["action"] for one in exported(server)] == [{}]
    assert stages.next_event(server.desk, "one", "") is None


def test_the_chat_around_each_labelled_message_outlasts_expiry(server):
    heir = server.say(INSULT, "ann", time=0)["item"]
    server.say("good evening", "cat", time=1000)
    other = server.say("you absolute moron", "bob", time=1001)["item"]
    label(server, other, "harassment")
    merge(server, heir, other)
    retention.expire(server.store, 60, time.time() + 3600)
    assert [line["text"] for line in exported(server)[0]["before"]] == ["good evening"]


def test_norms_urgency_and_undone_decisions_are_inherited(server):
    heir = server.say("merch at shop.example", "ann")["item"]
    other = server.say(INSULT, "bob")["item"]
    server.call("DELETE", f"/decisions/{server.decide(other, 'warn')['id']}")
    before = [server.call("GET", f"/queue/{item}") for item in (heir, other)]
    merge(server, heir, other)
    (after,) = server.queue()
    assert after["norms"] == before[0]["norms"] + before[1]["norms"]
    assert after["urgency"] == before[1]["urgency"] > before[0]["urgency"]
    with server.store.read() as connection:
        assert connection.scalars(select(schema.decisions.c.item_id)).all() == [heir]
    assert stored_items(server) == {heir}


def test_a_moderators_norms_outrank_comitys(server):
    heir, *others = (server.say(INSULT, author)["item"] for author in ("ann", "bob", "cat"))
    for item, norm in zip(others, ("spoiler", "begging"), strict=True):
        server.call("PUT", f"/queue/{item}/norms", {"norms": [norm]})
    merge(server, heir, *others)
    with server.store.read() as connection:
        (row,) = connection.execute(schema.items.select())
    assert (row.norms.split(), row.relabelled) == (["spoiler", "begging"], True)


def test_a_ban_on_the_platform_keeps_the_record_of_the_timeout_that_it_replaces(live):
    item = live.connect(automatic=["spoiler"]).say("ann", "parsnip soup")["item"]
    live.settle()
    live.twitch.by_hand("ban", CHANNEL, "ann")
    until(lambda: [action for action, _ in live.decisions()] == ["ban"])
    assert [(one["kind"], one["state"]) for one in live.actions(item)] == [("timeout", "done")]
    assert [one["id"] for one in live.server.queue(state="decided")] == [item]


def test_a_timeout_that_still_waits_is_not_sent_after_such_a_ban(live, monkeypatch):
    live.connect(automatic=["spoiler"])
    with stalled(monkeypatch):
        item = live.say("ann", "parsnip soup")["item"]
        live.twitch.by_hand("ban", CHANNEL, "ann")
        until(lambda: [action for action, _ in live.decisions()] == ["ban"])
    assert live.states(item) == ["cancelled"]
