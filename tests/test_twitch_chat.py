"""Reading Twitch's chat with no account."""

import re
import threading

import pytest
from serving import until

from comity.errors import InputError
from comity.platforms.connector import PlatformError
from comity.platforms.twitch import channel_login, timing

FOX = "examplefox"


def caught_up(twitch, heard, channel=FOX):
    """The texts so far. A socket keeps its order, so nothing that was sent before is still to come."""
    last = twitch.say(channel, "zed", "the end")
    until(lambda: heard.messages and heard.messages[-1].id == last)
    return [text for text in heard.texts if text != "the end"]


@pytest.mark.parametrize(
    "written",
    [
        "ExampleFox",
        " #examplefox ",
        "@examplefox",
        "twitch.tv/examplefox",
        "https://www.twitch.tv/ExampleFox/videos?filter=all",
        "https://m.twitch.tv/examplefox/",
        "https://www.twitch.tv/popout/examplefox/chat?popout=",
        "https://www.twitch.tv/moderator/examplefox",
    ],
)
def test_a_channel_is_named_in_any_usual_way(written):
    assert channel_login(written) == FOX


@pytest.mark.parametrize(
    "written",
    [
        "",
        "two words",
        "a,b",
        "a\r\nJOIN #b",
        "x" * 26,
        "лиса",
        "twitch.tv/videos/1",
        "https://example.com/fox",
    ],
)
def test_what_is_no_channel_is_refused(written):
    with pytest.raises(InputError, match=r"follows twitch\.tv/"):
        channel_login(written)


def test_a_message_comes_with_all_its_parts(twitch, twitch_client, home):
    heard = twitch_client.follow()
    tags = {"badges": "lead_moderator/1,subscriber/3", "emotes": "25:6-10", "first_msg": 1}
    said = twitch.say(FOX, "ann", "\x01ACTION @bo 😀 Kappa\x01", reply_parent_user_login="bo", **tags)
    (message,) = until(lambda: heard.messages)
    assert (message.id, message.author_id, message.text) == (said, twitch.user_id("ann"), "@bo 😀 Kappa")
    assert (message.roles, message.emotes) == (("moderator", "subscriber"), ("Kappa",))
    assert (message.reply_to, message.first) == ("bo", True)
    assert twitch.helix.calls == []
    assert not home.exists()


def test_odd_lines_spoil_no_others(twitch, twitch_client):
    heard = twitch_client.follow()
    twitch.chat.raw(
        "not IRC at all",
        f":ann!ann@x PRIVMSG #{FOX}",
        f":ann!ann@x PRIVMSG #{FOX} :one\u2028line",
        ":ann!ann@x PRIVMSG #elsewhere :not ours",
        f"@login=bo;msg-id=resub;id=7 :tmi.twitch.tv USERNOTICE #{FOX} :five months",
        f"@room-id=1 :tmi.twitch.tv CLEARCHAT #{FOX}",
    )
    assert caught_up(twitch, heard) == ["one\u2028line", "five months"]
    assert heard.removals == []


def test_a_second_delivery_is_dropped_but_a_repeated_text_is_not(twitch, twitch_client):
    heard, twitch.copies = twitch_client.follow(), 3
    first = twitch.say(FOX, "ann", "same")
    twitch.say(FOX, "ann", "same")
    twitch.by_hand("delete", FOX, first)
    twitch.by_hand("timeout", FOX, "ann", 60)
    twitch.by_hand("timeout", FOX, "ann", 60)
    twitch.by_hand("ban", FOX, "ann")
    assert caught_up(twitch, heard) == ["same", "same"]
    until(lambda: heard.removals and heard.removals[-1].kind == "ban")
    assert [(one.kind, one.seconds, one.message_id) for one in heard.removals] == [
        ("delete", None, first),
        ("timeout", 60, None),
        ("timeout", 60, None),
        ("ban", None, None),
    ]


def test_pings_go_both_ways(twitch, twitch_client):
    twitch_client.follow()
    twitch.chat.raw("PING :tmi.twitch.tv")
    until(lambda: {"PONG :tmi.twitch.tv", "PING :comity"} <= set(twitch.chat.received))
    assert len(twitch.chat.readers) == 1


def test_a_reconnect_loses_and_doubles_nothing(twitch, twitch_client):
    heard, sent, enough = twitch_client.follow(), [], threading.Event()

    def chatter():
        while not enough.wait(0.001):
            sent.append(twitch.say(FOX, "ann", "hello"))

    thread = threading.Thread(target=chatter)
    thread.start()
    try:
        for _ in range(3):
            (old,) = twitch.chat.readers
            twitch.chat.reconnect()
            until(lambda old=old: old not in twitch.chat.readers)
    finally:
        enough.set()
        thread.join()
    caught_up(twitch, heard)
    assert sorted(message.id for message in heard.messages[:-1]) == sorted(sent)
    assert heard.notices == [("connected", "Reading chat.")]


