"""Alembic runs this on the connection that `upgrade` hands it."""

from alembic import context

from comity.store.upgrades import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
with context.begin_transaction():
    context.run_migrations()
