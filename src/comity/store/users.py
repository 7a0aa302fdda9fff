"""The people who use the console: their invitations, passwords and logins."""

import re
import secrets
import time
import unicodedata
from threading import Semaphore
from typing import Any, Literal, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import ColumnElement, Connection, Row, select

from comity.errors import Conflict, InputError, NotFound
from comity.store import audit
from comity.store.database import Store, upsert
from comity.store.keys import digest
from comity.store.schema import users
from comity.store.schema_users import invitations, logins

Role = Literal["owner", "moderator"]
LOGIN_SECONDS, INVITATION_SECONDS = 30 * 86_400, 7 * 86_400
SHORTEST_PASSWORD = 10
_HASHER = PasswordHasher()
_HASHING = Semaphore(2)  # each hash takes 64 MB


class User(NamedTuple):
    id: int
    name: str
    role: Role


def plain_name(written: str) -> str:
    return unicodedata.normalize("NFKC", written).strip().lower()


def list_people(connection: Connection) -> dict[str, list[dict[str, Any]]]:
    people = select(users.c.id, users.c.name, users.c.role, users.c.created).order_by(users.c.id)
    invited = (
        select(invitations.c.id, invitations.c.role, invitations.c.expires, users.c.name.label("inviter"))
        .join(users)
        .where(invitations.c.expires > time.time())
        .order_by(invitations.c.id)
    )
    return {
        part: [dict(row) for row in connection.execute(query).mappings()]
        for part, query in (("people", people), ("invitations", invited))
    }


def first_invitation(store: Store) -> str | None:
    """A token that makes the owner, if there is nobody yet."""
    with store.write() as connection:
        return None if connection.scalar(select(users.c.id).limit(1)) else _invite(connection, "owner", None)


def invite(store: Store, role: Role, inviter: User) -> str:
    with store.write() as connection:
        audit.record(connection, inviter.name, "invite", role=role)
        return _invite(connection, role, inviter.id)


def withdraw(store: Store, invitation: int, actor: str) -> None:
    with store.write() as connection:
        if not connection.execute(invitations.delete().where(invitations.c.id == invitation)).rowcount:
            raise NotFound("This invitation has been used or withdrawn already.")
        audit.record(connection, actor, "withdraw invitation")


def invited_as(store: Store, token: str) -> Role:
    with store.read() as connection:
        return _role(connection.scalar(select(invitations.c.role).where(_open(token))))


def join(store: Store, token: str, name: str, password: str) -> str:
    """Use up an invitation. Return the token of the new user's login."""
    invited_as(store, token)
    if not re.fullmatch(r"\w[\w.@-]{0,39}", name := plain_name(name)):
        raise InputError("A name has up to 40 letters, digits, dots and dashes, and no spaces.")
    hashed = _hash_new(password)
    with store.write() as connection:
        role = _role(
            connection.scalar(invitations.delete().where(_open(token)).returning(invitations.c.role))
        )
        added = upsert(connection, users).values(name=name, password=hashed, role=role, created=time.time())
        if not (user_id := connection.scalar(added.on_conflict_do_nothing().returning(users.c.id))):
            raise Conflict(f"The name {name} is taken. Choose another.")
        connection.execute(invitations.delete().where(invitations.c.inviter.is_(None)))
        audit.record(connection, name, "join", role=role)
        return _start_login(connection, user_id)


def log_in(store: Store, name: str, password: str) -> str | None:
    """A new login's token, if the name and the password fit."""
    if not (row := _verified(store, name, password)):
        return None
    with store.write() as connection:
        # The password may have been changed while it was being checked.
        same = select(users.c.id).where(users.c.id == row.id, users.c.password == row.password)
        return _start_login(connection, row.id) if connection.scalar(same) else None


def logged_in(store: Store, token: str) -> User | None:
    query = select(users.c.id, users.c.name, users.c.role).join(logins)
    with store.read() as connection:
        row = connection.execute(
            query.where(logins.c.digest == digest(token), logins.c.expires > time.time())
        ).first()
    return User(*row) if row else None


def log_out(store: Store, token: str) -> None:
    with store.write() as connection:
        connection.execute(logins.delete().where(logins.c.digest == digest(token)))


def change_password(store: Store, name: str, old: str, new: str, login: str) -> None:
    """Every login but this one ends."""
    if not _verified(store, name, old):
        raise InputError("That is not your present password.")
    _set_password(store, name, new, name, login)


def reset_password(store: Store, name: str, actor: str) -> str:
    """A new, random password. Every login ends."""
    _set_password(store, plain_name(name), password := secrets.token_hex(12), actor)
    return password


def remove_user(store: Store, user_id: int, actor: User) -> None:
    """Their logins and open invitations go with them. Their decisions stay."""
    if user_id == actor.id:
        raise InputError("You cannot remove yourself. Another owner can.")
    with store.write() as connection:
        # Two owners who remove each other at once must not leave the server with none.
        owners = select(users.c.id).where(users.c.role == "owner")
        if actor.id not in connection.scalars(owners).all():
            raise Conflict("You have been removed yourself.")
        if not (
            name := connection.scalar(users.delete().where(users.c.id == user_id).returning(users.c.name))
        ):
            raise NotFound("This person has been removed already.")
        audit.record(connection, actor.name, "remove person", name=name)


def _open(token: str) -> ColumnElement[bool]:
    return (invitations.c.digest == digest(token)) & (invitations.c.expires > time.time())


def _role(found: Role | None) -> Role:
    if not found:
        raise NotFound("This link has been used, or it has expired. Log in, or ask the owner for a new one.")
    return found


def _invite(connection: Connection, role: Role, inviter: int | None) -> str:
    token, now = secrets.token_urlsafe(24), time.time()
    connection.execute(invitations.delete().where(invitations.c.expires < now))
    connection.execute(
        invitations.insert(),
        {"digest": digest(token), "role": role, "inviter": inviter, "expires": now + INVITATION_SECONDS},
    )
    return token


def _start_login(connection: Connection, user_id: int) -> str:
    token, now = secrets.token_urlsafe(32), time.time()
    connection.execute(logins.delete().where(logins.c.expires < now))
    connection.execute(
        logins.insert(), {"digest": digest(token), "user_id": user_id, "expires": now + LOGIN_SECONDS}
    )
    return token


def _set_password(store: Store, name: str, password: str, actor: str, spared_login: str = "") -> None:
    changed = users.update().where(users.c.name == name).values(password=_hash_new(password))
    with store.write() as connection:
        if not (user_id := connection.scalar(changed.returning(users.c.id))):
            raise NotFound(f"Nobody is named {name!r}. See the names with: comity users list")
        connection.execute(
            logins.delete().where(logins.c.user_id == user_id, logins.c.digest != digest(spared_login))
        )
        audit.record(connection, actor, "change password", name=name)


def _hash_new(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"A password needs at least {SHORTEST_PASSWORD} characters.")
    with _HASHING:
        return _HASHER.hash(unicodedata.normalize("NFKC", password))


def _verified(store: Store, name: str, password: str) -> Row[Any] | None:
    with store.read() as connection:
        row = connection.execute(select(users).where(users.c.name == plain_name(name))).first()
    with _HASHING:
        if not row:
            _HASHER.hash(password)  # so that an unknown name takes as long as a known one
            return None
        try:
            _HASHER.verify(row.password, unicodedata.normalize("NFKC", password))
        except VerifyMismatchError:
            return None
    return row
