"""A bad rules file is refused with each error's line, cause and fix."""

import re

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from comity import InputError, Moderator
from comity.model import folder
from comity.rules.file import parse_rules
from comity.rules.lines import Lines
from comity.rules.rules import Rules
from comity.rules.schema import TABLES, RulesFile
from comity.rules.template import rules_file

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
NORM, TERM, PATTERN = "[norms.threat]\n", "[[terms]]\ntext = 'a b'\n", "[[patterns]]\n"


def errors(toml):
    with pytest.raises(InputError) as refusal:
        parse_rules(toml, "rules.toml", folder.load())
    return str(refusal.value).split("\n")


def lines(toml):
    return [int(re.match(r"rules\.toml, line (\d+): ", error)[1]) for error in errors(toml)]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("norms: {}", "not TOML.*key = value"),
        ("preset = twitch", "not TOML.*in quotes"),
        (NORM + "action = 10m", "in quotes"),
        ("preset = “twitch”", "curly quotes"),
        ("links = [\n  ‘a.com’]", "curly quotes"),
        ("preset\xa0= 'twitch'", "no-break"),
        ('preset = "twitch', "closing quote"),
        ("links = ['a.com' 'b.com']", "comma"),
        (NORM + "enabled = True", "small letters"),
        (NORM + "threshold = 0,5", "point"),
        (NORM + NORM[:-1], "in the file already"),
        (PATTERN + 'regex = "\\d+"', "single quotes"),
        ("emotes = " + "[" * 5000, "too deep"),
        ("format = 99", "Upgrade Comity"),
        ("later = 1\nformat = 2", "Upgrade Comity"),
        ("format = 0", "must be 1"),
        ("preset = 'lenient'", "'lenient' is not one of comments"),
        ("[norms.rudeness]", "rudeness.*harassment"),
        ("[norms]\nthreat = 0.5", r"must be a table: a line \[norms.threat\]"),
        (NORM + "limit = 0.5", "the key 'limit'.*threshold"),
        (NORM + "enabled = 'no'", "wrong kind.*true or false"),
        (NORM + "threshold = '0.5'", "wrong kind.*a number"),
        (NORM + "threshold = true", "wrong kind"),
        (NORM + "threshold = 0", "over 0"),
        (NORM + "threshold = 80", "at most 1"),
        (NORM + "threshold = nan", "at most 1"),
        (NORM + "exempt = 'vip'", "a list in square brackets"),
        (NORM + "targets = []", "cannot be empty"),
        (NORM + "action = 'timeout'", "timeout with a length"),
        (NORM + "action = 'ban 1d'", "is no action"),
        (NORM + "action = 'timeout 15d'", "two weeks"),
        (NORM + "offline_action = 5", "text in quotes"),
        ("[norms.nsfw]\ntargets = ['inside']", "only harassment and threat"),
        ("[signals.flood]\nlimit = 1", "from 2"),
        ("[signals.flood]\nlimit = 0x" + "f" * 5000, "from 2"),
        ("[signals.links]\nlimit = 3", "has no limit"),
        ("links = ['my shop']", "is no link"),
        ("languages = []", "cannot be empty"),
        ("languages = ['Klingon']", "no language.*English.*de, el, en"),
        ("streamers = ['?']", "no letters"),
        ("knowledge = [1]", "an item of 'knowledge'"),
        ("terms = ['a']", r"\[\[terms\]\], then text"),
        ("[patterns]", r"\[\[patterns\]\], then regex"),
        ("[[terms]]", "'text' is missing"),
        ("[[terms]]\ntext = 'c++'", "make it a pattern"),
        (TERM + "[[terms]]\ntext = 'A  B'", "there twice"),
        (TERM + "allow = true\naction = 'ban'", "an allowed term has no action"),
        (TERM + "until = '2031-01-01'", "without quotes"),
        (PATTERN + "regex = '(?=a)b'", "no look-around"),
        (PATTERN + "regex = 'a*'", "empty text"),
        (PATTERN + "regex = '\\b'", "empty text"),
        (PATTERN + 'regex = "\\bword\\b"', "backspace.*single quotes"),
        (PATTERN + "regex = '\\pL{50}'", "too large"),
        (PATTERN + "regex = 'a'\n" + PATTERN + "regex = 'a'", "there twice"),
        ("patterns = [" + "".join(f"{{regex = 'a{n}'}}," for n in range(201)) + "]", "200 patterns"),
        ("[penalties]\nsteps = ['penalty']", "cannot itself"),
        ("[penalties]\nlapse = 'soon'", "no length of time"),
        (NORM + "links = []", r"'links' stands under \[norms.threat\].*top of the file"),
        (TERM + "preset = 'twitch'", r"'preset' stands under \[\[terms\]\]"),
        ("[penalties]\nlanguages = ['en']", r"stands under \[penalties\]"),
        ("[signals]\nlinks = []", r"stands under \[signals\]"),
        ("steps = ['ban']", r"goes under \[penalties\]"),
    ],
    ids=lambda value: value[:40],
)
def test_an_error_names_its_line_and_cause(toml, cause):
    last = toml.count("\n") + 1
    (error,) = errors(toml)
    assert re.match(rf"rules\.toml, line {last}: .*{cause}", error)


