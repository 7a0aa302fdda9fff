"""Moderators' decisions on their way to the platform: paced, retried, never doubled, and undone."""

import threading

import pytest
from live import CHANNEL, stalled
from serving import until

from comity.platforms.twitch import timing
from comity.review.live import accounts, sending
from comity.store.schema_live import actions, connections


def test_each_decision_becomes_its_action_and_is_audited(database, live):
    live.connect()
    removed, warned = live.say("ann", "beetroot"), live.say("bob", "beetroot")
    live.server.decide(removed["item"], "remove")
    live.server.decide(warned["item"], "warn")
    live.decide("cat", "timeout", seconds=90)
    live.decide("dan", "ban")
    live.decide("eve", "approve")
    assert live.settle() == [
        ("delete", removed["id"]),
        ("delete", warned["id"]),
        ("warn", "bob"),
        ("timeout", "cat", 90),
        ("ban", "dan"),
    ]
    assert live.twitch.done[-1].reason == "Against the chat's rules: spoiler"
    sent = [entry for entry in live.call("GET", "/audit") if entry["action"].startswith("send")]
    assert [entry["detail"]["outcome"] for entry in sent] == ["done"] * 5
    assert [one["states"] for one in live.status()["decisions"]] == [{"done": n} for n in (1, 1, 2, 1)]


def test_a_message_posted_through_the_api_is_never_acted_on(live):
    live.connect(automatic=["spoiler"])
    posted = live.server.say("parsnip", "ann", author_id=live.twitch.user_id("ann"))
    assert live.call("GET", f"/queue/{posted['item']}/actions")["reach"] == "none"
    live.server.decide(posted["item"], "ban")
    assert live.settle() == []


def test_a_message_of_another_chat_is_never_acted_on(live):
    item = live.connect().say("ann", "beetroot")["item"]
    live.twitch.add_channel("otherowl")
    assert not live.call("POST", "/live", {"platform": "twitch", "target": "otherowl", "channel": CHANNEL})[
        "acting"
    ]
    until(lambda: live.twitch.chat.listeners("otherowl") and live.status()["state"] == "connected")
    live.set(acting=True)
    live.server.decide(item, "ban")
    assert live.settle() == []


def test_those_who_run_the_channel_are_never_acted_on(live):
    live.connect()
    promoted = live.say("ann", "hello")
    live.say("ann", "thanks for the sword", badges="moderator/1")
    for said in (live.say(CHANNEL, "hello"), live.say("modowl", "hello"), promoted):
        item = live.call("POST", "/queue", {"channel": CHANNEL, "message_id": said["id"]})["id"]
        live.server.decide(item, "ban")
        assert live.states(item) == ["protected"]
    assert live.settle() == []
    assert not any(path.startswith("/moderation") for _, path, _ in live.twitch.helix.calls)


def test_writing_in_a_partners_chat_protects_nobody(live):
    item = live.connect().say("ann", "beetroot")["item"]
    assert live.say("ann", "hello", source_room_id=live.twitch.user_id("nextdoor"))["roles"] == [
        "shared_chat"
    ]
    live.server.decide(item, "ban")
    assert live.settle() == [("ban", "ann")]


def test_several_messages_of_one_author_make_one_timeout(database, live):
    live.connect()
    items = [live.say("ann", f"beetroot {word}")["item"] for word in ("soup", "salad", "pie")]
    first, second = (live.server.decide(item, "timeout", seconds=600) for item in items[:2])
    assert live.settle() == [("timeout", "ann", 600)]
    assert live.states(items[1]) == ["covered"]
    live.undo(first)
    assert "another decision" in live.actions(items[0])[-1]["note"]
    live.undo(second)
    assert live.settle()[1:] == [("unban", "ann")]
    live.server.decide(items[2], "timeout", seconds=600)
    assert live.settle()[2:] == [("timeout", "ann", 600)]


def test_a_later_offence_gets_its_own_warning(live, monkeypatch):
    monkeypatch.setattr(accounts, "IN_FLIGHT_SECONDS", 0)
    live.connect()
    for _ in range(2):
        live.decide("ann", "warn")
        live.settle()
    assert live.settle().count(("warn", "ann")) == 2


