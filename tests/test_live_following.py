"""Following live chat inside the server: nothing is lost or judged twice, and gaps are told."""

import re
import time
from contextlib import contextmanager
from types import SimpleNamespace

import fake_youtube
import pytest
import serving
from fake_youtube import VIDEO, account
from live import CHANNEL, RULES, Live
from serving import INSULT, until

from comity.errors import StoreError
from comity.message import Removal
from comity.platforms import inbox
from comity.platforms.twitch import timing
from comity.review import intake
from comity.review.live import explaining, leases
from comity.server.limits import Refusal
from comity.server.live import feed
from comity.store.database import Store
from comity.store.keys import revoke_key


@pytest.fixture
def judged(monkeypatch):
    """The id of each message, each time that it is judged."""
    ids, judge = [], intake.judge_chat

    def counting(events, **options):
        ids.extend(event.id for _, event in events if hasattr(event, "id"))
        return judge(events, **options)

    monkeypatch.setattr(intake, "judge_chat", counting)
    return ids


@contextmanager
def refusing(store):
    """Yields a list that grows with each refused write."""
    refused = []

    def refuse():
        refused.append(True)
        raise StoreError("The database is away.")

    store.write = refuse
    try:
        yield refused
    finally:
        del store.write


def chatter(twitch, count):
    return [twitch.say(CHANNEL, f"viewer{n}", f"message {n}") for n in range(count)]


def test_a_channel_starts_by_watching(database, live):
    live.call("PUT", "/rules", {"channel": CHANNEL, "text": RULES})
    added = live.call("POST", "/live", {"platform": "twitch", "target": "https://www.twitch.tv/ExampleFox"})
    assert (added["channel"], added["acting"], added["automatic"]) == (CHANNEL, False, [])
    live.wait_connected()
    item = live.say("ann", "celery")["item"]
    live.server.decide(item, "ban")
    assert live.settle() == []
    assert live.call("GET", f"/queue/{item}/actions")["reach"] == "watching"

    live.call("DELETE", f"/live/{CHANNEL}")
    until(lambda: not live.twitch.chat.listeners(CHANNEL))
    assert (live.call("GET", "/live"), len(live.stored())) == ([], 1)


def test_dropped_sockets_reconnects_and_duplicates_lose_and_double_nothing(database, live, judged):
    twitch = live.connect().twitch
    twitch.copies = 2
    said = chatter(twitch, 30)
    (old,) = twitch.chat.listeners(CHANNEL)
    twitch.chat.reconnect()
    while old in twitch.chat.listeners(CHANNEL) and len(said) < 500:
        said += chatter(twitch, 1)
        live.wait_stored(said[-1])
    until(lambda: old not in twitch.chat.listeners(CHANNEL))
    assert live.status()["gaps"] == []

    twitch.chat.drop()
    (gap,) = until(lambda: live.status()["gaps"])
    assert "from" in gap["text"]
    said += chatter(twitch, 30)
    live.wait_stored(said[-1])
    assert [one["id"] for one in live.stored()] == judged == said
    assert "comity_gaps_total 1.0" in live.server.http.get("/metrics").text


def test_chat_waits_while_the_database_refuses(live, judged):
    live.connect()
    with refusing(live.server.store) as refused:
        said = chatter(live.twitch, 40)
        until(lambda: judged and len(refused) > 20)
    live.wait_stored(said[-1])
    assert [one["id"] for one in live.stored()] == judged == said
    assert live.status()["gaps"] == []


def test_chat_waits_while_the_lane_is_full(live, monkeypatch):
    live.connect()
    take, refusals = live.server.service.take, [Refusal(503, "overloaded", "Full.")] * 3

    async def crowded(posts):
        if refusals:
            raise refusals.pop()
        return await take(posts)

    monkeypatch.setattr(live.server.service, "take", crowded)
    assert live.say("ann", "hello")["text"] == "hello"
    assert (refusals, live.status()["gaps"]) == ([], [])


def test_what_does_not_fit_in_the_inbox_is_a_gap(live, judged, monkeypatch):
    monkeypatch.setattr(inbox, "_MOST_WAITING", 10)
    offered, put = [], inbox.Inbox.put
    monkeypatch.setattr(inbox.Inbox, "put", lambda *given: (put(*given), offered.append(given[2])))
    live.connect().say("ann", "hello")  # or the feed could still be storing the stream's state
    judged.clear()
    with refusing(live.server.store):
        chatter(live.twitch, 1)
        until(lambda: judged)
        last = chatter(live.twitch, 100)[-1]
        until(lambda: any(getattr(one, "id", None) == last for one in offered))

    def skipped():
        return sum(int(re.search(r"skipped (\d+)", gap["text"])[1]) for gap in live.status()["gaps"])

    assert until(lambda: skipped() + len(live.stored()) == 102 and skipped())


