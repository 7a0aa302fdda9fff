"""Chat inputs that break other moderation tools."""

import time
from datetime import UTC, datetime

import pytest
from chatting import causes, channel_with, noise, regulars

from comity import Message, Moderator

ART = " ".join(["\u28ff" * 25] * 8)


@pytest.fixture
def channel():
    return Moderator(rules="twitch").channel("examplefox")


def say(channel, text, author="viewer_one", at=0, **more):
    return channel.check(Message(author, text, at, **more))


def in_two_hours():
    return datetime.fromtimestamp(time.time() + 7200, UTC).isoformat()


def wait_two_hours(monkeypatch):
    later = time.time() + 7201
    monkeypatch.setattr(time, "time", lambda: later)


def test_emotes_are_not_capitals(tmp_path):
    channel = channel_with(tmp_path, "emotes = ['FOXJAM']\n[signals.capitals]\nlimit = 10")
    assert not say(channel, "nice KEKW KEKW OMEGALUL").flagged
    assert not say(channel, "FOXJAM FOXJAM ok", "b").flagged
    assert not say(channel, "BIGHONK BIGHONK ok", "c", emotes=("BIGHONK",)).flagged
    assert causes(say(channel, "BIGHONK BIGHONK ok", "d")) == ["capitals"]


@pytest.mark.parametrize("emote", ["foxHype", ":foxWave:", "<:foxWave:1234567890>"])
def test_a_row_of_emotes_is_no_wall(channel, emote):
    assert "walls" not in causes(say(channel, f"{emote} " * 30))
    assert "walls" in causes(say(channel, "waving " * 30, "b"))


def test_a_foreign_word_is_allowed_and_can_be_exempted_for_a_time(channel, tmp_path, monkeypatch):
    assert not say(channel, "filmen är slut nu").flagged
    channel = channel_with(tmp_path, f"[[terms]]\ntext = 'idiot'\nallow = true\nuntil = {in_two_hours()}")
    assert not say(channel, "you idiot").flagged
    wait_two_hours(monkeypatch)
    assert say(channel, "you idiot", "b").flagged


@pytest.mark.parametrize("marks", [4, 8, 20])
def test_zalgo_is_flagged(channel, marks):
    zalgo = "".join(letter + "".join(chr(0x300 + at) for at in range(marks)) for letter in "hello there")
    verdict = say(channel, zalgo)
    assert verdict.violations == ["repetition"] and "zalgo" in causes(verdict)


@pytest.mark.parametrize(
    "text",
    [
        "Tiếng Việt rất đẹp",
        "Tie\u0302\u0301ng Vie\u0323\u0302t ra\u0302\u0301t đe\u0323p " * 5,
        "สวัสดีครับ ที่นี่ที่ไหน น้ำผึ้งอร่อยที่สุด",
        "नमस्ते दोस्तों, आप सब कैसे हैं? मैं ठीक हूँ",
        "(^_^)/ good morning",
        "¯\\_(ツ)_/¯ ( ͡° ͜ʖ ͡°) (╯°□°)╯︵ ┻━┻",
        "if (a[i] <= b[i]) { return (x + y) / (z - 1); } else { swap(a[i], b[i]); }",
    ],
)
def test_accents_and_small_faces_are_neither_zalgo_nor_art(channel, text):
    assert not {"zalgo", "art"} & set(causes(say(channel, text)))


@pytest.mark.parametrize(
    "art",
    [
        ART,
        "░░▄▀▀▀▄░░ " * 8,
        "🟥🟦" * 30,
        " /\\_/\\ ( o.o ) > ^ < |___| /|___|\\ (_____)(_____) ~~~~~~ =======",
    ],
)
def test_text_art_is_flagged(channel, art):
    assert "art" in causes(say(channel, art))


@pytest.mark.parametrize("frame", ["/me {}", "\x01ACTION {}\x01"])
def test_an_action_prefix_changes_nothing(tmp_path, frame):
    channel = channel_with(tmp_path, "[[patterns]]\nregex = '^free coins'")
    text = frame.format("free coins here")
    plain, prefixed = say(channel, "free coins here"), say(channel, text, "b", 500)
    assert plain.flagged and (plain.causes, plain.scores) == (prefixed.causes, prefixed.scores)
    assert "free coins" in text[prefixed.spans[0].start : prefixed.spans[0].end]
    assert "^free coins" not in causes(say(channel, "no free coins here", "c", 1000))


