"""Opening the database, bringing it up to date, and its transactions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import RLock
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Table, create_engine, event, exc, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite

from comity.errors import StoreError
from comity.files import home
from comity.store.schema import revision

_MIGRATION_LOCK = 0x636F6D697479


def database_url(given: str | None = None) -> URL:
    """The URL given, or else `COMITY_DATABASE_URL`, or else a SQLite file in `COMITY_HOME`."""
    if not (written := given or os.environ.get("COMITY_DATABASE_URL")):
        return URL.create("sqlite", database=str(home() / "comity.db"))
    try:
        url = make_url(written)
    except (exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url and url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise StoreError("The database URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")


class Store:
    """The database, at its newest schema. Any number of threads and processes can share it."""

    def __init__(self, url: str | None = None) -> None:
        self.url = database_url(url)
        self.is_sqlite = self.url.drivername == "sqlite"
        if self.is_sqlite:
            path = Path(self.url.database or "")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
        try:
            # Parameters hold people's messages, which must not reach a log by way of an error.
            self.engine = create_engine(
                self.url, hide_parameters=True, pool_pre_ping=not self.is_sqlite, pool_size=8, max_overflow=40
            )
        except ModuleNotFoundError as error:
            raise StoreError(
                "PostgreSQL needs a driver. In Comity's folder, run: pip install '.[postgres]'"
            ) from error
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)
        # SQLite's writers poll for their turn. Within one process they can queue instead.
        self._turn = RLock() if self.is_sqlite else nullcontext()
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._failing(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. It is on disk when the block ends."""
        with self._turn, self._failing(), self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def change(self) -> Iterator[Connection]:
        """As `write`, for settings that servers keep in memory: keys, rules, terms and the like."""
        with self.write() as connection:
            connection.execute(revision.update().values(number=revision.c.number + 1))
            yield connection

    def revision(self) -> int:
        with self.read() as connection:
            return connection.execute(select(revision.c.number)).scalar_one()

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.ProgrammingError):
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise StoreError(f"The database {self.url.set(query={})} cannot be used: {cause}") from None

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "comity.store:migrations")
        with self.write() as connection:
            if not self.is_sqlite:
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise StoreError(
                    f"The database was written by a newer Comity ({error}). Upgrade Comity."
                ) from None


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `write` begins its transactions itself
    for pragma in (
        "busy_timeout=20000",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
        "secure_delete=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")
