"""The tables' common ground: their metadata, and column types that both databases treat alike."""

import json
import re
from typing import Any

from sqlalchemy import BigInteger, Column, Dialect, Integer, MetaData, Text, TypeDecorator

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)
# SQLite numbers rows by itself only in a column of this very type.
Id = BigInteger().with_variant(Integer, "sqlite")
#: In ASCII, so that it holds nothing that a database refuses or that a reader takes for a line's end.
to_json = json.JSONEncoder(separators=(",", ":")).encode
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. Offsets into the text stay right."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


class Words(TypeDecorator[str]):
    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class Json(TypeDecorator[Any]):
    impl, cache_ok = Text, True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else to_json(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


def row_id() -> Column[int]:
    return Column("id", Id, primary_key=True)
