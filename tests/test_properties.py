"""What holds for any input: spans, the lexicon, and readers that give rows or a refusal."""

import csv
import io
import json
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from test_fold import TEXTS
from test_tables import SAVED

from comity import InputError, Message, Moderator
from comity.chat.channel import Channel
from comity.chat.shape import shape_of
from comity.chat.window import WINDOW_SECONDS, Window
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term, spelling
from comity.message import Removal
from comity.readers.logs.irc_line import parse_line, to_event
from comity.readers.tables import open_table
from comity.readers.term_lists import read_terms
from comity.training.chat.events import as_logs, is_events, read_events

# FUZZ=5000 tries that many new examples in each test.
seeded = settings(
    max_examples=int(os.environ.get("FUZZ", 100)),
    derandomize="FUZZ" not in os.environ,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
RULES = """
preset = "twitch"
knowledge = ["zorp means what a lovely day", "blip is an emote that means yes", 'The streamer bans "parsnip"']
[signals.links]
[signals.details]
[[terms]]
text = "turnip"
[[patterns]]
regex = 'order \\d+x'
"""
MARKED = ["turnip", "TURN1P", "t u r n i p", "tu\u200brnip", "tυrnip", "parsnip", "order 66x"]
MARKED += ["0rd3r 66x", "https://shop.example.com/a", "ann@example.com"]
AROUND = ["zorp", "blip", "é", "e\u0301", "İ", "ß", "ﬁne", "😀", "\u200b", "\ud800", "\0", "g00d", "&amp;"]
WORDS = ["a", "b", "cc", "é", "7"]
MARKS = [*'\n\r\t ,;|"[]{}:\\\0\ufeff', "\\ud800", "9" * 5000, "1e999", "NaN", "null", "[" * 2000, "sep=\n"]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary() | st.sampled_from(MARKS).map(str.encode)),
    max_size=4,
)


def joined(pieces, gap=""):
    return st.lists(st.sampled_from(pieces), max_size=8).map(gap.join)


def damaged(path, sample, edits):
    content = bytearray(sample.encode() if isinstance(sample, str) else sample)
    for share, length, piece in edits:
        place = int(share * len(content))
        content[place : place + length] = piece
    path.write_bytes(content)
    return path


@pytest.fixture
def judge(tmp_path):
    (tmp_path / "rules.toml").write_text(RULES, encoding="utf-8")
    return Moderator(rules=tmp_path / "rules.toml", effort="fast")


@seeded
@given(
    st.sampled_from(["", "/me ", "  /me   ", "\x01ACTION "]),
    joined(AROUND, " "),
    st.sampled_from(MARKED),
    joined(AROUND, " "),
)
def test_a_span_in_chat_covers_just_what_was_written(judge, action, before, marked, after):
    start = f"{action}{before} well, "
    verdict = Channel("pond", judge).check(Message("ann", f"{start}{marked} then {after}", 0))
    assert (len(start), len(start + marked)) in [(span.start, span.end) for span in verdict.spans]


@seeded
@given(st.lists(TEXTS | st.sampled_from([*MARKED, *AROUND, "/me", "idiot"]), max_size=4).map(" ".join))
def test_spans_in_chat_lie_apart_inside_the_message(judge, text):
    spans = Channel("pond", judge).check(Message("ann", text, 0)).spans
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    assert edges == sorted(edges)
    assert all(span.start < span.end for span in spans)


STATED = ["means", "is an emote that means", "bans", "real name is", "goes by", "not", "spoilers", "allows"]


@seeded
@given(
    st.lists(st.sampled_from([*STATED, *AROUND, *"\"'.,(", "or", "ﷺ" * 20, "x" * 201]) | TEXTS, max_size=6)
)
def test_any_statement_can_be_learned_and_then_said(judge, words):
    channel = Channel("pond", judge)
    channel.learn(statement := " ".join(words))
    spans = channel.check(Message("ann", statement, 0)).spans
    assert all(0 <= span.start < span.end <= len(statement) for span in spans)


NAMES = st.sampled_from([None, "", "a", "A", "b"])
TIMES = st.sampled_from([0, 1, 100, 200])


