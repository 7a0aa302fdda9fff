import json
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from samples import HARMLESS_WORD, IDENTITY, INSULT, MISSPELLING, PHRASE, comments, write_table

from comity import Moderator
from comity.lexicon import storage
from comity.lexicon.terms import Term
from comity.model import folder

ROWS = comments(450)


@pytest.fixture
def lexicon(comity):
    return lambda *arguments: comity("lexicon", *arguments)


@pytest.fixture
def mine(lexicon):
    def mine(*options, rows=ROWS):
        result = lexicon("mine", write_table("rows.csv", rows), "--json", *options)
        return {term["term"]: term for term in json.loads(result.out)}

    return mine


def states():
    return {term.term: term.state for term in storage.load_user()}


def test_an_added_term_flags_under_its_norm_until_it_is_removed(lexicon):
    text = "the Blue  Teapot is on the shelf"
    assert "flagged" in lexicon("add", "Blue Teapot", "--norm", "spoiler").out
    assert Moderator().check(text).violations == ["spoiler"]
    assert lexicon("remove", "blue teapot").code == 0
    assert not Moderator().check(text).flagged


def test_allow_hides_a_term_and_block_leaves_it_to_the_model(lexicon):
    lexicon("block", "idiot")
    blocked = Moderator().check("you idiot")
    assert (blocked.flagged, blocked.reason) == (True, "implicit")
    lexicon("allow", "idiot")
    assert not Moderator().check("you idiot").flagged


def test_a_term_is_removed_as_it_was_typed(lexicon):
    lexicon("add", "a$$hole")
    assert states() == {"asshole": "active"}
    lexicon("remove", "a$$hole")
    assert states() == {}


def test_list_lays_the_users_terms_over_the_models_and_filters_them(lexicon):
    def listed(*options):
        return {t["term"]: t["state"] for t in json.loads(lexicon("list", "--json", *options).out)}

    lexicon("add", INSULT)
    lexicon("block", "idiot")
    assert listed().items() >= {INSULT: "active", "idiot": "blocked", "moron": "active"}.items()
    assert listed("--state", "blocked") == {"idiot": "blocked"}
    assert listed("--origin", "user", "--state", "active") == {INSULT: "active"}
    assert INSULT in lexicon("list", "--origin", "user").out
    assert lexicon("list", "--state", "proposed").out == "No terms.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "fine", "???"], "no letters or digits"),
        (["add", "c++"], "Spell it plainly"),
        (["add", "fine", "--norm", "rudeness"], "not a score"),
        (["remove", "idiot"], "use allow or block"),
        (["export", "terms.pdf"], ".json, .csv or .txt"),
        (["import", "nowhere.txt"], "nowhere.txt"),
    ],
)
def test_a_refused_command_changes_nothing(lexicon, arguments, message):
    result = lexicon(*arguments)
    assert (result.code, states()) == (1, {})
    assert message in result.err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", "# ours\r\nZorblat\r\n\r\n  wet turnip  \r\n"),
        ("bare.csv", 'zorblat,\n"wet turnip",\n'),
        ("headed.csv", "\ufeffWord\nzorblat\nwet turnip\n"),
        ("table.csv", "Note;Term\nnew;zorblat\nno term;\nold;wet turnip\n"),
        ("strings.json", '["zorblat", "wet turnip"]'),
        ("objects.jsonl", '{"term": "zorblat"}\n{"term": "wet turnip"}\n'),
        ("base.txt", "Zorblat_noun\tTRUE\nflimber_verb\tFALSE\nwet-turnip_adj\tTRUE\nzorblat_adj\tFALSE\n"),
        ("expanded.txt", "zorblat_noun\t3.67\nwet-turnip_adj\t9.1E-4\nflimber_verb\t-1\nsnarf_noun\t0\n"),
        ("expanded.csv", "zorblat_noun;3,67\nwet-turnip_adj;1\nflimber_verb;-0,5\n"),
    ],
)
def test_import_reads(lexicon, name, content):
    Path(name).write_bytes(content.encode())
    assert "every text that holds one is flagged" in lexicon("import", name).err
    assert states() == {INSULT: "active", PHRASE: "active"}