def test_a_dropped_socket_is_a_gap_with_its_times(twitch, twitch_client):
    heard = twitch_client.follow()
    twitch.say(FOX, "ann", "before")
    until(lambda: heard.messages)
    twitch.chat.down = True
    twitch.chat.drop()
    twitch.say(FOX, "ann", "during")
    until(lambda: heard.told("problem"))
    twitch.chat.down = False
    until(lambda: len(heard.told("connected")) == 2)
    assert caught_up(twitch, heard) == ["before"]
    assert [kind for kind, _ in heard.notices] == ["connected", "problem", "gap", "connected"]
    assert re.search(r"from 20[\d: -]+ to 20[\d: -]+ UTC", heard.told("gap")[0])


def test_a_reconnect_that_comes_too_late_is_a_gap(twitch, twitch_client):
    heard, twitch.chat.down = twitch_client.follow(), True
    twitch.chat.reconnect()
    twitch.say(FOX, "ann", "still here")
    until(lambda: heard.messages)
    twitch.chat.drop()
    twitch.chat.down = False
    assert until(lambda: heard.told("gap"))


def test_a_silent_socket_is_replaced(twitch, twitch_client, monkeypatch):
    heard = twitch_client.follow()
    monkeypatch.setattr(timing, "ANSWER", 0.5)
    twitch.chat.freeze()
    until(lambda: heard.told("gap"))
    twitch.say(FOX, "ann", "again")
    assert until(lambda: heard.texts) == ["again"]


def test_it_keeps_trying_while_twitch_is_down(twitch, twitch_client):
    twitch.chat.down = True
    heard = twitch_client.follow(wait=False)
    assert "keeps trying" in until(lambda: heard.told("problem"))[0]
    twitch.chat.down = False
    until(lambda: heard.told("connected"))
    assert [kind for kind, _ in heard.notices] == ["problem", "connected"]


@pytest.mark.parametrize("name", ["nobodyhere", "suspendedfox"])
def test_a_missing_channel_fails_alone(twitch, twitch_client, name):
    twitch.add_channel("suspendedfox", suspended=True)
    heard = twitch_client.follow()
    with pytest.raises(PlatformError, match=f"no channel called {name}.*Check the name"):
        twitch_client.follow(name, wait=False).following.result(30)
    assert caught_up(twitch, heard) == []


def test_an_overlooked_join_is_sent_again(twitch, twitch_client):
    twitch.chat.overlooked = 1
    heard = twitch_client.follow()
    twitch.chat.overlooked = 3
    twitch.chat.drop()
    until(lambda: heard.told("gap"))
    assert not heard.following.done()


def test_many_channels_share_few_sockets_within_the_limits(twitch, twitch_client, monkeypatch):
    twitch.chat.window = 0.05
    monkeypatch.setattr(timing, "LIMIT_WINDOW", 0.5)
    names = [f"pond{number}" for number in range(105)]
    for name in names:
        twitch.add_channel(name)
    rooms = {name: twitch_client.follow(name, wait=False) for name in names}
    twitch.wait_joined(*names)
    for name in names:
        twitch.say(name, "ann", f"hello {name}")
    until(lambda: all(heard.texts == [f"hello {name}"] for name, heard in rooms.items()))
    assert len(twitch.chat.readers) == 3


def test_a_channel_is_left_and_followed_again(twitch, twitch_client):
    twitch.add_channel("pond")
    first, other = twitch_client.follow(), twitch_client.follow("pond")
    first.following.cancel()
    until(lambda: not twitch.chat.listeners(FOX))
    again = twitch_client.follow()
    twitch.say(FOX, "ann", "back")
    assert (caught_up(twitch, again), first.texts) == (["back"], [])
    again.following.cancel()
    other.following.cancel()
    until(lambda: not twitch.chat.readers)


def test_shared_chat_marks_a_partners_message_and_finds_its_copy(twitch, twitch_client):
    heard = twitch_client.follow()
    partner = {"source_room_id": "77", "source_id": "theirs", "source_badges": "vip/1"}
    copy = twitch.say(FOX, "ann", "from next door", **partner)
    twitch.say(FOX, "bo", "from here", source_room_id=twitch.user_id(FOX), source_id="ours")
    twitch.chat.raw(f"@login=ann;target-msg-id=theirs :tmi.twitch.tv CLEARMSG #{FOX} :from next door")
    assert until(lambda: heard.removals)[0].message_id == copy
    assert [message.roles for message in heard.messages] == [("vip", "shared_chat"), ()]


def test_a_wrong_setting_is_named(twitch_client, monkeypatch):
    monkeypatch.setenv("COMITY_TWITCH_IRC_URL", "irc.example")
    with pytest.raises(PlatformError, match="COMITY_TWITCH_IRC_URL must be an address"):
        twitch_client.follow(wait=False).following.result(30)
