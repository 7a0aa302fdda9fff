"""`comity scan` over a folder or a pattern."""

from pathlib import Path

import pytest

from comity import Moderator


@pytest.fixture(autouse=True)
def inputs(comity):
    Path("in/deep").mkdir(parents=True)
    Path("in/a.csv").write_text("id,text\n1,you stupid idiot\n2,thanks\n3,thanks\n")
    Path("in/b.txt").write_text("good morning\n")
    Path("in/deep/a.csv").write_text("comment\nlovely\n")
    for ignored in ("in/.hidden.csv", "in/~$a.xlsx", "in/photo.png"):
        Path(ignored).write_bytes(b"\0\0\0")


def written():
    return sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("*"))


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("in", ["a.csv", "b.jsonl"]),
        ("in --to parquet", ["a.parquet", "b.parquet"]),
        ("in/**/a.csv", ["a.csv", "deep", "deep/a.csv"]),
        ("in/a.csv in/b.txt in/a.csv", ["a.csv", "b.jsonl"]),
        ("in/a.csv --to json", ["a.json"]),
    ],
)
def test_each_input_has_an_output(comity, arguments, names):
    assert comity("scan", *arguments.split(), "-o", "out").code == 0
    assert written() == names


def test_an_output_is_that_of_the_file_alone(comity):
    assert "2 files, 4 rows, 1 flagged" in comity("scan", "in", "-o", "out").err
    comity("scan", "in/a.csv", "-o", "alone.csv")
    assert Path("out/a.csv").read_bytes() == Path("alone.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in", "name a folder with -o"),
        ("in -o out.csv", "name a folder with -o"),
        ("in -o in", "holds the input"),
        ("in/*.tsv -o out", "No file matches"),
        ("in -o out --to pdf", "--to takes"),
        ("in -o out --report report.html", "Scan one file"),
        ("in in/photo.png -o out", "photo.png is binary"),
        ("in/a.csv in/a.txt --to csv -o out", "would both be written"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(comity, arguments, message):
    result = comity("scan", *arguments.split())
    assert (result.code, message in result.err, Path("out").exists()) == (1, True, False)


def test_a_stopped_scan_judges_no_finished_file_again(comity, monkeypatch):
    verdicts, asked = Moderator.verdicts, []

    def stopping_once(self, texts, explain):
        asked.append(texts)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return verdicts(self, texts, explain)

    monkeypatch.setattr(Moderator, "verdicts", stopping_once)
    assert comity("scan", "in", "-o", "out").code == 130
    assert "after 3 rows" in comity("scan", "in", "-o", "out").err
    assert asked[1:] == [["good morning"]] * 2
    assert written() == ["a.csv", "b.jsonl"]