def test_import_reads_norms_and_states_from_a_workbook(lexicon):
    book = openpyxl.Workbook()
    for row in (("Term", "Norm", "State"), (INSULT, "Threat", None), (1337, None, "Allowed")):
        book.active.append(row)
    book.save("terms.xlsx")
    lexicon("import", "terms.xlsx")
    assert states() == {INSULT: "active", "1337": "allowed"}
    assert storage.load_user().get(INSULT).norm == "threat"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("terms.txt", "", "holds no terms"),
        ("terms.txt", "zorblat, flimber, snarf", "line 1: is 'zorblat, flimber, snarf' one term or several"),
        ("terms.txt", "zorblat\nsnarf*\n", "line 2"),
        ("base.txt", "zorblat_noun\tTRUE\nflimber_verb\n", "line 2: expected word_noun"),
        ("terms.csv", "term,state\nzorblat,active\nsnarf,banned\n", "row 3: 'banned'"),
        ("terms.csv", "term,norm\nzorblat,rudeness\n", "'rudeness', the norm of your term 'zorblat'"),
        ("terms.csv", "name,age\nzorblat,3\n", "no column 'term'"),
        ("terms.json", '{"format": 1, "terms": [{"term": "c++"}]}', "Spell it plainly"),
        ("terms.json", '{"format": 2, "terms": []}', "upgrade Comity"),
    ],
)
def test_a_bad_file_imports_nothing(lexicon, name, content, message):
    Path(name).write_text(content)
    result = lexicon("import", name)
    assert (result.code, states()) == (1, {})
    assert message in result.err


def test_import_leaves_decisions_alone(lexicon):
    lexicon("allow", INSULT)
    Path("terms.txt").write_text(f"{INSULT}\nsnarf\n")
    assert "1 were decided already" in lexicon("import", "terms.txt").err
    assert states() == {INSULT: "allowed", "snarf": "active"}


@pytest.mark.parametrize("everything", [[], ["--all"]])
@pytest.mark.parametrize("name", ["terms.json", "terms.csv"])
def test_an_export_imports_as_the_same_terms(lexicon, name, everything):
    lexicon("add", PHRASE, "--norm", "threat")
    lexicon("allow", "idiot")
    before = set(storage.load_user())
    lexicon("export", name, *everything)
    assert ("moron" in Path(name).read_text(encoding="utf-8")) == bool(everything)
    storage.user_path().unlink()
    lexicon("import", name)
    assert set(storage.load_user()) == before


@pytest.mark.parametrize("name", ["terms.json", "terms.csv"])
def test_another_models_learned_terms_are_never_imported_as_the_users(lexicon, monkeypatch, name):
    model = folder.load()
    other = replace(model, lexicon=model.lexicon.plus([Term("teapot", origin="learned", round=1)]))
    with monkeypatch.context() as patch:
        patch.setattr(folder, "load", lambda _: other)
        lexicon("export", name, "--all")
    assert "teapot" in Path(name).read_text(encoding="utf-8")
    assert (lexicon("import", name).code, states()) == (0, {})


def test_a_moderator_flags_only_the_users_terms_of_a_whole_export(lexicon):
    lexicon("add", INSULT)
    lexicon("export", "terms.json", "--all")
    verdicts = Moderator(lexicon="terms.json", effort="fast").check_many(
        [term.term for term in storage.load(Path("terms.json"))]
    )
    assert {cause.name for one in verdicts for cause in one.causes if cause.kind == "term"} == {INSULT}