@pytest.mark.parametrize(
    "frame",
    ["grow your channel at boost.example {0}", "{0} the finest turnips are sold by the river {1}"],
)
def test_near_copies_from_new_accounts_make_one_wave(channel, frame):
    messages = [Message(f"new_{n}", frame.format(noise(n), noise(n + 99)), n) for n in range(12)]
    verdicts = channel.check_many(messages)
    (wave,) = {verdict.wave for verdict in verdicts} - {None}
    later = [message for message, verdict in zip(messages, verdicts, strict=True) if verdict.wave]
    assert [*wave.earlier, *later] == messages
    assert all("waves" in causes(verdict) for verdict in verdicts if verdict.wave)


@pytest.mark.parametrize("text", ["GG", "happy birthday to the best fox there is"])
def test_fifty_regulars_saying_the_same_make_no_wave(channel, text):
    verdicts = channel.check_many(Message(name, text, 1) for name in regulars(channel, 50))
    assert not any(verdict.wave or verdict.flagged for verdict in verdicts)


def test_one_flagged_copy_does_not_sweep_a_meme_into_a_wave(channel):
    meme = "the ladder strikes again KEKW"
    texts = [meme] * 8 + [f"{meme} a.example"] + [meme] * 8
    verdicts = channel.check_many(Message(f"a{n}", text, 1) for n, text in enumerate(texts))
    assert [(verdict.flagged, verdict.wave) for verdict in verdicts] == [
        (text != meme, None) for text in texts
    ]


def test_fifty_strangers_typing_gg_make_no_wave(channel):
    assert not any(v.flagged for v in channel.check_many(Message(f"a{n}", "GG", 1) for n in range(50)))


@pytest.mark.parametrize("later", [20, 900])
def test_a_new_accounts_copy_is_held_and_the_original_kept(channel, later):
    text = "the bridge scene at the end gave me chills"
    assert not say(channel, text).flagged
    copy = say(channel, text, "new_account", later, first=True)
    assert (causes(copy), copy.action) == (["copies"], "review")
    assert not say(channel, text, "old_account", later + 1, first=False).flagged


def test_one_short_message_again_and_again_is_repetition(channel):
    verdicts = [say(channel, "yo", at=4 * turn) for turn in range(6)]
    assert [verdict.violations for verdict in (verdicts[0], verdicts[1], verdicts[-1])] == [
        [],
        [],
        ["repetition"],
    ]
    assert not any(say(channel, "lol", "b", 100 + 25 * turn).flagged for turn in range(6))


def test_a_banned_phrase_expires(tmp_path, monkeypatch):
    channel = channel_with(tmp_path, f"[[terms]]\ntext = 'the butler did it'\nuntil = {in_two_hours()}")
    assert causes(say(channel, "psst the butl3r did it")) == ["the butler did it"]
    wait_two_hours(monkeypatch)
    assert not say(channel, "the butler did it", "b").flagged


def test_a_subscriber_is_exempt_from_a_chosen_phrase(tmp_path):
    channel = channel_with(
        tmp_path,
        "[norms.begging]\nenabled = false\n[[terms]]\ntext = 'play my song'\nexempt = ['subscriber']",
    )
    assert not say(channel, "play my song", roles=("subscriber",)).flagged
    assert say(channel, "play my song", "newcomer").action == "review"


def test_penalties_differ_when_live_and_offline(tmp_path):
    channel = channel_with(tmp_path, "[signals.art]\naction = 'timeout 10m'\noffline_action = 'timeout 30s'")
    live = say(channel, ART)
    channel.live = False
    offline = say(channel, ART, "b")
    assert [(v.action, v.seconds) for v in (live, offline)] == [("timeout", 600), ("timeout", 30)]


def test_the_stronger_action_wins_with_both_reasons(tmp_path):
    rules = "[signals.links]\naction = 'timeout 1m'\n[[terms]]\ntext = 'free skins'\naction = 'ban'"
    verdict = say(channel_with(tmp_path, rules), "free skins at prize.example")
    assert verdict.action == "ban" and {"links", "free skins"} <= set(causes(verdict))


def test_penalties_rise_and_then_lapse(tmp_path):
    channel = channel_with(tmp_path, "[norms.harassment]\naction = 'penalty'")
    verdicts = [say(channel, "you are an idiot", at=at) for at in (0, 300, 600, 7 * 86_400)]
    steps = [("warn", None), ("timeout", 60), ("timeout", 600), ("warn", None)]
    assert [(verdict.action, verdict.seconds) for verdict in verdicts] == steps
