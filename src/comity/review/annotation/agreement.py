"""How far annotators agree, and their majority labels, as appendix A.2 of Moon et al. 2023 defines them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from comity.review.annotation.stages import ANNOTATORS, DONE, STAGES, stage_of
from comity.store.schema import items
from comity.store.schema_annotation import annotations


def by_event(connection: Connection, channel: str) -> dict[int, list[Row[Any]]]:
    query = select(annotations).join(items).order_by(annotations.c.message_id, annotations.c.id)
    found = defaultdict(list)
    for row in connection.execute(query.where(items.c.channel == channel) if channel else query):
        found[row.item_id].append(row)
    return found


def at_stage(given: Iterable[Row[Any]], stage: int) -> list[Row[Any]]:
    return [row for row in given if row.stage == stage and row.norms is not None]


def majority(choices: Sequence[Iterable[str]]) -> list[str]:
    """What at least two chose, and more than half. Of the paper's three annotators, that is two."""
    votes = Counter(choice for own in choices for choice in own)
    return sorted(choice for choice, count in votes.items() if count >= 2 and 2 * count > len(choices))


def majority_target(labels: Sequence[Row[Any]]) -> str | None:
    """Among those who chose harassment."""
    return next(iter(majority([[row.target] for row in labels if row.target])), None)


def agreement(connection: Connection, channel: str, reader: str) -> list[dict[str, int]]:
    """For each stage, counts of events, without those that the reader is in the middle of."""
    events = [
        given for given in by_event(connection, channel).values() if stage_of(given, reader) in (1, DONE)
    ]
    return [{"stage": stage} | _counts([at_stage(given, stage) for given in events]) for stage in STAGES]


def _counts(events: Sequence[Sequence[Row[Any]]]) -> dict[str, int]:
    compared = [labels for labels in events if len(labels) > 1]
    chosen = [[frozenset(row.norms) for row in labels] for labels in compared]
    harassing = [labels for labels in compared if "harassment" in majority([row.norms for row in labels])]
    return {
        "labelled": sum(map(bool, events)),
        "compared": len(compared),
        "complete": sum(len(labels) >= ANNOTATORS for labels in compared),
        "exact": sum(len(set(sets)) == 1 for sets in chosen),
        "partial": sum(bool(frozenset.intersection(*sets)) for sets in chosen),
        "majority": sum(bool(majority(sets)) for sets in chosen),
        "harassment": len(harassing),
        "target": sum(majority_target(labels) is not None for labels in harassing),
    }
