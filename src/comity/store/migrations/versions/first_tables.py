"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "1", None
Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "audit",
        sa.Column("id", Id, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_table(
        "channels",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("category", sa.Text),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("knowledge", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_channels"),
    )
    op.create_table(
        "items",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("urgency", sa.Double(), nullable=False),
        sa.Column("norms", sa.Text, nullable=False),
        sa.Column("relabelled", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("wave", sa.Text),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_items"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_items_channel_state_urgency_id_reason_norms",
        "items",
        ["channel", "state", "urgency", "id", "reason", "norms"],
    )
    op.create_index("ix_items_pinned", "items", ["pinned"])
    op.create_index(
        "ix_items_state_urgency_id_reason_norms", "items", ["state", "urgency", "id", "reason", "norms"]
    )
    op.create_index("ix_items_wave", "items", ["wave"])
    op.create_table(
        "keys",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("scopes", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("revoked", sa.Double()),
        sa.PrimaryKeyConstraint("id", name="pk_keys"),
        sa.UniqueConstraint("digest", name="uq_keys_digest"),
    )
    op.create_index("ix_keys_name", "keys", ["name"])
    op.create_table(
        "model_versions",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("base", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("figures", sa.Text, nullable=False),
        sa.Column("approver", sa.Text),
        sa.Column("repairs", sa.Integer(), nullable=False),
        sa.Column("oldest", Id, nullable=False),
        sa.Column("newest", Id, nullable=False),
        sa.Column("marks", sa.LargeBinary()),
        sa.Column("correction", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name="pk_model_versions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_model_versions_channel", "model_versions", ["channel"])
    op.create_table(
        "refusals",
        sa.Column("caller", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("count", Id, nullable=False),
        sa.PrimaryKeyConstraint("caller", "cause", "day", name="pk_refusals"),
    )
    op.create_table("revision", sa.Column("number", Id, nullable=False))
    op.create_table(
        "rules",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("text", sa.Text),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_rules"),
    )
    op.create_index("ix_rules_channel", "rules", ["channel"])
    op.create_table(
        "sweeps",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("phrase", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("seconds", sa.Integer()),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sweeps"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_sweeps_until", "sweeps", ["until"])
    op.create_table(
        "terms",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("term", sa.Text, nullable=False),
        sa.Column("norm", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("until", sa.Double()),
        sa.Column("score", sa.Double()),
        sa.Column("parent", sa.Text),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("decided", sa.Double()),
        sa.PrimaryKeyConstraint("id", name="pk_terms"),
        sa.UniqueConstraint("channel", "term", name="uq_terms_channel_term"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "users",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("password", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_users"),
        sa.UniqueConstraint("name", name="uq_users_name"),
    )
    op.create_table(
        "volumes",
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("start", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("messages", Id, nullable=False),
        sa.Column("flagged", Id, nullable=False),
        sa.Column("newest", Id, nullable=False),
        sa.PrimaryKeyConstraint("step", "start", "channel", name="pk_volumes"),
    )
    op.create_index("ix_volumes_newest", "volumes", ["newest"])
    op.create_table(
        "watches",
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("channel", "account", name="pk_watches"),
    )
    op.create_table(
        "connections",
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("platform", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("started", sa.Double(), nullable=False),
        sa.Column("after", Id),
        sa.Column("acting", sa.Boolean(), nullable=False),
        sa.Column("automatic", sa.Text, nullable=False),
        sa.Column("spike", sa.Integer(), nullable=False),
        sa.Column("alarm", sa.Double()),
        sa.Column("resumed", sa.Double(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("note", sa.Text),
        sa.Column("following", sa.Boolean(), nullable=False),
        sa.Column("heard", sa.Double()),
        sa.Column("owner", sa.Text),
        sa.Column("lease", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["channel"], ["channels.name"], name="fk_connections_channel"),
        sa.PrimaryKeyConstraint("channel", name="pk_connections"),
        sa.UniqueConstraint("platform", "target", name="uq_connections_platform_target"),
    )
    op.create_table(
        "decisions",
        sa.Column("id", Id, nullable=False),
        sa.Column("item_id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("seconds", sa.Integer()),
        sa.Column("scores", sa.Text),
        sa.Column("undone", sa.Double()),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name="fk_decisions_item_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_decisions_channel_id", "decisions", ["channel", "id"])
    op.create_index("ix_decisions_item_id", "decisions", ["item_id"])
    op.create_table(
        "invitations",
        sa.Column("id", Id, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("inviter", Id),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["inviter"], ["users.id"], name="fk_invitations_inviter", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_invitations"),
        sa.UniqueConstraint("digest", name="uq_invitations_digest"),
    )
    op.create_table(
        "logins",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("user_id", Id, nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_logins_user_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name="pk_logins"),
    )
    op.create_index("ix_logins_user_id", "logins", ["user_id"])
    op.create_table(
        "messages",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("external_id", sa.Text, nullable=False),
        sa.Column("received", sa.Double(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("author_id", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("roles", sa.Text),
        sa.Column("reply_to", sa.Text),
        sa.Column("first", sa.Boolean()),
        sa.Column("regular", sa.Boolean(), nullable=False),
        sa.Column("emotes", sa.Text),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("item_id", Id),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name="fk_messages_item_id", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_messages"),
        sa.UniqueConstraint("channel", "external_id", name="uq_messages_channel_external_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_messages_account_channel_id", "messages", ["account", "channel", "id"])
    op.create_index("ix_messages_channel_id", "messages", ["channel", "id"])
    op.create_index("ix_messages_item_id", "messages", ["item_id"])
    op.create_index("ix_messages_kept_received", "messages", ["kept", "received"])
    op.create_index("ix_messages_received", "messages", ["received"])
    op.create_table(
        "actions",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("decision_id", Id),
        sa.Column("message_id", Id, nullable=False),
        sa.Column("sweep_id", Id),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("seconds", sa.Integer()),
        sa.Column("lift", sa.Boolean(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("bulk", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("note", sa.Text),
        sa.Column("void", sa.Boolean(), nullable=False),
        sa.Column("handle", sa.Text),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("sent", sa.Double()),
        sa.Column("finished", sa.Double()),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name="fk_actions_decision_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name="fk_actions_message_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["sweep_id"], ["sweeps.id"], name="fk_actions_sweep_id"),
        sa.PrimaryKeyConstraint("id", name="pk_actions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_actions_channel_created", "actions", ["channel", "created"])
    op.create_index("ix_actions_decision_id", "actions", ["decision_id"])
    op.create_index("ix_actions_message_id", "actions", ["message_id"])
    op.create_index("ix_actions_state_channel", "actions", ["state", "channel"])
    op.create_index("ix_actions_sweep_id", "actions", ["sweep_id"])
    op.create_table(
        "annotations",
        sa.Column("id", Id, nullable=False),
        sa.Column("item_id", Id, nullable=False),
        sa.Column("message_id", Id, nullable=False),
        sa.Column("annotator", sa.Text, nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("norms", sa.Text),
        sa.Column("target", sa.Text),
        sa.Column("knowledge", sa.Text, nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name="fk_annotations_item_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name="fk_annotations_message_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_annotations"),
        sa.UniqueConstraint("item_id", "annotator", "stage", name="uq_annotations_item_id_annotator_stage"),
    )
    op.create_index("ix_annotations_annotator", "annotations", ["annotator"])
    op.create_index("ix_annotations_message_id", "annotations", ["message_id"])
    op.create_table(
        "held",
        sa.Column("message_id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("seconds", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["channel"], ["connections.channel"], name="fk_held_channel", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name="fk_held_message_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("message_id", name="pk_held"),
    )
    op.create_table(
        "notices",
        sa.Column("id", Id, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["channel"], ["connections.channel"], name="fk_notices_channel", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_notices"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_notices_channel_kind_id", "notices", ["channel", "kind", "id"])
    op.create_table(
        "term_examples",
        sa.Column("term_id", Id, nullable=False),
        sa.Column("message_id", Id, nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name="fk_term_examples_message_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["term_id"], ["terms.id"], name="fk_term_examples_term_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("term_id", "message_id", name="pk_term_examples"),
    )
    op.create_index("ix_term_examples_message_id", "term_examples", ["message_id"])
    op.execute("INSERT INTO revision (number) VALUES (0)")
