"""`comity replay`, run as a moderator runs it. Flags come from terms and signals, which need no model."""

import errno
import json
import re
import subprocess
import sys
from functools import partial
from importlib.resources import files as files_of
from pathlib import Path

import openpyxl
import pytest
from test_scan import OUTPUTS, files, json_lines, load, save

from comity import Message, Moderator
from comity.chat import learned
from comity.chat.verdict import Wave
from comity.readers.logs import open_log
from comity.replaying import agreement, playback, waves
from comity.replaying.timeline import MOST_BINS
from comity.rules.norms import GROUPS
from comity.scanning import excel

EXAMPLE = Path(__file__).parents[1] / "examples" / "chat.log"
RULES = """
[norms.repetition]
[[terms]]
text = "turnip"
norm = "spoiler"
action = "timeout 10m"
"""
CHAT = """# Log started: 2026-03-14 23:59:00 +0000
[23:59:01] <ann> good evening
[23:59:02] <bob> it was the turnip
[23:59:02] BAN: bob (10s)
[23:59:10] <cat> the turnip did it
[23:59:30] BAN: cat (600s)
[23:59:31] BAN: cat, cat
[23:59:40] <dan> what a lovely view
[23:59:40] BAN: dan (10s)
[23:59:50] <eve> thanks for the stream
[23:59:55] <fay> a turnip, I knew it
[00:00:05] DELETED: eve (thanks for the stream)
[00:00:10] <gus> hello there
[00:00:15] BAN: gus
[00:00:20] BAN: nobody, nobody
[00:00:21] BAN: nobody
[00:30:00] <ann> good night
[00:30:01] MOD_ACTION: mod_one (unban gus)
"""
NOON = 1_773_489_600
HOSTILE = "turnip <script>alert(1)</script> \x1b[2J \x9b \u202e [blink]x[/blink]"


@pytest.fixture
def replay(comity):
    """Run the command in a folder that holds `pond.log` and `rules.toml`."""
    save("pond.log", CHAT)
    save("rules.toml", RULES)
    return partial(comity, "replay", "--rules", "rules.toml", "--effort", "fast")


def summary(replay, log="pond.log", *options):
    return json.loads(replay(log, "--json", *options).out)


def report(replay, records):
    save("chat.jsonl", records)
    assert replay("chat.jsonl", "--report", "report.html").code == 0
    return Path("report.html").read_text(encoding="utf-8")


def hellos(times, **more):
    return [{"author": f"u{n}", "text": "hello", "time": time, **more} for n, time in enumerate(times)]


def test_a_json_line_is_the_message_its_fate_and_its_verdict(replay):
    result = replay("pond.log", "-o", "-")
    rows = json_lines(result.out)
    verdict = Moderator().channel("pond").check(Message("ann", "hi"))
    own = ["channel", "author", "text", "time", "moderated", "moderated_by"]
    assert list(rows[0]) == [*own, *verdict.to_dict()]
    assert [rows[0][key] for key in own] == ["pond", "ann", "good evening", 1_773_532_741, False, None]
    assert [(row["author"], row["flagged"], row["moderated_by"]) for row in rows[1:]] == [
        ("bob", True, "bot"),
        ("cat", True, "person"),
        ("dan", False, "bot"),
        ("eve", False, "person"),
        ("fay", True, None),
        ("gus", False, "person"),
        ("ann", False, None),
    ]
    assert "8 messages in #pond" in result.err


@pytest.mark.parametrize("out", OUTPUTS)
def test_every_output_has_a_row_for_each_message(replay, out):
    assert out in replay("pond.log", "-o", out).out
    rows = load(out)
    assert [row["author"] for row in rows] == ["ann", "bob", "cat", "dan", "eve", "fay", "gus", "ann"]
    assert (rows[1]["action"], int(rows[1]["seconds"]), rows[1]["moderated_by"]) == ("timeout", 600, "bot")
    assert rows[1]["moderated"] in (True, "true")
    assert "json" in out or rows[-1]["when"] == "2026-03-15 00:30:00"
    assert files() == sorted([out, "pond.log", "rules.toml"])


