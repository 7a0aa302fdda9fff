import gzip
import json
import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from samples import IDENTITY, INSULT, comments, write_small_model, write_table

from comity import Moderator
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model import folder
from comity.training import unravel as loop
from comity.training.examples import Examples
from comity.training.splitting import split
from comity.training.train import Settings, train

ROWS = comments()
EXAMPLES = Examples.of(list(dict(ROWS)), list(dict(ROWS).values()))
ABUSIVE, KIND = f"only a {INSULT} would post that video", "only a teacher would post that video"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return write_small_model(tmp_path_factory.mktemp("models") / "small")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The default model with one more score."""
    path = tmp_path_factory.mktemp("models") / "trained"
    train(folder.load(), EXAMPLES, path, Settings(score="rudeness", k=0))
    return path


@pytest.fixture
def run(comity, small):
    """`comity train` on the small model."""

    def run(*options, rows=ROWS, out="out", model=small):
        return comity("train", write_table("rows.csv", rows), "-o", out, "--model", model, *options)

    return run


@pytest.fixture
def second_round_wins(monkeypatch):
    """These comments are so easy that every round ties, so settle the rounds' results here."""
    monkeypatch.setattr(loop.Round, "auc", property(lambda one: float(one.number == 2)))


def learned(path, base):
    return [term for term in folder.load(path).lexicon if term.term not in folder.load(base).lexicon]


@pytest.mark.parametrize("terms", ["evidence", "paper"])
@pytest.mark.parametrize("backbone", ["default", "encoder", "gru"])
def test_every_backbone_learns_an_invented_insult_under_both_rules(run, backbone, terms):
    result = run("--backbone", backbone, "--terms", terms)
    assert result.code == 0, result.err
    assert "Round 1" in result.err
    abusive, kind = Moderator(model="out", effort="full").score([ABUSIVE, KIND])["toxicity"]
    assert abusive > kind
    assert sorted(path.name for path in Path().iterdir()) == ["out", "rows.csv"]


def test_the_summary_counts_duplicates_and_sets_both_models_side_by_side(comity):
    rows = [(text, "yes" if label else "no") for text, label in ROWS + ROWS[:7]]
    result = comity("train", write_table("rows.csv", rows), "-o", "out", "-k", 0)
    assert "153 train, 39 validation, 48 test; 7 duplicates removed" in result.out
    assert "The score toxicity" in result.out
    for name in ("This model", "The default model"):
        line = next(line for line in result.out.splitlines() if line.strip().startswith(name))
        assert line.count(" to ") == 3


def test_the_group_option_reaches_the_split(comity):
    path = write_table("rows.csv", [(*row, at % 2) for at, row in enumerate(ROWS)], ("text", "label", "who"))
    assert "three groups" in comity("train", path, "-o", "out", "--group", "who").err


def test_the_seed_decides_the_model(run):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        run("--seed", seed, out=out)
    assert folder.load("a").version == folder.load("b").version != folder.load("c").version


@pytest.mark.usefixtures("second_round_wins")
@pytest.mark.parametrize("backbone", ["default", "encoder", "gru"])
def test_an_interrupted_run_goes_on_to_the_same_model(run, monkeypatch, backbone):
    options = "--backbone", backbone, "--terms", "paper", "-k", 1, *("--epochs", 1) * (backbone != "default")
    run(*options, out="whole")

    def interrupt(one):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(import_module("comity.cli.train"), "_print_round", interrupt)
        stopped = run(*options)
    assert (stopped.code, Path("out").exists()) == (130, False)
    assert "same command" in stopped.err
    resumed = run(*options)
    assert "Finding terms, round 1" not in resumed.err
    assert "Fine-tuning" not in resumed.err
    assert folder.load("out").version == folder.load("whole").version


def test_other_labels_do_not_resume_an_interrupted_run(small, tmp_path):
    def interrupt(one):
        raise KeyboardInterrupt

    base, settings, stages = folder.load(small), Settings(k=0), []
    with pytest.raises(KeyboardInterrupt):
        train(base, EXAMPLES, tmp_path / "out", settings, on_round=interrupt)
    softer = replace(EXAMPLES, labels=EXAMPLES.labels * 0.8)
    train(base, softer, tmp_path / "out", settings, progress=lambda stage, *_: stages.append(stage))
    assert "Fitting the screen" in stages


class Scripted:
    """A backbone whose rounds rank the given numbers of abusive texts rightly."""

    def __init__(self, right):
        self.right, self.sizes = iter(right), []

    def fit(self, split):
        self.sizes.append(len(split))
        scores = np.zeros(len(EXAMPLES))
        scores[np.flatnonzero(EXAMPLES.positive)[: next(self.right)]] = 1
        return None, scores


