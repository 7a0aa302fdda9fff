"""`comity backup` and `comity restore`."""

import json
import os
import shutil
import threading
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
import serving
from serving import INSULT, until
from sqlalchemy import select, text

from comity.store import upgrades
from comity.store.database import Store
from comity.store.keys import digest, list_keys
from comity.store.schema import items, messages
from comity.store.schema_learning import model_versions

LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", "{}"

def upgrade():
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("items", recreate=recreate) as table:
        table.alter_column("reason", new_column_name="why")
"""


def rows(url=None):
    """All but what a restore itself changes."""
    with Store(url) as store, store.read() as connection:
        found = {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in upgrades.all_tables().sorted_tables
        }
    return found | {"revision": None, "audit": [row for row in found["audit"] if row.action != "restore"]}


@pytest.fixture
def saved(comity, home):
    """A backup of a community that has been running."""
    with serving.running() as server:
        server.say('naïve "quotes" \\ \n 🦊', roles=["vip"], first=True)
        server.decide(server.say(INSULT, "b")["item"], "timeout", seconds=60)
        server.say("you absolute moron", "c")
        server.call("PUT", "/terms", {"term": "turnip"})
        server.call("PUT", "/rules", {"text": "preset = 'strict'"})
        server.say(INSULT, "gone")
        model = {"channel": "old", "base": "", "created": 0, "state": "dropped", "reason": "", "figures": {}}
        with server.store.write() as connection:
            connection.execute(
                model_versions.insert(), model | {"oldest": 0, "newest": 0, "marks": b"\0\xff"}
            )
    comity("erase", "gone")
    comity("lexicon", "add", "snorkled")
    (home / "tokens").mkdir()
    (home / "tokens" / "twitch.json").write_text("secret-token")
    assert "with 3 messages, 1 decision, 1 term, 1 key, 0 users." in comity("backup", "b.zip").out
    return Path("b.zip").resolve()


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Move to a new COMITY_HOME, with its own SQLite file."""

    def move():
        monkeypatch.setenv("COMITY_HOME", str(tmp_path / "new"))
        monkeypatch.delenv("COMITY_DATABASE_URL", raising=False)
        return tmp_path / "new"

    return move