@pytest.mark.parametrize("faults", [(429, 409), (503, "drop"), ("503 after",), ("drop after",)], ids=str)
def test_no_fault_loses_or_doubles_an_action(live, faults, monkeypatch):
    monkeypatch.setattr(timing, "ECHO", 0.3)
    live.connect()
    for author, action, more in (("ann", "timeout", {"seconds": 600}), ("bob", "ban", {})):
        live.twitch.fail(*faults)
        assert live.states(live.decide(author, action, **more)["item"]) == ["done"]
    assert live.settle() == [("timeout", "ann", 600), ("ban", "bob")]
    assert live.decisions() == [("timeout", "moderator"), ("ban", "moderator")]


def test_a_timeout_in_doubt_is_not_sent_again_until_a_moderator_says_so(live):
    item = live.connect().say("ann", "beetroot")["item"]
    live.twitch.chat.down = True
    live.twitch.chat.drop()
    until(lambda: live.status()["state"] == "problem")
    live.twitch.fail(503)
    live.server.decide(item, "timeout", seconds=600)
    (action,) = live.actions(item)
    assert (action["state"], "not sent again" in action["note"], live.settle()) == ("unsure", True, [])
    live.call("POST", f"/live/{CHANNEL}/actions", {"actions": [action["id"]]})
    assert live.settle() == [("timeout", "ann", 600)]
    assert (
        live.server.http.post(f"/v1/live/{CHANNEL}/actions", json={"actions": [action["id"]]}).status_code
        == 409
    )


def test_an_expired_token_is_renewed_and_a_revoked_one_says_what_to_do(live):
    live.connect().twitch.auth.expire()
    live.decide("ann", "ban")
    assert live.settle() == [("ban", "ann")]
    live.twitch.auth.revoke()
    (action,) = live.actions(live.decide("bob", "ban")["item"])
    assert (action["state"], "Log in" in action["note"]) == ("failed", True)
    live.twitch.log_in()
    live.call("POST", f"/live/{CHANNEL}/actions", {"actions": live.status()["unsent"]})
    assert live.settle() == [("ban", "ann"), ("ban", "bob")]


def test_an_old_action_is_dropped(database, live, monkeypatch):
    live.connect()
    with stalled(monkeypatch):
        item = live.decide("ann", "ban")["item"]
        with live.server.store.write() as connection:
            connection.execute(actions.update().values(created=actions.c.created - 601))
    assert (live.states(item), live.settle()) == (["stale"], [])


def test_switching_acting_off_cancels_what_waits(live, monkeypatch):
    live.connect()
    with stalled(monkeypatch):
        item = live.decide("ann", "ban")["item"]
        live.set(acting=False)
    assert (live.states(item), live.settle()) == (["cancelled"], [])


def test_undoing_cancels_lifts_or_says_that_it_cannot(database, live, monkeypatch):
    live.connect()
    with stalled(monkeypatch):
        live.undo(early := live.decide("ann", "ban"))
    assert live.states(early["item"]) == ["cancelled"]
    made = [live.decide("bob", "ban"), live.decide("cat", "timeout", seconds=600), live.decide("dan", "warn")]
    before = len(live.settle())
    for decision in made:
        live.undo(decision)
    assert live.settle()[before:] == [("unban", "bob"), ("unban", "cat")]
    notes = [action["note"] for action in live.actions(made[-1]["item"])]
    assert notes == ["A deleted message cannot be brought back.", "A warning cannot be taken back."]


def test_an_action_that_is_undone_on_its_way_is_lifted(live, monkeypatch):
    live.connect()
    sent, undone, finish = threading.Event(), threading.Event(), sending.finish
    monkeypatch.setattr(sending, "finish", lambda *given: (sent.set(), undone.wait(20), finish(*given)))
    decision = live.decide("ann", "ban")
    assert sent.wait(20)
    live.undo(decision)
    undone.set()
    assert live.settle() == [("ban", "ann"), ("unban", "ann")]


