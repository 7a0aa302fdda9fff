"""Reading a YouTube chat: each event once, within the quota, and with gaps and problems told."""

import logging
from datetime import datetime

import fake_youtube
import pytest
from fake_youtube import KEY, MODERATOR, OWNER, POLL, VIDEO, account
from youtubing import MIDNIGHT, NOON, Clock, Scene, played

from comity import InputError, Message
from comity.message import Removal
from comity.platforms.connector import PlatformError
from comity.platforms.youtube import Budget, video_id
from comity.review.orders import Delete

HOUR = 3600


@pytest.fixture
def scene(monkeypatch):
    clock = Clock()
    with fake_youtube.running(monkeypatch, clock.now) as fake:
        yield Scene(fake, clock)


@pytest.mark.parametrize(
    "written",
    [
        "{}",
        " {}\n",
        "https://www.youtube.com/watch?v={}",
        "HTTPS://WWW.YOUTUBE.COM/watch?app=desktop&v={}&t=5s#chat",
        "m.youtube.com/watch?v={}",
        "<https://youtu.be/{}?si=abc>",
        "youtube.com/live/{}?feature=share",
        "https://www.youtube-nocookie.com/embed/{}",
        "https://youtube.com/shorts/{}/",
        "https://www.youtube.com/live_chat?is_popout=1&v={}",
        "https://studio.youtube.com/video/{}/livestreaming",
    ],
)
def test_any_usual_address_names_a_video(written):
    assert video_id(written.format(VIDEO)) == VIDEO


@pytest.mark.parametrize(
    "written",
    [
        *("", "examplefox", f"{VIDEO}x", "https://www.youtube.com/@examplefox1/live"),
        *(f"https://example.org/watch?v={VIDEO}", "https://www.youtube.com/embed/live_stream?channel=UC1"),
    ],
)
def test_what_names_no_video_is_refused(written):
    with pytest.raises(InputError, match="not a YouTube video"):
        video_id(written)


@played
async def test_the_first_page_is_history_and_each_later_message_comes_once(scene):
    scene.chat.say("before")
    heard = await scene.follow()
    scene.chat.repeat = 3
    for number in range(5):
        scene.chat.say(f"line {number}")
        await scene.turn()
    assert [message.text for message in heard.history] == ["before"]
    assert heard.texts == [f"line {number}" for number in range(5)]
    assert (scene.waits(), scene.fake.early, heard.streams) == ([5] * 5, 0, [True])
    assert [kind for kind, _ in heard.notices] == ["connected"]


@played
async def test_words_come_with_their_author_and_roles(scene):
    heard, chat = await scene.follow(), scene.chat
    first = chat.say("hello :yt:", member=True)
    chat.say("welcome", OWNER)
    chat.say("be kind", MODERATOR)
    chat.add("superChatEvent", "a", displayMessage="$5 from a", superChatDetails={"userComment": "paid"})
    chat.add("memberMilestoneChatEvent", "b", memberMilestoneChatDetails={"userComment": "a year"})
    chat.add("superChatEvent", "c", displayMessage="$5 from c", superChatDetails={"tier": 1})
    for kind in ("giftEvent", "giftEvent", "superStickerEvent", "pollEvent", "someFutureEvent"):
        chat.add(kind, "d", item_id="reused", displayMessage="not their words")
    chat.add("textMessageEvent", "e", textMessageDetails=None, publishedAt="soon")
    chat.items.append({"id": "bare", "snippet": 5})
    chat.say("same id as a gift", item_id="reused")
    await scene.turn()
    assert heard.texts == ["hello :yt:", "welcome", "be kind", "paid", "a year", "same id as a gift"]
    who = ("viewer_one", "hello :yt:", NOON, first, account("viewer_one"), ("subscriber",))
    assert heard.events[0] == Message(*who)
    assert [message.roles for message in heard.events[1:4]] == [("broadcaster",), ("moderator",), ()]


@played
async def test_moderators_actions_come_once_and_name_the_right_people(scene):
    heard, chat = await scene.follow(), scene.chat
    rude = chat.say("rude", "a")
    chat.say("harmless", "b")
    await scene.turn()
    chat.repeat = 10
    chat.delete(rude)
    chat.ban("b", 60)
    chat.ban("c", by=OWNER)
    await scene.turn(2)
    assert heard.removals == [
        Removal("timeout", "b", NOON + 5, account("b"), seconds=60, moderator=MODERATOR),
        Removal("ban", "c", NOON + 5, account("c"), moderator=OWNER),
        Removal("delete", None, NOON + 10, account("a"), rude),
    ]


