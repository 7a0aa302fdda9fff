"""A backup: one zip file with the database and the user's lexicon. Platform tokens stay out."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from comity.errors import Conflict, InputError
from comity.files import replacing
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.store import audit, dump, upgrades
from comity.store.database import Store
from comity.version import __version__

FORMAT = 1
_MANIFEST = "comity-backup.json"
_LEXICON = "lexicon.json"


def back_up(store: Store, path: Path) -> dict[str, int]:
    """Save the database as it is at one moment, while servers go on writing. Return the rows by table."""
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise InputError(f"{path} is there already and is no backup. Name another file.")
    if _is_backup(path) and _is_empty(store):
        raise Conflict(f"There is no data in {store.name}, so {path} is kept. Is it the right database?")
    manifest = {"format": FORMAT, "comity": __version__, "created": time.time()}
    with replacing(path) as draft:
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive, store.read() as connection:
                manifest |= dump.dump(connection, archive)
                archive.writestr(_LEXICON, storage.dumps(storage.load_user()))
                archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
            file.flush()
            os.fsync(file.fileno())
    return _rows(manifest)


def restore(store: Store, path: Path, actor: str, replace: bool = False) -> dict[str, int]:
    """If this fails, the database and the lexicon are as they were."""
    with _opened(path) as archive, replacing(storage.user_path()) as lexicon:
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] != FORMAT or manifest["version"] not in upgrades.known_versions():
            raise InputError(f"{path} was made by a newer Comity ({manifest['comity']}). Upgrade Comity.")
        lexicon.write_bytes(archive.read(_LEXICON))
        with store.write(migrating=True, alone=True) as connection:
            if not replace:
                _check_empty(store, connection, storage.load(lexicon))
            dump.load(connection, archive, manifest)
            made = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(manifest["created"]))
            audit.record(connection, actor, "restore", backup=made)
    return _rows(manifest)


def _check_empty(store: Store, connection: Connection, terms: Lexicon) -> None:
    """When only the database moves, the lexicon here is the backup's, and nothing of it is lost."""
    fix = "To lose it for the backup's, add --replace."
    if dump.holds_data(connection):
        raise Conflict(f"There is data in {store.name} already. {fix}")
    if not set(storage.load_user()) <= set(terms):
        raise Conflict(f"There is another lexicon in {storage.user_path()} already. {fix}")


def _is_empty(store: Store) -> bool:
    with store.read() as connection:
        return not dump.holds_data(connection) and not list(storage.load_user())


def _is_backup(path: Path) -> bool:
    if not path.is_file() or not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, SQLAlchemyError):
        raise InputError(f"{path} is no Comity backup, or it is damaged. Nothing was changed.") from None


def _rows(manifest: dict[str, Any]) -> dict[str, int]:
    return {name: about["rows"] for name, about in manifest["tables"].items()}
