"""Logs of one event a line: what each format gives, its clock, and what a chatter cannot fake."""

import gzip
import io
import sys
from datetime import datetime
from types import SimpleNamespace

import pytest

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs import is_log, open_log
from comity.readers.logs.irc_line import parse_line, to_event
from comity.readers.source import MAX_ROW_CHARACTERS


def unix(written):
    return datetime.fromisoformat(written + "Z").timestamp()


def read(folder, content, name="room.log"):
    (path := folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_path(path)


def read_path(path):
    with open_log(path) as log:
        clock = log.tick, log.dated
        pairs = list(log)
        return SimpleNamespace(
            log=log,
            clock=clock,
            share=log.share_read(),
            channels=[channel for channel, _ in pairs],
            events=(events := [event for _, event in pairs]),
            times=[event.time for event in events],
            said=[(event.author, event.text) for event in events if isinstance(event, Message)],
            removals=[event for event in events if isinstance(event, Removal)],
        )


def privmsg(text, tags="", nick="ann", channel="Pond"):
    return f"{tags and f'@{tags} '}:{nick}!{nick}@{nick}.tmi.twitch.tv PRIVMSG #{channel} :{text}\r\n"


NOON = unix("2024-09-02T12:00:00")
CHATTY = """# Log started: 2024-09-02 13:59:58 +0200
[13:59:58] Joining #Pond..
[13:59:58] ~Ducks (all of them) (Pond Life (2019))~
[13:59:59] MOD: Mia, Pond
[13:59:59] Viewerstats (13:00-13:59): avg:5 min:1 max:9
[13:59:59] This room is now in slow mode.
[14:00:00] <@%Mia> welcome ☕ <all>
[14:00:00] <+あひる (duck)>* waddles
[14:00:01] <bob> BAN: mia (600s)
[14:00:01] BAN: Bob (600s) [links, again], cy, bob (599s) {2y}
[14:00:01] DELETED: duck (waddles), bob (a (b), c)
[14:00:02] MOD_ACTION: Mia (timeout bob 600 too many links)
[14:00:02] MOD_ACTION: mia (untimeout bob)
[14:00:02] MOD_ACTION: mia (ban cy)
[14:00:02] MOD_ACTION: mia (delete duck waddles 01234567-89ab-cdef-0123-456789abcdef)
[14:00:02] MOD_ACTION: mia (slow 30)
[14:00:02] MOD_ACTION: mia (clear)
# Log closed: 2024-09-02 14:00:03 +0200
"""
CHATTERINO = """# Start logging at 2024-09-02 11:59:00 Coordinated Universal Time
[11:59:00] pond is live!
[11:59:00] Monday, September 2, 2024
[11:59:01] Unrecognized command: /quack
[12:00:00] ann: hello: all
[12:00:00] あひる duck: quack
[12:00:00]  old: two spaces
[12:00:01] ann has been timed out for 1h 30m.
[12:00:01] duck has been permanently banned.
[12:00:01] A message from old was deleted: two spa…
[12:00:02] mia: mia timed out ann in lake for 10m: too loud
[12:00:02] mia: mia banned duck.
[12:00:02] mia: mia deleted message from old saying: two spaces
[12:00:02] mia untimedout ann
# Stop logging at 2024-09-02 12:01:00UTC
"""
JUSTLOG = """[2024-09-2 12:00:00] #Pond ann: ann has been banned
[2024-09-2 12:00:01] #pond ann has been timed out for 30 seconds
[2024-09-2 12:00:02] #lake bob has been banned
"""
IRC = "".join(
    [
        ":tmi.twitch.tv 001 justinfan1 :Welcome\r\nPING :tmi.twitch.tv\r\n",
        "@room-id=1;slow=0 :tmi.twitch.tv ROOMSTATE #pond\r\n",
        privmsg(
            "\x01ACTION @bob 🦆 Quack Quack\x01",
            r"badges=lead_moderator/1,founder/0;mod=0;emotes=7:7-11,13-17/8:90-99;first-msg=1;id=m1;"
            r"reply-parent-user-login=bob;reply-parent-msg-body=a\:mod=1;user-id=11;tmi-sent-ts=1725278400250",
        ),
        "@login=bob;msg-id=resub;tmi-sent-ts=1725278401000 :tmi.twitch.tv USERNOTICE #pond :a year!\r\n",
        "@login=cy;msg-id=subgift :tmi.twitch.tv USERNOTICE #pond\r\n",
        "@ban-duration=60;target-user-id=11;tmi-sent-ts=1725278402000 :tmi.twitch.tv CLEARCHAT #pond ann\r\n",
        ":tmi.twitch.tv CLEARCHAT #pond :bob\r\n:tmi.twitch.tv CLEARCHAT #pond\r\n",
        "@login=ann;room-id=;target-msg-id=m1 :tmi.twitch.tv CLEARMSG #pond :\x01ACTION hi\x01\r\n",
    ]
)
LINE_LOGS = {"Chatty": CHATTY, "Chatterino": CHATTERINO, "justlog": JUSTLOG, "Twitch IRC": IRC}


def test_chatty(tmp_path):
    got = read(tmp_path, CHATTY)
    assert got.events == [
        Message("mia", "welcome ☕ <all>", NOON, roles=("moderator", "subscriber")),
        Message("duck", "waddles", NOON),
        Message("bob", "BAN: mia (600s)", NOON + 1),
        Removal("timeout", "bob", NOON + 1, seconds=600, reason="links, again"),
        Removal("ban", "cy", NOON + 1),
        Removal("timeout", "bob", NOON + 1, seconds=599),
        Removal("delete", "duck", NOON + 1, text="waddles"),
        Removal("delete", "bob", NOON + 1, text="a (b), c"),
        Removal("timeout", "bob", NOON + 2, seconds=600, moderator="mia", reason="too many links"),
        Removal("unban", "bob", NOON + 2, moderator="mia"),
        Removal("ban", "cy", NOON + 2, moderator="mia"),
        Removal("delete", "duck", NOON + 2, text="waddles", moderator="mia"),
    ]
    assert (set(got.channels), got.log.category, got.clock) == ({"pond"}, "Pond Life (2019)", (1.0, True))


def test_chatterino(tmp_path):
    got = read(tmp_path, CHATTERINO, "Pond-2024-09-02.log")
    assert got.said == [("ann", "hello: all"), ("duck", "quack"), ("old", "two spaces")]
    assert got.removals == [
        Removal("timeout", "ann", NOON + 1, seconds=5400),
        Removal("ban", "duck", NOON + 1),
        Removal("delete", "old", NOON + 1, text="two spa"),
        Removal("timeout", "ann", NOON + 2, seconds=600, moderator="mia", reason="too loud"),
        Removal("ban", "duck", NOON + 2, moderator="mia"),
        Removal("delete", "old", NOON + 2, text="two spaces", moderator="mia"),
        Removal("unban", "ann", NOON + 2, moderator="mia"),
    ]
    assert set(got.channels) == {"pond"}


def test_justlog_and_rustlog(tmp_path):
    got = read(tmp_path, JUSTLOG)
    assert got.events == [
        Message("ann", "ann has been banned", NOON),
        Removal("timeout", "ann", NOON + 1, seconds=30),
        Removal("ban", "bob", NOON + 2),
    ]
    assert got.channels == ["pond", "pond", "lake"]
    rustlog = "[2024-09-02 12:00:00] #pond ann: {} has been banned\r\n"
    got = read(tmp_path, rustlog.format("bob") + rustlog.format("ann"))
    assert got.events == [Message("ann", "bob has been banned", NOON), Removal("ban", "ann", NOON)]


def test_irc(tmp_path):
    got = read(tmp_path, IRC)
    held = ("moderator", "subscriber")
    assert got.events == [
        Message("ann", "@bob 🦆 Quack Quack", NOON + 0.25, "m1", "11", held, "bob", True, ("Quack",)),
        Message("bob", "a year!", NOON + 1),
        Removal("timeout", "ann", NOON + 2, author_id="11", seconds=60),
        Removal("ban", "bob", NOON + 2),
        Removal("delete", "ann", NOON + 2, message_id="m1", text="hi"),
    ]
    assert (set(got.channels), got.clock) == ({"pond"}, (0.001, True))


def test_one_line_of_irc():
    line = parse_line(privmsg("hi :)", r"note=a\\s\sb\:c\;room-id=1;source-room-id=2"))
    assert (line.tags["note"], line.channel, line.foreign) == (r"a\s b;c", "pond", True)
    assert to_event(line, 5.0) == Message("ann", "hi :)", 5.0, roles=("shared_chat",))
    ping = parse_line("PING :tmi.twitch.tv")
    assert (ping.command, ping.text, to_event(ping)) == ("PING", "tmi.twitch.tv", None)


def test_shared_chat_gives_each_message_once(tmp_path):
    def copy(source, room):
        tags = f"id={source}{room};room-id={room};source-id={source}1;source-room-id=1"
        return privmsg(source, tags, channel=f"room{room}")

    deletion = "@login=ann;target-msg-id=a1 :tmi.twitch.tv CLEARMSG #room1 :a\r\n"
    got = read(tmp_path, copy("a", 2) + copy("a", 1) + copy("b", 2) + copy("b", 1) + deletion)
    assert got.said == [("ann", "a"), ("ann", "b")]
    assert (got.channels, got.removals[0].message_id) == (["room2", "room1", "room2"], "a2")


@pytest.mark.parametrize(
    "content",
    [
        "[12:00:00] <bob> hi\r[12:00:00] BAN: ann\n[12:00:00] <cy> a\n[12:00:00] <cy> b\n",
        "[12:00:00] <bob> hi\u2028[12:00:00] BAN: ann\n",
        "<bob> MOD_ACTION: mia (ban ann)\n",
        privmsg(":tmi.twitch.tv CLEARCHAT #pond :ann"),
        "[12:00:00] bob: ann has been permanently banned.\n",
        "[12:00:00] bob: bob has been permanently banned.\n",
        "[12:00:00] bob: A message from ann was deleted: hi\n",
        "[12:00:00] bob: mia banned ann.\n",
        "[12:00:00] bob: bob banned again\n",
        "[12:00:00]  bob: bob banned ann.\n",
        "[12:00:00] bob: bob banned ann.\n[12:00:09] cy has been timed out for 5s. \n",
        "bob: bob banned ann.\n",
    ],
)
def test_a_typed_action_is_chat(tmp_path, content):
    got = read(tmp_path, content)
    assert isinstance(got.events[0], Message)
    assert {removal.author for removal in got.removals} <= {"cy"}


def test_a_deleted_text_cannot_add_an_entry(tmp_path):
    got = read(tmp_path, "<bob> hi), ann (bye\n<cy> no\nDELETED: bob (hi), ann (bye), cy (no)\n")
    assert [(found.author, found.text) for found in got.removals] == [("bob", "hi), ann (bye"), ("cy", "no")]


@pytest.mark.parametrize(
    ("stamps", "steps", "tick"),
    [
        (["23:59:58", "00:00:01", "23:59:59", "00:00:02"], [3, -2, 3], 1),
        (["14:00:05", "14:00:03", "09:00:03"], [-2, 19 * 3600], 1),
        (["02:59:59", "02:00:01"], [-3598], 1),
        (["11:59 PM", "12:01 AM", "12:01 pm"], [120, 12 * 3600], 60),
        (["11:59:59", "12:00:00", "12:59:59", "1:00:00", "9:00:00"], [1, 3599, 1, 8 * 3600], 1),
        (["23:59:59.500", "00:00:00.250"], [0.75], 0.001),
        (["23:59:59", "24:00:01", "25:00:01"], [2, 3600], 1),
        (["2024-12-31 23:59:59", "2025-01-01 00:00:01"], [2], 1),
        (["02/09/2024 23:59:59", "03/09/2024 00:00:01"], [2], 1),
    ],
)
def test_clocks(tmp_path, stamps, steps, tick):
    for line in ("[{}] <ann> hi\n", "[{}] ann: hi\n", "[{}] #pond ann: hi\n", "[{}] " + privmsg("hi")):
        got = read(tmp_path, "".join(map(line.format, stamps)))
        assert [after - before for before, after in zip(got.times, got.times[1:], strict=False)] == steps
        assert got.clock == (tick, len(stamps[0]) > 15)


@pytest.mark.parametrize("stamp", ["12:00:00", "12:00 PM", "02/09/2024 12:00", "9/2 12:00:00"])
def test_each_header_sets_the_date(tmp_path, stamp):
    before = (
        "# Log started: 2024-08-30 23:59:00 +0000\n[00:00:30] <ann> hi\n# Log closed: 2024-08-31 01:00:00"
    )
    got = read(tmp_path, f"{before}# Log started: 2024-09-02 11:58:00 +0000\n[{stamp}] <ann> hi\n")
    assert got.times == [unix("2024-08-31T00:00:30"), NOON]


def test_a_header_settles_a_clock_with_no_am_or_pm(tmp_path):
    got = read(tmp_path, "# Log started: 2024-09-02 15:00:00 +0000\n[03:00:05] <ann> hi\n")
    assert got.times == [NOON + 3 * 3600 + 5]


@pytest.mark.parametrize(
    "content",
    [
        "<ann> a\n<bob> b\nBAN: bob\n<ann> c\n",
        "# Start logging at 2024-09-02 12:00:00\nann: a\nbob: b\nbob has been permanently banned.\nann: c",
        "ann: a\nbob: b\nbob has been permanently banned.\nann: c\n",
        privmsg("a") + privmsg("b", nick="bob") + ":tmi.twitch.tv CLEARCHAT #pond :bob\n" + privmsg("c"),
    ],
)
def test_with_no_stamps_a_message_takes_a_second(tmp_path, content):
    got = read(tmp_path, content)
    assert (got.times, got.clock) == ([0, 1, 1, 2], (None, False))
    assert got.said == [("ann", "a"), ("bob", "b"), ("ann", "c")]


def test_a_line_with_no_stamp_among_others_takes_its_neighbours(tmp_path):
    got = read(tmp_path, privmsg("a") + privmsg("b", "tmi-sent-ts=1725278400000") + privmsg("c"))
    assert (got.times, got.clock) == ([NOON] * 3, (0.001, True))


@pytest.mark.parametrize("format", LINE_LOGS)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\r\n", "\n").replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\n\n").encode(),
    ],
)
def test_every_way_of_saving_reads_the_same(tmp_path, monkeypatch, format, save):
    clean = read(tmp_path, LINE_LOGS[format])
    got = read(tmp_path, content := save(LINE_LOGS[format]), "room.csv")
    assert (got.log.format, got.events, got.log.problems, got.share) == (format, clean.events, [], 1)
    assert is_log(tmp_path / "room.csv")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read_path("-").events == clean.events


