"""`comity scan`, run as a user runs it."""

import csv
import io
import json
import subprocess
import sys
from datetime import date, datetime
from functools import partial
from pathlib import Path

import openpyxl
import pytest
from arro3.core import Array, DataType, RecordBatch
from arro3.io import read_parquet, write_parquet
from filelock import FileLock

from comity import Moderator
from comity.scanning.batches import BATCH_ROWS

EXAMPLE = Path(__file__).parents[1] / "examples" / "comments.csv"
ABUSE = "you are a stupid idiot"
CLEAN = f'id,text\n007,{ABUSE}\n008,"Thanks, lovely\ncafé"\n009,\n'
OUTPUTS = ["out.jsonl", "out.json", "out.csv", "out.tsv", "out.parquet", "out.xlsx"]


@pytest.fixture
def scan(comity):
    """Run the command in a folder that holds `in.csv`."""
    save("in.csv", CLEAN)
    return partial(comity, "scan")


def save(name, content):
    if not isinstance(content, str):
        content = "".join(json.dumps(record) + "\n" for record in content)
    Path(name).write_bytes(content.encode())


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def load(name):
    path = Path(name)
    if path.suffix == ".parquet":
        return [row for batch in read_parquet(path) for row in batch.to_struct_array().to_pylist()]
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    text = path.read_bytes().decode()
    if path.suffix in (".csv", ".tsv"):
        return list(csv.DictReader(io.StringIO(text, newline=""), delimiter="," if ".csv" in name else "\t"))
    return json.loads(text) if path.suffix == ".json" else json_lines(text)


def files():
    return sorted(path.name for path in Path().iterdir())


def test_a_json_line_is_the_row_and_its_verdict(scan):
    result = scan("in.csv")
    flagged, fine, bad = json_lines(result.out)
    assert list(flagged) == ["id", "text", *Moderator().check(ABUSE).to_dict()]
    assert (flagged["violations"][0], flagged["reason"], fine["flagged"]) == (
        "harassment",
        "known_term",
        False,
    )
    assert "idiot" in [ABUSE[span["start"] : span["end"]] for span in flagged["spans"]]
    assert bad == {"id": "009", "text": "", "error": "The row has no text."}
    for fact in ("3 rows", "harassment 1", "known term 1", "row 4", Moderator().model_version):
        assert fact in result.err


@pytest.mark.parametrize("out", OUTPUTS)
def test_every_output_keeps_the_rows_and_can_be_scanned_again(scan, out):
    assert scan("in.csv", "-o", out).out == ""
    rows = load(out)
    expected = [("007", ABUSE), ("008", "Thanks, lovely\ncafé"), ("009", "")]
    assert [(row["id"], row["text"] or "") for row in rows] == expected
    assert [row.get("flagged") in (True, "true") for row in rows] == [True, False, False]
    assert [bool(row.get("error")) for row in rows] == [False, False, True]
    assert float(rows[0].get("scores", rows[0])["toxicity"]) > 0.5
    assert files() == ["in.csv", out]

    assert scan(out, "-o", f"again-{out}").code == 0
    for before, after in zip(rows, load(f"again-{out}"), strict=True):
        assert after.items() >= before.items()
        assert after.get("comity_flagged") == before.get("flagged")


@pytest.mark.parametrize("out", OUTPUTS)
def test_a_file_of_only_a_header_gives_no_rows(scan, out):
    save("in.csv", "id,text\n")
    assert scan("in.csv", "-o", out, "--report", "report.html").code == 0
    assert load(out) == []


@pytest.mark.parametrize("out", OUTPUTS)
def test_a_name_that_first_collides_in_the_last_row_is_renamed_in_all(scan, out):
    piped = '{"text": "hi"}\n{"text": "ho", "Language": "mine", "comity_language": "also mine"}\n'
    scan("-", "-o", out, piped=piped)
    first, last = load(out)
    assert (last["Language"], last["comity_language"]) == ("mine", "also mine")
    assert first["comity_comity_language"] == "en"


@pytest.mark.parametrize("out", OUTPUTS)
def test_bad_rows_are_marked_and_the_scan_goes_on(scan, out):
    save("in.jsonl", '{"text": "cut\n{"id": 1}\n{"text": [1]}\n{"text": "half \\ud83d"}\n{"text": 12}\n')
    assert scan("in.jsonl", "-o", out, "--report", "report.html").code == 0
    errors = [row.get("error") or None for row in load(out)]
    assert errors[0].endswith('{"text": "cut')
    assert errors[1:] == ["The row has no text.", "The text is a list or an object.", None, None]


def test_a_text_over_the_limit_is_kept_and_marked(scan):
    save("in.csv", f"text\n{'é' * 500_001}\n{ABUSE}\n")
    long, short = json_lines(scan("in.csv").out)
    assert (len(long["text"]), "1 MB" in long["error"], short["flagged"]) == (500_001, True, True)


