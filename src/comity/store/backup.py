"""A backup: one zip file with the database, the user's lexicon and the communities' models."""

import filecmp
import json
import os
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from sqlalchemy.exc import SQLAlchemyError

from comity.errors import Conflict, InputError
from comity.files import home, replacing
from comity.store import audit, dump, upgrades
from comity.store.database import Store
from comity.version import __version__

FORMAT = 1
_MANIFEST = "comity-backup.json"
# What is saved of COMITY_HOME. Platform tokens are not.
_SAVED = ("lexicon.json", "models")


class Contents(NamedTuple):
    """:param rows: by table."""

    rows: dict[str, int]
    files: int


def back_up(store: Store, path: Path) -> Contents:
    """The database is saved as it was at one moment, while servers go on writing."""
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise InputError(f"{path} is there already and is no backup. Name another file.")
    with replacing(path) as draft:
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                with store.read() as connection:
                    described = dump.dump(connection, archive)
                files = [name.as_posix() for name in _files(home())]
                for name in files:
                    archive.write(home() / name, f"home/{name}")
                manifest = {"format": FORMAT, "comity": __version__, "created": time.time(), "files": files}
                archive.writestr(_MANIFEST, json.dumps(manifest | described, indent=1))
            file.flush()
            os.fsync(file.fileno())
    return _contents(manifest | described)


def restore(store: Store, path: Path, actor: str, replace: bool = False) -> Contents:
    """If this fails, the database and the files are as they were."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    with _opened(path) as archive, tempfile.TemporaryDirectory(dir=home(), prefix=".comity-") as scratch:
        manifest, unpacked = _manifest(archive, path), Path(scratch, "home")
        for name in manifest["files"]:
            archive.extract(f"home/{name}", scratch)
        with store.write(migrating=True) as connection:
            if not replace and (held := store.name if dump.holds_data(connection) else _differing(unpacked)):
                raise Conflict(
                    f"There is data in {held} already. To lose it for the backup's, add --replace."
                )
            dump.load(connection, archive, manifest)
            audit.record(connection, actor, "restore", created=manifest["created"])
        for name in _SAVED:
            if (home() / name).exists():
                (home() / name).rename(Path(scratch, name))
            if (unpacked / name).exists():
                (unpacked / name).rename(home() / name)
    return _contents(manifest)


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


def _manifest(archive: ZipFile, path: Path) -> dict[str, Any]:
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT or manifest["version"] not in upgrades.known_versions():
        raise InputError(f"{path} was made by a newer Comity ({manifest['comity']}). Upgrade Comity.")
    return manifest


def _files(folder: Path) -> list[Path]:
    """Relative to the folder, and without drafts that are still being written."""
    found = (path for name in _SAVED for path in (folder / name, *(folder / name).rglob("*")))
    names = (path.relative_to(folder) for path in found if path.is_file())
    return sorted(name for name in names if not any(part.startswith(".") for part in name.parts))


def _differing(unpacked: Path) -> Path | None:
    """A file that restoring would lose. When only the database moves, there is none."""
    _, changed, missing = filecmp.cmpfiles(home(), unpacked, _files(home()), shallow=False)
    return next((home() / name for name in changed + missing), None)


def _contents(manifest: dict[str, Any]) -> Contents:
    return Contents(
        {name: about["rows"] for name, about in manifest["tables"].items()}, len(manifest["files"])
    )
