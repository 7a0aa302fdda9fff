"""How much chat there was. The counts outlive the messages, and are quick to read however many there are."""

from sqlalchemy import Column, Integer, Table

from comity.store.columns import Id, Words, metadata

volumes = Table(
    "volumes",
    metadata,
    Column("step", Integer, primary_key=True),  # the seconds that the row covers
    Column("start", Id, primary_key=True),
    Column("channel", Words, primary_key=True),
    Column("messages", Id, nullable=False),
    Column("flagged", Id, nullable=False),
    Column("newest", Id, nullable=False, index=True),  # the id of the last message counted
)