def test_json_values_are_unchanged(scan):
    record = {"text": "hi", "big": 10**30, "zip": "007", "deep": {"a": [1.5, None]}, "none": None}
    save("in.json", json.dumps([record]))
    assert json_lines(scan("in.json").out)[0].items() >= record.items()


@pytest.mark.parametrize("beside", [1, 10**30])
def test_what_is_no_number_becomes_null(scan, beside):
    save("in.jsonl", [{"text": "NaN", "beside": beside, "share": float("nan")}])
    (row,) = json_lines(scan("in.jsonl").out)
    assert (row["text"], row["beside"], row["share"]) == ("NaN", beside, None)


@pytest.mark.parametrize("batch_rows", [BATCH_ROWS, 700])
def test_parquet_to_parquet_keeps_column_types(scan, monkeypatch, batch_rows):
    monkeypatch.setattr("comity.scanning.batches.BATCH_ROWS", batch_rows)
    count = BATCH_ROWS + 5
    numbers = Array(range(count), DataType.int64())
    columns = {
        "small": numbers.cast(DataType.uint16()),
        "when": numbers.cast(DataType.timestamp("ns")),
        "text": Array(["hello"] * (count - 1) + [ABUSE], DataType.large_string()),
    }
    write_parquet(RecordBatch.from_pydict(columns), "in.parquet")
    scan("in.parquet", "-o", "out.parquet")
    before, after = (read_parquet(name).read_all() for name in ("in.parquet", "out.parquet"))
    assert all(after[name] == before[name] for name in columns)
    assert after["flagged"].to_pylist() == [False] * (count - 1) + [True]


@pytest.mark.parametrize("out", ["out.parquet", "out.xlsx"])
def test_a_workbooks_types_reach_typed_outputs(scan, out):
    row = {
        "text": "hi",
        "n": 7,
        "share": 0.5,
        "ok": True,
        "at": datetime(2026, 5, 3, 12, 30),
        "on": date(2026, 5, 3),
    }
    book = openpyxl.Workbook()
    book.active.append(list(row))
    book.active.append(list(row.values()))
    book.save("in.xlsx")
    scan("in.xlsx", "-o", out)
    written = load(out)[0]
    assert str(written["on"]).startswith(str(row.pop("on")))
    assert written.items() >= row.items()


@pytest.mark.parametrize("out", ["out.csv", "out.tsv"])
def test_cells_that_a_spreadsheet_would_run_are_neutralised(scan, out):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1+1", "\t=1"]
    plain = ["-5", "+1.5e3", "-1,5", "-", "a=b"]
    save("in.jsonl", [{"text": "hi", "=name": cell} for cell in formulas + plain])
    scan("in.jsonl", "-o", out)
    assert [row["'=name"] for row in load(out)] == [f"'{cell}" for cell in formulas] + plain


def test_a_workbook_holds_text_as_text(scan):
    cells = ["=1+1", "{=1+1}", "https://example.com", "<r><t>a</t></r>", "007", 1234567890123456789]
    save("in.jsonl", [{"text": cell} for cell in cells])
    scan("in.jsonl", "-o", "out.xlsx")
    written = openpyxl.load_workbook("out.xlsx").active["A"][1:]
    assert [(c.value, c.data_type, c.hyperlink) for c in written] == [
        (str(cell), "s", None) for cell in cells
    ]


HOSTILE = f"{ABUSE} <script>alert(1)</script> \x1b[2J \u202e [blink]x[/blink]"


def test_the_listing_shows_flagged_rows_as_inert_text(scan):
    save("in.jsonl", [{"text": "good morning"}, {"text": HOSTILE}])
    listing = scan("in.jsonl", "--show").out
    assert listing.startswith("Row 2  harassment")
    assert "\\x1b[2J \\u202e [blink]x[/blink]" in listing
    assert "good morning" not in listing


