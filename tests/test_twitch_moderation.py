"""What a moderator's login adds: who did what, the stream's state, and acting."""

import math
import time
from concurrent.futures import wait

import pytest
from fake_twitch import Done
from serving import until
from twitch_fixtures import connected

from comity.platforms.connector import PlatformError, TryLater, Unsure
from comity.platforms.twitch import SCOPES, timing
from comity.review.orders import Ban, Delete, Lift, Timeout, Warn

FOX = "examplefox"


@pytest.fixture(autouse=True)
def logged_in(twitch):
    twitch.log_in()


@pytest.fixture
def heard(twitch_client):
    heard = twitch_client.follow()
    heard.wait_named()
    return heard


@pytest.fixture
def ann(twitch):
    return twitch.user_id("ann")


def removals(twitch, heard):
    """All so far. They are reported in order, so a last one shows that no other is still to come."""
    last = twitch.say(FOX, "zed", "the end")
    twitch.by_hand("delete", FOX, last)
    until(lambda: heard.removals and heard.removals[-1].message_id == last)
    return [
        (one.kind, one.author, one.seconds, one.moderator) for one in heard.removals if one.author != "zed"
    ]


@pytest.mark.parametrize(("copies", "delay"), [(1, 0), (2, 0), (1, 0.1)])
def test_an_action_on_both_sockets_is_one_removal(twitch, heard, copies, delay):
    twitch.copies, twitch.events.delay = copies, delay
    twitch.by_hand("delete", FOX, twitch.say(FOX, "ann", "oops"))
    twitch.by_hand("warn", FOX, "ann", reason="calm down")
    twitch.by_hand("timeout", FOX, "ann", 600, reason="spam")
    twitch.by_hand("unban", FOX, "ann", moderator=FOX)
    twitch.by_hand("ban", FOX, "bo", moderator="nextdoor", shared=True)
    twitch.by_hand("clear", FOX, None)
    assert removals(twitch, heard) == [
        ("delete", "ann", None, "modowl"),
        ("timeout", "ann", 600, "modowl"),
        ("unban", "ann", None, FOX),
        ("ban", "bo", None, "nextdoor"),
    ]
    assert (heard.removals[0].text, heard.removals[1].reason) == ("oops", "spam")


def test_a_name_that_comes_too_late_makes_no_second_removal(twitch, heard, monkeypatch):
    monkeypatch.setattr(timing, "ECHO", 0)
    twitch.events.delay = 0.3
    twitch.by_hand("ban", FOX, "ann")
    twitch.by_hand("unban", FOX, "ann")
    until(lambda: heard.removals and heard.removals[-1].kind == "unban")
    assert [one.kind for one in heard.removals] == ["ban", "unban"]


def test_a_removal_comes_before_its_subjects_next_message(twitch, heard):
    order, twitch.events.delay = [], 0.2
    heard.chat = order.append
    twitch.by_hand("timeout", FOX, "ann", 1)
    twitch.say(FOX, "ann", "sorry", tmi_sent_ts=twitch.stamp() + 1000)
    until(lambda: len(order) == 2)
    assert (order[0].kind, order[1].text) == ("timeout", "sorry")


def test_stopping_reports_a_removal_that_still_waits_for_its_name(twitch, heard, monkeypatch):
    monkeypatch.setattr(timing, "ECHO", 600)
    twitch.events.freeze()
    twitch.by_hand("ban", FOX, "ann")
    twitch.say(FOX, "bo", "gone")
    until(lambda: heard.messages)
    heard.following.cancel()
    assert until(lambda: heard.removals)[0].author == "ann"


def test_eventsub_covers_for_a_dropped_chat(twitch, heard):
    twitch.chat.down = True
    twitch.chat.drop()
    until(lambda: heard.told("problem"))
    twitch.by_hand("timeout", FOX, "ann", 90)
    (removal,) = until(lambda: heard.removals)
    assert (removal.seconds, removal.moderator) == (90, "modowl")


def test_eventsub_moves_to_a_new_socket_without_a_gap(twitch, heard):
    twitch.events.reconnect()
    for number in range(20):
        twitch.by_hand("ban", FOX, f"raider{number}")
    until(lambda: twitch.events.opened == 2)
    assert removals(twitch, heard) == [("ban", f"raider{number}", None, "modowl") for number in range(20)]
    assert heard.told("gap") == []
    assert twitch.helix.calls.count(("POST", "/eventsub/subscriptions", 202)) == 1


@pytest.mark.parametrize("fault", ["drop", "freeze"])
def test_a_lost_eventsub_is_a_gap_and_is_subscribed_again(twitch, twitch_client, monkeypatch, fault):
    monkeypatch.setattr(timing, "LATE", 0.5)
    twitch.events.keepalive = 1
    heard = twitch_client.follow()
    heard.wait_named()
    twitch.fail(503, "503 after", path="/eventsub")
    getattr(twitch.events, fault)()
    heard.wait_named(2)
    assert "names and unbans were not heard from" in heard.told("gap")[0]
    twitch.by_hand("ban", FOX, "ann")
    assert removals(twitch, heard) == [("ban", "ann", None, "modowl")]


