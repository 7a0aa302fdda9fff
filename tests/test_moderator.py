"""`Moderator`, as a developer calls it."""

import json
from itertools import pairwise

import numpy as np
import pytest

import comity
from comity import ComityError, InputError, Moderator, Span, TextTooLong
from comity.lexicon import storage
from comity.lexicon.terms import Term
from comity.rules.norms import SCORES
from comity.text.limits import MAX_TEXT_BYTES

EFFORTS = ["fast", "auto", "full"]
INSULT, KIND = "you are a stupid idiot", "thanks, that was a lovely stream"
TEXTS = [INSULT, KIND, "", "you're an 1d10t", "спасибо", "a\0b \ud800", INSULT, f"{KIND}. " * 40 + INSULT]


def marked(text, verdict):
    return {text[span.start : span.end]: span.term for span in verdict.spans}


def test_the_public_names():
    names = {"Moderator", "Verdict", "Span", "ComityError", "InputError", "ModelError", "TextTooLong"}
    names |= {"Message", "Removal", "Cause"}
    assert set(comity.__all__) == names | {"__version__"}
    assert {name for name in dir(comity) if isinstance(getattr(comity, name), type)} == names
    assert all(issubclass(error, ComityError) for error in (InputError, TextTooLong, comity.ModelError))


@pytest.mark.parametrize("effort", EFFORTS)
def test_every_effort_tells_an_insult_from_thanks(effort):
    moderator = Moderator(effort=effort)
    insult, kind = moderator.check(INSULT), moderator.check(KIND)
    assert (insult.flagged, insult.violations, insult.reason) == (True, ["harassment"], "known_term")
    assert "idiot" in " ".join(marked(INSULT, insult))
    assert (kind.flagged, kind.violations, kind.reason, kind.spans) == (False, [], None, [])
    for verdict in (insult, kind):
        assert tuple(verdict.scores) == moderator.score_names == SCORES
        assert all(0 <= score <= 1 for score in verdict.scores.values())


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("allowed", [[], ["stupid"]])
def test_check_check_many_and_score_agree(effort, allowed):
    moderator = Moderator(effort=effort)
    for term in allowed:
        moderator.allow_term(term)
    scores = moderator.score(TEXTS)
    for row, (text, together) in enumerate(zip(TEXTS, moderator.check_many(TEXTS), strict=True)):
        alone = moderator.check(text)
        assert (together.violations, together.reason) == (alone.violations, alone.reason)
        assert together.scores == pytest.approx(alone.scores, abs=0.01)
        assert {name: column[row] for name, column in scores.items()} == pytest.approx(alone.scores, abs=0.01)


def test_the_verdicts_on_a_repeated_text_share_nothing(moderator):
    verdicts = moderator.check_many([INSULT, KIND, INSULT, KIND])
    assert verdicts[:2] == verdicts[2:]
    for verdict in verdicts[:2]:
        for part in (verdict.violations, verdict.spans, verdict.causes):
            part.append(None)
        verdict.scores.clear()
    assert verdicts[2:] == moderator.check_many([INSULT, KIND])


@pytest.mark.parametrize("kind", [tuple, iter, np.array])
def test_texts_come_in_any_iterable(moderator, kind):
    assert [verdict.flagged for verdict in moderator.check_many(kind([KIND, INSULT]))] == [False, True]
    assert moderator.score(kind([KIND, INSULT]))["toxicity"].shape == (2,)


def test_no_texts_give_no_results(moderator):
    assert moderator.check_many([]) == []
    assert {name: len(column) for name, column in moderator.score([]).items()} == dict.fromkeys(SCORES, 0)


@pytest.mark.parametrize("text", ["", " \n", "\0", "\u200b", "\ud800", "?!"])
def test_a_text_with_no_words_is_not_flagged(text):
    assert not Moderator(effort="full", rules="strict").check(text).flagged


@pytest.mark.parametrize(
    ("text", "reason", "written", "term"),
    [
        ("you're an IDIOT!", "known_term", "IDIOT", "idiot"),
        ("😀 Straße… you're an idiot", "known_term", "idiot", "idiot"),
        ("you're an 1d10t", "new_term", "1d10t", "idiot"),
        ("you m o r o n", "new_term", "m o r o n", "moron"),
    ],
)
def test_a_flag_has_its_reason_and_its_words(moderator, text, reason, written, term):
    for verdict in (moderator.check(text), *moderator.check_many([text])):
        assert (verdict.reason, marked(text, verdict).get(written)) == (reason, term)


def test_implicit_abuse_gets_spans_only_when_explained(moderator):
    text = "you have the brain of a dead fish"
    plain, explained = (moderator.check_many([text], explain=explain)[0] for explain in (False, True))
    assert (plain.reason, plain.spans) == ("implicit", [])
    assert explained.reason == "implicit"
    assert explained.spans


@pytest.mark.parametrize("text", [INSULT, "you m0r0n, you ｉｄｉｏｔ 🖕🏽", "idiot " * 30])
def test_spans_are_ordered_apart_and_weighted(moderator, text):
    spans = moderator.check(text).spans
    assert spans
    assert all(0 <= span.start < span.end <= len(text) and 0 < span.weight <= 1 for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))


def test_violations_come_highest_first():
    verdict = Moderator(rules="strict").check("I will kill you, you fucking idiot")
    scores = [verdict.scores[norm] for norm in verdict.violations]
    assert len(scores) > 1
    assert scores == sorted(scores, reverse=True)


