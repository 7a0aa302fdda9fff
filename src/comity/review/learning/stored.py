"""The corrections that each community can use, as servers read them from the database."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from comity.model.model import Model
from comity.model.scorer import Effort
from comity.review.learning.correction import Correction
from comity.rules.actions import REVIEW
from comity.rules.rules import Rules
from comity.store.schema_learning import model_versions as versions


class Version(NamedTuple):
    id: int
    created: float
    repairs: int
    correction: Correction


class Learned(NamedTuple):
    """A community's newest version that has passed, and the newest that its owner has approved."""

    newest: Version | None = None
    approved: Version | None = None

    def under(self, rules: Rules) -> Version | None:
        return self.approved if acts(rules) else self.newest


def base_of(model: Model, effort: Effort) -> str:
    """What a correction is tied to. The screen alone is a model of its own, and scouts make no other."""
    version = model.core or model.version
    return f"{version} (fast)" if effort == "fast" else version


def acts(rules: Rules) -> bool:
    """Whether any rule does more than queue a message. Scores bear on all of them, by way of context."""
    kinds = rules.norms, rules.signals, rules.terms, rules.patterns
    return any({rule.action, rule.offline_action} - {REVIEW, None} for on in kinds for rule in on.values())


def read_learned(connection: Connection, base: str, earlier: Mapping[str, Learned]) -> dict[str, Learned]:
    """:param earlier: what was read last time. Its corrections are not loaded again."""
    loaded: dict[Any, Version] = {one[:3]: one for learned in earlier.values() for one in learned if one}
    passed = select(
        versions.c.id, versions.c.created, versions.c.repairs, versions.c.channel, versions.c.approver
    ).where(versions.c.state == "passed", versions.c.base == base)
    rows = connection.execute(passed.order_by(versions.c.id)).all()
    newest, approved = {row.channel: row for row in rows}, {row.channel: row for row in rows if row.approver}
    for key in {row[:3] for row in (*newest.values(), *approved.values())} - loaded.keys():
        stored = connection.execute(select(versions.c.correction).where(versions.c.id == key[0])).scalar_one()
        loaded[key] = Version(key[0], key[1], key[2], Correction.loads(stored))
    return {
        channel: Learned(*(loaded[one[:3]] for one in (row, approved.get(channel)) if one))
        for channel, row in newest.items()
    }