@pytest.mark.parametrize("fault", ["dropped", "lost", "html", 429, 403, 500, 503])
@played
async def test_a_fault_loses_nothing(scene, fault):
    scene.fake.fail("GET /videos", fault)
    heard = await scene.follow()
    await scene.turn()
    scene.fake.fail(POLL, *[fault] * 8)
    for number in range(9):
        scene.chat.say(str(number))
        await scene.turn()
    assert (heard.texts, scene.fake.early) == (list("012345678"), 0)
    assert [kind for kind, _ in heard.notices] == ["problem", "connected"] * 2
    assert scene.clock.time > NOON + 150


@pytest.mark.parametrize(("missed", "gaps"), [(10, 0), (100, 1)])
@played
async def test_an_expired_page_token_starts_again_and_tells_of_a_gap(scene, missed, gaps):
    heard = await scene.follow()
    scene.chat.say("seen")
    await scene.turn()
    scene.clock.time += 3
    for number in range(missed):
        scene.chat.say(str(number))
    scene.chat.tokens.clear()
    await scene.turn(2)
    scene.chat.say("after")
    await scene.turn()
    assert (heard.texts, len(heard.history)) == (["seen", "after"], min(missed, 75))
    gap = "Chat from 2027-01-07 20:00:05 to 2027-01-07 20:00:08 UTC may be missing."
    assert heard.told("gap") == [gap] * gaps


@played
async def test_a_backlog_is_fetched_as_fast_as_is_allowed(scene):
    heard = await scene.follow(scene.connector(Budget()))
    for number in range(2500):
        scene.chat.say(str(number))
    await scene.turn(2)
    assert (len(heard.texts), scene.waits()[1]) == (2500, 5)


@played
async def test_a_stream_is_followed_from_its_waiting_room_to_its_end(scene):
    scene.chat.state, scene.chat.started = "upcoming", NOON + HOUR
    heard = await scene.follow()
    await scene.until(NOON + HOUR)
    assert scene.waits() == [300] * 12
    for state in ("live", "offline", "ended"):
        scene.chat.state = state
        await scene.turn(1 if state == "ended" else 13)
    assert (heard.streams, heard.notices[-1][0]) == ([False, True, False], "ended")
    assert not scene.clock.sleepers


@pytest.mark.parametrize(
    ("state", "advice"),
    [
        (None, "no public video"),
        ("recorded", "not a live stream"),
        ("ended", "is over"),
        ("disabled", "Switch it on"),
        ("members", "for members"),
    ],
)
@played
async def test_a_chat_that_cannot_be_read_says_why(scene, state, advice):
    if state:
        scene.fake.add_video("other_video", state)
    with pytest.raises(PlatformError, match=advice):
        await scene.follow(video="other_video")


@played
async def test_a_chat_that_is_switched_off_later_says_so(scene):
    await scene.follow()
    scene.chat.state = "disabled"
    with pytest.raises(PlatformError, match="Switch it on"):
        await scene.turn()


@pytest.mark.parametrize(
    ("key", "reason", "advice"),
    [
        ("", None, "needs an API key"),
        ("AIza-wrong", None, "does not take this YouTube API key"),
        ("AIza-two\nlines", None, "odd characters"),
        (KEY, "SERVICE_DISABLED", "Enable YouTube Data API v3"),
        (KEY, "API_KEY_IP_ADDRESS_BLOCKED", "is restricted"),
    ],
)
@played
async def test_a_bad_key_says_what_to_do(scene, monkeypatch, key, reason, advice):
    monkeypatch.setenv("COMITY_YOUTUBE_API_KEY", key)
    scene.fake.keys[KEY] = reason
    with pytest.raises(PlatformError, match=advice) as caught:
        await scene.follow()
    assert "AIza" not in str(caught.value)


@played
async def test_a_login_reads_without_a_key_for_longer_than_its_token_lasts(scene, monkeypatch):
    monkeypatch.delenv("COMITY_YOUTUBE_API_KEY")
    scene.chat.state = "members"
    scene.fake.log_in()
    heard = await scene.follow()
    scene.clock.time += 2 * HOUR
    scene.chat.say("still here")
    await scene.turn()
    assert (heard.texts, len(scene.fake.calls("POST /token"))) == (["still here"], 1)


@played
async def test_no_secret_is_logged(scene, caplog):
    caplog.set_level(logging.DEBUG)
    scene.fake.log_in()
    scene.fake.expire_tokens()
    await scene.follow(youtube := scene.connector())
    await youtube.act(VIDEO, Delete(scene.chat.say("rude")))
    assert "liveChat/messages" in caplog.text
    assert [word for word in (KEY, "access-", "refresh-", "secret-", "rude") if word in caplog.text] == []


