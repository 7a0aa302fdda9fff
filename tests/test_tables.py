"""Files as people save them give the clean file's rows, or one line that names the cause."""

import bz2
import datetime
import gzip
import io
import json
import sys

import openpyxl
import pytest
from arro3.core import Array, DataType, RecordBatch
from arro3.io import write_parquet

from comity.errors import InputError
from comity.readers.source import BLOCK_BYTES, MAX_ROW_CHARACTERS
from comity.readers.tables import open_table

TEXTS = ["Nice café, really", "two\nlines", "it’s fine; thanks"]
CSV = 'id,text\n1,"Nice café, really"\n2,"two\nlines"\n3,it’s fine; thanks\n'
SEMICOLONS = 'id;text\n1;Nice café, really\n2;"two\nlines"\n3;"it’s fine; thanks"\n'
TABS = 'id\ttext\n1\tNice café, really\n2\t"two\nlines"\n3\tit’s fine; thanks\n'
RECORDS = [{"id": number, "text": text} for number, text in enumerate(TEXTS, 1)]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
GRID = [["id", "text"], *(list(record.values()) for record in RECORDS)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet():
    write_parquet(RecordBatch.from_pydict({"text": Array(TEXTS, DataType.string())}), stream := io.BytesIO())
    return stream.getvalue()


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read the content from a file, or from a pipe if the name is "-"."""

    def read(name, content, **options):
        data = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        else:
            (name := tmp_path / name).write_bytes(data)
        with open_table(name, **options) as table:
            return table, table.text_column(options.get("text")), list(table)

    return read


def cases(table):
    return [pytest.param(*case, id=name) for name, case in table.items()]


SAVED = {
    "csv": ("a.csv", CSV),
    "capital extension": ("a.CSV", CSV),
    "semicolons": ("a.csv", SEMICOLONS),
    "tabs in .csv": ("a.csv", TABS),
    "tsv": ("a.tsv", TABS),
    "sep line": ("a.csv", "sep=;\n" + SEMICOLONS),
    "bom": ("a.csv", CSV.encode("utf-8-sig")),
    "utf-16": ("a.csv", ("\ufeff" + CSV).encode("utf-16-le")),
    "utf-16 big-endian": ("a.csv", ("\ufeff" + CSV).encode("utf-16-be")),
    "excel unicode text": ("a.txt", TABS.encode("utf-16")),
    "windows-1252": ("a.csv", CSV.encode("cp1252")),
    "crlf": ("a.csv", CSV.replace("\n", "\r\n").replace("two\r", "two")),
    "cr": ("a.csv", CSV.replace("\n", "\r").replace("two\r", "two\n")),
    "no last line end": ("a.csv", CSV.rstrip()),
    "title": ("a.csv", "Comments,\n,\n" + CSV),
    "title that is a usual name": ("a.csv", "Comment\n" + CSV),
    "title over semicolons": ("a.csv", "Export of May 3, 2026\n\n" + SEMICOLONS),
    "export details": ("a.csv", "Site,example\nExported,today\n\n" + CSV),
    "remarks": ("a.csv", "# Exported: May 3, 2026\n" + CSV),
    "empty rows": ("a.csv", "\n" + CSV.replace("\n2,", "\n,\n \n2,") + ",\n\n"),
    "header case and padding": ("a.csv", CSV.replace("id,text", "ID, Comment Text ")),
    "spaces after commas": (
        "a.csv",
        'id, text\n1, "Nice café, really"\n2, "two\nlines"\n3, it’s fine; thanks',
    ),
    "pandas index": ("a.csv", CSV.replace("id,", ",")),
    "unusual name": ("a.csv", CSV.replace("text", "utterance")),
    "title and unusual name": ("a.csv", "May\n" + CSV.replace("text", "utterance")),
    "one column, unquoted commas": ("a.csv", 'text\nNice café, really\n"two\nlines"\nit’s fine; thanks\n'),
    "json objects": ("a.json", json.dumps(RECORDS, indent=2).encode("utf-16")),
    "json strings": ("a.json", json.dumps(TEXTS)),
    "json object": ("a.json", json.dumps({"count": 3, "tags": ["x"], "items": RECORDS, "next": {"page": 2}})),
    "json lines": ("a.jsonl", JSON_LINES.replace("\n", "\r\n\r\n")),
    "json lines in .json": ("a.json", JSON_LINES),
    "json in .jsonl": ("a.jsonl", json.dumps(RECORDS)),
    "parquet": ("a.parquet", parquet()),
    "xlsx": ("a.xlsx", workbook(Data=GRID)),
    "xlsx title": ("a.xlsx", workbook(Data=[["Report"], [], *GRID])),
    "xlsx later sheet": ("a.xlsx", workbook(Empty=[], About=[["Made in May"]], Data=GRID)),
    "gzipped csv": ("a.CSV.GZ", gzip.compress(SEMICOLONS.encode("utf-16"))),
    "gzipped json": ("a.json.gz", gzip.compress(json.dumps(RECORDS).encode())),
    "piped gzip": ("-", gzip.compress(JSON_LINES.encode())),
    "piped csv": ("-", CSV),
    "piped title": ("-", "Report\n\n" + SEMICOLONS),
    "piped json": ("-", json.dumps({"items": RECORDS})),
    "piped json lines": ("-", JSON_LINES),
    "piped parquet": ("-", parquet()),
    "piped xlsx": ("-", workbook(Data=GRID)),
}


@pytest.mark.parametrize(("name", "content"), cases(SAVED))
def test_every_way_of_saving_gives_the_same_texts(read, name, content):
    _, column, rows = read(name, content)
    assert [(row.values[column], row.error) for row in rows] == [(text, None) for text in TEXTS]


@pytest.mark.parametrize("name", ["a.txt", "-"])
@pytest.mark.parametrize(
    "lines",
    [
        ["hello, you", "well, ok"],
        ["[deleted]", '"so" he said'],
        ["first", "nice, comment", "third", "fourth"],
        ["a\tb"],
        ["form\x0cfeed and\u2028separator"],
        ["mo\u200bron"],
        ["£5"],
    ],
)
def test_plain_lines_are_taken_whole(read, name, lines):
    assert [row.values for row in read(name, "\n".join(lines))[2]] == [{"text": line} for line in lines]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_after_a_megabyte_of_ascii(read, encoding):
    content = "text\n" + "plain words here\n" * 70_000 + "café\n"
    assert read("a.csv", content.encode(encoding))[2][-1].values == {"text": "café"}


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_characters_survive_the_edges_of_blocks(read, encoding, shift):
    texts = ["x" * shift, *["😀" * 99] * (BLOCK_BYTES // 150)]
    content = json.dumps(texts, ensure_ascii=False, separators=(",", ":")).encode(encoding)
    assert [row.values["text"] for row in read("a.json", content)[2]] == texts


def test_a_cell_of_a_megabyte(read):
    text = "word, word\n" * 90_000
    assert [row.values["text"] for row in read("a.csv", f'id,text\n1,"{text}"\n2,ok\n')[2]] == [text, "ok"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("text,id,id,,id_3\nhi,1,2,3,4\n", ["text", "id", "id_3_", "column_4", "id_3"]),
        ("id,text,,\n1,hi,,\n", ["id", "text"]),
        ("id,text,\n1,hi,\n2,ho,note\n", ["id", "text", "column_3"]),
        ("kind,said\ncomment,hello to you all\n", ["kind", "said"]),
    ],
)
def test_column_names(read, content, columns):
    assert read("a.csv", content)[0].columns == columns


def test_json_lines_have_the_keys_of_every_row(read):
    assert read("a.jsonl", '{"id": 1}\n{"text": "hi"}\n{"late": true}\n')[0].columns == ["id", "text", "late"]


@pytest.mark.parametrize(
    ("name", "content", "numbers"),
    cases(
        {
            "csv": ("a.csv", "sep=,\nTitle\n\n" + CSV, [4, 5, 6]),
            "xlsx": ("a.xlsx", workbook(Data=[[], [None, "text"], [None, "a"], [], [None, "b"]]), [3, 5]),
            "lines": ("a.txt", "a\n\nb\n", [1, 3]),
            "json": ("a.json", json.dumps(TEXTS, indent=1), [1, 2, 3]),
        }
    ),
)
def test_rows_are_numbered_as_the_users_program_shows_them(read, name, content, numbers):
    assert [row.number for row in read(name, content)[2]] == numbers


def test_workbook_cells_keep_their_types(read):
    cells = ["hi", 7, "007", 1.5, True, datetime.date(2026, 5, 3), None, "#N/A"]
    table, _, rows = read("a.xlsx", workbook(Old=GRID, New=[["text", *"abcdefg"], cells]), sheet="new")
    assert [(value, type(value)) for value in rows[0].values.values()] == [
        (cell, type(cell)) for cell in cells
    ]
    assert not table.notes


def test_a_sheet_that_is_left_out_is_named(read):
    assert read("a.xlsx", workbook(May=GRID, June=GRID))[0].notes == [
        "Only the sheet 'May' is read, not 'June'."
    ]


DAMAGED = {
    "quote open to the end": ("a.csv", 'id,text\n1,"oops\n2,b\n3,c\n', ['!"oops', "b", "c"]),
    "quote open to the next quote": ("a.csv", 'id,text\n1,"oops\n2,b\n3,"c\nd"\n', ['!"oops', "b", "c\nd"]),
    "quotes in unquoted tsv": ("a.tsv", 'id\ttext\n1\t"Wow" she said\n2\tb\n', ['"Wow" she said', "b"]),
    "too many cells": ("a.csv", "id,text\n1,a, b\n2,c\n", ["!a, b", "c"]),
    "too few cells": ("a.csv", "text,id\na\nb,2\n", ["a", "b"]),
    "bad json line": ("a.jsonl", '{"text": \n{"text": "b"}\n5\n"c"\n', ["!", "b", "!", "c"]),
    "deep json line": ("a.jsonl", '{"text": "a"}\n' + "[" * 100_000, ["a", "!"]),
    "bad json element": ("a.json", '["a", null, {"text": "b"}]', ["a", "!", "b"]),
}


@pytest.mark.parametrize(("name", "content", "marked"), cases(DAMAGED))
def test_a_bad_row_is_marked_and_the_rest_are_read(read, name, content, marked):
    assert ["!" * bool(row.error) + row.values.get("text", "") for row in read(name, content)[2]] == marked


REFUSED = {
    "empty": ("a.csv", "\n \n", "is empty"),
    "empty pipe": ("-", "", "Standard input is empty"),
    "only separators": ("a.csv", ",,\n,,\n", "not a header"),
    "no text column": ("a.csv", "id,likes\n1,2\n", "--text: 'id', 'likes'"),
    "two text columns": (
        "a.csv",
        "n,question,answer\n1,how are you,fine thank you\n",
        ": 'question', 'answer'",
    ),
    "no header": ("a.csv", "1,you are all welcome\n2,see you next week\n", "no header"),
    "picture": ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(255, 0, -1)), "is not text"),
    "utf-16 with no mark": ("a.csv", "id,text\n1,hi\n".encode("utf-16-le"), "byte-order mark"),
    "bzip2": ("a.csv.bz2", bz2.compress(CSV.encode()), "compressed"),
    "gzip cut short": ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "cut short"),
    "json cut short": ("a.json", '[\n"a",\n"b"', "line 3: The file is cut short"),
    "json with a slip": ("a.json", '[\n{"text": "a"},\n{text: "b"}]', "line 3: Expecting property name"),
    "deep json": ("a.json", "[" * 100_000, "Nested too deeply"),
    "json with no rows": ("a.json", '{\n"count": 0, "items": []}', "no array"),
    "two json arrays": ("a.json", json.dumps({"old": RECORDS, "new": RECORDS}), "'old', 'new'"),
    "not json lines": ("a.jsonl", CSV, "no JSON object"),
    "parquet cut short": ("a.parquet", parquet()[:-20], "not a readable Parquet file"),
    "xlsx cut short": ("a.xlsx", workbook(Data=GRID)[:-200], "not a readable Excel workbook"),
}


@pytest.mark.parametrize(("name", "content", "cause"), cases(REFUSED))
def test_a_bad_file_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(name, content)
    assert "\n" not in str(refusal.value)


def test_an_endless_line_is_refused(read):
    with pytest.raises(InputError, match="line 2 is over"):
        read("a.txt", "fine\n" + "x" * (MAX_ROW_CHARACTERS + 2 * BLOCK_BYTES))


@pytest.mark.parametrize(
    ("header", "name", "found"),
    [("id,Said?", "said", "Said?"), ("id,said", "Said:", "said"), ("Said?,Said", "said", "Said")],
)
def test_a_named_column_is_found_with_or_without_its_closing_mark(read, header, name, found):
    assert read("a.csv", f"{header}\n1,hi\n", text=name)[1] == found


def test_a_named_column_is_found_in_any_case_or_listed(read):
    assert read("-", "id,What Was Said \n1,hi\n", text="what_was_said")[1] == "What Was Said "
    with pytest.raises(InputError, match="no column 'body'"):
        read("a.csv", CSV, text="body")
