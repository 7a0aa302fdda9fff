"""What a scan adds to each row, under names that leave the user's columns alone."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from comity.readers.tables import Table
from comity.scanning.batches import Batch
from comity.verdict import Verdict

_PREFIX = "comity_"
_JSON_FIELDS = [*Verdict([], {}, None, [], "en").to_dict(), "error"]


def json_records(table: Table, batch: Batch) -> Iterator[dict[str, Any]]:
    """Each row's own fields, followed by its verdict's or by its error."""
    names = dict(zip(_JSON_FIELDS, _free_names(_JSON_FIELDS, table.columns), strict=True))
    renamed = list(names.values()) != _JSON_FIELDS
    for row, verdict in zip(batch.rows, batch.verdicts, strict=True):
        added = verdict.to_dict() if verdict else {"error": row.error}
        yield row.values | ({names[name]: value for name, value in added.items()} if renamed else added)


class FlatFields:
    """The added columns of a format that has no lists or objects."""

    def __init__(self, table: Table, score_names: Sequence[str]) -> None:
        kinds = {"flagged": bool, "violations": str, "reason": str, "words": str, "language": str}
        kinds |= {"covered": bool} | dict.fromkeys(score_names, float) | {"error": str}
        self.names = _free_names(kinds, table.columns)
        self.kinds = list(kinds.values())
        self.header = [*table.columns, *self.names]
        self._columns = table.columns
        self._score_names = score_names

    def added(self, batch: Batch) -> Iterator[list[Any]]:
        blank = [None] * (len(self.names) - 1)
        for row, verdict in zip(batch.rows, batch.verdicts, strict=True):
            if verdict is None:
                yield [*blank, row.error]
                continue
            yield [
                verdict.flagged,
                ", ".join(verdict.violations),
                verdict.reason,
                ", ".join(dict.fromkeys([span.term for span in verdict.spans])),
                verdict.language,
                verdict.covered,
                *map(verdict.scores.get, self._score_names),
                None,
            ]

    def rows(self, batch: Batch) -> Iterator[list[Any]]:
        """The user's cells, followed by the added ones."""
        for row, added in zip(batch.rows, self.added(batch), strict=True):
            yield [*map(row.values.get, self._columns), *added]


def _free_names(names: Iterable[str], columns: list[str]) -> list[str]:
    taken = {column.strip().casefold() for column in columns}
    free = []
    for name in names:
        while name.casefold() in taken:
            name = _PREFIX + name
        taken.add(name.casefold())
        free.append(name)
    return free
