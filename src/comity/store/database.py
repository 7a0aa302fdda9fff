"""Opening the database, bringing it up to date, and its transactions."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, Insert, Table, create_engine, event, exc, make_url, null, select
from sqlalchemy.dialects import postgresql, sqlite

from comity.errors import Conflict, StoreError
from comity.files import home
from comity.store import upgrades
from comity.store.schema import revision

WAIT_SECONDS = 20
# A program that has just ended may seem to be connected for this long.
LEAVING_SECONDS = 3
# The last setting frees the turn of a server whose machine has vanished.
_POSTGRES_TURN = (
    f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s'; SELECT pg_advisory_xact_lock({0x636F6D697479});"
    "SET LOCAL idle_in_transaction_session_timeout = '60s'"
)
_OTHER_CLIENTS = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user "
    "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
)
_POSTGRES_DEFAULTS = {"connect_timeout": "5", "tcp_user_timeout": "20000", "client_encoding": "utf8"}
# SQLite's connections keep a statement of each length, with its last values, so the lengths must be few.
_ROWS_AT_ONCE = {"insertmanyvalues_page_size": 32}
_FIXES = {
    "SQLITE_NOTADB": "Move it away, with its -wal and -shm files, and run: comity restore FILE",
    "SQLITE_FULL": "Free some space on its disk.",
    "SQLITE_IOERR": "Is its disk full?",
}
_FIXES["SQLITE_CORRUPT"] = _FIXES["SQLITE_NOTADB"]


def database_url(given: str | None = None) -> URL:
    """The URL given, or else `COMITY_DATABASE_URL`, or else a SQLite file in `COMITY_HOME`."""
    if not (written := given or os.environ.get("COMITY_DATABASE_URL")):
        return URL.create("sqlite", database=str(home() / "comity.db"))
    try:
        url = make_url(written)
    except (exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query})
    if url and url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise StoreError("The database URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")


class Store:
    """The database, at its newest schema. Any number of threads and processes can share it.

    Writers take turns, on PostgreSQL as on SQLite. So what a transaction has read holds until it ends,
    none can deadlock, and rows appear in the order of their ids.
    """

    def __init__(self, url: str | None = None) -> None:
        self.url = database_url(url)
        self.is_sqlite = self.url.drivername == "sqlite"
        #: The file, or the address without its password.
        self.name = str(self.url.database if self.is_sqlite else self.url.set("postgresql", query={}))
        if self.is_sqlite:
            path = Path(self.name)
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
        # Within one process, writers queue here instead of each holding a connection.
        self._turn = Lock()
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
        """Every query of the block sees the database as the first one did."""
        with self._connection() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, migrating: bool = False, alone: bool = False) -> Iterator[Connection]:
        """One transaction. It is on disk when the block ends. All other writers wait for it.

        :param alone: refuse while any other program, such as a server, has the database open.
        """
        if alone:
            self.engine.dispose()
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise StoreError(f"The database {self.name} has been busy for {WAIT_SECONDS} seconds.")
        try:
            with self._connection() as connection:
                if migrating and self.is_sqlite:
                    # SQLite alters a table by dropping it for a copy, which would delete what points there.
                    connection.detach()
                    connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
                if alone and not (_claim_sqlite if self.is_sqlite else _alone_on_postgres)(connection):
                    raise Conflict(f"A server or another program is using {self.name}. Stop it first.")
                connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else _POSTGRES_TURN)
                yield connection
                connection.commit()
        finally:
            self._turn.release()

    @contextmanager
    def change(self) -> Iterator[Connection]:
        """As `write`, for settings that servers keep in memory: keys, rules, terms and the like."""
        with self.write() as connection:
            connection.execute(revision.update().values(number=revision.c.number + 1))
            yield connection

    def revision(self) -> int:
        with self.read() as connection:
            return connection.execute(select(revision.c.number)).scalar_one()

    def scrub(self) -> bool:
        """Rewrite a SQLite file and empty its log, so that deleted rows leave no bytes.

        Return False if a reader still holds the log.
        """
        if not self.is_sqlite:
            return True
        with self._connection() as connection:
            connection.exec_driver_sql("VACUUM")
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar_one()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except exc.IntegrityError:
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            original = getattr(error, "orig", error)
            cause = str(original).partition("\n")[0].rstrip(".")  # further lines may quote a row
            fix = _FIXES.get("_".join(getattr(original, "sqlite_errorname", "").split("_")[:2]), "")
            raise StoreError(f"The database {self.name} cannot be used: {cause}. {fix}".strip()) from None

    def _migrate(self) -> None:
        known = upgrades.known_versions()
        with self.read() as connection:
            version = upgrades.version_of(connection)
        if version and version not in known:
            raise StoreError(
                f"The database {self.name} was written by a newer Comity: its version is {version}, "
                f"and this one reads up to {known[0]}. Upgrade Comity."
            )
        if version != known[0]:
            with self.write(migrating=True) as connection:
                upgrades.upgrade(connection)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)


def insert_many(connection: Connection, insert: Insert, rows: Sequence[dict[str, Any]]) -> None:
    """Many rows to a statement, which SQLAlchemy does only for one that returns something.

    Row by row, the driver would give up the GIL for each, and wait for it while holding the writers' turn.
    """
    connection.execute(insert.returning(null()), rows, execution_options=_ROWS_AT_ONCE)


def _claim_sqlite(connection: Connection) -> bool:
    """Every open connection holds a shared lock on the file. This one then keeps all others out."""
    connection.detach()
    connection.exec_driver_sql(f"PRAGMA busy_timeout={LEAVING_SECONDS * 1000}")
    connection.exec_driver_sql("PRAGMA locking_mode=EXCLUSIVE")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    except exc.OperationalError as error:
        if getattr(error.orig, "sqlite_errorname", "") != "SQLITE_BUSY":
            raise
        return False
    connection.commit()
    return True


def _alone_on_postgres(connection: Connection) -> bool:
    """Other roles do not count, since monitoring has its own."""
    deadline = time.monotonic() + LEAVING_SECONDS
    while connection.exec_driver_sql(_OTHER_CLIENTS).first():
        connection.rollback()  # a transaction sees the list as it first was
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `read` and `write` begin their transactions themselves
    for pragma in (
        f"busy_timeout={WAIT_SECONDS * 1000}",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
        "secure_delete=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")