@pytest.mark.parametrize("out", OUTPUTS)
def test_a_log_with_no_messages_gives_no_rows(replay, out):
    save("pond.log", "# Log started: 2026-03-14 23:59:00 +0000\n[23:59:02] BAN: bob (10s)\n")
    result = replay("pond.log", "-o", out, "--report", "report.html")
    assert (result.code, load(out)) == (0, [])
    assert "No removal matched a message" in result.out


def test_a_piped_log_with_no_timestamps_has_no_times(replay):
    result = replay("-", "-o", "-", "--json", piped="id,author,text\n7,ann,hello\n8,bob,hi\n")
    assert [(row["id"], row["time"]) for row in json_lines(result.out)] == [("7", None), ("8", None)]
    found = json.loads(result.err)
    assert (found["start"], found["end"]) == (None, None)
    assert "no removals" in found["agreement"]["note"]


@pytest.mark.parametrize("reversible", [10_000, 1])
def test_agreement_keeps_bots_and_people_apart(replay, monkeypatch, reversible):
    monkeypatch.setattr(agreement, "_REVERSIBLE", reversible)
    monkeypatch.setattr(playback, "_BATCH_EVENTS", 1)
    assert summary(replay)["agreement"] == {
        "bot": {"removed_and_flagged": 1, "removed_and_missed": 1},
        "person": {"removed_and_flagged": 1, "removed_and_missed": 1},
        "flagged_and_left": 1,
        "reversed": 1,
        "unmatched": 1,
        "note": None,
    }


@pytest.mark.parametrize(
    ("ban", "late", "fates"),
    [
        ("[12:00:30] BAN: bob (600s)", "[12:00:30]", [None, None, "bot"]),
        ("[12:00:30] BAN: bob", "[12:00:31]", [None, None, "bot"]),
        ("[12:00:30] BAN: bob (1s)", "[12:00:31]", ["person", None, None]),
        ("[12:00:30] BAN: bob (10s)", "[12:00:45]", ["person", None, None]),
    ],
)
def test_a_ban_that_overtakes_its_message_is_not_laid_on_an_earlier_one(replay, ban, late, fates):
    save("pond.log", f"[12:00:00] <bob> hello\n{ban}\n{late} <ann> hi\n{late} <bob> turnip\n")
    assert [row["moderated_by"] for row in json_lines(replay("pond.log", "-o", "-").out)] == fates


def test_the_summary_counts_norms_rules_and_actions(replay):
    found = summary(replay)
    assert (found["format"], found["messages"], found["end"] - found["start"]) == ("Chatty", 8, 1859)
    assert found["channels"] == {"pond": {"messages": 8, "flagged": 3, "removed": 5}}
    assert list(found["groups"]) == list(GROUPS)
    off = dict.fromkeys(GROUPS["inappropriate"])
    assert found["groups"]["inappropriate"] == {"flagged": 3, "norms": off | {"spoiler": 3}}
    assert (found["terms"], found["actions"]) == ({"turnip": 3}, {"timeout 10m": 3})
    printed = replay("pond.log").out
    for fact in ("23:59:01 to 2026-03-15 00:30:00 UTC", "spoiler 3", "nsfw off", "1 flagged, 1 missed"):
        assert fact in printed


def test_a_wave_is_one_entry_with_its_earlier_messages(replay):
    text = "come and join us all over at our brand new home"
    names = [f"guest{n}" for n in (*range(8), 0)]
    save("chat.jsonl", [{"author": name, "text": f"{text} {n}", "time": n} for n, name in enumerate(names)])
    found = summary(replay, "chat.jsonl")
    (wave,) = found["waves"]
    assert (wave["accounts"], wave["messages"], wave["authors"]) == (8, 9, names[:8])
    assert (wave["start"], wave["end"], wave["text"]) == (0, 8, f"{text} 0")
    assert 0 < found["signals"]["waves"] < 9


def test_of_many_waves_all_are_counted_and_the_largest_listed(monkeypatch):
    monkeypatch.setattr(waves, "WAVES_LISTED", 2)
    found = waves.Waves()
    for number, size in enumerate([3, 9, *[2] * 30, 7]):
        earlier = tuple(Message(f"u{n}", "hi") for n in range(size - 1))
        found.add("pond", Wave(str(number), earlier), Message("last", "hi"))
    assert (found.count, [entry.accounts for entry in found.largest()]) == (33, [9, 7])


