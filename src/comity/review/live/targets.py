"""Whom an action on some messages reaches, and whom it spares."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import Row

from comity.chat.penalties import IN_DANGER, NEVER_PUNISHED
from comity.store import messages as stored


class Target(NamedTuple):
    """One account's messages, the oldest first.

    :param spared: why nothing is done about them, if that is so.
    """

    messages: list[Row[Any]]
    spared: str | None

    def as_json(self) -> dict[str, Any]:
        return {
            "message": stored.as_json(self.messages[0]),
            "count": len(self.messages),
            "spared": self.spared,
        }


def protection(messages: Iterable[Row[Any]]) -> str | None:
    """The role for which Comity never acts on these messages' author."""
    return next((role for row in messages for role in row.roles or () if role in NEVER_PUNISHED), None)


def is_bulk(messages: Iterable[Row[Any]]) -> bool:
    return len({message.account for message in messages}) > 1


def targets(messages: Iterable[Row[Any]], bulk: bool, caught: Collection[str] = ()) -> list[Target]:
    """:param caught: accounts that were no regulars when the same bulk action first reached them."""
    by_account = defaultdict(list)
    for message in sorted(messages, key=lambda row: row.id):
        by_account[message.account].append(message)
    return [
        Target(own, protection(own) or (_excuse(own, account in caught) if bulk else None))
        for account, own in by_account.items()
    ]


def _excuse(own: list[Row[Any]], caught: bool) -> str | None:
    if any(row.verdict["urgency"] >= IN_DANGER for row in own):
        return "may be in danger"
    # The first message counts, since posting the same thing five times would make a regular.
    return next(iter(own[0].roles or ()), "regular" if own[0].regular and not caught else None)
