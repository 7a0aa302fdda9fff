"""JSON exports and plain tables as chat logs, and damaged copies of every format."""

import datetime
import gzip
import io
import json
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from test_logs import LINE_LOGS, NOON, read, read_path
from test_tables import workbook

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs import is_log

MICROSECONDS = int(NOON) * 10**6
COMMENTS = [
    {
        "_id": "c1",
        "created_at": "2025-01-01T00:00:00Z",
        "content_offset_seconds": 4,
        "commenter": {"_id": 11, "name": "ann", "display_name": "あん"},
        "message": {
            "body": "hi Quack",
            "fragments": [
                {"text": "hi ", "emoticon": None},
                {"text": "Quack", "emoticon": {"emoticon_id": "7"}},
            ],
            "user_badges": [{"_id": "vip", "version": "1"}],
        },
    },
    {"commenter": {"name": "bob"}, "message": {"body": "Bob subscribed at Tier 1. "}},
    {"commenter": None, "message": {"body": "lost"}},
]
VIDEO = {"streamer": {"name": "Pond", "id": 1}, "video": {"game": "Ducks"}, "comments": COMMENTS}
DOWNLOADED = [
    {
        "message_id": "m1",
        "message": "hi Quack",
        "message_type": "text_message",
        "timestamp": MICROSECONDS,
        "time_in_seconds": 10,
        "author": {
            "id": "11",
            "name": "ann",
            "badges": [{"title": "Member (2 months)"}, {"name": "moderator"}],
        },
        "emotes": [{"name": "Quack"}],
        "in_reply_to": {"author": {"name": "bob"}},
        "is_first_message": False,
    },
    {"message_type": "ticker_paid_message_item", "message": "hi Quack", "author": {"name": "ann"}},
    {"message_type": "viewer_engagement_message", "message": "Welcome to live chat"},
    {"message_type": "ban_user", "banned_user": "ann", "ban_duration": 60, "time_in_seconds": 12},
    {"message_type": "ban_user", "target_message_id": "m1"},
    {"message_type": "ban_user", "author": {"id": "11"}},
    {"message_type": "delete_message", "author": {"name": "ann"}, "message": "hi", "target_message_id": "m1"},
    {"message_type": "deleted_message", "message": "[message retracted]", "target_message_id": "m1"},
]
RENDERED = {
    "id": "y1",
    "timestampUsec": str(MICROSECONDS),
    "authorName": {"simpleText": "Ann B"},
    "authorExternalChannelId": "UC1",
    "authorBadges": [
        {"liveChatAuthorBadgeRenderer": {"icon": {"iconType": "OWNER"}}},
        {"liveChatAuthorBadgeRenderer": {"customThumbnail": {"thumbnails": []}}},
    ],
    "message": {
        "runs": [
            {"text": "hi "},
            {"emoji": {"emojiId": "🦆", "shortcuts": [":duck:"]}},
            {"emoji": {"emojiId": "UC1/a", "shortcuts": [":_quack:"], "isCustomEmoji": True}},
        ]
    },
}
LIVE_CHAT = [
    {"replayChatItemAction": {"actions": [action]}, "videoOffsetTimeMsec": str(offset), "isLive": True}
    for offset, action in [
        (-2000, {"addChatItemAction": {"item": {"liveChatPaidMessageRenderer": RENDERED}}}),
        (-1000, {"addChatItemAction": {"item": {"liveChatPlaceholderItemRenderer": {"id": "y2"}}}}),
        (0, {"removeChatItemAction": {"targetItemId": "y1"}}),
        (1000, {"markChatItemsByAuthorAsDeletedAction": {"externalChannelId": "UC1"}}),
    ]
]
DISCORD = {
    "guild": {"id": "1", "name": "Birds"},
    "channel": {"id": "2", "category": "Text", "name": "Pond"},
    "messages": [
        {"id": "d1", "type": "GuildMemberJoin", "content": "Joined the server.", "author": {"name": "ann"}},
        {
            "id": "d2",
            "type": "Reply",
            "timestamp": "2024-09-02T14:00:00.25+02:00",
            "content": "hi\n:quack:",
            "author": {
                "id": "9",
                "name": "bob",
                "isBot": True,
                "roles": [{"name": "Mods"}, {"name": "Member"}],
            },
            "reference": {"messageId": "d1"},
            "inlineEmojis": [{"id": "5", "name": "quack"}],
        },
        {"id": "d3", "type": "Default", "content": "", "author": {"name": "ann"}, "attachments": [{}]},
    ],
}
TABLE = "Time,User Name,Message,Channel,Roles,Moderated\n1.5,ann,hi,#Pond,VIP; mod,no\n3,bob,boo,lake,,YES\n"


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def timed(*stamps, column="time"):
    return f"{column};author;text\n" + "".join(f"{stamp};ann;hi\n" for stamp in stamps)


