"""`comity evaluate`: a model's scores against a file's labels."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from comity.cli.inputs import ExamplesArgument, examples_from
from comity.cli.options import (
    EffortOption,
    JsonOption,
    LabelOption,
    ModelOption,
    PositiveOption,
    TextColumnOption,
)
from comity.cli.terminal import inert, stderr, stdout
from comity.errors import InputError


def evaluate(
    file: ExamplesArgument,
    label: LabelOption = None,
    text: TextColumnOption = None,
    positive: PositiveOption = None,
    score: Annotated[
        str | None, typer.Option(help="The score to judge. By default the trained one, or toxicity.")
    ] = None,
    split: Annotated[
        Literal["train", "dev", "test"] | None, typer.Option(help="Only these rows of the split column.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Also write plots to this .html file.")] = None,
    as_json: JsonOption = False,
    effort: EffortOption = "auto",
    model: ModelOption = None,
) -> None:
    """Measure a model on labelled texts."""
    from comity.model import folder
    from comity.rules.norms import check_norm
    from comity.scanning.outputs import REPORT_SUFFIXES, check_target
    from comity.training.evaluation import evaluate_model

    if report:
        check_target(report, REPORT_SUFFIXES, file)
    loaded = folder.load(model)
    name = check_norm(score or loaded.main_score, loaded.names)
    examples = examples_from(file, text, label, positive)
    if split and not (examples := examples.take(examples.splits == split)):
        raise InputError(f"{file} has no row whose split column says {split}.")
    results = evaluate_model(loaded, examples, name, effort)
    if seen := results["trained_on"]:
        stderr.print(
            f"Warning: the model was trained on {seen:,} of these {len(examples):,} texts, which flatters it."
        )
    if results["auc"] is None:
        stderr.print("Warning: every row has the same label, so AUC is undefined.")
    if report:
        _write_report(results, file.name, report)
    if as_json:
        typer.echo(json.dumps(results))
    else:
        _print(results)


def _print(results: dict[str, Any]) -> None:
    from comity.cli.tables import print_ranking, print_table, print_thresholds

    stdout.print(inert(f"The score {results['score']} of {results['model']}, times 100, with 95% intervals:"))
    print_ranking({"all": results, "explicit": results["explicit"], "other": results["other"]})
    stdout.print(f"By threshold; the default is {results['default']['threshold']:.2f}:")
    rows = {row["threshold"]: row for row in [*results["thresholds"][1::2], results["default"]]}
    print_thresholds(rows[threshold] for threshold in sorted(rows))
    stdout.print(f"Calibration; score and label differ by {results['calibration']['error']:.3f} on average:")
    bins = results["calibration"]["bins"]
    print_table(
        ("Mean score", "Mean label", "Rows"),
        ((f"{b['score']:.2f}", f"{b['label']:.2f}", f"{b['rows']:,}") for b in bins),
    )


def _write_report(results: dict[str, Any], title: str, path: Path) -> None:
    from comity.charts import line_chart
    from comity.files import replacing
    from comity.pages import render
    from comity.training.metrics import with_interval

    def points(rows: list[dict[str, Any]], x: str, y: str) -> list[tuple[float, float]]:
        return [(row[x], row[y]) for row in rows if None not in (row[x], row[y])]

    rows, bins = results["thresholds"], results["calibration"]["bins"]
    by_threshold = {measure: points(rows, "threshold", measure) for measure in ("precision", "recall")}
    roc = [(1, 1), *points(rows, "false_flag_rate", "recall"), (0, 0)]
    plots = {
        "Precision and recall": line_chart(by_threshold, x_title="threshold", y_title="share"),
        "Calibration": line_chart(
            {results["score"]: points(bins, "score", "label")},
            x_title="mean score",
            y_title="mean label",
            diagonal=True,
        ),
        "Precision against recall": line_chart(
            {results["score"]: points(rows, "recall", "precision")}, x_title="recall", y_title="precision"
        ),
        "ROC": line_chart(
            {results["score"]: roc}, x_title="harmless texts flagged", y_title="recall", diagonal=True
        ),
    }
    with replacing(path) as draft:
        draft.write_text(
            render("evaluation.html", title=title, results=results, plots=plots, with_interval=with_interval),
            encoding="utf-8",
        )
