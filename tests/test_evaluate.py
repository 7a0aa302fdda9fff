import json
from pathlib import Path

import numpy as np
import pytest
from samples import comments, write_table

from comity import Moderator
from comity.training.metrics import auc, spearman

ROWS = comments(60)


@pytest.fixture
def evaluate(comity):
    def evaluate(*options, rows=ROWS, header=("text", "label")):
        return comity("evaluate", write_table("rows.csv", rows, header), *options)

    return evaluate


@pytest.mark.parametrize(("effort", "score"), [("fast", "toxicity"), ("full", "harassment")])
def test_the_measures_are_those_of_the_moderators_scores(evaluate, effort, score):
    result = evaluate("--json", "--effort", effort, "--score", score)
    found, labels = json.loads(result.out), np.array([label for _, label in ROWS])
    scores = Moderator(effort=effort).score(dict(ROWS))[score]
    assert (found["rows"], found["positives"], found["trained_on"], result.err) == (60, 20, 0, "")
    assert found["auc"] == pytest.approx(auc(labels == 1, scores), abs=1e-4)
    assert found["spearman"] == pytest.approx(spearman(labels, scores), abs=1e-4)
    assert found["auc_interval"][0] <= found["auc"] <= found["auc_interval"][1]


def test_a_worked_example(evaluate, monkeypatch):
    rows = [("you idiot", 1), ("an 1d10t", 0), ("go home", 0.6), ("hello", 0), ("thanks", 0)]
    scores = np.array([[0.92], [0.94], [0.32], [0.02], [0.04]])
    monkeypatch.setattr("comity.training.evaluation.Scorer.score", lambda self, texts: scores)
    found = json.loads(evaluate("--json", rows=rows).out)
    parts = found, found["explicit"], found["other"]
    assert [(part["rows"], part["auc"]) for part in parts] == [(5, 0.66667), (2, 0), (3, 1)]
    at = {row.pop("threshold"): row for row in found["thresholds"]}
    assert at[0.3] == {"precision": 0.66667, "recall": 1, "false_flag_rate": 0.33333}
    assert at[0.5] == {"precision": 0.5, "recall": 0.5, "false_flag_rate": 0.33333}
    assert at[0.95] == {"precision": None, "recall": 0, "false_flag_rate": 0}
    assert found["calibration"]["bins"][-1] == {"rows": 2, "score": 0.93, "label": 0.5}
    assert found["calibration"]["error"] == pytest.approx((0.06 + 0.28 + 0.86) / 5)


def test_the_docs_name_every_key(evaluate):
    found = json.loads(evaluate("--json").out)
    page = (Path(__file__).parents[1] / "docs" / "training.md").read_text(encoding="utf-8")
    keys = [*found, *found["explicit"], *found["default"], *found["calibration"]]
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_the_tables_are_printed_for_people(evaluate):
    printed = evaluate().out
    assert all(word in printed for word in ("AUC", "explicit", "other", "Precision", "Mean label"))


def test_one_class_and_an_empty_subspace_give_nulls_and_a_warning(evaluate):
    rows = [("hello there", 0), ("thanks a lot", 0)]
    result = evaluate("--json", "--report", "report.html", rows=rows)
    found = json.loads(result.out, parse_constant=pytest.fail)
    assert (found["auc"], found["explicit"]["rows"], found["explicit"]["spearman"]) == (None, 0, None)
    assert "same label" in result.err
    assert evaluate(rows=rows).code == 0


def test_split_picks_rows(evaluate):
    table = {
        "rows": [(*row, "test" if place < 12 else "train") for place, row in enumerate(ROWS)],
        "header": ("text", "label", "split"),
    }
    assert json.loads(evaluate("--json", "--split", "test", **table).out)["rows"] == 12
    assert "no row whose split column says dev" in evaluate("--split", "dev", **table).err


def test_rows_can_come_from_a_pipe(comity):
    lines = "".join(json.dumps({"body": text, "bad": bool(label)}) + "\n" for text, label in ROWS)
    found = json.loads(comity("evaluate", "-", "--label", "bad", "--json", piped=lines).out)
    assert (found["rows"], found["positives"]) == (60, 20)


def test_the_report_has_four_plots_and_no_messages(comity):
    comity("evaluate", write_table("a&b.csv", ROWS), "--report", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 4
    assert "a&amp;b.csv" in page
    assert not any(text in page for text, _ in ROWS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--score", "rudeness"], "not a score of this model"),
        (["--report", "rows.csv"], "is the input file"),
        (["--report", "plots.png"], ".html"),
        (["--model", "nowhere"], "not a model folder"),
    ],
)
def test_bad_options_get_a_message(evaluate, options, message):
    result = evaluate(*options)
    assert (result.code, result.out) == (1, "")
    assert message in result.err
