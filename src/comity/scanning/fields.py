"""What a scan adds to each row, under names that leave the user's columns alone."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import repeat
from typing import Any

import numpy as np
from arro3.core import Array, DataType, RecordBatch
from arro3.io import write_ndjson
from numpy.typing import NDArray

from comity.readers.tables import Table
from comity.scanning.batches import Batch
from comity.scanning.columns import Column, Picked
from comity.scanning.parquet import column_kinds
from comity.scanning.values import Encode
from comity.verdict import Verdict, Verdicts

_PREFIX = "comity_"
_ERROR = "error"
_JSON_FIELDS = [*Verdict([], {}, None, [], "en").to_dict(), _ERROR]
#: A verdict in a format that has no lists or objects. A column for each score follows.
VERDICT_COLUMNS: dict[str, type] = {
    "flagged": bool, "violations": str, "reason": str, "words": str, "language": str, "covered": bool,
}  # fmt: skip
#: What a scan adds beside the scores, so that no score may be called so.
TAKEN_NAMES = (*VERDICT_COLUMNS, _ERROR)


def verdict_cells(verdict: Verdict) -> list[Any]:
    return [
        verdict.flagged,
        ", ".join(verdict.violations),
        verdict.reason,
        ", ".join(dict.fromkeys([span.term for span in verdict.spans])) if verdict.spans else "",
        verdict.language,
        verdict.covered,
    ]


class ScanFields:
    """A table's own fields, followed by each row's verdict or error."""

    def __init__(self, table: Table, score_names: Sequence[str]) -> None:
        kinds = VERDICT_COLUMNS | dict.fromkeys(score_names, float) | {_ERROR: str}
        self.added_names = _free_names(kinds, table.columns)
        self.added_kinds = list(kinds.values())
        self.header = [*table.columns, *self.added_names]
        self._table = table

    def kinds(self) -> list[type]:
        return column_kinds(self._table) + self.added_kinds

    def columns(self, batch: Batch) -> list[Column]:
        records = [row.values for row in batch.rows]
        own = [list(map(dict.get, records, repeat(name))) for name in self._table.columns]
        return [*own, *self.added(batch)]

    def added(self, batch: Batch) -> list[Column]:
        errors = [row.error for row in batch.rows]
        rows: list[int | None] = list(range(len(errors)))
        for at in batch.bad:
            rows[at] = None
        judged = Array(rows, DataType.uint32())
        places = Array(batch.verdicts.places, DataType.uint32()).take(judged)
        outcomes = zip(*map(verdict_cells, batch.verdicts.outcomes), strict=True)
        return [
            *(Picked(cells, places) for cells in outcomes),
            *(Picked(scores, judged) for scores in _by_name(batch.verdicts)),
            errors,
        ]

    def lines(self, batch: Batch, encode: Encode) -> list[bytes]:
        """Each line is joined from the JSON of the row, of its outcome and of its scores, which come last."""
        names = dict(zip(_JSON_FIELDS, _free_names(_JSON_FIELDS, self._table.columns), strict=True))
        outcomes = [
            encode({names[name]: value for name, value in outcome.to_dict().items()})[1:].removesuffix(b"{}}")
            for outcome in batch.verdicts.outcomes
        ]
        lines = [
            b"%b,%b%b}" % (encode(row.values)[:-1], outcomes[place], scores)
            for row, place, scores in zip(
                batch.rows, batch.verdicts.places, _scores_as_json(batch.verdicts), strict=True
            )
        ]
        for at in batch.bad:
            lines[at] = encode(batch.rows[at].values | {names[_ERROR]: batch.rows[at].error})
        return lines


def _by_name(verdicts: Verdicts) -> NDArray[np.float64]:
    return np.ascontiguousarray(verdicts.scores.T)


def _scores_as_json(verdicts: Verdicts) -> list[bytes]:
    columns, lines = list(map(Array.from_numpy, _by_name(verdicts))), BytesIO()
    write_ndjson(RecordBatch.from_arrays(columns, names=verdicts.names), lines)
    return lines.getvalue().split(b"\n")[:-1]


def _free_names(names: Iterable[str], columns: list[str]) -> list[str]:
    taken = {column.strip().casefold() for column in columns}
    free = []
    for name in names:
        while name.casefold() in taken:
            name = _PREFIX + name
        taken.add(name.casefold())
        free.append(name)
    return free