def test_a_message_that_cannot_be_judged_takes_no_other_with_it(live, monkeypatch, caplog):
    judge = intake.judge_chat

    def choking(events, **options):
        if any(event.text == "message 7" for _, event in events):
            raise RuntimeError("message 7")
        return judge(events, **options)

    live.connect()
    monkeypatch.setattr(intake, "judge_chat", choking)
    said = chatter(live.twitch, 20)
    live.wait_stored(said[-1])
    assert [one["id"] for one in live.stored()] == said[:7] + said[8:]
    assert len(live.status()["gaps"]) == 1
    assert "message 7" not in caplog.text


def test_a_restart_stores_what_was_received_and_reports_its_gap(database, quick_twitch, hurried, judged):
    quick_twitch.log_in()
    with serving.running() as server:
        Live(server, quick_twitch).connect()
        take = server.service.take

        async def late(posts):
            await server.service.stopping.wait()
            return await take(posts)

        server.service.take = late
        said = chatter(quick_twitch, 50)
        pings = quick_twitch.chat.received.count("PING :comity")
        until(lambda: quick_twitch.chat.received.count("PING :comity") > pings + 1)
        assert judged == []
    chatter(quick_twitch, 1)
    with Store() as store:
        revoke_key(store, "admin", "test")
    with serving.running() as server:
        live = Live(server, quick_twitch)
        (gap,) = until(lambda: live.status()["gaps"])
        assert "Comity was away" in gap["text"]
        assert live.status()["acting"]
        assert [one["id"] for one in live.stored()] == judged == said


def test_a_flag_is_explained_after_its_verdict(live):
    text = "nobody here likes you, so go away forever, " + INSULT
    live.connect().say("ann", text)
    spans = live.server.say(text, channel="posted")["verdict"]["spans"]
    assert any(span["weight"] != 1 for span in spans)
    until(lambda: live.stored()[0]["verdict"]["spans"] == spans)