def test_a_verdict_is_plain_json(moderator):
    described = moderator.check(INSULT).to_dict()
    assert json.loads(json.dumps(described)) == described
    assert set(described) == {
        "flagged",
        "violations",
        "reason",
        "spans",
        "causes",
        "language",
        "covered",
        "scores",
    }
    assert set(described["spans"][0]) == {"start", "end", "term", "weight"}


@pytest.mark.parametrize(
    ("written", "reason"),
    [("Turnip", "known_term"), ("turn1p", "new_term"), ("t*rnip", "new_term"), ("t u r n i p", "new_term")],
)
def test_an_added_term_flags_at_once_in_any_disguise(moderator, written, reason):
    moderator.add_term("turnip", "spoiler")
    verdict = moderator.check(f"the {written} did it")
    assert (verdict.violations, verdict.reason) == (["spoiler"], reason)
    assert Span(4, 4 + len(written), "turnip", 1) in verdict.spans


@pytest.mark.parametrize("term", ["wet turnip", "Mr. Bean", "1488", "s1mple", "🍆", "ΟΔΟΣ"])
def test_an_added_term_matches_as_it_was_typed(moderator, term):
    moderator.add_term(term)
    verdict = moderator.check(f"well, {term} again")
    assert (verdict.violations, verdict.reason) == (["harassment"], "known_term")


def test_a_term_typed_with_spaces_between_its_letters_is_the_word(moderator):
    moderator.add_term("t r a i n")
    assert [moderator.check(text).flagged for text in ("t r a i n", "train", "rain")] == [True, True, False]


def test_an_added_term_shifts_no_score_and_no_other_moderator(moderator):
    text = "what a turnip you are"
    before = Moderator(effort="full").check(text)
    changed = Moderator(effort="full")
    changed.add_term("turnip", "spoiler")
    assert changed.check(text).scores == before.scores
    assert "spoiler" not in moderator.check(text).violations + Moderator().check(text).violations


def test_an_allowed_term_causes_no_flag_but_the_rest_is_judged(moderator):
    moderator.allow_term("idiot")
    assert not any(verdict.flagged for verdict in moderator.check_many(["you idiot", "you 1d10t"]))
    text = "idiot, you are a worthless moron"
    verdict = moderator.check(text)
    assert verdict.flagged
    assert "idiot" not in marked(text, verdict)


def test_a_blocked_term_leaves_the_lexicon_but_is_still_judged(moderator):
    moderator.block_term("idiot")
    verdict = moderator.check("you're an idiot")
    assert (verdict.flagged, verdict.reason) == (True, "implicit")


def test_the_last_decision_on_a_term_stands(moderator):
    flags = []
    for decide in (moderator.add_term, moderator.block_term, moderator.add_term, moderator.allow_term):
        decide("turnip")
        flags.append(moderator.check("I planted a turnip").flagged)
    assert flags == [True, False, True, False]


def test_saved_terms_are_used_unless_another_lexicon_is_named(tmp_path):
    saved = [Term("turnip"), Term("parsnip", origin="learned"), Term("carrot", state="proposed")]
    storage.change_user(lambda user: user.plus(saved))
    (tmp_path / "other.json").write_text(storage.dumps([Term("carrot")]))
    texts = [f"I planted a {term.term}" for term in saved]
    assert [v.reason for v in Moderator().check_many(texts)] == ["known_term", "new_term", None]
    other = Moderator(lexicon=tmp_path / "other.json")
    assert [v.reason for v in other.check_many(texts)] == [None, None, "known_term"]


def test_a_term_for_an_unknown_norm_is_refused(moderator):
    with pytest.raises(InputError, match=r"'rudeness'.*harassment"):
        moderator.add_term("turnip", "rudeness")
    assert not moderator.check("I planted a turnip").flagged


def test_the_fingerprint_follows_whatever_changes_a_verdict(moderator):
    assert moderator.fingerprint == Moderator().fingerprint
    moderator.add_term("turnip")
    others = [Moderator(), Moderator(effort="fast"), Moderator(rules="strict")]
    assert len({one.fingerprint for one in (moderator, *others)}) == 4


def test_the_presets(moderator):
    assert set(moderator.thresholds) == {"harassment", "discrimination", "threat"}
    assert set(Moderator(rules="strict").thresholds) == set(SCORES) - {"toxicity", "severe_toxicity"}


@pytest.mark.parametrize(
    ("option", "choices"), [("rules", "comments, strict, twitch"), ("effort", "fast, auto, full")]
)
def test_an_unknown_setting_lists_the_choices(option, choices):
    with pytest.raises(InputError, match=f"'turbo'.*{choices}"):
        Moderator(**{option: "turbo"})


@pytest.mark.parametrize("character", ["a", "é", "😀"])
def test_the_size_limit_counts_bytes(character):
    moderator = Moderator(effort="fast")
    largest = character * (MAX_TEXT_BYTES // len(character.encode()))
    assert len(moderator.score([largest])["toxicity"]) == 1
    for call in (moderator.check_many, moderator.score, lambda texts: moderator.check(texts[1])):
        with pytest.raises(TextTooLong, match="1 MB"):
            call([KIND, largest + "a"])


@pytest.mark.parametrize("value", [None, b"hello", 3, float("nan"), ["hello"]])
def test_what_is_no_text_is_refused_with_its_place_and_type(moderator, value):
    with pytest.raises(InputError, match=type(value).__name__):
        moderator.check(value)
    for call in (moderator.check_many, moderator.score):
        with pytest.raises(InputError, match=f"Text 1 is {type(value).__name__}"):
            call([KIND, value])


def test_one_text_is_not_taken_for_a_list_of_letters(moderator):
    for call in (moderator.check_many, moderator.score):
        with pytest.raises(InputError, match="Put it in a list"):
            call(KIND)
