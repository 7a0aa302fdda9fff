"""API keys, and the counts of what was refused to each."""

import re
import secrets
import time
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, func, select

from comity.errors import Conflict, InputError, NotFound
from comity.store import audit
from comity.store.database import Store, upsert
from comity.store.schema import keys, refusals

SCOPES = {
    "score": "score texts, by any of the three APIs, and send Perspective feedback",
    "chat": "post messages and removals to channels",
    "review": "read the queue, events, terms and rules; decide items and terms",
    "metrics": "read /metrics",
    "admin": "all of these, change rules, and read the audit log",
}
_DAY = 86_400


def digest(secret: str) -> str:
    """Our secrets are random and long, so a fast hash keeps them as safe as a slow one."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def add_key(store: Store, name: str, scopes: Iterable[str], actor: str) -> str:
    """The new key. Only its hash is stored."""
    scopes = sorted(set(scopes))
    if not re.fullmatch(r"\w[\w.@ -]{0,59}", name):
        raise InputError("A key's name has up to 60 letters, digits, spaces, dots and dashes.")
    if not scopes or not SCOPES.keys() >= set(scopes):
        raise InputError(f"A key needs one or more of the scopes {', '.join(SCOPES)}.")
    secret = f"cmt_{secrets.token_hex(24)}"
    with store.change() as connection:
        if connection.scalar(select(keys.c.id).where(keys.c.name == name, keys.c.revoked.is_(None))):
            raise Conflict(f"There is a key named {name!r} already. Revoke it, or choose another name.")
        connection.execute(
            keys.insert().values(name=name, digest=digest(secret), scopes=scopes, created=time.time())
        )
        audit.record(connection, actor, "add key", name=name, scopes=scopes)
    return secret


def revoke_key(store: Store, name: str, actor: str) -> None:
    with store.change() as connection:
        named = keys.update().where(keys.c.name == name, keys.c.revoked.is_(None))
        if not connection.execute(named.values(revoked=time.time())).rowcount:
            raise NotFound(f"There is no key named {name!r} in use.")
        audit.record(connection, actor, "revoke key", name=name)


def list_keys(connection: Connection) -> list[dict[str, Any]]:
    query = select(keys.c.name, keys.c.scopes, keys.c.created, keys.c.revoked).order_by(keys.c.id)
    return [dict(row) for row in connection.execute(query).mappings()]


def count_refusals(connection: Connection, counts: Mapping[tuple[str, str], int]) -> None:
    """Add to today's counts, which are keyed by caller and cause."""
    today, insert = int(time.time() // _DAY), upsert(connection, refusals)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=list(refusals.primary_key),
            set_={"count": refusals.c.count + insert.excluded["count"]},
        ),
        [
            {"caller": caller, "cause": cause, "day": today, "count": n}
            for (caller, cause), n in sorted(counts.items())
        ],
    )


def recent_refusals(connection: Connection, days: int = 7) -> list[dict[str, Any]]:
    """The most frequent first."""
    total = func.sum(refusals.c.count)
    query = (
        select(refusals.c.caller, refusals.c.cause, total)
        .where(refusals.c.day > time.time() // _DAY - days)
        .group_by(refusals.c.caller, refusals.c.cause)
        .order_by(total.desc())
    )
    return [
        {"caller": caller, "cause": cause, "count": int(n)} for caller, cause, n in connection.execute(query)
    ]