def test_unreadable_lines_are_counted_and_the_first_named(replay):
    save("pond.log", CHAT + "scrambled\n" * 7)
    found = summary(replay)
    assert (found["messages"], found["unreadable"], len(found["first_unreadable"])) == (8, 7, 5)
    assert "line 19" in replay("pond.log").out


@pytest.mark.parametrize("out", ["out.jsonl", "out.parquet", "out.xlsx"])
def test_a_message_over_the_limit_is_marked_and_the_replay_goes_on(replay, out):
    save(
        "chat.jsonl",
        [{"author": "ann", "text": "turnip " + "é" * 500_000, "moderated": 1}, {"text": "turnip"}],
    )
    found = summary(replay, "chat.jsonl", "-o", out, "--report", "report.html")
    assert (found["too_long"], found["first_too_long"], found["flagged"]) == (1, ["message 1, from ann"], 1)
    long, short = load(out)
    assert (long["flagged"], long["moderated"], short["flagged"]) == (None, True, True)
    assert "1 MB" in long["error"]
    with open_log("chat.jsonl") as log:
        assert [row.line.message.text for row in playback.play(log, Moderator(effort="fast"))] == ["turnip"]


def test_a_workbook_takes_what_is_past_excels_limits(replay, monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 2)
    save("chat.jsonl", [{"text": text} for text in ("one", "two", "three", "🙂" * 20_000)])
    replay("chat.jsonl", "-o", "out.xlsx")
    sheets = [[cell.value for cell in sheet["C"]] for sheet in openpyxl.load_workbook("out.xlsx")]
    assert sheets == [["text", "one", "two"], ["text", "three", "🙂" * 16_383 + "…"]]


def test_each_message_is_judged_in_the_category_of_its_time(replay, monkeypatch):
    seen, newest_input = [], learned.newest_input

    def spy(judge, window, category):
        seen.append(category)
        return newest_input(judge, window, category)

    monkeypatch.setattr(learned, "newest_input", spy)
    save("pond.log", "".join(f"[20:00:00] ~Hi ({name})~\n[20:00:01] <ann> hi\n" for name in ("Chess", "Art")))
    replay("pond.log")
    assert summary(replay, "pond.log", "--category", "Music")["category"] == "Music"
    assert seen == ["Chess", "Art", "Music", "Music"]


def test_chat_stays_inert_in_the_terminal_and_in_a_spreadsheet(replay):
    save("chat.jsonl", [{"channel": "\x1b[1mx", "author": "=cmd\x1b[2J", "text": f"@{HOSTILE}"}])
    listing = replay("chat.jsonl", "--show", "-o", "out.csv").out
    assert "\\x1b[2J \\x9b \\u202e [blink]x[/blink]" in listing
    assert "spoiler: the term turnip -> timeout 10m" in listing
    assert not re.search("[\x1b\x9b\u202e]", listing + replay("chat.jsonl", "--json").out)
    (row,) = load("out.csv")
    assert (row["author"][:2], row["text"][:2]) == ("'=", "'@")


def test_the_report_is_self_contained_and_escaped(replay):
    records = [{"channel": f"<i>{n % 2}", "author": f"<i>{n}", "text": HOSTILE} for n in range(12)]
    page = report(replay, records)
    for present in ("default-src 'none'", "<svg", "turnip</mark>", "the term turnip", "script&gt;", "Waves"):
        assert present in page
    for absent in ("<script", "<i>", "http:", "https:", "src=", "\x1b", "\x9b", "\u202e"):
        assert absent not in page


def test_the_report_shows_each_disagreement_but_no_reversed_one(replay):
    replay("pond.log", "--report", "report.html")
    cards = Path("report.html").read_text(encoding="utf-8").partition("Against the real")[2].split("<h3>")[1:]
    assert {card.partition(" <")[0]: re.findall(r'"author">(\w+)', card) for card in cards} == {
        "Removed by a person and missed": ["eve"],
        "Removed by a bot and missed": ["dan"],
        "Flagged and left": ["fay"],
    }


