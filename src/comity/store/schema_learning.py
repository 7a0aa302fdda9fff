"""What each community's model has learned. A version holds numbers alone, never a text."""

from sqlalchemy import Column, Double, Integer, LargeBinary, Table

from comity.store.columns import Id, Json, Words, metadata, row_id

model_versions = Table(
    "model_versions",
    metadata,
    row_id(),
    Column("channel", Words, nullable=False, index=True),
    Column("base", Words, nullable=False),  # the version of the model that it corrects
    Column("created", Double, nullable=False),
    Column("state", Words, nullable=False),  # passed, refused, rolled back or dropped
    Column("reason", Words, nullable=False),
    Column("figures", Json, nullable=False),
    Column("approver", Words),
    Column("repairs", Integer, nullable=False, default=0),  # how often it has unlearned decisions
    Column("oldest", Id, nullable=False),  # the range of decisions that it was made from
    Column("newest", Id, nullable=False),
    # Only a version that has passed keeps these.
    Column("marks", LargeBinary),  # of the decisions that it learned from
    Column("correction", LargeBinary),
    sqlite_autoincrement=True,
)
