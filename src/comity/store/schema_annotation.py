"""The labels that people give to events, stage by stage."""

from sqlalchemy import Column, Double, ForeignKey, Integer, Table, UniqueConstraint

from comity.store.columns import Id, Json, Words, metadata, row_id

annotations = Table(
    "annotations",
    metadata,
    row_id(),
    Column("item_id", Id, ForeignKey("items.id", ondelete="CASCADE"), nullable=False),
    Column("message_id", Id, ForeignKey("messages.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("annotator", Words, nullable=False, index=True),
    Column("stage", Integer, nullable=False),
    Column("norms", Json),  # none where the annotator left the event at this stage
    Column("target", Words),
    Column("knowledge", Json, nullable=False, default=[]),
    Column("created", Double, nullable=False),
    UniqueConstraint("item_id", "annotator", "stage"),
)
