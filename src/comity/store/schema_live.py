"""Live channels: their connections to a platform, and what is sent there."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, UniqueConstraint

from comity.store.columns import Id, Json, Words, metadata, row_id

connections = Table(
    "connections",
    metadata,
    Column("channel", Words, ForeignKey("channels.name"), primary_key=True),
    Column("platform", Words, nullable=False),
    Column("target", Words, nullable=False),
    Column("started", Double, nullable=False),  # when it was last told to connect
    Column("after", Id),  # messages with a higher id than this came from this target
    Column("acting", Boolean, nullable=False, default=False),
    Column("automatic", Json, nullable=False, default=[]),  # norms
    Column("spike", Integer, nullable=False, default=15),  # the most accounts acted on in a minute
    Column("alarm", Double),
    Column("resumed", Double, nullable=False, default=0),
    Column("progress", Double, nullable=False, default=0),  # when an action last went through
    Column("state", Words, nullable=False),  # starting, connected, problem, failed or ended
    Column("note", Words),
    Column("following", Boolean, nullable=False, default=False),  # whether it has connected since it started
    Column("heard", Double),  # when it was last known to be followed
    Column("owner", Words),
    Column("lease", Double, nullable=False, default=0),
    UniqueConstraint("platform", "target"),
)

notices = Table(
    "notices",
    metadata,
    row_id(),
    Column("channel", Words, ForeignKey("connections.channel", ondelete="CASCADE"), nullable=False),
    Column("time", Double, nullable=False),
    Column("kind", Words, nullable=False),
    Column("text", Words, nullable=False),
    Index(None, "channel", "kind", "id"),
    sqlite_autoincrement=True,
)

# A phrase that is cleared from recent chat, and caught until a time.
sweeps = Table(
    "sweeps",
    metadata,
    row_id(),
    Column("channel", Words, nullable=False),
    Column("phrase", Words, nullable=False),
    Column("action", Words, nullable=False),
    Column("seconds", Integer),
    Column("actor", Words, nullable=False),
    Column("created", Double, nullable=False),
    Column("until", Double, nullable=False, index=True),
    sqlite_autoincrement=True,
)

# The outbox. It also holds the bans and timeouts of the platform's moderators, which ours must not disturb.
actions = Table(
    "actions",
    metadata,
    row_id(),
    Column("channel", Words, nullable=False),
    Column("target", Words, nullable=False),
    Column("decision_id", Id, ForeignKey("decisions.id", ondelete="CASCADE"), index=True),
    Column("message_id", Id, ForeignKey("messages.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("sweep_id", Id, ForeignKey("sweeps.id"), index=True),
    Column("kind", Words, nullable=False),  # delete, warn, timeout or ban
    Column("seconds", Integer),
    Column("lift", Boolean, nullable=False, default=False),  # whether this ends such an action instead
    Column("automatic", Boolean, nullable=False, default=False),
    Column("bulk", Boolean, nullable=False, default=False),
    Column("state", Words, nullable=False),  # see review.live.outbox.State
    Column("note", Words),
    Column("void", Boolean, nullable=False, default=False),  # undone or lifted
    Column("handle", Words),
    Column("tries", Integer, nullable=False, default=0),
    Column("created", Double, nullable=False),
    Column("sent", Double),
    Column("finished", Double),
    Index(None, "state", "channel"),
    Index(None, "channel", "created"),
    sqlite_autoincrement=True,
)

# What would have been done automatically, but for the alarm.
held = Table(
    "held",
    metadata,
    Column("message_id", Id, ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True),
    Column("channel", Words, ForeignKey("connections.channel", ondelete="CASCADE"), nullable=False),
    Column("kind", Words, nullable=False),
    Column("seconds", Integer),
)