def test_the_category_and_being_live_are_reported_as_they_change(twitch, heard):
    until(lambda: heard.streams)
    twitch.fail(500, path="/streams")
    twitch.channels[FOX].live = False
    until(lambda: len(heard.streams) == 2)
    twitch.channels[FOX].category = "Chess"
    until(lambda: len(heard.streams) == 3)
    assert heard.streams == [("Just Chatting", True), ("Just Chatting", False), ("Chess", False)]


def test_each_order_is_carried_out_and_none_comes_back_as_a_removal(twitch, twitch_client, heard, ann):
    said = twitch.say(FOX, "ann", "oops")
    for order in (
        Delete(said),
        Warn(ann, " "),
        Timeout(ann, 60, "spam\n" * 200),
        Ban(ann, "again"),
        Lift(ann),
    ):
        since = time.time()
        assert twitch_client.was_done(order, since) is False
        twitch_client.act(order)
        assert twitch_client.was_done(order, since) is True
    assert twitch.done == [
        Done("delete", FOX, said),
        Done("warn", FOX, ann, None, "Please keep to the channel's rules."),
        Done("timeout", FOX, ann, 60, "spam " * 100),
        Done("ban", FOX, ann, None, "again"),
        Done("unban", FOX, ann),
    ]
    assert removals(twitch, heard) == []


def test_the_same_person_by_hand_is_still_reported(twitch, twitch_client, heard, ann):
    twitch_client.act(Timeout(ann, 60, "spam"))
    twitch.by_hand("timeout", FOX, "ann", 60, moderator="modfox", reason="spam")
    twitch.by_hand("delete", FOX, twitch.say(FOX, "bo", "oops"), moderator="modfox")
    assert removals(twitch, heard) == [("timeout", "ann", 60, "modfox"), ("delete", "bo", None, "modfox")]


def test_another_process_knows_our_actions(twitch, twitch_client, heard, ann):
    with connected() as other:
        also = other.follow()
        also.wait_named()
        twitch_client.act(Timeout(ann, 60, "spam"))
        assert removals(twitch, also) == removals(twitch, heard) == []


def test_an_action_that_lands_after_a_restart_is_still_ours(twitch, quick_twitch, ann, home):
    order, since = Timeout(ann, 60, "spam"), time.time()
    twitch.fail("drop")
    with connected() as first, pytest.raises(Unsure):
        first.act(order)
    with connected() as second:
        heard = second.follow()
        heard.wait_named()
        assert second.was_done(order, since) is None
        twitch.by_hand("timeout", FOX, "ann", 60, moderator="modfox", reason="by hand")
        twitch.by_hand("timeout", FOX, "ann", 60, moderator="modfox", reason="spam")
        assert removals(twitch, heard) == [("timeout", "ann", 60, "modfox")]
        assert heard.removals[0].reason == "by hand"
        assert second.was_done(order, since) is True
    assert b"spam" not in (home / "twitch-actions.sqlite").read_bytes()


@pytest.mark.parametrize("fault", ["503", "503 after", "drop", "drop after"])
@pytest.mark.parametrize("kind", [Warn, Ban])
def test_an_echo_settles_an_action_with_no_answer(
    twitch, twitch_client, heard, ann, monkeypatch, kind, fault
):
    monkeypatch.setattr(timing, "ECHO", 0.3)
    order, since = kind(ann, "spam"), time.time()
    twitch.fail(fault)
    with pytest.raises(Unsure):
        twitch_client.act(order)
    assert twitch_client.was_done(order, since) is ("after" in fault)
    assert len(twitch.done) == ("after" in fault)
    assert removals(twitch, heard) == []


@pytest.mark.parametrize("fault", [429, 409])
def test_a_refusal_for_now_may_be_tried_again(twitch, twitch_client, ann, fault):
    twitch.fail(fault)
    with pytest.raises(TryLater) as later:
        twitch_client.act(Ban(ann, "spam"))
    assert later.value.seconds >= 1
    assert twitch_client.was_done(Ban(ann, "spam"), time.time() - 60) is False


def test_calls_keep_within_the_rate_limit(twitch, twitch_client):
    twitch.helix.limit, twitch.helix.window = 8, 0.5
    bans = [Ban(twitch.user_id(f"raider{number}"), "raid") for number in range(15)]
    sent, _ = wait([twitch_client.start(twitch_client.twitch.act(FOX, ban)) for ban in bans], 30)
    assert [one.exception() for one in sent] == [None] * 15
    assert len(twitch.done) == 15


