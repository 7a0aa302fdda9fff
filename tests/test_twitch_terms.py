"""Importing a Twitch channel's blocked terms."""

from pathlib import Path

import pytest

from comity import Moderator

# A blocked term, a text that it catches and one that it must not.
CASES = [
    ("Wet Turnip", "a w3t turnip!", "wet turnips"),
    ("pickl*", "more PICKLES", "unpickled"),
    ("*sprout", "a beansprout", "sprouts"),
    ("*radish*", "horseradishes", "rad dish"),
    ("free gourd*", "free  gourds here", "carefree gourds"),
    ("c++", "try c++ instead", "plan c"),
    ("l*ek", "one l*ek", "one leek"),
    ("(a|b)", "pick (a|b) now", "pick a now"),
    ('say "\\d"', 'say "\\d"', 'say "5"'),
    ("beets.example", "see beets.example now", "beets example"),
    ("🥒🥒", "look 🥒🥒", "look 🥒"),
    ("репа*", "это Репами", "это река"),
    ("q z", "a q z b", "aq zb"),
]


@pytest.fixture
def blocked(twitch):
    twitch.log_in()
    return twitch.channels["examplefox"].blocked_terms


def catches(moderator, text):
    return any(cause.kind in ("term", "pattern") for cause in moderator.check_many([text])[0].causes)


def test_blocked_terms_catch_what_they_should(comity, blocked):
    blocked += [term for term, _, _ in CASES] + [
        "**",
        {"text": "parsnip", "expires_at": "2030-01-01T00:00:00Z"},
    ]
    ran = comity("rules", "blocked-terms", "#ExampleFox")
    assert (ran.code, ran.err.splitlines()[0]) == (0, "Added 13 of the channel's 13 blocked terms.")
    moderator = Moderator(rules="rules.toml", effort="fast")
    assert [text for _, text, _ in CASES if not catches(moderator, text)] == []
    assert [text for *_, text in [*CASES, ("parsnip",)] if catches(moderator, text)] == []


def test_a_file_keeps_what_it_says_and_gains_each_term_once(comity, blocked):
    blocked += ["turnip", "Leek", "leek", *(f"gourd{number}x*" for number in range(450))]
    own = '# mine\r\n[[terms]]\r\ntext = "turnip"\r\nallow = true'
    Path("mine.toml").write_bytes(own.encode("utf-16"))
    assert "Added 451 of" in comity("rules", "blocked-terms", "examplefox", "mine.toml").err
    written = Path("mine.toml").read_text(encoding="utf-8")
    assert written.startswith(own.replace("\r", ""))
    assert "Added 0 of" in comity("rules", "blocked-terms", "examplefox", "mine.toml").err
    assert Path("mine.toml").read_text(encoding="utf-8") == written
    moderator = Moderator(rules="mine.toml", effort="fast")
    assert [catches(moderator, text) for text in ("turnip", "leek", "gourd449xl")] == [False, True, True]


def test_importing_needs_a_moderator(comity, twitch):
    assert "comity login twitch" in comity("rules", "blocked-terms", "examplefox").err
    twitch.log_in("cy")
    assert "/mod cy" in comity("rules", "blocked-terms", "examplefox").err
    assert not Path("rules.toml").exists()
