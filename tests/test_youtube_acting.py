"""Acting on YouTube: once, within its limits, and never mistaken for a moderator."""

import fake_youtube
import pytest
from fake_youtube import BAN, DELETE, MODERATOR, OWNER, SCOPE, VIDEO, account
from youtubing import MIDNIGHT, NOON, Clock, Scene, played

from comity.platforms.connector import PlatformError, TryLater, Unsure
from comity.platforms.youtube import Budget
from comity.review.orders import Ban, Delete, Lift, Timeout, Warn

TROLL = account("troll")
BANNING = Ban(TROLL, "spam")


@pytest.fixture
def scene(monkeypatch):
    clock = Clock()
    with fake_youtube.running(monkeypatch, clock.now) as fake:
        fake.log_in()
        yield Scene(fake, clock)


@played
async def test_each_action_is_carried_out_and_counted(scene):
    youtube, rude = scene.connector(), scene.chat.say("rude", "troll")
    for _ in range(2):
        assert await youtube.act(VIDEO, Delete(rude)) is None
    assert await youtube.act(VIDEO, Timeout(TROLL, 86_400, "spam")) is None
    handle = await youtube.act(VIDEO, BANNING)
    for _ in range(2):
        await scene.connector().act(VIDEO, Lift(TROLL, handle))
    expected = [("delete", rude), ("timeout", TROLL, 86_400), ("ban", TROLL), ("unban", TROLL)]
    assert scene.fake.actions == expected
    assert youtube.quota.status()["spent"] == sum(scene.fake.spent.values())


@pytest.mark.parametrize(
    ("order", "advice"),
    [
        (Warn(TROLL, "be kind"), "no warnings"),
        (Timeout(TROLL, 86_401, "spam"), "a day at most"),
        (Lift(TROLL), "A timeout has to run out"),
    ],
)
@played
async def test_what_youtube_cannot_do_is_never_sent(scene, order, advice):
    with pytest.raises(PlatformError, match=advice):
        await scene.connector().act(VIDEO, order)
    assert scene.fake.requests == []


@played
async def test_a_refusal_says_what_to_do(scene, home):
    youtube, fake = scene.connector(), scene.fake

    async def refused(order, advice):
        with pytest.raises(PlatformError, match=advice):
            await youtube.act(VIDEO, order)

    await refused(Ban(account(OWNER), "oops"), "owner or on a moderator")
    await refused(Delete(scene.chat.say("hi", MODERATOR)), "owner or on a moderator")
    await refused(Ban("nobody", "spam"), "does not know this account")
    await refused(Lift(TROLL, "unknown"), "YouTube Studio")
    fake.user = "passer_by"
    await refused(BANNING, "make it a moderator")
    await refused(Delete(scene.chat.say("hi")), "make it a moderator")
    fake.scopes = [f"{SCOPE}.readonly"]
    await refused(BANNING, "tick every box")
    fake.log_in()
    await refused(BANNING, "tick every box")
    (home / "tokens" / "youtube.json").unlink()
    await refused(BANNING, "comity login youtube")
    assert fake.actions == []


@played
async def test_an_expired_token_is_renewed_and_a_revoked_one_is_given_up(scene):
    youtube, fake = scene.connector(), scene.fake
    fake.expire_tokens()
    await youtube.act(VIDEO, BANNING)
    fake.expire_tokens()
    fake.fail("POST /token", 503)
    with pytest.raises(TryLater):
        await youtube.act(VIDEO, BANNING)
    fake.revoke()
    for _ in range(2):
        with pytest.raises(PlatformError, match=r"revoked.*comity login youtube"):
            await youtube.act(VIDEO, BANNING)
    assert (len(fake.actions), len(fake.calls("POST /token"))) == (1, 3)
    assert not youtube.login.status()["logged_in"]
    fake.log_in()
    assert await youtube.act(VIDEO, Ban(account("other"), "spam"))