@pytest.mark.parametrize(
    ("toml", "meant"),
    [
        ("presets = 'strict'", "'preset'"),
        ("preset = 'Twitch'", "'twitch'"),
        ("[norm.spoiler]", "'norms'"),
        ("[spoiler]", "[norms.spoiler]"),
        ("[norms.harrasment]", "'harassment'"),
        ("[norms.spam]", "'repetition'"),
        ("[norms.capitals]", "[signals.capitals]"),
        ("[signals.caps]", "'capitals'"),
        (NORM + "treshold = 0.5", "'threshold'"),
        (NORM + "exempt = ['mods']", "'moderator'"),
        (NORM + "exempt = ['subs']", "'subscriber'"),
        (NORM + "targets = ['streamer']", "'broadcaster'"),
        (NORM + "action = 'delet'", "'delete'"),
        (NORM + "action = 'mute 10m'", "'timeout'"),
        (TERM + "norm = 'spoilers'", "'spoiler'"),
        ("languages = ['Portugese']", "'portuguese'"),
    ],
)
def test_a_misspelling_gets_a_suggestion(toml, meant):
    assert f"Did you mean {meant}?" in errors(toml)[0]


def test_a_misspelt_preset_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'twitch'"):
        Moderator("twich")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_error_is_given_on_its_own_line(newline):
    toml = '''# [norms.wrong] is in a comment, with a = and a "
links = [
    "example.com", # a comment ]
    "no link",  # wrong

    'example.org', "nor this", # wrong
]
knowledge = ["""
[norms.wrong]
x = \\""" ]""", 5] # wrong
norms.spoiler.enabled = true
norms . "threat".threshold = 7 # wrong
norms.nsfw = { enabled = true, exempt = ["vip",
    "nobody"], targets = ["inside"] } # wrong wrong
patterns = [
    { regex = 'a[,{]', until = 2031-01-01 10:00:00 },
    { regex = 'b', limit = 3 }, # wrong
]
[[terms]]
text = "turnip"
[signals.'flood']
limit = 0 # wrong
[[terms]] # wrong
norm = "spoiler"
[[ terms ]]
text = "Turnip" # wrong
'''
    marked = [line.rpartition("# ")[2].split() if "# w" in line else [] for line in toml.split("\n")]
    assert lines(toml.replace("\n", newline)) == [n for n, marks in enumerate(marked, 1) for _ in marks]


def test_a_long_file_gets_its_first_errors_and_a_count_of_the_rest():
    found = errors("links = [\n" + "'a.com',\n" * 20_000 + "'?',\n" * 150 + "]")
    assert found[0].startswith("rules.toml, line 20002: ")
    assert found[100:] == ["rules.toml has 50 more errors."]


WORDS = ["twitch", "spoiler", "threat", "flood", "vip", "inside", "en", "ban", "1h", "a.com", "(a+)+$"]
KEYS = sorted({key for table in (RulesFile, *TABLES.values()) for key in table.model_fields})
names = st.sampled_from(KEYS + WORDS) | st.text(max_size=5)
scalars = st.one_of(names, st.booleans(), st.integers(), st.floats(), st.dates(), st.datetimes(), st.times())
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(names, inner), max_leaves=8)
PLACES = [(key,) for key in RulesFile.model_fields] + [
    (name, *{"norms": ["threat"], "signals": ["flood"], "penalties": []}.get(name, [0]), key)
    for name, table in TABLES.items()
    for key in table.model_fields
]


def assert_rules_or_located_errors(toml):
    try:
        rules = parse_rules(toml, "rules.toml", folder.load())
    except InputError:
        assert all(1 <= line <= len(re.split(r"\r\n?|\n", toml)) for line in lines(toml))
    else:
        assert isinstance(rules, Rules)
        assert Moderator(rules, effort="fast").check("hello").scores


@seeded
@given(st.text() | st.text("[]{}=.,\"'#\\\n a1"))
def test_any_text_gives_rules_or_errors(toml):
    assert_rules_or_located_errors(toml)


@seeded
@given(st.data())
def test_a_damaged_file_gives_rules_or_errors(data):
    toml = rules_file("twitch")
    at = data.draw(st.integers(0, len(toml)))
    assert_rules_or_located_errors(
        toml[:at] + data.draw(st.text(max_size=2)) + toml[at + data.draw(st.integers(0, 9)) :]
    )


@pytest.mark.parametrize("place", PLACES, ids=str)
@settings(seeded, max_examples=25)
@given(values)
def test_any_value_at_any_key_gives_rules_or_errors(place, value):
    for key in reversed(place):
        value = [{"text" if place[0] == "terms" else "regex": "turnip"} | value] if key == 0 else {key: value}
    assert_rules_or_located_errors(tomli_w.dumps(value))


@seeded
@given(st.dictionaries(names, values), st.booleans())
def test_any_document_gives_rules_or_errors(document, multiline):
    assert_rules_or_located_errors(tomli_w.dumps(document, multiline_strings=multiline))


@seeded
@given(st.dictionaries(names, values), st.lists(values), st.booleans())
def test_a_list_item_is_found_after_any_others(document, items, multiline):
    toml = tomli_w.dumps(document | {"last": {"items": [*items, "needle"]}}, multiline_strings=multiline)
    assert "needle" in toml.split("\n")[Lines(toml).of(("last", "items", len(items))) - 1]


@pytest.mark.parametrize(
    ("toml", "fix"),
    [
        ("[norms.links]", "[signals.links]?"),
        ("[norms.languages]", "'language'?"),
        ("[signals]\nlinks = false", "[signals.links]"),
    ],
)
def test_a_switch_named_like_a_list_is_not_sent_to_the_top(toml, fix):
    (error,) = errors(toml)
    assert fix in error
