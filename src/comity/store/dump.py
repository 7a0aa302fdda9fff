"""Every table as lines of JSON, in a form that fits either kind of database.

Tables are read from the database itself, not from our code, so that a dump of any version can be loaded.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable
from io import TextIOWrapper
from itertools import islice
from typing import Any
from zipfile import ZipFile

from sqlalchemy import Connection, MetaData, Table, func, select, text

from comity.store import upgrades
from comity.store.schema import revision

_ROWS_AT_ONCE = 200
_encode = json.JSONEncoder(default=lambda blob: {"base64": b64encode(blob).decode()}).encode
_decode = json.JSONDecoder(object_hook=lambda blob: b64decode(blob["base64"])).decode


def dump(connection: Connection, archive: ZipFile) -> dict[str, Any]:
    """Return the description that `load` needs."""
    tables = {}
    for table in _reflected(connection, upgrades.all_tables().tables):
        query, count = select(table).order_by(*table.primary_key), 0
        with TextIOWrapper(archive.open(_entry(table), "w", force_zip64=True), "ascii", newline="") as lines:
            for row in connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)):
                lines.write(f"{_encode(tuple(row))}\n")
                count += 1
        tables[table.name] = {
            "columns": table.c.keys(),
            "rows": count,
            "last_id": _last_id(connection, table),
        }
    return {"version": upgrades.version_of(connection), "tables": tables}


def holds_data(connection: Connection) -> bool:
    tables = (table for table in upgrades.all_tables().sorted_tables if table is not revision)
    return any(connection.execute(select(table).limit(1)).first() for table in tables)


def load(connection: Connection, archive: ZipFile, described: dict[str, Any]) -> None:
    """Build the tables as they were at the dump's version, fill them, and migrate them to the present."""
    changes = connection.execute(select(revision.c.number)).scalar_one()
    upgrades.all_tables().drop_all(connection)
    connection.exec_driver_sql(f"DROP TABLE {upgrades.VERSION_TABLE}")
    upgrades.upgrade(connection, described["version"])
    for table in _reflected(connection, described["tables"]):
        about = described["tables"][table.name]
        connection.execute(table.delete())  # what the migrations put there
        with TextIOWrapper(archive.open(_entry(table)), "ascii") as lines:
            rows = (dict(zip(about["columns"], _decode(line), strict=True)) for line in lines)
            while some := list(islice(rows, _ROWS_AT_ONCE)):
                connection.execute(table.insert(), some)
        if about["last_id"]:
            _set_last_id(connection, table, about["last_id"])
    upgrades.upgrade(connection)
    connection.execute(revision.update().values(number=revision.c.number + changes + 1))


def _entry(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def _reflected(connection: Connection, names: Iterable[str]) -> list[Table]:
    """Each comes after those that it points to."""
    found = MetaData()
    found.reflect(connection, only=list(names))
    return found.sorted_tables


def _last_id(connection: Connection, table: Table) -> int | None:
    """The highest id ever given, which a deleted row may have had."""
    if (column := table.autoincrement_column) is None:
        return None
    if connection.dialect.name == "sqlite":
        query = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
        counted = connection.scalar(query, {"name": table.name})  # kept up only with AUTOINCREMENT
        return max(counted or 0, connection.scalar(select(func.max(column))) or 0)
    sequence = func.pg_get_serial_sequence(table.name, column.name)
    return connection.scalar(select(func.pg_sequence_last_value(sequence)))


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        values = {"name": table.name, "last": last}
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        (column,) = table.primary_key
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, column.name), last)))
