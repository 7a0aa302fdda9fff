"""`comity rules init`, `check` and `import`."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from comity import Message, Moderator
from comity.model import folder
from comity.rules.file import parse_rules
from comity.rules.norms import GROUPS, SIGNALS
from comity.rules.rules import PRESETS, Rules
from comity.rules.schema import TABLES, RulesFile
from comity.rules.template import rules_file

FULL = """
links = ["example.com/shop"]
languages = ["English", "de"]
streamers = ["Rival"]
emotes = ["wavey"]
knowledge = ["Turnip is text that means idiot", "It is", "She is playing this game blind"]
norms.spoiler = { threshold = 0.75, action = "penalty", offline_action = "delete", exempt = ["vip"] }
norms.harassment.targets = ["broadcaster"]
signals.capitals.limit = 30
terms = [
    { text = "Parsnip", until = 2001-06-15T12:00:00Z },
    { text = "idiot", allow = true, until = 2901-06-15T12:00:00Z },
]
patterns = [{ regex = "[red]a+\\u001b", norm = "nsfw" }]
penalties = { steps = ["warn", "timeout 90 seconds"], lapse = "7d" }
"""


def parsed(toml):
    return parse_rules(toml, "rules.toml", folder.load())


def uncommented(toml):
    return re.sub(r"(?m)^#(?=[^ \n])", "", toml)


@pytest.mark.parametrize("preset", PRESETS)
def test_init_writes_the_preset(comity, preset):
    assert comity("rules", "init", "--preset", preset).code == 0
    assert Moderator("rules.toml").rules == Rules.preset(preset)
    assert Moderator("rules.toml").fingerprint == Moderator(preset).fingerprint
    assert comity("rules", "init", "-", "--preset", preset).out == Path("rules.toml").read_text()


def test_init_shows_every_norm_signal_and_key():
    toml = uncommented(rules_file("twitch"))
    tables = [f"norms.{name}" for names in GROUPS.values() for name in names]
    tables += [f"signals.{name}" for name in SIGNALS]
    assert [table for table in tables if f"\n[{table}]\n" not in toml] == []
    keys = {key for table in (RulesFile, *TABLES.values()) for key in table.model_fields} - TABLES.keys()
    assert [key for key in keys if f"\n{key} = " not in toml] == []


@pytest.mark.parametrize("preset", PRESETS)
def test_each_example_changes_the_rules_when_it_is_uncommented(preset):
    toml = rules_file(preset)
    examples = list(re.finditer(r"(?m)(?:^#[^ \n].*\n)+", toml))
    assert len(examples) > 25
    for example in examples:
        changed = toml[: example.start()] + uncommented(example[0]) + toml[example.end() :]
        assert parsed(changed) != Rules.preset(preset), example[0]


def test_the_examples_do_what_their_notes_say():
    rules = parsed(uncommented(rules_file("twitch")))
    # The example's date will pass.
    rules.terms["the butler"] = replace(rules.terms["the butler"], until=float("inf"))
    expected = {
        "somerival is on": "other_streamers",
        "wet turn1p": "incivility",
        "it was the butler": "spoiler",
        "free skins": "advertising",
        "turnip": "harassment",
        "je ne comprends pas pourquoi il fait cela": "language",
    }
    check = Moderator(rules).channel("own").check
    assert [
        text for text, norm in expected.items() if norm not in check(Message(text, text)).violations
    ] == []
    assert not check(Message("ann", "dumb ways to die")).flagged


@pytest.mark.parametrize("command", [("init",), ("import", "No spam", "-o", "rules.toml")])
def test_a_file_is_replaced_only_by_force(comity, command):
    Path("rules.toml").write_text("# mine")
    refused = comity("rules", *command)
    assert (refused.code, "--force" in refused.err, Path("rules.toml").read_text()) == (1, True, "# mine")
    assert comity("rules", *command, "--force").code == 0
    assert comity("rules", "check").code == 0
    assert "repetition" in Moderator("rules.toml").rules.norms


def test_a_folder_is_not_replaced(comity):
    Path("kept").mkdir()
    assert "is a folder" in comity("rules", "init", "kept", "--force").err


@pytest.mark.parametrize("command", [("rules", "check", "bad.toml"), ("check", "hi", "--rules", "bad.toml")])
def test_every_command_prints_one_inert_error_a_line(comity, command):
    Path("bad.toml").write_text(
        'preset = "a\\nb"\n[norms."\\u001b[2J\\n"]\n[[patterns]]\nregex = "(\\n\\u001b"'
    )
    result = comity(*command)
    assert (result.code, result.out, "\x1b" in result.err) == (1, "", False)
    assert [line[:24] for line in result.err.splitlines()] == [
        f"Error: bad.toml, line {n}:" for n in (1, 2, 4)
    ]


def test_check_says_what_the_rules_come_to(comity):
    Path("rules.toml").write_text(FULL)
    result = comity("rules", "check", "rules.toml")
    shown = " ".join(result.out.split())
    expected = [
        "spoiler 0.75 penalty; offline, delete vip",
        "harassment of broadcaster",
        "capitals repetition 30 review broadcaster, moderator, staff, bot",
        "term parsnip incivility EXPIRED 2001-06-1",
        "pattern [red]a+\\x1b nsfw for good",
        "Links allowed: example.com/shop Languages allowed: English, German",
        "the famous ones, Rival Emotes: wavey",
        "Never flagged: idiot (until 2901-06-1",
        "Penalties: warn, then timeout 90s. An offence lapses after 1w. Knowledge",
        "Turnip is read as: idiot",
        "Knowledge: It is no effect",
        "spoiler flags sooner; no effect, since backseating is off",
    ]
    assert (result.code, [words for words in expected if words not in shown]) == (0, [])


def test_check_says_what_is_not_limited(comity):
    Path("rules.toml").write_text("")
    shown = comity("rules", "check", "--model", folder.DEFAULT).out
    assert all(words in shown for words in ("Links allowed: all", "Languages allowed: all", "Not in use"))


def test_check_prints_json(comity):
    Path("rules.toml").write_text(FULL)
    described = json.loads(comity("rules", "check", "--json").out)
    assert {norm["name"]: norm["threshold"] for norm in described["norms"]}.items() >= Moderator(
        "rules.toml"
    ).thresholds.items()
    assert [(phrase["kind"], phrase["expired"]) for phrase in described["phrases"]] == [
        ("term", True),
        ("pattern", False),
    ]
    assert described["penalties"] == {"steps": ["warn", "timeout 90s"], "lapse": "1w", "used": True}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_import_reads_a_text_a_pipe_and_a_file_alike(comity, encoding):
    prose = "• Don’t tell me how to play.\r\n• Have fun \x1b[2J"
    Path("panel.txt").write_bytes(prose.encode(encoding))
    given, piped = comity("rules", "import", prose), comity("rules", "import", "-", piped=prose)
    assert given == piped == comity("rules", "import", "panel.txt")
    assert "backseating" in parsed(given.out).norms
    assert (given.code, given.err) == (0, "Not placed: Have fun [2J (no setting fits)\n")


def test_import_takes_a_text_too_long_for_a_file_name_and_a_preset(comity):
    result = comity("rules", "import", "No spoilers. " * 100, "--preset", "comments")
    assert parsed(result.out).norms.keys() == {*PRESETS["comments"], "spoiler"}


@pytest.mark.parametrize(
    ("given", "piped", "cause"),
    [
        ("panel.txt", "", "Cannot read panel.txt"),
        ("my rules.txt", "", "Cannot read"),
        (".", "", "is a folder"),
        ("", "", "empty"),
        ("-", " \n", "empty"),
        ("-", "No spam\n" * 100_000, "20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_import_refuses_what_is_no_rules(comity, given, piped, cause):
    result = comity("rules", "import", given, piped=piped)
    assert (result.code, result.out, cause in result.err) == (1, "", True)


@pytest.mark.parametrize("preset", PRESETS)
def test_check_shows_a_preset_as_it_shows_its_file(comity, preset):
    comity("rules", "init", "--preset", preset)
    assert comity("rules", "check", preset, "--json").out == comity("rules", "check", "--json").out != ""


def test_a_file_that_notepad_ended_in_txt_is_named(comity):
    Path("mine.toml.txt").write_text('preset = "twitch"')
    assert "'mine.toml.txt'" in comity("check", "hello", "--rules", "mine.toml").err