@seeded
@given(
    st.lists(st.builds(Message, NAMES.filter(bool), st.sampled_from(WORDS), TIMES, NAMES, NAMES)),
    st.builds(Removal, st.just("ban"), NAMES, st.none() | TIMES, NAMES, NAMES, NAMES),
)
def test_a_removal_finds_the_last_message_that_it_is_about(messages, removal):
    window = Window()
    for message in messages:
        window.add(message, message.time, shape_of(message.text), False)
    recent = [line for line in window.lines if line.time >= (removal.time or 0) - WINDOW_SECONDS]
    assert window.find(removal) is [None, *(line for line in recent if removal.is_about(line.message))][-1]


@seeded
@given(st.lists(joined(WORDS, " ").filter(bool)), joined(WORDS, " "))
def test_the_lexicon_finds_what_a_plain_search_finds(written, text):
    lexicon, text = Lexicon(map(Term, written)), spelling(text)
    places = ((at, term.term) for at in range(len(text)) for term in lexicon)
    expected = {(at, at + len(term), term) for at, term in places if f" {text} "[at:].startswith(f" {term} ")}
    assert {(*match[:2], match.term.term) for match in lexicon.matches(text, overlapping=True)} == expected
    longest = lexicon.matches(text)
    edges = [edge for match in longest for edge in match[:2]]
    assert edges == sorted(edges)
    assert bool(longest) == bool(expected)


@seeded
@given(TEXTS | st.text() | st.integers(1, 20).map("ﷺ".__mul__))
def test_a_term_is_refused_or_matches_itself_and_survives_the_disk(tmp_path, written):
    try:
        term = Term(written, examples=(written[:1],))
    except InputError:
        return
    assert Lexicon([term]).matches(term.term) == [(0, len(term.term), term)]
    (tmp_path / "terms.json").write_text(storage.dumps([term]))
    assert list(storage.load(tmp_path / "terms.json")) == [term]


@seeded
@given(st.lists(joined(["a", "é", " ", *',;\t|"\n\r\0']), min_size=1), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path, texts, separator):
    csv.writer(content := io.StringIO(), delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    with open_table(damaged(tmp_path / "a.csv", content.getvalue(), [])) as table:
        assert [row.values["text"] for row in table] == texts


@seeded
@given(st.sampled_from([case for case in SAVED.values() if case[0] != "-"]), EDITS)
def test_a_damaged_table_gives_rows_or_a_refusal(tmp_path, saved, edits):
    with suppress(InputError), open_table(damaged(tmp_path / saved[0], saved[1], edits)) as table:
        assert table.text_column() in table.columns
        assert all(row.values.keys() <= set(table.columns) for row in table)


TERM_LISTS = [
    ("a.json", storage.dumps([Term("turnip", score=0.5, examples=("a turnip",))])),
    ("a.csv", "term,norm\nturnip,threat\n"),
    ("a.txt", "turnip_noun TRUE\nswede_adj -0.5\n"),
    ("a.txt", "turnip\np4rsnip soup\n"),
]


@seeded
@given(st.sampled_from(TERM_LISTS), EDITS)
def test_a_damaged_list_gives_terms_or_a_refusal(tmp_path, judge, saved, edits):
    with suppress(InputError):
        terms = read_terms(damaged(tmp_path / saved[0], saved[1], edits), judge.folder, abusive_only=True)
        assert all(term.term == spelling(term.term) for term in terms)


SAID = {"author": "ann", "text": "hello", "time": 1.5, "roles": ["vip"]}
EVENT = {"comity_event": 1, "norms": ["spoiler"], "message": SAID, "action": {"time": 3}, "before": [SAID]}


@seeded
@given(EDITS)
def test_a_damaged_events_file_gives_chat_or_a_refusal(tmp_path, edits):
    path = damaged(tmp_path / "events.jsonl", json.dumps(EVENT), edits)
    assert is_events(path) or edits
    with suppress(InputError):
        assert all(list(log) for log in as_logs(read_events(path)))


TAGS = ["id=", "login=a", "ban-duration=", "tmi-sent-ts=", "emotes=1:", "0-3", "9" * 20, *";\\٣²", "\\s"]


@seeded
@given(
    joined(TAGS),
    st.sampled_from(["PRIVMSG", "USERNOTICE", "CLEARCHAT", "CLEARMSG", "001"]),
    joined(["#pond", " :", " ", "\x01ACTION ", "\x01", "hi", "\0", "\ud800"]),
)
def test_any_line_of_irc_gives_an_event_or_a_refusal(tags, command, rest):
    with suppress(InputError):
        assert isinstance(to_event(parse_line(f"@{tags} :a!a@a {command} {rest}")), Message | Removal | None)
