"""Labelling events in three stages, agreement, and the export."""

import json

import pytest
from serving import INSULT, client
from teaching import CHANNEL, JIBES, SMALL_TALK, rule

from comity.review.annotation import stages
from comity.review.annotation.agreement import majority
from comity.review.erasure import erase_person

UNKNOWN = "non-identifiable"


@pytest.fixture
def item(server):
    """A removed insult, with chat around it."""
    server.say("good evening @Viewer_One", "mossy77")
    server.say("hello from me")
    found = server.say(f"Mossy77 {INSULT}, ask @absent_friend or @examplefox")["item"]
    server.say("that was rude", "mossy77")
    server.decide(found, "timeout", seconds=60)
    return found


def label(server, item, annotator, *norms, through=3, **more):
    for stage in range(1, through + 1):
        stages.label(server.desk, item, annotator, stage, norms, **more)


def send(server, item, **body):
    return server.http.post(f"/v1/annotation/events/{item}/labels", json=body)


def exported(server, stage):
    return server.http.post("/v1/annotation/export", json={"stage": stage}).text


def test_each_stage_shows_more_and_others_labels_come_last(database, server, item):
    label(server, item, "other", "spoiler")
    first = server.call("GET", "/annotation/next")["event"]
    assert first.keys() == {"id", "stage", "removed", "text", "labels"} and first["labels"] == []
    assert send(server, item, stage=2, norms=["harassment"]).status_code == 409

    second = send(server, item, stage=1, norms=[UNKNOWN]).json()
    assert [one["text"] for one in second["earlier"] + second["after"]] == ["hello from me", "that was rude"]
    assert "spoiler" not in json.dumps(second) and "verdict" not in json.dumps(second)
    assert send(server, item, stage=1, norms=["harassment"]).status_code == 409
    assert server.call("GET", "/annotation/next")["event"] == second
    assert server.call("GET", "/annotation/agreement")[0]["compared"] == 0

    third = send(server, item, stage=2, norms=["harassment"], target="inside").json()
    assert {one["annotator"] for one in third["labels"]} == {"admin"}
    last = send(server, item, stage=3, norms=None).json()
    assert last["stage"] == 4 and len(last["labels"]) == 5
    assert server.call("GET", "/annotation/next")["event"] is None


@pytest.mark.parametrize(
    "body",
    [
        {"norms": []},
        {"norms": ["rudeness"]},
        {"norms": [UNKNOWN, "spoiler"]},
        {"norms": ["spoiler"], "target": "inside"},
        {"norms": ["spoiler"], "knowledge": [{"streamer": " ", "fact": "is shy"}]},
    ],
)
def test_labels_that_make_no_sense_are_refused(server, item, body):
    assert send(server, item, stage=1, **body).status_code == 400
    assert server.call("GET", f"/annotation/events/{item}")["stage"] == 1


def test_removed_events_come_first_and_three_people_get_each(database, server):
    begun, newer = (made["item"] for made in rule(server.desk, JIBES[:2], "remove"))
    (approved,) = (made["item"] for made in rule(server.desk, ["hello"], "approve"))
    label(server, begun, "one", "harassment", through=1)

    def offered(annotator, channel=""):
        while event := stages.next_event(server.desk, annotator, channel):
            label(server, event["id"], annotator, "harassment")
            yield event["id"]

    assert list(offered("two", "another")) == []
    assert list(offered("two")) == [begun, newer, approved]
    assert list(offered("three")) == [newer, begun, approved]
    assert list(offered("four")) == [newer, approved]


def test_agreement_is_that_of_the_paper(server):
    choices = [
        ("harassment", "harassment", "harassment"),
        ("harassment", "harassment nsfw", "harassment"),
        ("spoiler", "spoiler", "incivility"),
        ("spoiler", "begging", UNKNOWN),
        ("spoiler",),
    ]
    for made, chosen in zip(rule(server.desk, JIBES[:5], "remove"), choices, strict=True):
        for annotator, norms in enumerate(chosen):
            target = "inside" if made["item"] == 1 else ("inside", "outside", None)[annotator]
            aimed = {"target": target} if "harassment" in norms else {}
            label(server, made["item"], str(annotator), *norms.split(), through=2, **aimed)
    first, second, third = server.call("GET", "/annotation/agreement")
    counts = {"labelled": 5, "compared": 4, "complete": 4, "exact": 1, "partial": 2, "majority": 3}
    assert first == {"stage": 1, **counts, "harassment": 2, "target": 1} == second | {"stage": 1}
    assert third["labelled"] == 0
    assert majority([["a"], ["a"], ["b"], ["b"]]) == []