@played
async def test_the_delay_is_told(scene):
    heard = await scene.follow(youtube := scene.connector(Budget()))
    assert "every 10 s, so that the day's quota lasts a stream of 4 h" in heard.told("connected")[0]
    assert youtube.quota.status() == {
        "quota": 10_000,
        "spent": 6,
        "left": 9994,
        "reset": MIDNIGHT,
        "delays": {VIDEO: pytest.approx(10.3, abs=0.1)},
    }


@played
async def test_the_quota_outlasts_two_streams_and_a_restart_and_keeps_its_reserve(scene):
    scene.fake.allowance, budget = 1000, Budget(quota=1000)
    other = scene.fake.add_video("other_video")
    for hours in (2, 4):
        sinks = [await scene.follow(scene.connector(budget), video) for video in scene.fake.videos]
        await scene.until(NOON + hours * HOUR)
        await scene.stop()
        assert not any(heard.told("problem") for heard in sinks)
    (spent,) = scene.fake.spent.values()
    assert 550 < spent == scene.connector(budget).quota.status()["spent"] <= 700
    assert abs(len(other.polls) - len(scene.chat.polls)) <= 3
    assert max(scene.waits()) < 2 * scene.waits()[1]


@played
async def test_a_stream_that_overruns_is_read_more_slowly_and_not_cut_off(scene):
    heard = await scene.follow(scene.connector(Budget(quota=500, hours=2)))
    await scene.until(NOON + 4 * HOUR)
    assert not heard.told("problem")
    assert len(heard.told("connected")) > 2


@pytest.mark.parametrize("counted_by", ["google", "comity"])
@played
async def test_reading_resumes_when_a_spent_quota_resets(scene, counted_by):
    scene.clock.time = MIDNIGHT - HOUR
    scene.fake.log_in()
    heard = await scene.follow(youtube := scene.connector(Budget(quota=206, reserve=0)))
    if counted_by == "google":
        scene.fake.allowance = 6
    else:
        for _ in range(10):
            await youtube.act(VIDEO, Delete(scene.chat.say("rude")))
    await scene.until(MIDNIGHT - 1)
    (problem,) = heard.told("problem")
    assert "goes on by itself at the reset" in problem
    assert youtube.quota.status()["left"] == 0
    scene.fake.allowance = 10_000
    scene.clock.time = MIDNIGHT - 1
    scene.chat.say("too late to act on")
    for _ in range(80):
        scene.chat.say("chatter")
    await scene.until(MIDNIGHT)
    scene.chat.say("good morning")
    await scene.turn()
    assert (heard.texts, scene.chat.polls[1]) == (["good morning"], MIDNIGHT)
    assert [kind for kind, _ in heard.notices] == ["connected", "problem", "gap", "connected"]


@pytest.mark.parametrize(
    ("now", "reset"),
    [
        ("2027-01-08T07:59Z", "2027-01-08T08:00Z"),
        ("2027-03-14T08:00Z", "2027-03-15T07:00Z"),
        ("2027-11-07T07:00Z", "2027-11-08T08:00Z"),
    ],
)
@played
async def test_the_day_is_the_pacific_one(scene, now, reset):
    scene.clock.time = datetime.fromisoformat(now).timestamp()
    assert scene.connector().quota.status()["reset"] == datetime.fromisoformat(reset).timestamp()


@played
async def test_a_damaged_count_starts_again(scene, home):
    await scene.follow(youtube := scene.connector())
    (home / "youtube" / "quota.json").write_bytes(b'{"re\xff')
    await scene.turn()
    assert youtube.quota.status()["spent"] == 5


@pytest.mark.parametrize(
    ("name", "value"),
    [("QUOTA", "lots"), ("QUOTA", "0"), ("RESERVE", "30"), ("HOURS", "nan"), ("API_URL", "x")],
)
def test_a_bad_setting_is_named(scene, comity, monkeypatch, name, value):
    monkeypatch.setenv(f"COMITY_YOUTUBE_{name}", value)
    result = comity("watch", "youtube", VIDEO)
    assert (result.code, f"COMITY_YOUTUBE_{name} must be" in result.err) == (1, True)


@played
async def test_a_refusal_never_repeats_the_key(scene):
    def suspended(request):
        said = f"Consumer 'api_key:{request.headers['X-Goog-Api-Key']}' has been suspended."
        return 403, {"error": {"message": said}}

    scene.fake.answer = suspended
    with pytest.raises(PlatformError, match=r"'api_key:\.\.\.' has been suspended"):
        await scene.follow()
