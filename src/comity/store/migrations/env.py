"""Alembic runs this on the connection that `Store` hands it."""

from alembic import context

from comity.store.columns import metadata

context.configure(context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
with context.begin_transaction():
    context.run_migrations()