def test_import_keeps_a_mined_term_that_the_model_has_learned_too(lexicon):
    learned = next(term for term in folder.load().lexicon.only("active") if term.origin == "learned")
    Path("terms.json").write_text(storage.dumps([replace(learned, round=None)]))
    lexicon("import", "terms.json")
    assert states() == {learned.term: "active"}


def test_import_reads_the_symbols_in_json_as_letters(lexicon):
    Path("terms.json").write_text('{"format": 1, "terms": [{"term": "a$$"}]}')
    lexicon("import", "terms.json")
    assert states() == {"ass": "active"}


def test_a_term_may_break_a_norm_that_has_no_score(lexicon):
    lexicon("add", PHRASE, "--norm", "incivility")
    assert "incivility" in Moderator().check(PHRASE).violations


def test_a_text_export_holds_the_active_terms_alone(lexicon):
    lexicon("add", PHRASE)
    lexicon("block", INSULT)
    lexicon("export", "terms.txt")
    assert Path("terms.txt").read_text() == f"{PHRASE}\n"


def test_export_does_not_replace_the_users_own_lexicon(lexicon):
    lexicon("add", INSULT)
    assert lexicon("export", storage.user_path(), "--all").code == 1


@pytest.mark.parametrize("options", [["--label", "label"], []], ids=["with labels", "without"])
def test_mining_finds_an_invented_insult(mine, options):
    examples = mine(*options)[INSULT]["examples"]
    assert examples
    assert all(INSULT in example for example in examples)


@pytest.mark.parametrize("options", [["--label", "label"], []], ids=["with labels", "without"])
def test_mining_ties_a_misspelling_to_its_parent_and_passes_over_harmless_words(mine, options):
    found = mine(*options)
    assert found[MISSPELLING]["parent"] == "imbecile"
    assert {HARMLESS_WORD, IDENTITY, "idiot"}.isdisjoint(" ".join(found).split())
    scores = [term["score"] for term in found.values()]
    assert scores == sorted(scores, reverse=True)
    assert states() == {}


def test_mining_finds_a_phrase_of_harmless_words(mine):
    found = mine("--label", "label")
    assert PHRASE in found
    assert found.keys().isdisjoint(PHRASE.split())


def test_mining_counts_harmless_matches(mine):
    rows = [*ROWS, (f"my cat is called {INSULT}", 0), (f"{INSULT} is a fine name", 0)]
    assert mine("--positive", "1", rows=rows)[INSULT]["harmless"] == 2


def test_one_text_repeated_is_not_evidence(mine):
    assert "snarf" not in mine("--label", "label", rows=ROWS + [("you snarf, you idiot", 1)] * 30)


@pytest.mark.parametrize("decision", ["block", "allow", "add"])
def test_a_decided_term_is_not_proposed(lexicon, mine, decision):
    lexicon(decision, INSULT)
    found = mine("--label", "label")
    assert MISSPELLING in found
    assert INSULT not in " ".join(found).split()


def test_saved_proposals_wait_for_a_decision_and_export_no_messages(lexicon, mine):
    found = mine("--label", "label", "--save", "--top", 2)
    assert list(states().items()) == [(term, "proposed") for term in found]
    first, second = found
    assert found[first]["examples"][0] in lexicon("list", "--state", "proposed").out
    lexicon("add", first)
    lexicon("block", second)
    accepted = storage.load_user().get(first)
    assert (accepted.origin, accepted.state, states()[second]) == ("learned", "active", "blocked")
    assert accepted.examples
    for name in ("terms.json", "terms.csv", "terms.txt"):
        lexicon("export", name)
        written = Path(name).read_text(encoding="utf-8")
        assert first in written
        assert not any(example in written for term in found.values() for example in term["examples"])


def test_mining_with_nothing_to_find(lexicon):
    path = write_table("rows.csv", [("hello there", 0), ("thanks a lot", 0)])
    assert lexicon("mine", path).out == "No terms.\n"
    assert "same label" in lexicon("mine", path, "--label", "label").err