@pytest.mark.parametrize(
    ("fault", "error", "done"),
    [
        (429, TryLater, False),
        (403, TryLater, False),
        (503, Unsure, None),
        ("html", Unsure, None),
        ("dropped", Unsure, None),
        ("lost", Unsure, True),
    ],
)
@played
async def test_a_failed_ban_is_sent_once_and_the_chat_tells_what_became_of_it(scene, fault, error, done):
    heard = await scene.follow(youtube := scene.connector())
    scene.fake.fail(BAN, fault)
    with pytest.raises(error):
        await youtube.act(VIDEO, BANNING)
    await scene.turn()
    assert await scene.connector().was_done(VIDEO, BANNING, NOON) is done
    assert (len(scene.fake.calls(BAN)), heard.removals) == (1, [])


@played
async def test_a_ban_that_fails_before_it_is_sent_may_be_tried_again(scene):
    scene.fake.fail("GET /videos", "dropped")
    with pytest.raises(TryLater):
        await scene.connector().act(VIDEO, BANNING)
    assert await scene.connector().was_done(VIDEO, BANNING, NOON) is False


@played
async def test_an_unconfirmed_deletion_can_be_sent_again(scene):
    heard = await scene.follow(youtube := scene.connector())
    order = Delete(scene.chat.say("rude"))
    scene.fake.fail(DELETE, "lost")
    with pytest.raises(Unsure):
        await youtube.act(VIDEO, order)
    assert await youtube.was_done(VIDEO, order, NOON) is False
    await youtube.act(VIDEO, order)
    await scene.turn()
    assert await youtube.was_done(VIDEO, order, NOON) is True
    assert (len(scene.fake.actions), heard.removals) == (1, [])


@played
async def test_no_process_takes_our_actions_for_a_moderators(scene, home):
    heard, youtube, chat = await scene.follow(), scene.connector(), scene.chat
    rude = [chat.say("rude", name) for name in ("a", "b", "troll")]
    await scene.turn()
    for order in (Delete(rude[0]), Timeout(account("b"), 60, "spam"), BANNING):
        await youtube.act(VIDEO, order)
    await scene.turn()
    await scene.stop()
    restarted = await scene.follow()
    assert heard.removals == restarted.removals == []
    notes = (home / "youtube-actions.sqlite").read_text("latin-1")
    assert [name for name in (TROLL, rude[0], MODERATOR) if name in notes] == []


@played
async def test_what_people_do_beside_our_actions_is_reported(scene):
    heard, chat = await scene.follow(youtube := scene.connector()), scene.chat
    await youtube.act(VIDEO, Timeout(TROLL, 10, "spam"))
    chat.ban("troll", 10, by=OWNER)
    chat.ban("troll", 20)
    chat.delete(first := chat.say("they were quicker"))
    await youtube.act(VIDEO, Delete(first))
    await scene.turn(6)
    chat.delete(chat.say("back again", "troll"))
    await scene.turn(24)
    chat.ban("troll", 10)
    await scene.turn()
    assert [(removal.seconds, removal.moderator) for removal in heard.removals] == [
        *[(10, OWNER), (20, MODERATOR), (None, None), (None, None), (10, MODERATOR)]
    ]


@played
async def test_actions_use_the_reserve_and_then_wait_for_the_reset(scene):
    youtube = scene.connector(Budget(quota=250, reserve=0.9))
    heard = await scene.follow(youtube)
    await scene.until(MIDNIGHT - 3600)
    await youtube.act(VIDEO, BANNING)
    with pytest.raises(TryLater, match="quota is spent") as caught:
        await youtube.act(VIDEO, BANNING)
    assert (scene.clock.time + caught.value.seconds, len(scene.fake.calls(BAN))) == (MIDNIGHT, 1)
    scene.clock.time = MIDNIGHT
    assert await youtube.act(VIDEO, BANNING)
    assert heard.removals == []


@played
async def test_a_ban_that_cannot_be_noted_afterwards_is_still_done(scene, home):
    youtube, ban = scene.connector(), scene.chat.ban
    scene.chat.ban = lambda *given: ((home / "youtube-actions.sqlite").write_text("damaged"), ban(*given))[1]
    assert await youtube.act(VIDEO, BANNING) in scene.chat.banned
