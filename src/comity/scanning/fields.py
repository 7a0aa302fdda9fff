"""What a scan adds to each row, under names that leave the user's columns alone."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from comity.readers.tables import Table
from comity.scanning.batches import Batch
from comity.scanning.parquet import column_kinds
from comity.verdict import Verdict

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

    def records(self, batch: Batch) -> Iterator[dict[str, Any]]:
        names = dict(zip(_JSON_FIELDS, _free_names(_JSON_FIELDS, self._table.columns), strict=True))
        renamed = list(names.values()) != _JSON_FIELDS
        for row, verdict in zip(batch.rows, batch.verdicts, strict=True):
            added = verdict.to_dict() if verdict else {_ERROR: row.error}
            yield row.values | ({names[name]: value for name, value in added.items()} if renamed else added)

    def added(self, batch: Batch) -> Iterator[list[Any]]:
        blank = [None] * (len(self.added_names) - 1)
        for row, verdict in zip(batch.rows, batch.verdicts, strict=True):
            if verdict is None:
                yield [*blank, row.error]
            else:
                yield [*verdict_cells(verdict), *verdict.scores.values(), None]

    def rows(self, batch: Batch) -> Iterator[list[Any]]:
        for row, added in zip(batch.rows, self.added(batch), strict=True):
            yield [*map(row.values.get, self._table.columns), *added]


def _free_names(names: Iterable[str], columns: list[str]) -> list[str]:
    taken = {column.strip().casefold() for column in columns}
    free = []
    for name in names:
        while name.casefold() in taken:
            name = _PREFIX + name
        taken.add(name.casefold())
        free.append(name)
    return free