@pytest.mark.parametrize(
    ("right", "rounds_with_terms", "count", "kept"),
    [
        ([5, 4, 3, 2, 9], 9, 4, 1),
        ([5, 5, 5, 5, 9], 9, 4, 1),
        ([5, 4, 4, 6, 1, 1, 1, 9], 9, 7, 4),
        ([1, 2, 3, 9], 2, 3, 3),
    ],
)
def test_rounds_stop_three_after_the_best_or_when_no_term_is_found(right, rounds_with_terms, count, kept):
    def acquire(part, number):
        return [Term(f"word{number}")] * (number <= rounds_with_terms)

    backbone, rounds = Scripted(right), []
    list(loop.unravel(backbone, EXAMPLES, Lexicon([Term("idiot")]), acquire, rounds))
    assert backbone.sizes == list(range(1, count + 1))
    assert loop.best(rounds).number == kept


@pytest.mark.usefixtures("second_round_wins")
def test_the_best_round_is_saved_with_only_the_terms_before_it(small, tmp_path):
    base = folder.load(small)
    result = train(base, EXAMPLES, tmp_path / "out", Settings(terms="paper", k=1))
    first, second = ({term.term for term in one.found} for one in result.rounds[:2])
    split = folder.load(tmp_path / "out").part_for("toxicity").heads.split
    assert 0 < len(first) <= 4
    assert second
    assert {term.term for term in split if term.term not in base.lexicon} == first
    assert {term.term for term in learned(tmp_path / "out", small) if term.state == "active"} == first
    assert second <= {term.term for term in folder.load(tmp_path / "out").lexicon.only("proposed")}


@pytest.mark.usefixtures("second_round_wins")
@pytest.mark.parametrize("terms", ["evidence", "paper"])
def test_learned_terms_keep_their_evidence_but_the_folder_keeps_no_text(run, small, terms):
    result = run("--terms", terms, "--score", "rudeness")
    found = {term.term: term for term in learned("out", small)}
    assert (found[INSULT].round, found[INSULT].harmless, found[INSULT].norm) == (1, 0, "rudeness")
    assert terms == "paper" or IDENTITY not in found
    assert "Example" in result.out
    assert not any(b"would post that" in path.read_bytes() for path in Path("out").iterdir())


@pytest.mark.usefixtures("second_round_wins")
@pytest.mark.parametrize("terms", ["evidence", "paper"])
def test_a_blocked_term_is_neither_used_nor_learned(comity, run, terms):
    comity("lexicon", "block", INSULT, "idiot")
    run("--terms", terms)
    split = folder.load("out").part_for("toxicity").heads.split
    assert [word in split for word in (INSULT, "idiot", "moron")] == [False, False, True]


def test_training_starts_from_all_of_wiegands_entries(run):
    Path("base.txt").write_text("Zorblat_noun\tTRUE\nswimmer_noun\tFALSE\n")
    run("--lexicon", "base.txt", "-k", 0)
    assert [term.term for term in folder.load("out").part_for("toxicity").heads.split] == [INSULT, "swimmer"]


@pytest.mark.parametrize("backbone", ["default", "gru"])
@pytest.mark.parametrize("term", ["unheard", "you\nthat\nthis"], ids=["no explicit text", "no other text"])
def test_an_empty_subspace_learns_from_every_text(run, backbone, term):
    Path("terms.txt").write_text(term)
    assert run("--lexicon", "terms.txt", "--backbone", backbone, "-k", 0).code == 0
    texts = [f"unheard {ABUSIVE}", f"unheard {KIND}", f"a {INSULT}", "a teacher"]
    scores = Moderator(model="out", effort="full").score(texts)["toxicity"]
    assert scores[0] > scores[1]
    assert scores[2] > scores[3]


def test_ten_texts_of_each_class_are_enough(run):
    assert run(rows=ROWS[:30:3] + ROWS[1:30:3]).code == 0


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS[:12], [], "have 4 and 8"),
        (ROWS[:12] * 20, [], "at least 10 distinct texts"),
        ([row for row in ROWS if not row[1]], [], "have 0 and 160"),
        ([], [], "no row with a text and a label"),
        (ROWS, ["--label", "verdict"], "no column 'verdict'"),
        (ROWS, ["--score", "Rude Words"], "lower-case"),
        (ROWS, ["--score", "flagged"], "another name"),
        (ROWS, ["--epochs", 3], "take --epochs"),
        (ROWS, ["--embeddings", "glove.txt"], "Only the backbone gru"),
        (ROWS, ["--backbone", "gru", "--embeddings", "glove.txt"], "glove.txt"),
        (ROWS, ["--lexicon", "terms.txt"], "terms.txt"),
    ],
)
def test_what_cannot_be_trained_gets_a_message_and_leaves_nothing(run, rows, options, message):
    result = run(*options, rows=rows)
    assert result.code == 1
    assert message in result.err
    assert [path.name for path in Path().iterdir()] == ["rows.csv"]


