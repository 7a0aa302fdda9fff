"""What each key of a rules file does."""

import time
from datetime import UTC, datetime

import pytest

from comity import InputError, Message, Moderator
from comity.model import folder
from comity.rules.file import parse_rules
from comity.rules.rules import Rules

INSULT = "you are a stupid idiot"
TERM = "[[terms]]\ntext = 'turnip'\n"
SHOUT = "THIS IS A RATHER LOUD MESSAGE ABOUT NOTHING"
SPANISH = "¿alguien sabe cómo se llama esta canción?"


def rules(toml):
    return parse_rules(toml, "rules.toml", folder.load())


def judged(toml, text, live=True, **about):
    channel = Moderator(rules(toml)).channel("own")
    channel.live = live
    return channel.check(Message("ann", text, **about))


def test_a_rules_file_changes_only_what_it_names(moderator, tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text("[norms.harassment]\nenabled = false\n[norms.toxicity]\nthreshold = 0.5\n[norms.nsfw]")
    strict = Moderator("strict").thresholds
    kept = {name: strict[name] for name in ("discrimination", "threat", "nsfw")}
    assert Moderator(path).thresholds == Moderator(str(path)).thresholds == kept | {"toxicity": 0.5}
    assert Moderator(path).check(INSULT).violations == ["toxicity"]
    assert rules("format = 1\npreset = 'strict'") == Rules.preset("strict")
    assert rules("") == moderator.rules


@pytest.mark.parametrize(
    ("toml", "text", "violations"),
    [
        ("[norms.harassment]\nthreshold = 1", INSULT, []),
        ("[norms.harassment]\ntargets = ['broadcaster']", INSULT, ["harassment"]),
        ("[norms.harassment]\ntargets = ['inside', 'outside']", INSULT, []),
        ("[norms.repetition]", SHOUT, []),
        ("[signals.capitals]\nlimit = 20", SHOUT, ["repetition"]),
        ("[norms.repetition]\n[signals.capitals]\nlimit = 20\nenabled = false", SHOUT, []),
        ("emotes = ['RATHER', 'MESSAGE', 'NOTHING']\n[signals.capitals]\nlimit = 20", SHOUT, []),
        ("[signals.details]", "write to ann@example.com", ["doxing"]),
        ("languages = ['en']", SPANISH, ["language"]),
        ("[norms.language]", SPANISH, ["language"]),
        ("languages = ['English', 'Español']", SPANISH, []),
        ("languages = ['en']\n[norms.language]\nenabled = false", SPANISH, []),
        ("streamers = ['Turnip_TV']", "turnip_tv did this too", ["other_streamers"]),
        ("knowledge = ['Turnip is text that means you are an idiot']", "turnip", ["harassment"]),
        (TERM, "a turn1p", ["incivility"]),
        (TERM + "norm = 'spoiler'", "a turnip", ["spoiler"]),
        (TERM, "turnips", []),
        ("[[terms]]\ntext = 'idiot'\nallow = true", "you idiot", []),
        ("[[patterns]]\nregex = 'tur+nips?'", "TURRRNIPS", ["incivility"]),
        ("[[patterns]]\nregex = '\\bturnip'\nnorm = 'spoiler'", "ｔｕｒｎｉｐｓ", ["spoiler"]),
    ],
)
def test_a_key_changes_the_verdict(toml, text, violations):
    assert judged(toml, text).violations == violations


def test_languages_are_named_by_code_or_name():
    assert rules("languages = ['EN', 'german', 'Français', 'pt-BR']").languages == ("en", "de", "fr", "pt")


RULES = [
    ("[norms.harassment]\n", INSULT),
    ("[signals.capitals]\nlimit = 20\n", SHOUT),
    (TERM, "turnip"),
    ("[[patterns]]\nregex = 'turnip'\n", "turnip"),
]


@pytest.mark.parametrize(("toml", "text"), RULES)
def test_every_kind_of_rule_takes_exemptions_and_actions(toml, text):
    assert judged(toml, text).action == "review"
    toml += "exempt = ['vip']\naction = 'Timeout 2 hours'\noffline_action = 'delete'"
    live, offline = judged(toml, text, roles=("subscriber",)), judged(toml, text, live=False)
    assert (live.action, live.seconds, offline.action) == ("timeout", 7200, "delete")
    assert not judged(toml, text, roles=("vip",)).flagged


def test_signals_and_terms_take_after_their_norm():
    norm = "[norms.repetition]\naction = 'warn'\noffline_action = 'ban'\nexempt = []\n"
    found = rules(f"{norm}[signals.art]\naction = 'delete'\n{TERM}norm = 'repetition'")
    for rule in (found.signals["flood"], found.terms["turnip"]):
        assert (str(rule.action), str(rule.offline_action), rule.exempt) == ("warn", "ban", ())
    assert (str(found.signals["art"].action), found.signals["art"].offline_action) == ("delete", None)


def test_penalties_climb_and_lapse():
    toml = f"{TERM}action = 'penalty'\n[penalties]\nsteps = ['delete', 'ban']\nlapse = '1h'"
    channel = Moderator(rules(toml)).channel("own")
    verdicts = channel.check_many(Message("ann", "turnip", time=at) for at in (0, 200, 400, 5000))
    assert [verdict.action for verdict in verdicts] == ["delete", "ban", "ban", "delete"]


@pytest.mark.parametrize(
    ("allowed", "link", "passes"),
    [
        ("example.com", "https://www.example.com/a?b=1", True),
        ("example.com", "shop.example.com", True),
        ("example.com", "notexample.com", False),
        ("example.com", "example.com.prize.net", False),
        ("example.com", "https://example.com@prize.net", False),
        ("example.com", "exаmple.com", False),
        ("*.example.com", "shop.example.com", True),
        ("shop.example.com", "example.com", False),
        ("HTTPS://www.Example.com/Shop/", "example.com/shop", True),
        ("example.com/shop", "example.com/Shop/mugs?size=2", True),
        ("example.com/shop", "example.com/shopping", False),
        ("example.com/shop", "example.com/shop/../other", False),
        ("example.com/shop", "example.com/shop/%2E%2e/other", False),
        ("example.com/shop", "example.com", False),
    ],
)
def test_a_listed_link_covers_its_subdomains_and_what_is_under_its_path(allowed, link, passes):
    assert Moderator(rules(f"links = ['{allowed}']")).check(f"it is on {link}").flagged != passes


@pytest.mark.parametrize(
    ("toml", "flagged"),
    [
        ("", []),
        ("links = []", ["youtube.com", "example.com"]),
        ("preset = 'twitch'", ["example.com"]),
        ("preset = 'twitch'\nlinks = ['example.com']", ["youtube.com"]),
        ("preset = 'twitch'\n[norms.advertising]\nenabled = false", []),
        ("links = []\n[signals.links]\nenabled = false", []),
    ],
)
def test_links_flag_only_where_there_is_a_list(toml, flagged):
    check = Moderator(rules(toml)).check
    causes = {host: check(f"it is on {host}").causes for host in ("youtube.com", "example.com")}
    assert [host for host, found in causes.items() if any(one.name == "links" for one in found)] == flagged


@pytest.mark.parametrize(
    ("table", "text", "before"),
    [
        (TERM, "turnip", True),
        ("[[patterns]]\nregex = 'turnip'\n", "turnip", True),
        ("[[terms]]\ntext = 'idiot'\nallow = true\n", "you idiot", False),
    ],
)
@pytest.mark.parametrize(
    ("until", "end"),
    [
        ("2031-03-01T18:00:00Z", datetime(2031, 3, 1, 18, tzinfo=UTC)),
        ("2031-03-01 18:00:00", datetime(2031, 3, 1, 18)),
        ("2031-03-01", datetime(2031, 3, 2)),
    ],
)
def test_terms_and_patterns_expire_without_a_restart(monkeypatch, table, text, before, until, end):
    monkeypatch.setattr(time, "time", lambda: end.timestamp() - 1)
    moderator = Moderator(rules(f"{table}until = {until}"))
    channel = moderator.channel("own")
    assert moderator.check(text).flagged == channel.check(Message("ann", text)).flagged == before
    monkeypatch.setattr(time, "time", lambda: end.timestamp() + 1)
    assert moderator.check(text).flagged == channel.check(Message("bob", text)).flagged != before


@pytest.mark.parametrize(
    ("until", "hidden"), [("0001-01-01", False), ("1970-01-01T00:00:00Z", False), ("9999-12-31", True)]
)
def test_far_dates_are_past_or_to_come(until, hidden):
    moderator = Moderator(rules(f"[[terms]]\ntext = 'idiot'\nallow = true\nuntil = {until}"))
    assert moderator.check("you idiot").flagged != hidden


@pytest.mark.parametrize("regex", ["(a+)+$", "(a|aa)+$", "(.*a){20}$", r"(\w+\s?)+$"])
def test_a_pattern_that_would_backtrack_finishes_on_a_long_text(regex):
    moderator = Moderator(rules(f"[[patterns]]\nregex = '{regex}'"), effort="fast")
    assert [moderator.check("a" * 200_000 + end).flagged for end in ("?", "")] == [False, True]


def test_a_pattern_marks_its_place_in_the_original_text():
    text = "é😀 \ud800 turnip"
    (span,) = Moderator(rules("[[patterns]]\nregex = 'turnip'")).check(text).spans
    assert text[span.start : span.end] == "turnip"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_from_notepad_gives_the_same_rules(tmp_path, encoding, newline):
    toml = "# “Café”\nemotes = [\n  'olé',\n]\n[norms.nsfw]\n"
    (tmp_path / "rules.toml").write_text(toml, encoding=encoding, newline=newline)
    assert Moderator(tmp_path / "rules.toml").rules == rules(toml)


@pytest.mark.parametrize(
    ("encoding", "cause"), [("cp1252", "line 2: .*Windows-1252"), ("utf-16-le", "line 1: .*UTF-16")]
)
def test_another_encoding_is_named(tmp_path, encoding, cause):
    text = "format = 1\n# Café" if encoding == "cp1252" else "format = 1"
    (tmp_path / "rules.toml").write_text(text, encoding=encoding)
    with pytest.raises(InputError, match=f"{cause}.*Save it as UTF-8"):
        Moderator(tmp_path / "rules.toml")


def test_a_file_over_the_limit_is_refused(tmp_path):
    (tmp_path / "rules.toml").write_text("#é" * 400_000, encoding="utf-8")
    with pytest.raises(InputError, match="over the limit of 1,000,000 bytes"):
        Moderator(tmp_path / "rules.toml")
