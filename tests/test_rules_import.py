"""Rules in prose become a rules file."""

import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comity import InputError, Message, Moderator
from comity.model import folder
from comity.rules.actions import REVIEW
from comity.rules.file import parse_rules
from comity.rules.prose.importing import MAX_PROSE_CHARACTERS, import_rules, read_panel
from comity.rules.rules import PRESETS, Rule, Rules

TABLE = (Path(__file__).parent / "rule_sentences.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.replace("\\n", "\n").split(" => ") for line in TABLE if line and not line.startswith("# ")]
PIECES = sorted({piece for prose, _ in CASES for piece in re.findall(r"\w+|[^\w ]", prose)})
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def parsed(toml):
    return parse_rules(toml, "rules.toml", folder.load())


def outcome(prose):
    """In the notation of the table."""
    entries, unplaced = read_panel(prose)
    found = {"?"} if unplaced else set()
    for table, key, value, *_ in entries:
        name = table.partition(".")[2]
        if key == "enabled":
            found.add(name if value else f"-{name}")
        elif key == "exempt":
            found.add(f"{name}@{','.join(sorted(set(value) - set(Rule.of(name).exempt)))}")
        elif key == "action":
            found.add(f"{name}!{value}")
        elif key != "text":
            found.add(f"{key}={','.join(value)}")
    if terms := [entry.value for entry in entries if entry.key == "text"]:
        found.add(f"terms={','.join(terms).lower()}")
    # What has a list, an exemption or an action is on.
    return (
        found - {"links", "language"} - {re.split("[@!]", one)[0] for one in found if re.search("[@!]", one)}
    )


def punishes(rules):
    every = (*rules.norms.values(), *rules.signals.values(), *rules.terms.values())
    return any(rule.action != REVIEW or rule.offline_action for rule in every)


@pytest.mark.parametrize(("prose", "expected"), CASES)
def test_a_rule_lands_where_it_belongs(prose, expected):
    assert outcome(prose) == set(expected.split("; "))
    assert not punishes(parsed(import_rules(prose)[0]))


def test_an_imported_panel_moderates_a_chat():
    panel = """📜 RULES
    1. English only.
    2. Don't tell me how to play, and don't say "turnip".
    3. No links unless you're a sub
    4. Self promo is fine
    """
    toml, unplaced = import_rules(panel)
    channel = Moderator(parsed(toml)).channel("own")
    texts = ["¿alguien sabe cómo se llama esta canción?", "turn1p", "see youtube.com/watch", "hello"]
    found = [channel.check(Message(f"a{n}", text)).violations for n, text in enumerate(texts)]
    assert (found, unplaced) == ([["language"], ["incivility"], ["advertising"], []], [])
    assert not channel.check(Message("b", "see youtube.com/watch", roles=("subscriber",))).flagged
    assert "backseating" in parsed(toml).norms


def test_a_newcomer_may_post_links_after_five_messages():
    channel = Moderator(parsed(import_rules("New chatters may not post links")[0])).channel("own")
    links = (Message("a", f"see example.com/{'page' * n}", 200 * n) for n in range(1, 7))
    held = ["links" in [cause.name for cause in verdict.causes] for verdict in channel.check_many(links)]
    assert held == [True] * 5 + [False]


def test_each_setting_carries_its_sentences():
    toml, _ = import_rules("1. No spoilers! 2. No politics or spoilers\n• English only")
    assert "[norms.spoiler]\n# From: No spoilers!\n# From: No politics or spoilers\nenabled = true\n" in toml
    assert '# From: English only\nlanguages = ["en"]\n' in toml


def test_what_is_not_placed_is_listed_with_the_reason():
    toml, unplaced = import_rules("18+ only. No gambling or spam. Spam is fine. Have fun")
    assert list(map(str, unplaced)) == [
        "18+ only. (chat does not show anyone's age)",
        "No gambling or spam. (in part; left out: gambling)",
        "Have fun (no setting fits)",
        "Spam is fine. (it clashes with: No gambling or spam.)",
    ]
    assert all(f"\n# - {one}\n" in toml for one in unplaced)


def test_a_stated_punishment_works_once_it_is_uncommented():
    toml, _ = import_rules('Spoilers = 5 min timeout\nNo caps\nDon\'t say "turnip"\n3 strikes')
    rules = parsed(re.sub(r"(# From: .*\n)#(?=\w)|#(?=\[penalties)", r"\1", toml))
    chosen = rules.norms["spoiler"], rules.signals["capitals"], rules.terms["turnip"], rules.norms["threat"]
    assert [str(rule.action) for rule in chosen] == ["timeout 5m", "penalty", "penalty", "review"]
    assert list(map(str, rules.steps)) == ["warn", "warn", "ban"]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_preset_gives_what_the_prose_does_not(preset):
    assert parsed(import_rules("Have fun", preset)[0]) == Rules.preset(preset)


def test_allowing_self_promotion_allows_its_links():
    assert "links" not in parsed(import_rules("Self promo is fine")[0]).signals


@pytest.mark.parametrize(
    "breaker", ["\n", "\r", "\x0b", "\x1b", "\x7f", "\x85", "\u2028", "\0", "\ud800", '"""']
)
def test_prose_cannot_leave_its_comment_or_string(breaker):
    prose = f'No spam {breaker}[norms.nsfw]{breaker}action = "ban"\nNever say "aa{breaker}action = 1"'
    toml, _ = import_rules(prose)
    assert tomllib.loads(toml)["norms"]["nsfw"] == {"enabled": True}
    assert not punishes(parsed(toml))
    assert toml.replace("\n", "").replace("\t", "").isprintable()


@seeded
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join))
def test_any_prose_gives_valid_rules_that_punish_nobody_and_keep_abuse_out(prose):
    rules = parsed(import_rules(prose)[0])
    assert not punishes(rules)
    assert all(
        not rules.norms[name].exempt for name in ("harassment", "discrimination", "threat", "self_harm")
    )


@pytest.mark.parametrize(
    "piece", ["a", "no ", '"a" ', "please ", "= ", "subs, ", "a.", "ban ", "really ", "❌"]
)
def test_monotonous_prose_is_read_to_its_end(piece):
    line = (piece * 490)[:490] + "\n"
    assert "spoiler" in outcome(line * 20 + piece * 1000 + "\n\nNo spoilers")


def test_too_much_prose_and_an_unknown_preset_are_refused():
    with pytest.raises(InputError, match="20,000 characters"):
        import_rules("a" * (MAX_PROSE_CHARACTERS + 1))
    with pytest.raises(InputError, match=r"'lax'.*twitch"):
        import_rules("No spam", "lax")