@pytest.mark.parametrize("indent", [None, 2])
def test_twitch_downloader(tmp_path, indent):
    got = read(tmp_path, json.dumps(VIDEO, indent=indent)[:-1] + ', "embeddedData": never read')
    assert got.events == [Message("ann", "hi Quack", 4, "c1", "11", ("vip",), emotes=("Quack",))]
    assert (got.channels, got.log.category, got.clock) == (["pond"], "Ducks", (1, False))
    assert got.log.problems == ["item 3: the comment has no commenter or no text"]


def test_the_older_shape_names_its_channel_last(tmp_path):
    content = json.dumps({"comments": COMMENTS[:1] * 1000, "video": {"user_name": "Pond"}})
    assert read(tmp_path, gzip.compress(content.encode())).channels == ["pond"] * 1000


def array_of_lines(records):
    return "[\n" + ",\n".join(map(json.dumps, records)) + "\n]"


@pytest.mark.parametrize("save", [json.dumps, lines, array_of_lines])
def test_chat_downloader(tmp_path, save):
    got = read(tmp_path, save(DOWNLOADED))
    assert got.events == [
        Message("ann", "hi Quack", NOON, "m1", "11", ("moderator", "subscriber"), "bob", False, ("Quack",)),
        Removal("timeout", "ann", NOON + 2, seconds=60),
        Removal("delete", None, NOON + 2, message_id="m1"),
        Removal("ban", None, NOON + 2, author_id="11"),
        Removal("delete", "ann", NOON + 2, message_id="m1", text="hi"),
    ]
    assert (got.log.format, got.log.unreadable) == ("chat-downloader", 0)


def test_yt_dlp(tmp_path):
    got = read(tmp_path, lines(LIVE_CHAT) + '{"replayChatItemAc', "Pond.live_chat.json")
    assert got.events == [
        Message(
            "Ann B", "hi 🦆:_quack:", NOON, "y1", "UC1", ("broadcaster", "subscriber"), emotes=(":_quack:",)
        ),
        Removal("delete", None, NOON + 2, message_id="y1"),
        Removal("ban", None, NOON + 3, author_id="UC1"),
    ]
    assert (got.channels[0], got.log.problems) == ("pond", ["line 5: not valid JSON (Unterminated string)"])


def test_json_lines_may_start_in_the_middle_of_one(tmp_path):
    got = read(tmp_path, lines(LIVE_CHAT[:1] * 2)[30:])
    assert (len(got.said), got.log.unreadable) == (1, 1)


def test_discord(tmp_path):
    got = read(tmp_path, json.dumps(DISCORD, indent=2))
    held = ("moderator", "bot")
    assert got.events == [
        Message("bob", "hi\n:quack:", NOON + 0.25, "d2", "9", held, "ann", None, (":quack:",))
    ]
    assert (got.channels, got.log.category, got.log.unreadable) == (["pond"], None, 0)
    assert is_log(tmp_path / "room.log")


@pytest.mark.parametrize("save", [str.encode, lambda text: gzip.compress(text.encode())])
def test_a_table(tmp_path, save):
    got = read(tmp_path, save(TABLE + "soon,cy,hi,lake,,\n4,cy,hi,lake,,maybe\n"))
    assert got.events == [
        Message("ann", "hi", 1.5, roles=("moderator", "vip")),
        Message("bob", "boo", 3, id="row 3"),
        Removal("delete", "bob", None, message_id="row 3"),
    ]
    assert (got.channels, got.clock) == (["pond", "lake", "lake"], (0.001, False))
    assert got.log.problems == ["row 4: 'soon' is not a time", "row 5: moderated is 'maybe', not yes or no"]


def test_a_replay_reads_back(tmp_path):
    row = {"author": "ann", "text": "bob: hi", "time": NOON, "channel": "pond", "risk": 0.1, "spans": []}
    got = read(tmp_path, lines([row | {"moderated": False}, row | {"moderated": True}]), "out.jsonl")
    assert (got.times, got.channels, got.clock) == ([NOON, NOON, None], ["pond"] * 3, (1, True))
    assert not is_log(tmp_path / "out.jsonl")


def test_rows_with_no_author_or_time_are_kept_apart(tmp_path):
    got = read(tmp_path, "comment\nann: hi\nbob: hi\n", "a.csv")
    assert got.events == [Message("row 2", "ann: hi", 0), Message("row 3", "bob: hi", 1)]