def test_explaining_rests_in_step_with_the_time_that_it_took(monkeypatch):
    clock, work, explained = SimpleNamespace(now=0.0), explaining.Explaining(None), []

    def slowly(*named):
        explained.append(named)
        clock.now += 1

    monkeypatch.setattr(explaining, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(work, "_explain", slowly)
    verdict = {"wave": None, "causes": [{"kind": "score"}]}
    for number in range(9):
        work.note(CHANNEL, {"id": number, "duplicate": False, "verdict": verdict})
    while clock.now < 25:
        work.work()
        clock.now += explaining.EVERY_SECONDS
    assert explained == [(CHANNEL, number) for number in (8, 7, 6)]


def test_the_category_and_whether_the_stream_is_on_reach_the_channel(live):
    channel = live.connect().server.desk.communities.channel(CHANNEL)
    until(lambda: channel.category == "Just Chatting")
    live.twitch.channels[CHANNEL].category, live.twitch.channels[CHANNEL].live = "Chess", False
    until(lambda: (channel.category, channel.live) == ("Chess", False))


def test_a_wrong_name_says_what_to_do_and_can_be_tried_again(live):
    live.call("POST", "/live", {"platform": "twitch", "target": "examplefix", "channel": CHANNEL})
    until(lambda: live.status()["state"] == "failed")
    assert "Check the name" in live.status()["note"]
    live.twitch.add_channel("examplefix")
    live.call("POST", f"/live/{CHANNEL}/reconnect")
    until(lambda: live.status()["state"] == "connected")


def test_the_end_of_the_last_chat_is_not_taken_for_that_of_the_next(live, monkeypatch):
    sinks, start = [], feed.Feed.start
    monkeypatch.setattr(feed.Feed, "start", lambda *given: sinks.append(start(*given)) or sinks[-1])
    live.connect().twitch.add_channel("otherowl")
    with monkeypatch.context() as patch:
        links, renewals = leases.renew(live.server.store, "another server"), []
        patch.setattr(leases, "renew", lambda *_: renewals.append(True) or links)
        until(lambda: renewals)
        live.call("POST", "/live", {"platform": "twitch", "target": "otherowl", "channel": CHANNEL})
        sinks[0].notice("ended", "The chat has ended.")
        live.say("ann", "goodbye")
    live.twitch.wait_joined("otherowl")


def test_moderators_actions_are_labels_and_ours_are_not(database, live, monkeypatch):
    monkeypatch.setattr(timing, "ECHO", 30)
    live.connect(automatic=["spoiler"])
    live.say_all([("ann", "parsnip"), ("ann", "an innocent afterthought")])
    assert live.settle() == [("timeout", "ann", 600)]
    earlier = {"tmi_sent_ts": int(1000 * time.time()) - 5000}
    live.say("cat", "what a finish", **earlier)
    live.say("bob", "this needs context", **earlier)
    live.twitch.by_hand("timeout", CHANNEL, "bob", 60)
    until(lambda: len(live.decisions()) > 1)
    assert live.decisions() == [("timeout", "automatic"), ("timeout", "platform")]
    label = live.call("GET", f"/queue/{live.server.queue(state='decided')[0]['id']}")
    assert (label["message"]["text"], label["decision"]["actor"].lower()) == ("this needs context", "modowl")
    assert label["context"]["before"][-1]["text"] == "what a finish"

    live.say("dan", "turnip", **earlier)
    live.settle()
    live.twitch.by_hand("ban", CHANNEL, "dan")
    until(lambda: live.decisions()[-1] == ("ban", "platform"))


def test_the_echo_of_an_action_is_no_label_even_if_the_connector_reports_it(live):
    live.connect().decide("ann", "timeout", seconds=600)
    live.say("ann", "an innocent afterthought")
    live.settle()
    echo = Removal("timeout", "ann", time.time(), live.twitch.user_id("ann"), seconds=600)
    assert intake.take(live.server.desk, [intake.Post(CHANNEL, echo, "twitch")]) == [{"item": None}]
    assert live.decisions() == [("timeout", "moderator")]


def test_a_warning_on_youtube_deletes_the_message_and_is_no_failure(live, monkeypatch):
    with fake_youtube.running(monkeypatch) as youtube:
        youtube.log_in()
        said = youtube.chat.say("beetroot", "ann")
        live.call("PUT", "/rules", {"channel": CHANNEL, "text": RULES})
        live.call("POST", "/live", {"platform": "youtube", "target": VIDEO, "channel": CHANNEL})
        live.set(acting=True)
        item = live.server.decide(live.wait_stored(said)["item"], "warn")["item"]
        assert live.states(item) == ["done", "skipped"]
        assert live.call("GET", "/live")[0]["failed"] == 0 and live.status()["unsent"] == []


def test_youtube_history_is_queued_but_never_acted_on(live, monkeypatch):
    with fake_youtube.running(monkeypatch) as youtube:
        youtube.log_in()
        old = youtube.chat.say("parsnip", "ann")
        youtube.fail(fake_youtube.POLL, 503)
        live.call("PUT", "/rules", {"channel": CHANNEL, "text": RULES})
        with youtube.lock:
            live.call("POST", "/live", {"platform": "youtube", "target": VIDEO, "channel": CHANNEL})
            live.set(acting=True, automatic=["spoiler"])
        assert live.wait_stored(old)["item"]
        new = live.wait_stored(youtube.chat.say("parsnip", "bob"))
        assert live.states(new["item"]) == ["done"]
        assert youtube.actions == [("timeout", account("bob"), 600)]

        live.undo(live.server.queue(state="decided")[0]["decision"])
        assert "A timeout has to run out" in live.actions(new["item"])[-1]["note"]
        ban = live.server.decide(live.wait_stored(old)["item"], "ban")
        live.settle()
        live.undo(ban)
        live.settle()
        assert youtube.actions[1:] == [("ban", account("ann")), ("unban", account("ann"))]

        youtube.chat.ban("bob", 60)
        until(lambda: live.decisions())
        live.undo(live.server.queue(state="decided")[0]["decision"])
        live.call("POST", f"/live/{CHANNEL}/reconnect")
        until(lambda: live.status()["gaps"])
        youtube.chat.state = "ended"
        until(lambda: live.status()["state"] == "ended")
        assert live.decisions() == []


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "says"),
    [
        ("POST", "/live", {"platform": "twitch", "target": "not a name"}, 400, "no Twitch channel"),
        ("POST", "/live", {"platform": "youtube", "target": "examplefox"}, 400, "video"),
        ("POST", "/live", {"platform": "twitch", "target": CHANNEL, "channel": "other"}, 409, "already"),
        ("PATCH", f"/live/{CHANNEL}", {"automatic": ["rudeness"]}, 400, "not a score"),
        ("PATCH", "/live/other", {"acting": True}, 404, "not connected"),
        ("PUT", f"/live/{CHANNEL}/rule", {"norm": "harassment", "action": "timeout"}, 400, "length"),
        ("POST", f"/live/{CHANNEL}/phrases", {"phrase": "pickle"}, 409, "only watches"),
        ("POST", "/platforms/twitch/login", {"client_id": "unknown"}, 400, "client id"),
    ],
)
def test_a_refusal_names_its_cause(live, method, path, body, status, says):
    live.call("POST", "/live", {"platform": "twitch", "target": CHANNEL})
    answer = live.server.http.request(method, f"/v1{path}", json=body)
    assert (answer.status_code, says in answer.json()["error"]["message"]) == (status, True)
    assert [channel["name"] for channel in live.call("GET", "/channels")] == [CHANNEL]


def test_only_an_owner_connects_switches_acting_on_or_sees_a_login_code(live):
    live.connect(acting=False)
    assert live.call("POST", "/platforms/twitch/login", {})["code"]["user_code"]
    headers = {"Authorization": f"Bearer {live.server.add_key('mod', 'review')}"}
    for method, path in [
        ("POST", "/live"),
        *((method, f"/live/{CHANNEL}") for method in ("PATCH", "DELETE")),
        ("PUT", f"/live/{CHANNEL}/rule"),
        ("POST", f"/live/{CHANNEL}/blocked-terms"),
        *((method, "/platforms/twitch/login") for method in ("POST", "DELETE")),
        ("PUT", "/platforms/youtube/key"),
    ]:
        assert live.server.http.request(method, f"/v1{path}", json={}, headers=headers).status_code == 403
    assert live.server.http.get("/v1/platforms", headers=headers).json()["twitch"]["code"] is None