def test_each_stage_exports_its_own_majority_without_names(database, server, item):
    for annotator in ("one", "two"):
        stages.label(server.desk, item, annotator, 1, [UNKNOWN])
        stages.label(server.desk, item, annotator, 2, ["harassment"], "inside")
    first, second = (json.loads(exported(server, stage)) for stage in (1, 2))
    assert (first["norms"], second["norms"], second["aimed_at"]) == ([UNKNOWN], ["harassment"], "inside")
    assert [(one["author"], one["text"]) for one in (second["before"][0], second["message"])] == [
        ("user1", "good evening @user2"),
        ("user2", f"user1 {INSULT}, ask @user3 or @examplefox"),
    ]
    assert (second["action"]["kind"], second["action"]["by"], exported(server, 3)) == (
        "timeout",
        "person",
        "",
    )
    assert send(server, item, stage=1, norms=["spoiler"]).status_code == 409
    with client(server.url, headers={"Authorization": f"Bearer {server.add_key('mod', 'review')}"}) as mod:
        assert mod.post("/v1/annotation/export", json={"stage": 1}).status_code == 403


def test_a_message_that_stands_and_breaks_nothing_is_not_exported(server):
    (made,) = rule(server.desk, ["hello"], "approve")
    for annotator in ("one", "two"):
        label(server, made["item"], annotator, UNKNOWN)
    assert exported(server, 3) == ""


def test_comity_train_reads_the_export(server, comity, tmp_path):
    for number, jibe in enumerate(JIBES[:40]):
        texts = [*SMALL_TALK[3 * number : 3 * number + 3], jibe]
        chat = [
            {"author": f"v{number}_{at}", "text": text, "time": 1000 * number + at}
            for at, text in enumerate(texts)
        ]
        reported = {"channel": CHANNEL, "message_id": server.post(chat)[-1]["id"]}
        server.decide(item := server.call("POST", "/queue", reported)["id"], "remove")
        for annotator in ("one", "two"):
            label(server, item, annotator, "harassment", through=1)
    (tmp_path / "events.jsonl").write_text(exported(server, 1), encoding="utf-8")
    run = comity("train", tmp_path / "events.jsonl", "-o", "model")
    assert run.code == 0 and "160 messages: 40 removed by people" in run.err
    assert "hib" in json.loads((tmp_path / "work/model/model.json").read_text())["classifier"]["names"]


def test_a_statement_can_be_added_to_the_channel(server, item):
    knowledge = [
        {"span": "zorp", "kind": "text", "meaning": "you are a\nworthless idiot"},
        {"streamer": "examplefox", "fact": "has banned the word turnip"},
    ]
    statements = send(server, item, stage=1, norms=["harassment"], knowledge=knowledge).json()["labels"][0][
        "knowledge"
    ]
    assert statements == [f"zorp is text that means {INSULT}", "examplefox has banned the word turnip"]
    path = f"/annotation/events/{item}/knowledge"
    for statement in statements * 2:
        server.call("POST", path, {"statement": statement})
    assert server.call("GET", "/channels")[0]["knowledge"] == statements
    assert server.say("zorp", "other")["verdict"]["flagged"]
    assert server.http.post(f"/v1{path}", json={"statement": "something else"}).status_code == 404


def test_erasing_an_author_erases_the_labels(server, item):
    label(server, item, "one", "harassment")
    erase_person(server.store, "viewer_one", None, "owner")
    assert server.call("GET", "/annotation/agreement")[0]["labelled"] == 0
    assert server.http.get(f"/v1/annotation/events/{item}").status_code == 404
