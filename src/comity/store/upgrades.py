"""The schema's version, and Alembic's migrations from one to the next."""

from importlib import import_module
from pkgutil import iter_modules
from threading import Lock

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData

import comity.store
from comity.store.columns import metadata

VERSION_TABLE = "comity_version"
SCRIPTS = "comity.store:migrations"
_upgrading = Lock()  # Alembic keeps its state in globals


def all_tables() -> MetaData:
    """A table is known only once its module has been imported."""
    for module in iter_modules(comity.store.__path__):
        if module.name.startswith("schema"):
            import_module(f"comity.store.{module.name}")
    return metadata


def known_versions() -> list[str]:
    """The newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]


def version_of(connection: Connection) -> str | None:
    """`None` for an empty database."""
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    return context.get_current_revision()


def upgrade(connection: Connection, version: str = "head") -> None:
    """Within the connection's transaction."""
    with _upgrading:
        command.upgrade(_config(connection), version)


def _config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", SCRIPTS)
    return config
