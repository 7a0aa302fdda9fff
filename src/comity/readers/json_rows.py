"""Rows from JSON and JSON Lines. Keys vary by row, so a file is read once for its columns first."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from comity.errors import InputError
from comity.readers.json_document import DECODER, Document, cause
from comity.readers.names import listed, name_key
from comity.readers.rows import Contents, Row
from comity.readers.source import Source


def is_json_lines(head: list[str], text_keys: frozenset[str]) -> bool:
    """Whether the first lines are rows, as opposed to one document."""
    lines = [line for line in head if line.strip()]
    if lines[0].lstrip().startswith("[") or lines[0].strip() == "{":
        return False
    rows = [row for line in lines[:5] if line.startswith("{") and not (row := _line_row(0, line)).error]
    if len(lines) > 1 or not rows:
        return bool(rows)
    values = rows[0].values
    has_text = any(name_key(key) in text_keys and isinstance(value, str) for key, value in values.items())
    return has_text or not any(isinstance(value, list) for value in values.values())


def read_json_lines(source: Source) -> Contents:
    rows = _line_rows(source)
    first: list[Row] = []
    for row in rows:
        first.append(row)
        if row.values or len(first) == 100:
            break
    if not first[-1].values:
        raise InputError(
            f"{source.name} has no JSON object with a key. {(first[0].error or '')[:200]}".strip()
        )
    columns = list(first[-1].values)
    rows = _noting_keys(chain(first, rows), columns)
    if source.path:
        for _ in rows:
            pass
        rows = _line_rows(source)
    return Contents(columns, rows, source.share_read)


def read_json(source: Source, text_keys: frozenset[str]) -> Contents:
    arrays: dict[str, dict[str, Any]] = defaultdict(dict)
    of_objects = set()
    for key, element in Document(source).elements():
        if isinstance(element, dict):
            of_objects.add(key)
        arrays[key].update(_row(0, element).values)
    found = [key for key, columns in arrays.items() if columns]
    if not found:
        raise InputError(f"{source.name} holds no array of objects or strings.")
    with_text = [key for key in found if key in of_objects and text_keys & set(map(name_key, arrays[key]))]
    chosen, *rivals = with_text or found
    if rivals:
        raise InputError(f"{source.name} holds several arrays: {listed([chosen, *rivals])}. Keep only one.")
    elements = (element for key, element in Document(source).elements() if key == chosen)
    rows = (_row(number, element) for number, element in enumerate(elements, 1))
    notes = [f"Only the array {listed([chosen])} is read."] if len(found) > 1 else []
    return Contents(list(arrays[chosen]), rows, source.share_read, notes)


def _noting_keys(rows: Iterator[Row], columns: list[str]) -> Iterator[Row]:
    known = set(columns)
    for row in rows:
        if not known.issuperset(row.values):
            columns += [key for key in row.values if key not in known]
            known.update(row.values)
        yield row


def _line_rows(source: Source) -> Iterator[Row]:
    return (_line_row(number, line) for number, line in enumerate(source.lines(), 1) if not line.isspace())


def _line_row(number: int, line: str) -> Row:
    try:
        return _row(number, DECODER.decode(line))
    except (ValueError, RecursionError) as error:
        return Row(number, {}, f"Not valid JSON ({cause(error)}): {line.strip()}")


def _row(number: int, element: Any) -> Row:
    if isinstance(element, dict):
        return Row(number, element)
    if isinstance(element, str):
        return Row(number, {"text": element})
    return Row(number, {}, f"Not an object or a string: {json.dumps(element)}")