@pytest.mark.parametrize(("fault", "done"), [("503 after", ["ban", "unban"]), (429, [])])
def test_undoing_a_ban_that_waits_for_another_try_lifts_it_if_it_may_have_been_given(
    database, live, monkeypatch, fault, done
):
    item = live.connect().say("ann", "beetroot")["item"]
    live.twitch.chat.down = True
    live.twitch.chat.drop()
    until(lambda: live.status()["state"] == "problem")
    live.twitch.events.freeze()
    live.twitch.fail(fault)
    claim, finish, tried = sending.claim, sending.finish, threading.Event()
    with monkeypatch.context() as patch:
        patch.setattr(sending, "claim", lambda *given: None if tried.is_set() else claim(*given))
        patch.setattr(sending, "finish", lambda *given: (finish(*given), tried.set()))
        decision = live.server.decide(item, "ban")
        assert tried.wait(20)
        live.undo(decision)
    assert [kind for kind, _ in live.settle()] == done
    assert live.states(item) == (["unsure", "done"] if done else ["cancelled"])


def test_a_ban_whose_end_was_never_heard_does_not_keep_a_later_one_from_being_lifted(database, live):
    live.connect().decide("ann", "ban")
    live.settle()
    live.twitch.channels[CHANNEL].sentences.clear()
    with live.server.store.write() as connection:
        connection.execute(actions.update().values(finished=actions.c.finished - 86_400))
    mistake = live.decide("ann", "ban")
    live.settle()
    live.undo(mistake)
    assert live.settle() == [("ban", "ann"), ("ban", "ann"), ("unban", "ann")]


def test_the_lifting_of_a_ban_is_never_too_old(database, live, monkeypatch):
    decision = live.connect().decide("ann", "ban")
    live.settle()
    with stalled(monkeypatch):
        live.undo(decision)
        with live.server.store.write() as connection:
            connection.execute(actions.update().values(created=actions.c.created - 86_400))
            connection.execute(connections.update().values(progress=0))
    assert live.settle() == [("ban", "ann"), ("unban", "ann")]


def test_what_a_moderator_did_on_the_platform_is_neither_shortened_nor_lifted(live):
    live.connect()
    ours, waiting = live.decide("ann", "timeout", seconds=600), live.say("bob", "beetroot")["item"]
    live.say("bob", "and another thing")
    live.settle()
    live.twitch.by_hand("ban", CHANNEL, "ann")
    live.twitch.by_hand("timeout", CHANNEL, "bob", 3600)
    until(lambda: len(live.decisions()) == 2)
    live.undo(ours)
    live.server.decide(waiting, "timeout", seconds=60)
    assert live.settle() == [("timeout", "ann", 600)]


def test_600_bans_are_paced_with_progress_and_do_not_go_stale(live, monkeypatch):
    """Row 46 of the cases."""
    twitch = live.connect().twitch
    live.say_all([(f"raider{n}", "beetroot is the only vegetable worth eating") for n in range(600)])
    (wave,) = live.server.queue()
    assert len(live.call("GET", f"/queue/{wave['id']}/actions")["targets"]) == 600
    urgent = live.say("ann", "beetroot")
    twitch.helix.limit, twitch.helix.window, twitch.helix._reset = 5, 1, 0
    live.server.decide(wave["id"], "ban")
    until(lambda: twitch.done)
    with live.server.store.write() as connection:
        connection.execute(actions.update().values(created=actions.c.created - 3600))
    live.server.decide(urgent["item"], "remove")

    shown = until(lambda: (now := live.status()["progress"]) and now["settled"] > 1 and now)
    assert shown["settled"] + shown["waiting"] == 601
    until(lambda: len(twitch.done) > 12)
    twitch.helix.limit = 800
    until(lambda: len(twitch.done) > 600, 300)
    done = live.settle()
    assert sorted(done) == sorted([("delete", urgent["id"]), *(("ban", f"raider{n}") for n in range(600))])
    assert done[-1][0] == "ban"
    assert 429 not in {status for *_, status in twitch.helix.calls}
    assert not any(line.startswith("PRIVMSG") for line in twitch.chat.received)