def test_the_report_is_self_contained_and_escaped(scan):
    save("in.jsonl", [{"<i>": HOSTILE}, {"<i>": "Lovely day. " * 500 + "You worthless moron."}])
    scan("in.jsonl", "--report", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    for present in ("default-src 'none'", "<svg", "idiot</mark>", "moron</mark>", "script&gt;"):
        assert present in page
    for absent in ("<script", "<i>", "http:", "https:", "\x1b", "\u202e"):
        assert absent not in page


def test_a_norm_that_has_no_score_is_listed_and_reported(scan, comity):
    assert comity("lexicon", "add", "lovely", "--norm", "repetition").code == 0
    assert "Row 3  repetition" in scan("in.csv", "--show", "--report", "report.html").out
    assert '"norm">repetition<' in Path("report.html").read_text(encoding="utf-8")


def test_a_chat_log_is_pointed_to_replay(scan):
    save("room.log", "[23:59:01] <ann> good evening\n[23:59:02] <bob> hello\n")
    save("notes.txt", "good evening\nhello\n")
    assert ["comity replay" in scan(name).err for name in ("room.log", "notes.txt")] == [True, False]


def test_the_example_has_flagged_and_foreign_rows(scan):
    result = scan(EXAMPLE, "--show")
    assert "complete idiot" in result.out
    assert "es 1" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.csv -o in.csv", "is the input file"),
        ("in.csv -o link.csv", "is the input file"),
        ("in.csv --report link.html", "is the input file"),
        ("in.csv -o out.pdf", "Cannot tell the format"),
        ("in.csv -o out.csv --report out.csv", "Cannot tell the format"),
        ("in.csv -o nowhere/out.csv", "no folder"),
        ("in.csv -o folder.csv", "it is a folder"),
        ("in.csv -o - --show", "standard output"),
        ("in.csv -o out.csv --text body", "It has 'id', 'text'"),
        ("in.csv -o out.csv --format pdf", "no format"),
        ("missing.csv -o out.csv", "missing.csv"),
        ("folder.csv -o out.csv", "is a folder"),
        ("cut.json -o out.csv", "not valid JSON"),
        ("long.txt -o out.xlsx", "row 2 has more characters than Excel's limit"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing(scan, arguments, cause):
    Path("link.csv").hardlink_to("in.csv")
    Path("link.html").hardlink_to("in.csv")
    Path("folder.csv").mkdir()
    save("cut.json", '["a", "b')
    save("long.txt", "hi\n" + "ha " * 11_000)
    before = files()
    result = scan(*arguments.split())
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err
    assert files() == before
    assert Path("in.csv").read_bytes() == CLEAN.encode()


def test_two_scans_cannot_write_one_output(scan):
    Path(".out.csv.comity").mkdir()
    with FileLock(".out.csv.comity/lock"):
        assert "Another scan" in scan("in.csv", "-o", "out.csv").err


MANY = "text\n" + "".join(f"{ABUSE}\n" if n % 999 == 0 else f"fine {n}\n" for n in range(BATCH_ROWS + 1000))
# The command, stopped by STOP as it starts on the last, short batch.
INTERRUPTED = """
import os, signal
from comity import Moderator
from comity.cli import main
verdicts = Moderator.verdicts
Moderator.verdicts = lambda self, texts, explain: (
    verdicts(self, texts, explain) if len(texts) > 1000 else STOP
)
main()
"""
CTRL_C = "signal.default_int_handler(signal.SIGINT, None)"
KILL = "os._exit(137)"


def interrupt(stop, *arguments):
    command = [sys.executable, "-c", INTERRUPTED.replace("STOP", stop), "scan", *arguments]
    return subprocess.run(command, capture_output=True, check=False).returncode


@pytest.mark.parametrize(
    ("out", "stop", "code"),
    [
        ("out.jsonl", KILL, 137),
        ("out.csv", CTRL_C, 130),
        ("out.parquet", CTRL_C, 130),
        ("out.xlsx", KILL, 137),
    ],
)
def test_an_interrupted_scan_goes_on_to_the_same_result(scan, out, stop, code):
    save("in.csv", MANY)
    arguments = ["in.csv", "-o", out, "--report", "report.html", "--effort", "fast"]
    assert interrupt(stop, *arguments) == code
    assert files() == [f".{out}.comity", "in.csv"]
    with Path(f".{out}.comity/journal").open("a") as journal:
        journal.write('[{"violations": ["half a li')

    def result():
        summary = [line for line in scan(*arguments).err.splitlines() if not line.startswith("Speed")]
        return summary, load(out), Path("report.html").read_bytes()

    resumed, whole = result(), result()
    resumed[0].remove(f"Resumed      after {BATCH_ROWS:,} rows")
    assert resumed == whole
    assert files() == ["in.csv", out, "report.html"]


@pytest.mark.parametrize(
    ("content", "options"),
    [(MANY.replace("fine 1\n", "fine 2\n"), []), (MANY, ["--rules", "strict"])],
    ids=["input", "rules"],
)
def test_a_scan_starts_again_after_a_change(scan, content, options):
    save("in.csv", MANY)
    arguments = ["in.csv", "-o", "out.csv", "--effort", "fast"]
    interrupt(KILL, *arguments)
    save("in.csv", content)
    result = scan(*arguments, *options)
    assert (result.code, "Resumed" in result.err) == (0, False)


@pytest.mark.parametrize(
    ("first", "later"), [("{}\n", "{}\n\n"), ('{{"text": "{}"}}\n',) * 2, ("n,text\n1,{}\n", "2,{}\n")]
)
def test_a_slow_pipe_is_answered_line_by_line(scan, first, later):
    command = [sys.executable, "-c", "from comity.cli import main; main()", "scan", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line, flagged in ((first.format("good morning"), False), (later.format(ABUSE), True)):
            process.stdin.write(line.encode())
            assert json.loads(process.stdout.readline())["flagged"] is flagged
    assert process.returncode == 0