@pytest.mark.parametrize(
    ("times", "bar", "label", "breaks"),
    [
        (range(NOON, NOON + 600), "5 s", "12:02", False),
        (range(NOON + 39_600, NOON + 46_800, 10), "1 min", "2026-03-15", False),
        ([NOON + day * 86_400 + 60 * n for day in (0, 3) for n in range(200)], "5 min", "2026-03-17", True),
        ([5, *range(NOON, NOON + 600)], "10 s", "1970-01-01", True),
        (range(NOON, NOON + 900 * 86_400, 86_400), "8 d", "2027-", False),
        (range(84_600, 88_200, 10), "30 s", "+1d", False),
    ],
    ids=["minutes", "midnight", "two streams", "a stray date", "years", "no date"],
)
def test_the_timeline_fits_any_span(replay, times, bar, label, breaks):
    page = report(replay, hellos(times))
    counts = re.findall(r'class="bar messages".*?: (\d+)</title>', page)
    assert len(counts) <= MOST_BINS
    assert sum(map(int, counts)) == len(times)
    assert f"A bar is {bar}." in page
    assert any(text.startswith(label) for text in re.findall(r'class="time"[^>]*>([^<]*)', page))
    assert ('class="break"' in page) is breaks


def test_with_no_timestamps_the_timeline_counts_messages(replay):
    page = report(replay, [{"text": "turnip" if n == 299 else "hello"} for n in range(300)])
    assert "A bar is 5 messages." in page
    assert "message 296 to 300: 1<" in page


def test_the_example_log_is_the_one_that_the_demo_plays():
    assert EXAMPLE.read_bytes() == files_of("comity").joinpath("server/console/example.log").read_bytes()


def test_the_example_shows_what_a_replay_finds(comity):
    found = json.loads(comity("replay", EXAMPLE, "--json", "--report", "report.html").out)
    assert (found["rules"], found["unreadable"], list(found["channels"])) == ("twitch", 0, ["examplefox"])
    assert [(wave["accounts"], wave["messages"]) for wave in found["waves"]] == [(12, 13)]
    assert all(found["agreement"][who]["removed_and_flagged"] for who in ("bot", "person"))
    page = Path("report.html").read_text(encoding="utf-8")
    assert re.findall(r'"author">(\w+)', page)[0] == "quiet_one"
    assert "myself</mark>" in page or "hurt</mark>" in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("chat.csv -o chat.csv", "is the input file"),
        ("chat.csv --report link.html", "is the input file"),
        ("chat.csv -o out.pdf", "Cannot tell the format"),
        ("chat.csv -o - --show", "standard output"),
        ("chat.csv --json --show", "standard output"),
        ("chat.csv -o out.csv --rules none.toml", "neither a file nor a preset"),
        ("missing.log -o out.csv", "missing.log"),
        ("essay.txt -o out.csv", "not a chat log"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing(replay, arguments, cause):
    save("chat.csv", "author,text\nann,hi\n")
    save("essay.txt", "It was a long day.\nThen it rained.\n")
    Path("link.html").hardlink_to("chat.csv")
    before = files()
    result = replay(*arguments.split())
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err
    assert files() == before


@pytest.mark.parametrize("out", ["out.jsonl", "out.parquet", "out.xlsx"])
@pytest.mark.parametrize(
    ("stop", "where", "code"),
    [(KeyboardInterrupt(), "add", 130), (OSError(errno.ENOSPC, "No space left on device"), "page", 1)],
    ids=["Ctrl-C", "full disk"],
)
def test_a_stopped_replay_leaves_the_old_files(replay, monkeypatch, out, stop, where, code):
    def fail(*_):
        raise stop

    monkeypatch.setattr(f"comity.replaying.report.Report.{where}", fail)
    for name in (out, "report.html"):
        save(name, "old")
    before = files()
    result = replay("pond.log", "-o", out, "--report", "report.html")
    assert (result.code, "No file was changed" in result.err, files()) == (code, True, before)
    assert Path(out).read_text() == Path("report.html").read_text() == "old"


@pytest.mark.parametrize("out", ["out.csv", "out.parquet"])
def test_a_write_that_really_fails_gives_a_message(replay, out):
    resource = pytest.importorskip("resource")
    save(out, "old")
    result = subprocess.run(
        [sys.executable, "-B", "-m", "comity", "replay", EXAMPLE, "--effort", "fast", "-o", out],
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, "Traceback" in result.stderr, Path(out).read_text()) == (1, False, "old")
    assert "No file was changed" in result.stderr