@pytest.mark.parametrize(
    "stamp",
    [
        *("1725278400", "1725278400000", "1725278400000000", "1725278400000000000", "1,725,278,400"),
        *(
            "2024-09-02T12:00:00Z",
            "2024-09-02T17:30:00.000+05:30",
            "2024-09-02 12:00:00 UTC",
            "2024/9/2 12:00",
        ),
        *("02.09.2024 12:00", "2-Sep-24 12:00", "Sep 2, 2024 12:00:00 PM", "2024年9月2日 12:00"),
        *(
            "Monday, September 2, 2024 at 12:00 p.m.",
            "Mon Sep  2 12:00:00 2024",
            "Mon, 02 Sep 2024 08:00:00 -0400",
        ),
    ],
)
def test_spellings_of_one_moment(tmp_path, stamp):
    got = read(tmp_path, timed(stamp), "a.csv")
    assert (got.times, got.log.dated) == ([NOON], True)


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        (["0", "1,5", "", "1.234,5"], [0, 1.5, 1.5, 1234.5]),
        (["5E-01", "1.234", "999", "1,234"], [0.5, 1.234, 999, 1234]),
        (["999", "1.000", "1.001"], [999, 1000, 1001]),
        (["5000.5", "1.234"], [5000.5, 1.234]),
        (["0:00:05", "1:02:03", "26:00:00"], [5, 3723, 93600]),
        (["-0:05", "1:41", "1:00:00"], [-5, 101, 3600]),
        (["23:59", "0:01"], [86340, 86460]),
        (["45537.5", "45537.500011574"], [NOON, NOON + 1]),
        (["2/9/2024 12:00", *["3/9/2024 12:00"] * 300, "13/9/2024 12:00"], [NOON]),
        (["9/2/24 12:00 PM", "9/13/24 12:00 PM"], [NOON]),
        (["9/2/2024 12:00", "9/2/2024 23:59", "9/3/2024 0:01"], [NOON]),
        (["9/9/2024 12:00"], [NOON + 7 * 86400]),
    ],
)
def test_times_are_settled_from_the_data(monkeypatch, stamps, times):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(timed(*stamps).encode())))
    got = read_path("-")
    assert (got.times[: len(times)], len(got.times)) == (times, len(stamps))


@pytest.mark.parametrize(
    ("stamp", "cause"),
    [
        ("02/09/2024 12:00", "'02/09/2024' may have the day or the month first.*YYYY-MM-DD"),
        ("1.72528E+12", "row 2.*a spreadsheet has rounded it"),
        ("soon", "row 2: 'soon' is not a time"),
    ],
)
def test_times_that_cannot_be_settled_are_refused(tmp_path, stamp, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, timed(stamp), "a.csv")


@pytest.mark.parametrize("day", [datetime.date(2024, 9, 2), 45537])
def test_a_workbook_with_the_date_and_time_apart(tmp_path, day):
    rows = [["Chat export"], [], ["Date", "Time", "Text"], [day, datetime.time(12), 7]]
    assert read(tmp_path, workbook(Chat=rows), "a.xlsx").events == [Message("row 4", "7", NOON)]


EXPORTS = [VIDEO, DOWNLOADED, DISCORD, LIVE_CHAT, [{"time": 1, "author": "a", "text": "b", "roles": ["vip"]}]]
SAMPLES = [*LINE_LOGS.values(), *map(json.dumps, EXPORTS), lines(LIVE_CHAT), TABLE, timed("2/9/2024 1:00 PM")]
PIECES = [*'\n\r :[]<>#@;=\\,"(){}/-.09\0٣²', "9" * 5000, "1e999", "99:99", "BAN: ", "[0001-01-01 0:00] "]
seeded = settings(
    max_examples=300,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def read_or_refuse(folder, content):
    with suppress(InputError):
        got = read(folder, content)
        assert all(isinstance(event.time, float) for event in got.events if isinstance(event, Message))
    assert is_log(folder / "room.log") in (True, False)


@seeded
@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary() | st.sampled_from(PIECES).map(str.encode)),
        max_size=6,
    ),
    st.booleans(),
)
def test_no_bytes_raise_anything_but_an_input_error(tmp_path, sample, edits, packed):
    content = bytearray(
        gzip.compress(sample.encode(), mtime=0) if packed and len(edits) < 2 else sample.encode()
    )
    for share, length, piece in edits:
        place = int(share * len(content))
        content[place : place + length] = piece
    read_or_refuse(tmp_path, bytes(content))


@seeded
@given(
    st.sampled_from(EXPORTS),
    st.randoms(use_true_random=True),
    st.sampled_from([None, True, -1, 10**400, float("nan"), "", "x", "\ud800", [], [1], [[]], {}, {"a": {}}]),
)
def test_no_value_in_an_export_raises_anything_but_an_input_error(tmp_path, export, random, odd):
    def spoiled(value):
        if random.random() < 0.08:
            return odd
        if isinstance(value, dict):
            return {key: spoiled(inner) for key, inner in value.items()}
        return list(map(spoiled, value)) if isinstance(value, list) else value

    read_or_refuse(tmp_path, json.dumps(spoiled(export)))
