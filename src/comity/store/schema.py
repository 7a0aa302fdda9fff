"""The tables. Times are Unix seconds. The channel "" stands for the whole server.

People's words and names stand in `messages` and `watches` alone. Other tables point there, so that erasing
a person is one deletion.
"""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, UniqueConstraint

from comity.store.columns import Id, Json, Words, metadata, row_id

EVERYWHERE = ""

# One row, whose number rises with every change of settings, so that running servers notice it.
revision = Table("revision", metadata, Column("number", Id, nullable=False))

channels = Table(
    "channels",
    metadata,
    Column("name", Words, primary_key=True),
    Column("created", Double, nullable=False),
    Column("category", Words),
    Column("live", Boolean, nullable=False, default=True),
    Column("knowledge", Json, nullable=False, default=[]),
)

# A channel's newest row is in force. One with no text goes back to the server's rules.
rules = Table(
    "rules",
    metadata,
    row_id(),
    Column("channel", Words, nullable=False, index=True),
    Column("text", Words),
    Column("created", Double, nullable=False),
    Column("actor", Words, nullable=False),
)

# What a moderator looks at: one flagged or reported message, or a whole wave.
items = Table(
    "items",
    metadata,
    row_id(),
    Column("channel", Words, nullable=False),
    Column("created", Double, nullable=False),
    Column("state", Words, nullable=False),  # pending, decided or merged: see review.items.drop_merged
    Column("urgency", Double, nullable=False),
    Column("norms", Words, nullable=False),  # between spaces, with one at each end
    Column("relabelled", Boolean, nullable=False, default=False),  # whether a moderator chose the norms
    Column("reason", Words, nullable=False),  # a verdict's, or watched, reported, removed or feedback
    Column("wave", Words, index=True),
    Column("size", Integer, nullable=False, default=1),
    Column("pinned", Boolean, nullable=False, default=False, index=True),  # whether its context is kept
    # These hold all that the queue is filtered by, so counting reads no row.
    Index(None, "state", "urgency", "id", "reason", "norms"),
    Index(None, "channel", "state", "urgency", "id", "reason", "norms"),
    sqlite_autoincrement=True,
)

messages = Table(
    "messages",
    metadata,
    row_id(),
    Column("channel", Words, nullable=False),
    Column("external_id", Words, nullable=False),
    Column("received", Double, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("account", Words, nullable=False),
    Column("author", Words, nullable=False),
    Column("author_id", Words),
    Column("text", Words, nullable=False),
    Column("roles", Json),
    Column("reply_to", Words),
    Column("first", Boolean),
    Column("regular", Boolean, nullable=False, default=False),
    Column("emotes", Json),
    Column("source", Words, nullable=False),  # api, feedback or a platform
    Column("flagged", Boolean, nullable=False),
    Column("verdict", Json, nullable=False),
    Column("item_id", Id, ForeignKey("items.id", ondelete="SET NULL"), index=True),
    Column("kept", Boolean, nullable=False, default=False),  # in an item, or as its context
    Index(None, "kept", "received"),
    UniqueConstraint("channel", "external_id"),
    Index(None, "channel", "id"),
    Index(None, "account", "channel", "id"),
    sqlite_autoincrement=True,
)

# An item has at most one decision that is not undone.
decisions = Table(
    "decisions",
    metadata,
    row_id(),
    Column("item_id", Id, ForeignKey("items.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("channel", Words, nullable=False),
    Column("created", Double, nullable=False),
    Column("actor", Words, nullable=False),
    Column("source", Words, nullable=False),  # see review.decisions.Source
    Column("action", Words, nullable=False),
    Column("seconds", Integer),
    Column("scores", Json),  # a site's suggested scores
    Column("undone", Double),
    Index(None, "channel", "id"),
    sqlite_autoincrement=True,
)

terms = Table(
    "terms",
    metadata,
    row_id(),
    Column("channel", Words, nullable=False),
    Column("term", Words, nullable=False),
    Column("norm", Words, nullable=False),
    Column("origin", Words, nullable=False),
    Column("state", Words, nullable=False),
    Column("until", Double),
    Column("score", Double),
    Column("parent", Words),
    Column("created", Double, nullable=False),
    Column("decided", Double),
    UniqueConstraint("channel", "term"),
    sqlite_autoincrement=True,
)

term_examples = Table(
    "term_examples",
    metadata,
    Column("term_id", Id, ForeignKey("terms.id", ondelete="CASCADE"), primary_key=True),
    Column("message_id", Id, ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True, index=True),
)

watches = Table(
    "watches",
    metadata,
    Column("channel", Words, primary_key=True),
    Column("account", Words, primary_key=True),
    Column("author", Words, nullable=False),
    Column("created", Double, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    row_id(),
    Column("name", Words, nullable=False, index=True),
    Column("digest", Words, nullable=False, unique=True),
    Column("scopes", Json, nullable=False),
    Column("created", Double, nullable=False),
    Column("revoked", Double),
)

refusals = Table(
    "refusals",
    metadata,
    Column("caller", Words, primary_key=True),
    Column("cause", Words, primary_key=True),
    Column("day", Integer, primary_key=True),  # since 1970, in UTC
    Column("count", Id, nullable=False),
)

users = Table(
    "users",
    metadata,
    row_id(),
    Column("name", Words, nullable=False, unique=True),
    Column("password", Words, nullable=False),  # an Argon2 hash
    Column("role", Words, nullable=False),  # owner or moderator
    Column("created", Double, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    row_id(),
    Column("time", Double, nullable=False),
    Column("actor", Words, nullable=False),
    Column("action", Words, nullable=False),
    Column("channel", Words, nullable=False),
    Column("detail", Json, nullable=False),
)
