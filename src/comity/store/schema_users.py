"""Logins and invitations. Of each token, only the hash is stored."""

from sqlalchemy import Column, Double, ForeignKey, Table

from comity.store.columns import Id, Words, metadata, row_id

logins = Table(
    "logins",
    metadata,
    Column("digest", Words, primary_key=True),
    Column("user_id", Id, ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("expires", Double, nullable=False),
)

invitations = Table(
    "invitations",
    metadata,
    row_id(),
    Column("digest", Words, nullable=False, unique=True),
    Column("role", Words, nullable=False),
    Column("inviter", Id, ForeignKey("users.id", ondelete="CASCADE")),  # none on the first run
    Column("expires", Double, nullable=False),
)
