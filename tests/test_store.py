"""The store on both databases: its schema, its turns, and what happens when it fails."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from serving import INSULT
from sqlalchemy import event, make_url, select

from comity import Message
from comity.errors import StoreError
from comity.review import intake
from comity.review.desk import Desk
from comity.store import upgrades
from comity.store.database import Store
from comity.store.schema import revision

postgres_only = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


def test_the_migrations_build_the_tables_that_the_code_describes(database):
    with Store() as store, store.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": upgrades.VERSION_TABLE})
        assert compare_metadata(context, upgrades.all_tables()) == []


def test_whatever_points_at_a_message_lets_it_be_erased():
    pointers = [key for table in upgrades.all_tables().tables.values() for key in table.foreign_keys]
    erasable = ("messages", "items", "decisions")
    assert [key.parent for key in pointers if key.column.table.name in erasable and not key.ondelete] == []


def test_several_commands_can_create_the_database_at_once(database):
    command = [sys.executable, "-m", "comity", "keys", "add"]
    started = [subprocess.Popen([*command, name], stdout=subprocess.DEVNULL) for name in "abc"]
    assert [process.wait() for process in started] == [0, 0, 0]


def test_writers_take_turns_and_a_reader_sees_one_moment(database):
    def count(store):
        with store.write() as connection:
            connection.execute(revision.update().values(number=connection.scalar(select(revision)) + 1))

    with Store() as one, Store() as other, one.read() as reader, ThreadPoolExecutor(4) as pool:
        assert reader.scalar(select(revision)) == 0
        list(pool.map(count, [one, other] * 20))
        assert (reader.scalar(select(revision)), one.revision()) == (0, 40)


def test_ids_that_another_server_keeps_storing_first_are_duplicates(database, monkeypatch):
    posts = [intake.Post("examplefox", Message("a", INSULT, id=name)) for name in "123"]
    with Store() as store, Store() as others:
        one, other, write, ahead = Desk(store), Desk(others), store.write, iter(posts)
        one.communities.channel("examplefox")

        def overtaken():
            intake.take(other, [next(ahead)])
            return write()

        monkeypatch.setattr(store, "write", overtaken)
        assert [receipt["duplicate"] for receipt in intake.take(one, posts)] == [True, True, False]


@pytest.mark.parametrize("url", ["mysql://me:hunter2@db/comity", "sqlite://", "comity.db"])
def test_a_url_of_another_kind_is_refused(comity, url):
    result = comity("keys", "list", "--database", url)
    assert result.code == 1 and "must be sqlite:///FILE or postgresql://" in result.err


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_the_sqlite_files_are_private(home):
    with Store():
        assert {path.stat().st_mode & 0o777 for path in home.glob("comity.db*")} == {0o600}


def test_a_database_from_a_newer_release_is_left_alone(database, comity):
    comity("keys", "add", "site")
    with Store() as store:

        def set_version(version):
            with store.write() as connection:
                connection.exec_driver_sql(f"UPDATE {upgrades.VERSION_TABLE} SET version_num = '{version}'")

        set_version("99")
        result = comity("serve")
        assert result.code == 1 and "written by a newer Comity" in result.err
        set_version(upgrades.known_versions()[0])
    assert "site" in comity("keys", "list").out


def test_another_programs_database_is_left_alone(home, comity):
    home.mkdir()
    with closing(sqlite3.connect(home / "comity.db")) as connection:
        connection.execute("CREATE TABLE users (login)")
        assert "table users already exists" in comity("keys", "list").err
        assert connection.execute("SELECT name FROM sqlite_master").fetchall() == [("users",)]


@pytest.mark.parametrize("intact", [0, 4096])
def test_a_corrupt_file_is_left_alone_and_a_backup_replaces_it(home, comity, intact):
    comity("keys", "add", "site")
    comity("backup", "b.zip")
    path = home / "comity.db"
    path.write_bytes(damaged := path.read_bytes()[:intact].ljust(path.stat().st_size, b"x"))
    result = comity("serve")
    assert result.code == 1 and f"{path} cannot be used" in result.err and "comity restore" in result.err
    assert path.read_bytes() == damaged
    path.rename(home / "damaged.db")
    assert comity("restore", "b.zip").code == 0 and "site" in comity("keys", "list").out


@contextmanager
def full_disk(store):
    """SQLite may not grow its file. PostgreSQL raises what it would if it could not."""
    if store.is_sqlite:

        def limit(connection, *_):
            connection.execute(f"PRAGMA max_page_count={pages}")

        pages = 1
        event.listen(store.engine, "checkout", limit)
        yield
        pages = 2**30
        return
    with store.write() as connection:
        connection.exec_driver_sql(
            "CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
            "CREATE TRIGGER no_space BEFORE INSERT ON messages EXECUTE FUNCTION no_space()"
        )
    yield
    with store.write() as connection:
        connection.exec_driver_sql("DROP FUNCTION no_space CASCADE")


@contextmanager
def unreachable(url):
    name = make_url(url).database
    with psycopg.connect(os.environ["COMITY_TEST_POSTGRES"], autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        connection.execute(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        yield
        connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def assert_outage_is_survived(server, outage, caplog):
    """A client sends one message again and again until it is stored. That must not make it a repeat."""
    item = server.say(INSULT, "b")["item"]
    message = {"author": "a", "text": "my quokka says hello", "id": "1", "emotes": ["e" * 200] * 200}
    with outage:
        for _ in range(8):
            answer = server.http.post("/v1/channels/examplefox/messages", json={"messages": [message]})
            assert (answer.status_code, answer.json()["error"]["cause"]) == (503, "database")
        assert answer.headers["Retry-After"] and server.call("POST", "/check", {"text": INSULT})["flagged"]
    (receipt,) = server.post([message])
    assert not receipt["duplicate"] and not receipt["verdict"]["flagged"]
    assert [found["id"] for found in server.queue()] == [item]
    assert server.call("GET", "/refusals") == [{"caller": "admin", "cause": "database", "count": 8}]
    assert "cannot be used" in caplog.text and "quokka" not in caplog.text
    assert caplog.messages.count(caplog.messages[0]) < 8


def test_a_full_disk_gives_503_until_there_is_room(database, server, caplog):
    assert_outage_is_survived(server, full_disk(server.store), caplog)


@postgres_only
def test_a_lost_postgresql_gives_503_until_it_is_back(database, server, caplog):
    assert_outage_is_survived(server, unreachable(database), caplog)


@postgres_only
def test_an_unreachable_postgresql_is_named_without_its_password(database):
    url = make_url(database).set(password="hunter2").render_as_string(hide_password=False)
    with unreachable(database), pytest.raises(StoreError, match=r"postgres.*cannot be used") as error:
        Store(url)
    assert "hunter2" not in str(error.value)