def test_what_is_so_already_counts_as_done(twitch, twitch_client, ann):
    twitch.by_hand("ban", FOX, "ann")
    for order in (Delete("gone"), Timeout(ann, 60, ""), Lift(twitch.user_id("bo"))):
        twitch_client.act(order)
    twitch_client.act(Lift(ann, twitch_client.act(Ban(ann, ""))))
    assert (twitch.done, twitch.sentence(FOX, "ann")) == ([], math.inf)


def test_a_timeout_never_shortens_a_known_one_even_after_a_restart(twitch, twitch_client, heard, ann):
    twitch.by_hand("timeout", FOX, "ann", 3600)
    until(lambda: heard.removals)
    twitch_client.act(Lift(ann, twitch_client.act(Timeout(ann, 60, ""))))
    with connected() as restarted:
        restarted.act(Timeout(ann, 600, ""))
        assert twitch.done == []
        restarted.act(Timeout(ann, 7200, ""))
        restarted.act(Timeout(ann, 3600, ""))
    assert [done.seconds for done in twitch.done] == [7200]


def test_timeouts_at_once_leave_the_longest(twitch, twitch_client, heard, ann):
    wait([twitch_client.start(twitch_client.twitch.act(FOX, Timeout(ann, n, ""))) for n in (600, 6, 60)], 30)
    assert twitch.sentence(FOX, "ann") > 500


def test_whoever_writes_again_is_free_and_can_be_timed_out(twitch, twitch_client, heard, ann, monkeypatch):
    twitch.by_hand("timeout", FOX, "ann", 3600)
    until(lambda: heard.removals)
    monkeypatch.setattr(timing, "LATE", 0)
    twitch.say(FOX, "ann", "back")
    until(lambda: heard.messages)
    twitch_client.act(Timeout(ann, 60, ""))
    assert [done.seconds for done in twitch.done] == [60]


def test_undoing_ends_our_timeout_but_not_a_moderators_ban(twitch, twitch_client, heard, ann):
    twitch_client.act(Lift(ann, twitch_client.act(Timeout(ann, 600, ""))))
    assert twitch.sentence(FOX, "ann") == 0
    handle = twitch_client.act(Timeout(ann, 60, ""))
    assert twitch.sentence(FOX, "ann") > 0
    twitch.by_hand("ban", FOX, "ann")
    until(lambda: heard.removals)
    with pytest.raises(PlatformError, match="Lift it on Twitch"):
        twitch_client.act(Lift(ann, handle))
    assert twitch.sentence(FOX, "ann") == math.inf


def test_an_expired_token_is_renewed_once(twitch, twitch_client, heard, ann):
    twitch.auth.expire()
    twitch_client.act(Ban(ann, ""))
    assert (len(twitch.done), twitch.auth.refreshes) == (1, 1)


def test_a_revoked_login_is_told_and_a_new_one_is_taken_up(twitch, twitch_client, heard, ann):
    twitch.auth.revoke()
    assert "comity login twitch" in until(lambda: heard.told("problem"))[0]
    with pytest.raises(PlatformError, match=r"revoked.*comity login twitch"):
        twitch_client.act(Ban(ann, ""))
    twitch.say(FOX, "ann", "still read")
    until(lambda: heard.messages)
    twitch.log_in("modowl")
    heard.wait_named(2)


def test_a_viewer_is_told_how_to_become_a_moderator(twitch, twitch_client, ann):
    twitch.log_in("cy")
    heard = twitch_client.follow()
    assert "/mod cy" in until(lambda: heard.told("problem"))[0]
    with pytest.raises(PlatformError, match="/mod cy"):
        twitch_client.act(Ban(ann, ""))
    twitch.channels[FOX].moderators.add("cy")
    heard.wait_named()
    assert len(heard.told("problem")) == 1


def test_a_missing_scope_is_named(twitch, twitch_client, ann):
    twitch.log_in(scopes=[scope for scope in SCOPES if "warnings" not in scope])
    heard = twitch_client.follow()
    assert "warnings" in until(lambda: heard.told("problem"))[0]
    with pytest.raises(PlatformError, match=r"lacks moderator:manage:warnings\. Log in again"):
        twitch_client.act(Warn(ann, "spam"))
    twitch_client.act(Ban(ann, ""))
    assert len(twitch.done) == 1


def test_twitchs_own_refusals_are_passed_on(twitch, twitch_client, ann):
    with pytest.raises(PlatformError, match="may not be banned"):
        twitch_client.act(Ban(twitch.user_id("modowl"), ""))
    with pytest.raises(PlatformError, match="no channel called nobodyhere"):
        twitch_client.act(Ban(ann, ""), "nobodyhere")


def test_a_ban_that_cannot_be_noted_afterwards_is_still_done(twitch, twitch_client, ann, home):
    def damaging(*_):
        (home / "twitch-actions.sqlite").write_text("damaged")

    twitch.moderate = damaging
    assert twitch_client.act(Ban(ann, "spam"))
    assert [done.kind for done in twitch.done] == ["ban"]