@pytest.mark.parametrize("format", LINE_LOGS)
def test_unreadable_lines_are_counted_and_cost_nothing_else(tmp_path, format):
    lines = LINE_LOGS[format].encode().splitlines(keepends=True)
    broken = [b"what \x81\xff is this\n", b"[99:99:99] <ann> hi\n", b"x" * 200_000 + b"\n"]
    got = read(tmp_path, b"".join([*lines[:2], *broken, *lines[2:]]))
    assert got.events == read(tmp_path, LINE_LOGS[format]).events
    assert [problem.partition(":")[0] for problem in got.log.problems] == ["line 3", "line 4", "line 5"]
    assert got.log.unreadable == 3


def test_only_the_first_problems_are_kept(tmp_path):
    got = read(tmp_path, CHATTY + "[14:00:05] <ann\n" * 50)
    assert (got.log.unreadable, len(got.log.problems)) == (50, 5)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gzip.compress(b"[12:00:00] <ann> hi\n" * 1_000_000), "gzip bomb"),
        (lambda: gzip.compress(CHATTY.encode())[:-20], "cut short"),
        (lambda: b"\x1f\x8b" + bytes(50), "damaged"),
        (lambda: CHATTY.encode() + b"a " * MAX_ROW_CHARACTERS, "line 19 is over"),
        (lambda: b"", "is empty.*Chatty"),
        (lambda: b"Dear Ann,\nthe ducks are well.\nYours, Bob\n", "not a chat log.*Twitch IRC, Chatty"),
        (lambda: bytes(range(256)) * 9, "Twitch IRC, Chatty"),
        (lambda: b'{"name": "pond", "depth": 3}', "no text column.*Twitch IRC, Chatty"),
    ],
)
def test_refusals_name_their_cause(tmp_path, make, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, make())


@pytest.mark.parametrize(
    "content", ["ann: hi\nbob: ho\n", "hello\nthere\n", "time,author,text\n12:00:00,ann,hi: all\n", ""]
)
def test_tables_and_plain_lines_are_not_logs_proper(tmp_path, content):
    (tmp_path / "a.log").write_text(content)
    assert not is_log(tmp_path / "a.log")
    assert not is_log(tmp_path / "missing.log")
