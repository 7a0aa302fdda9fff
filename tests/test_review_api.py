"""Chat, the queue, decisions, terms and rules through the server, on each kind of database."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from chatting import noise
from serving import INSULT, until

from comity.model import folder
from comity.review import decisions
from comity.review.communities import Communities
from comity.review.desk import Desk
from comity.store.database import Store

pytestmark = pytest.mark.usefixtures("database")
PENALTIES = "preset = 'twitch'\n[norms.harassment]\naction = 'penalty'"


def wave(count, start=0):
    frame = "grow your channel at boost.example {}"
    return [{"author": f"new_{n}", "text": frame.format(noise(n))} for n in range(start, start + count)]


def test_a_flagged_message_is_queued_with_its_context(server):
    server.say("good evening", "mossy77")
    server.say("hello from me")
    receipt = server.say(INSULT, id="m3")
    server.say("that was rude", "mossy77")
    (item,) = server.queue()
    assert (item["id"], item["norms"], item["message"]["id"]) == (receipt["item"], ["harassment"], "m3")
    assert item["message"]["verdict"] == receipt["verdict"] and receipt["verdict"]["spans"]
    context = server.call("GET", f"/queue/{item['id']}")["context"]
    assert {part: [message["text"] for message in found] for part, found in context.items()} == {
        "before": ["good evening", "hello from me"],
        "after": ["that was rude"],
        "earlier": ["hello from me"],
    }


def test_a_message_posted_twice_is_stored_and_judged_once(server):
    message = {"author": "a", "text": INSULT, "id": "1"}
    with ThreadPoolExecutor(6) as pool:
        receipts = [r for some in pool.map(server.post, [[message, message]] * 6) for r in some]
    assert sum(not receipt["duplicate"] for receipt in receipts) == 1
    assert all(receipt["verdict"] == receipts[0]["verdict"] for receipt in receipts)
    assert len(server.queue()) == len(server.call("GET", "/channels/examplefox/messages")) == 1
    assert not server.post([message], "another")[0]["duplicate"]


def test_odd_characters_are_stored(server):
    body = b'{"messages": [{"author": "a\\u0000", "text": "\\ud800 \\u0000 you idiot", "id": "\\udfff"}]}'
    headers = {"Content-Type": "application/json"}
    assert server.http.post("/v1/channels/a/messages", content=body, headers=headers).is_success
    assert server.queue()[0]["message"]["text"] == "\ufffd \ufffd you idiot"


def test_the_queue_is_ordered_filtered_and_paged(server):
    server.say(INSULT)
    server.say("i want to kill myself", "b")
    server.say("merch at shop.example", "c", "another")
    norms = [item["norms"][0] for item in server.queue()]
    assert norms[0] == "self_harm" and len(norms) == 3
    assert [item["channel"] for item in server.queue(norm="advertising")] == ["another"]
    assert len(server.queue(channel="examplefox", reason="known_term")) == 1
    first, *rest = server.queue()
    assert server.queue(after=first["id"], after_urgency=first["urgency"]) == rest


def test_a_wave_is_one_item(server):
    for batch in (wave(3), wave(6, 3), wave(3, 9)):
        receipts = server.post(batch)
    (item,) = server.queue()
    assert (item["size"], receipts[-1]["item"]) == (12, item["id"])
    server.decide(item["id"], "ban")
    server.post(wave(2, 12))
    assert [item["size"] for item in server.queue()] == [2]


def test_a_wave_does_not_swallow_items_that_a_moderator_has_worked_on(server):
    undone, relabelled = (receipt["item"] for receipt in server.post(wave(2)))
    server.call("DELETE", f"/decisions/{server.decide(undone, 'ban')['id']}")
    server.call("PUT", f"/queue/{relabelled}/norms", {"norms": ["spoiler"]})
    server.post(wave(8, 2))
    sizes = {item["id"]: item["size"] for item in server.queue()}
    assert (sizes.pop(undone), sizes.pop(relabelled), [*sizes.values()]) == (1, 1, [8])


def test_two_moderators_cannot_both_decide(server):
    path = f"/v1/queue/{server.say(INSULT)['item']}/decision"
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: server.http.post(path, json={"action": "remove"}), range(6)))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 5


@pytest.mark.parametrize(
    "body", [{"action": "timeout"}, {"action": "ban", "seconds": 5}, {"action": "timeout", "seconds": 0}]
)
def test_a_timeout_has_a_length_and_nothing_else_does(server, body):
    assert server.http.post(f"/v1/queue/{server.say(INSULT)['item']}/decision", json=body).status_code == 400


def test_undo_restores_the_item_and_the_strike(server):
    item = server.say(INSULT)["item"]
    decision = server.decide(item, "timeout", seconds=60)
    assert (server.queue(), server.call("GET", f"/queue/{item}")["strikes"]) == ([], 1)
    server.call("DELETE", f"/decisions/{decision['id']}")
    restored = server.call("GET", f"/queue/{item}")
    assert (restored["state"], restored["decision"], restored["strikes"]) == ("pending", None, 0)
    assert server.http.delete(f"/v1/decisions/{decision['id']}").status_code == 409
    assert [entry["action"] for entry in server.call("GET", "/audit")[:2]] == ["undo timeout", "timeout"]


def test_an_approved_message_raises_no_later_penalty(server):
    server.call("PUT", "/rules", {"channel": "examplefox", "text": PENALTIES})
    server.decide(server.say(INSULT)["item"], "approve")
    assert [server.say(text)["verdict"]["action"] for text in ("you moron", "you idiot")] == [
        "warn",
        "timeout",
    ]


def test_an_approval_and_its_undoing_reach_another_server(server):
    server.call("PUT", "/rules", {"channel": "examplefox", "text": PENALTIES})
    elsewhere, approval = Desk(server.store), decisions.Decision("approve", "mod_one")
    decisions.decide(elsewhere, server.say(INSULT, "a")["item"], approval)
    mistake = decisions.decide(elsewhere, server.say("you absolute moron", "b")["item"], approval)
    server.desk.rulings.catch_up()
    decisions.undo(elsewhere, mistake["id"], "mod_one")
    server.desk.rulings.catch_up()
    assert [server.say("you idiot", author)["verdict"]["action"] for author in "ab"] == ["warn", "timeout"]


def test_a_missed_message_is_reported_and_relabelled(server):
    report = {"channel": "examplefox", "message_id": server.say("nice weather")["id"]}
    item = server.call("POST", "/queue", report)
    assert item["reason"] == "reported" and server.call("POST", "/queue", report)["id"] == item["id"]
    server.call("PUT", f"/queue/{item['id']}/norms", {"norms": ["spoiler"]})
    assert len(server.queue(norm="spoiler")) == 1
    assert server.http.put(f"/v1/queue/{item['id']}/norms", json={"norms": ["rude"]}).status_code == 400


def test_a_watched_account_is_held_until_the_watch_is_lifted(server):
    server.call("POST", "/channels/examplefox/watches", {"account": "viewer_one"})
    assert server.say("hello again")["verdict"]["action"] == "review"
    assert server.queue()[0]["reason"] == "watched"
    server.call("DELETE", "/channels/examplefox/watches", account="viewer_one")
    assert server.say("hello once more")["item"] is None


def test_removals_on_the_platform_are_decisions(server):
    def remove(kind, author, time):
        item = server.call(
            "POST", "/channels/examplefox/removals", {"kind": kind, "author": author, "time": time}
        )["item"]
        return item and server.call("GET", f"/queue/{item}")

    for author, text in (("a", INSULT), ("b", "nice weather"), ("c", "i want to kill myself")):
        server.say(text, author, time=100)
    assert remove("timeout", "a", 100.2)["decision"]["source"] == "bot"
    assert remove("ban", "B", 130)["decision"]["source"] == "platform"
    assert remove("unban", "b", 900)["decision"] is None
    assert remove("ban", "c", 500) is None
    assert remove("delete", "c", 101)["state"] == "pending"
    assert len(server.queue()) == 1


def test_a_term_acts_in_its_channel_until_it_expires(server, monkeypatch):
    server.say("what a turn1p")
    assert server.call("GET", "/terms/matches", term="turnip", channel="examplefox")["total"] == 1
    server.call("PUT", "/terms", {"term": "Turnip", "channel": "examplefox", "until": time.time() + 1000})
    assert server.say("what a turnip", "b")["verdict"]["causes"][0]["name"] == "turnip"
    assert not server.say("what a turnip", channel="another")["item"]
    later = time.time() + 2000
    monkeypatch.setattr(time, "time", lambda: later)
    until(
        lambda: (
            not server.call("POST", "/check", {"text": "what a turnip", "channel": "examplefox"})["flagged"]
        )
    )


def test_a_term_added_by_command_reaches_a_running_server(server, comity):
    assert comity("lexicon", "add", "turnip").code == 0
    until(lambda: server.call("POST", "/check", {"text": "what a turnip"})["flagged"])


def test_rules_are_previewed_checked_and_saved(server):
    server.say("damn that was fucking great")
    rules = {"channel": "examplefox", "text": "preset = 'twitch'\n[norms.profanity]"}
    preview = server.call("POST", "/rules/preview", rules)
    assert (preview["flagged_before"], preview["flagged_after"], server.queue()) == (0, 1, [])
    wrong = server.http.put("/v1/rules", json=rules | {"text": "\n[norms.rudeness]"})
    assert wrong.status_code == 400 and "line 2" in wrong.json()["error"]["message"]
    server.call("PUT", "/rules", rules | {"version": 0})
    assert server.http.put("/v1/rules", json=rules | {"version": 0}).status_code == 409
    assert (
        server.say("fucking great", "b")["item"]
        and not server.say("fucking great", channel="another")["item"]
    )
    server.call("PUT", "/rules", rules | {"text": None})
    assert not server.say("that is fucking lovely", "c")["item"]


def test_knowledge_reaches_the_channel(server):
    server.call("PATCH", "/channels/examplefox", {"knowledge": ['examplefox has banned "gamba"']})
    assert server.say("gamba time")["verdict"]["violations"] == ["incivility"]


def test_events_tell_of_items_as_they_change(server):
    with server.events(channel="examplefox") as events:
        server.say(INSULT, channel="another")
        server.decide(server.say(INSULT)["item"], "remove")
        told = [next(events)["item"] for _ in range(2)]
    assert [(item["channel"], item["state"]) for item in told] == [
        ("examplefox", "pending"),
        ("examplefox", "decided"),
    ]


def test_a_server_keeps_its_model_when_the_folder_changes(tmp_path):
    path = shutil.copytree(folder.DEFAULT, tmp_path / "model")
    with Store() as store:
        communities = Communities(store, None, path, "fast")
        manifest = path / folder.MANIFEST
        manifest.write_text(manifest.read_text().replace(communities.model.version, "retrained"))
        assert folder.load(path).version == "retrained"
        assert communities.moderator("examplefox").model is communities.model
