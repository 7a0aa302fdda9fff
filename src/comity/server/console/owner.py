"""The owner's routes: people, invitations and API keys."""

from fastapi import APIRouter
from pydantic import Field

from comity.server.access import Owner
from comity.server.api.shapes import Body, Id, Json, Name
from comity.server.service import TheService
from comity.store import keys, users

router = APIRouter()


class Invitation(Body):
    role: users.Role


class Key(Body):
    name: Name
    scopes: list[Name] = Field(max_length=len(keys.SCOPES))


@router.get("/access")
def get_access(service: TheService, _: Owner) -> Json:
    with service.desk.store.read() as connection:
        return users.list_people(connection) | {
            "keys": keys.list_keys(connection),
            "scopes": keys.SCOPES,
        }


@router.post("/invitations")
def invite(body: Invitation, service: TheService, owner: Owner) -> Json:
    return {"token": users.invite(service.desk.store, body.role, owner)}


@router.delete("/invitations/{invitation}", status_code=204)
def withdraw(invitation: Id, service: TheService, owner: Owner) -> None:
    users.withdraw(service.desk.store, invitation, owner.name)


@router.delete("/people/{person}", status_code=204)
def remove_person(person: Id, service: TheService, owner: Owner) -> None:
    users.remove_user(service.desk.store, person, owner)


@router.post("/keys")
def add_key(body: Key, service: TheService, owner: Owner) -> Json:
    return {"key": keys.add_key(service.desk.store, body.name, body.scopes, owner.name)}


@router.delete("/keys", status_code=204)
def revoke_key(name: Name, service: TheService, owner: Owner) -> None:
    keys.revoke_key(service.desk.store, name, owner.name)