def rewritten(path, change):
    content = BytesIO()
    with ZipFile(path) as old, ZipFile(content, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return content.getvalue()


def test_a_backup_moves_to_sqlite_and_back(database, saved, comity, elsewhere, home, monkeypatch):
    before, new = rows(), elsewhere()
    assert comity("restore", saved).code == 0 and rows() == before
    assert "snorkled" in (new / "lexicon.json").read_text()

    comity("backup", saved)
    monkeypatch.setenv("COMITY_HOME", str(home))
    monkeypatch.setenv("COMITY_DATABASE_URL", database or "")
    comity("keys", "add", "later")
    assert comity("restore", saved, "--replace").code == 0 and rows() == before
    comity("keys", "revoke", "admin")
    with serving.running() as server:
        assert server.say(INSULT, "d")["item"] == 4  # 3 was the erased person's
        assert server.say("what a turnip", "e")["item"] and len(server.queue()) == 3


def test_a_backup_has_every_table_and_no_token_and_is_private(saved):
    with ZipFile(saved) as archive:
        assert {f"tables/{name}.jsonl" for name in upgrades.all_tables().tables} <= set(archive.namelist())
        assert not [name for name in archive.namelist() if b"secret-token" in archive.read(name)]
    assert os.name == "nt" or saved.stat().st_mode & 0o777 == 0o600


def test_a_backup_is_of_one_moment_while_the_server_writes(database, server, comity):
    done, written = threading.Event(), []

    def write():
        while not done.is_set():
            written.append(server.say(INSULT, channel=f"c{len(written)}"))

    writer = threading.Thread(target=write)
    writer.start()
    try:
        until(lambda: written)
        for name in "abc":
            assert comity("backup", name).code == 0
    finally:
        done.set()
        writer.join()
    for name in "abc":
        with ZipFile(name) as archive:
            tables = json.loads(archive.read("comity-backup.json"))["tables"]
        assert tables["messages"]["rows"] == tables["items"]["rows"] > 0


def test_data_is_not_replaced_unless_told(database, saved, comity, elsewhere):
    comity("keys", "add", "later")
    before = rows()
    assert "add --replace" in comity("restore", saved).err and rows() == before
    assert comity("restore", saved, "--database", "sqlite:///moved.db").code == 0
    new = elsewhere()
    comity("lexicon", "add", "mine")
    assert "lexicon.json already" in comity("restore", saved).err
    assert (
        comity("restore", saved, "--replace").code == 0 and "mine" not in (new / "lexicon.json").read_text()
    )


def test_nothing_is_restored_under_a_running_server(database, comity, monkeypatch):
    comity("backup", "b.zip")
    with serving.running() as server, monkeypatch.context() as patch:
        patch.setattr("comity.store.database.LEAVING_SECONDS", 0)
        server.say(INSULT)
        result = comity("restore", "b.zip", "--replace")
        assert result.code == 1 and "Stop it first" in result.err
        assert server.say("you absolute moron", "b")["item"] and len(server.queue()) == 2
    assert comity("restore", "b.zip", "--replace").code == 0 and rows()["messages"] == []


def test_a_backup_of_nothing_does_not_replace_a_good_one(comity, elsewhere):
    comity("keys", "add", "site")
    comity("backup", "b.zip")
    good, _ = Path("b.zip").read_bytes(), elsewhere()
    assert "the right database?" in comity("backup", "b.zip").err and Path("b.zip").read_bytes() == good


def test_a_backup_replaces_no_other_file(comity, home):
    comity("keys", "add", "site")
    assert "is no backup" in comity("backup", home / "comity.db").err
    assert "site" in comity("keys", "list").out


def test_a_damaged_backup_changes_nothing(database, saved, comity, home):
    comity("keys", "add", "later")
    comity("lexicon", "add", "mine")
    before, whole = rows(), saved.read_bytes()
    place = whole.index(b"tables/messages.jsonl") + 100
    for damaged in (
        b"",
        b"name,text\n",
        whole[: len(whole) // 2],
        whole[:place] + b"\0\0\0" + whole[place + 3 :],
        rewritten(saved, lambda name, content: content * (1 + ("decisions" in name))),
    ):
        saved.write_bytes(damaged)
        result = comity("restore", saved, "--replace")
        assert result.code == 1 and "damaged" in result.err
        assert rows() == before and "mine" in (home / "lexicon.json").read_text()


@pytest.mark.parametrize("later", [{"format": 2}, {"version": "unheard of"}])
def test_a_backup_from_a_newer_release_is_refused(comity, later):
    def change(name, content):
        return json.dumps(json.loads(content) | later) if name == "comity-backup.json" else content

    comity("backup", "b.zip")
    Path("b.zip").write_bytes(rewritten("b.zip", change))
    assert "made by a newer Comity" in comity("restore", "b.zip").err


def test_data_and_backups_outlive_a_later_migration(database, saved, comity, tmp_path, monkeypatch):
    scripts = shutil.copytree(Path(upgrades.__file__).parent / "migrations", tmp_path / "migrations")
    (scripts / "versions" / "later.py").write_text(LATER_MIGRATION.format(upgrades.known_versions()[0]))
    monkeypatch.setattr(upgrades, "SCRIPTS", str(scripts))

    def migrated():
        with Store() as store, store.read() as connection:
            return connection.scalars(select(text("why")).select_from(items.join(messages))).all()

    assert len(reasons := migrated()) == 2
    assert comity("restore", saved, "--replace").code == 0
    assert sorted(migrated()) == sorted(reasons)


def test_the_first_format_still_restores(database, comity):
    keys = {"columns": ["id", "name", "digest", "scopes", "created", "revoked"], "rows": 1, "last_id": 1}
    manifest = {"format": 1, "comity": "0.1", "created": 0, "version": "1"}
    with ZipFile("first.zip", "w") as archive:
        archive.writestr("comity-backup.json", json.dumps(manifest | {"tables": {"keys": keys}}))
        archive.writestr("lexicon.json", '{"format": 1, "terms": []}')
        archive.writestr("tables/keys.jsonl", json.dumps([1, "site", digest("k"), '["score"]', 1.5, None]))
    assert comity("restore", "first.zip").code == comity("keys", "add", "second").code == 0
    with Store() as store, store.read() as connection:
        assert list_keys(connection)[0] == {
            "name": "site",
            "scopes": ["score"],
            "created": 1.5,
            "revoked": None,
        }
