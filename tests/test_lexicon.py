"""Terms, matching them, laying the user's over a model's, and keeping them on disk."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from comity import InputError
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.overlay import Overlay, decided
from comity.lexicon.terms import MAX_TERM_LENGTH, Term
from comity.model import folder as model_folder
from comity.text.fold import Folder
from comity.training.mining import identity_terms

LEXICON = Lexicon(map(Term, ["turnip", "wet turnip", "wet turnip soup bowl", "don't ask", "笨蛋", "🍆"]))
LEARNED = Term("zörb", "threat", "learned", "proposed", "zorbs", 2, 0.5, 0, ("you zorb", "зорб"))


def written(text, matches):
    return [text[match.start : match.end] for match in matches]


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("  Wet \t TURNIP! ", "wet turnip"),
        ("wet-turnip", "wet turnip"),
        ("ｔüｒ\u200bnip", "turnip"),
        ("УРОД", "урод"),
        ("🍆", ":eggplant:"),
    ],
)
def test_a_term_is_stored_in_its_plain_spelling(given, stored):
    assert Term(given).term == Term(stored).term == stored


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"term": ""}, "no letters"),
        ({"term": "?!\u200b"}, "no letters"),
        ({"term": "a" * (MAX_TERM_LENGTH + 1)}, str(MAX_TERM_LENGTH)),
        ({"term": "turnip", "origin": "mine"}, "shipped, user, learned"),
        ({"term": "turnip", "state": "on"}, "active, proposed, blocked"),
    ],
)
def test_a_bad_term_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        Term(**fields)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("what a TURNIP!", ["TURNIP"]),
        ("turnip,turnip's _turnip_", ["turnip"] * 3),
        ("turnips, parturnip, turnip2, tur nip", []),
        ("a wet  turnip", ["wet  turnip"]),
        ("a wet-turnip", ["wet-turnip"]),
        ("wet turnip soup bowl", ["wet turnip soup bowl"]),
        ("wet turnip soup", ["wet turnip"]),
        ("wet wet turnip", ["wet turnip"]),
        ("it is wet. Turnip next", ["Turnip"]),
        ("wet\nturnip", ["turnip"]),
        ("don't ask", ["don't ask"]),
        ("你是笨蛋吗", ["笨蛋"]),
        ("nice :eggplant: eggplant", [":eggplant:"]),
        ("", []),
    ],
)
def test_the_longest_term_matches_on_word_boundaries_within_a_sentence(text, found):
    assert written(text, LEXICON.matches(text)) == found
    assert LEXICON.found_in([text]).tolist() == [bool(found)]


def test_a_later_term_stands_in_a_new_lexicon():
    changed = LEXICON.plus([Term("Turnip", state="blocked")])
    assert len(changed) == len(LEXICON)
    assert [term.term for term in changed.only("blocked")] == ["turnip"]
    assert LEXICON.get("turnip").state == "active"


@pytest.mark.parametrize(
    ("state", "seen", "flags", "explains"),
    [
        ("active", "a turnip", True, True),
        ("proposed", "a turnip", False, True),
        ("blocked", "a turnip", False, False),
        ("allowed", "a       ", False, False),
    ],
)
def test_the_users_state_decides_what_a_models_term_does(state, seen, flags, explains):
    overlay = Overlay(LEXICON, Lexicon([Term("turnip", state=state)]))
    own = overlay.flagging.matches(seen)
    assert overlay.visible("a turnip") == seen
    assert (bool(own), bool(overlay.matches(seen, own))) == (flags, explains)


@pytest.mark.parametrize(
    ("allowed", "active", "flagged"),
    [("wet turnip", "turnip", "turnip"), ("turnip", "wet turnip", "wet turnip")],
)
def test_the_longer_of_an_allowed_and_an_active_term_decides(allowed, active, flagged):
    overlay = Overlay(Lexicon(), Lexicon([Term(allowed, state="allowed"), Term(active)]))
    text = "a wet turnip and a turnip"
    assert written(text, overlay.flagging.matches(overlay.visible(text))) == [flagged]


def test_an_accepted_proposal_keeps_its_evidence():
    (term,) = decided(Lexicon([LEARNED]), ["ZORB"], "active", None, Folder({}, []))
    assert (term.state, term.origin, term.norm) == ("active", "learned", "threat")
    assert term.examples == LEARNED.examples


def test_symbols_in_a_term_are_read_as_letters_or_refused():
    folder = Folder({}, ["turnip"])
    assert decided(Lexicon(), ["turn!p"], "active", None, folder) == [Term("turnip")]
    with pytest.raises(InputError, match="Spell it plainly"):
        decided(Lexicon(), ["c++"], "active", None, folder)


def test_a_lexicon_survives_the_disk():
    assert list(storage.load_user()) == []
    storage.change_user(lambda user: user.plus([*LEXICON, LEARNED]))
    assert list(storage.load_user()) == [*LEXICON, LEARNED]


def test_changes_at_the_same_time_all_take_effect():
    def add(number):
        storage.change_user(lambda user: user.plus([Term(f"word{number}")]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(8)))
    assert len(storage.load_user()) == 8


def test_a_failed_change_leaves_the_terms_as_they_were():
    storage.change_user(lambda user: LEXICON)
    with pytest.raises(InputError):
        storage.change_user(lambda user: user.plus([Term("")]))
    assert list(storage.load_user()) == list(LEXICON)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "cannot be read"),
        (b"\xff\x00\xfe", "cannot be read"),
        (b"[]", "cannot be read"),
        (b'{"format": 1, "terms": [{"term": "a", "colour": "red"}]}', "colour"),
        (b'{"format": 1, "terms": [{"term": "a", "state": "on"}]}', "'on'"),
        (b'{"format": 1, "words": []}', "must be laid out as"),
        (b'{"format": 1, "terms": ["a"]}', "must be laid out as"),
        (b'{"format": 1, "terms": [{"term": "a", "score": "high"}]}', "'a' cannot have 'score'"),
        (b'{"format": 99, "terms": []}', "upgrade Comity"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "terms.json").write_bytes(content)
    with pytest.raises(InputError, match=rf"terms\.json.*{cause}"):
        storage.load(tmp_path / "terms.json")


def test_no_shipped_term_is_a_neutral_name_for_a_group():
    shipped = model_folder.load().lexicon.only("active")
    assert [name for name in identity_terms() if Term(name).term in shipped] == []


def test_every_shipped_term_has_a_norm_and_matches_itself_after_folding():
    model = model_folder.load()
    terms = list(model.lexicon)
    assert {term.norm for term in terms} <= set(model.names)
    folded = model.folder().fold_many([term.term for term in terms])
    assert [text for text in folded if not model.lexicon.matches(text)] == []