def test_every_command_loads_the_folder(comity, trained):
    rows, model = write_table("rows.csv", ROWS[:90]), ("--model", trained)
    assert "rudeness" in json.loads(comity("check", ABUSIVE, "--json", *model).out)["violations"]
    assert "rudeness" in json.loads(comity("scan", rows, *model).out.splitlines()[0])["scores"]
    assert json.loads(comity("evaluate", rows, "--json", *model).out)["score"] == "rudeness"
    assert INSULT in comity("lexicon", "mine", rows, "--label", "label", *model).out
    assert "idiot" in comity("lexicon", "list", *model).out
    assert comity("lexicon", "add", "snarf", "--norm", "rudeness", *model).code == 0
    assert "rudeness" in (trained / "MODEL_CARD.md").read_text()


@pytest.mark.parametrize("effort", ["fast", "full"])
def test_other_scores_stay_as_they_were(trained, effort):
    texts = [text for text, _ in ROWS[:30]]
    before, after = (Moderator(model=model, effort=effort).score(texts) for model in (None, trained))
    assert list(after) == [*before, "rudeness"]
    for name in before:
        np.testing.assert_array_equal(after[name], before[name])


def test_evaluate_warns_of_the_rows_that_were_trained_on(comity, trained):
    rows = write_table("rows.csv", [(text.upper(), label) for text, label in ROWS])
    result = comity("evaluate", rows, "--model", trained, "--json", "--report", "report.html")
    assert json.loads(result.out)["trained_on"] == 153 + 39
    assert "trained on 192 of these 240" in result.err
    assert "trained on 192" in Path("report.html").read_text(encoding="utf-8")


def test_retraining_in_place_replaces_one_score_and_keeps_the_rest(run, small):
    run("--score", "rudeness", "-k", 0)
    Path("out/notes.txt").write_text("mine")
    before = Moderator(model="out", effort="full").score([ABUSIVE, KIND])
    run("--score", "kindness", "-k", 0, model="out", rows=[(text, 1 - label) for text, label in ROWS])
    result = run("--score", "kindness", "-k", 0, "--seed", 1, model="out", rows=[(t, 1 - y) for t, y in ROWS])
    model, after = folder.load("out"), Moderator(model="out", effort="full").score([ABUSIVE, KIND])
    assert (model.targets, len(model.parts)) == (("rudeness", "kindness"), 3)
    assert after["rudeness"].tolist() == before["rudeness"].tolist()
    assert "flatters both" in result.out
    assert [path.name for path in Path("out").glob("*.onnx")] == ["encoder-0.onnx"]
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("backbone", ["default", "encoder"])
def test_a_gru_model_can_be_retrained_with_another_backbone(run, backbone):
    run("--backbone", "gru", "-k", 0, "--epochs", 1, out="gru")
    assert run("--backbone", backbone, "-k", 0, model="gru").code == 0


@pytest.mark.parametrize("own", ["out", "out/thesis.txt", "out/model.json", "out/lexicon.json"])
def test_the_output_never_replaces_a_users_file(run, own):
    Path(own).parent.mkdir(exist_ok=True)
    Path(own).write_text('{"format": "layers-model"}')
    result = run()
    assert (result.code, "Round" in result.err) == (1, False)
    assert "Choose a new or empty folder" in result.err
    assert Path(own).read_text() == '{"format": "layers-model"}'


def test_the_working_folder_is_not_replaced(run, small):
    shutil.copytree(small, ".", dirs_exist_ok=True)
    assert "while working in it" in run(out=".").err


def test_the_output_may_be_empty_or_lie_in_new_folders(run):
    Path("empty").mkdir()
    assert [run("-k", 0, out=out).code for out in ("empty", "new/deep/model")] == [0, 0]


def test_the_threshold_follows_the_cap_on_false_flags(small, tmp_path):
    result = train(folder.load(small), EXAMPLES, tmp_path / "out", Settings(k=0))
    validation = split(EXAMPLES)[1]
    verdicts = Moderator(model=tmp_path / "out").check_many(validation.take(~validation.positive).texts)
    assert not any("toxicity" in verdict.violations for verdict in verdicts)
    assert result.results["trained"]["trained_on"] == 0


def test_a_place_that_cannot_be_written_is_refused_before_training(run):
    result = run(out="rows.csv/model")
    assert "Cannot write in" in result.err
    assert "Fitting" not in result.err


def test_a_gzipped_table_is_not_taken_for_chat(comity):
    Path("rows.csv.gz").write_bytes(
        gzip.compress(write_table("rows.csv", ROWS, ("text", "rude")).read_bytes())
    )
    assert "Name one with --label" in comity("train", "rows.csv.gz", "-o", "out").err


def test_two_tables_are_refused_as_such(run):
    assert "there are 2 files" in run("more.csv", "--label", "label").err
