"""Channels, watches, terms and rules."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from comity.lexicon.terms import Origin, State
from comity.review import channels, closing, rulebook, terms
from comity.server.access import Admin, Reviewer
from comity.server.api.shapes import (
    Body,
    Channel,
    ChatVerdictOut,
    Community,
    Id,
    Json,
    MessageOut,
    Name,
    Seconds,
    Text,
)
from comity.server.service import TheService
from comity.store.schema import EVERYWHERE

router = APIRouter(tags=["settings"])
Knowledge = Annotated[
    list[Annotated[Text, Field(max_length=1000)]], Field(max_length=channels.MOST_STATEMENTS)
]


class ChannelChange(Body):
    category: Name | None = None
    live: bool = True
    knowledge: Knowledge = Field([])


class Watch(Body):
    account: Name = Field(description="The author's id or, if they have none, their name in lower case.")
    author: Name | None = None


class TermIn(Body):
    term: Name
    channel: Community = EVERYWHERE
    state: State = "active"
    norm: Name | None = None
    until: Seconds | None = Field(None, description="When it expires, in Unix seconds.")


class RulesIn(Body):
    channel: Community = EVERYWHERE
    text: Text | None = Field(description="A rules file. Null goes back to the server's rules.")


class RulesChange(RulesIn):
    version: int | None = Field(
        None, description="The version edited. If there is a newer one, the answer is 409."
    )


class Preview(RulesIn):
    knowledge: Knowledge | None = None


class ChannelOut(BaseModel):
    name: str
    created: float
    category: str | None
    live: bool
    knowledge: list[str]
    pending: int


class WatchOut(BaseModel):
    channel: str
    account: str
    author: str
    created: float


class TermOut(BaseModel):
    id: int
    channel: str
    term: str
    norm: str
    origin: Origin
    state: State
    until: float | None
    score: float | None
    parent: str | None = Field(description="The known term that this is a new spelling of.")
    created: float
    decided: float | None


class TermWithEvidence(TermOut):
    examples: list[MessageOut]


class TermMatches(BaseModel):
    term: str
    searched: int
    total: int
    messages: list[MessageOut] = Field(description="The newest of them.")


class RulesOut(BaseModel):
    channel: str
    text: str | None = Field(description="Null if none are stored here.")
    version: int


class ChangedVerdict(BaseModel):
    message: MessageOut
    before: ChatVerdictOut
    after: ChatVerdictOut


class PreviewOut(BaseModel):
    messages: int
    flagged_before: int
    flagged_after: int
    changed: int
    changes: list[ChangedVerdict] = Field(description="The newest of them.")


@router.get("/channels", response_model=list[ChannelOut])
def get_channels(service: TheService, _: Reviewer) -> list[Json]:
    """Every channel, with its number of pending items. Scope: review."""
    return channels.list_channels(service.desk)


@router.patch("/channels/{channel}", status_code=204)
def change_channel(channel: Channel, body: ChannelChange, service: TheService, caller: Reviewer) -> None:
    """Change the fields given: the category, whether it is live, its knowledge statements. Scope: review."""
    channels.change_channel(service.desk, channel, caller.name, **body.model_dump(exclude_unset=True))


@router.delete("/channels/{channel}", status_code=204)
def remove_channel(channel: Channel, service: TheService, caller: Admin, force: bool = False) -> None:
    """Delete a channel and its chat, for good. Scope: admin.

    The answer is 409 if it has items, rules, terms, watches, knowledge or models, unless `force` deletes
    those too, with the moderators' decisions. It is always 409 while it follows a live chat.
    """
    closing.remove_channel(service.desk, channel, caller.name, force)


@router.get("/channels/{channel}/watches", response_model=list[WatchOut])
def get_watches(channel: Channel, service: TheService, _: Reviewer) -> list[Json]:
    """The watched accounts. Scope: review."""
    return channels.list_watches(service.desk, channel)


@router.post("/channels/{channel}/watches", status_code=204)
def watch(channel: Channel, body: Watch, service: TheService, caller: Reviewer) -> None:
    """Hold every message of an account for review. Scope: review."""
    channels.watch(service.desk, channel, body.account, body.author or body.account, caller.name)


@router.delete("/channels/{channel}/watches", status_code=204)
def unwatch(channel: Channel, account: Name, service: TheService, caller: Reviewer) -> None:
    """Lift a watch. Scope: review."""
    channels.unwatch(service.desk, channel, account, caller.name)


@router.get("/terms", response_model=list[TermWithEvidence])
def get_terms(
    service: TheService, _: Reviewer, channel: Community | None = None, state: State | None = None
) -> list[Json]:
    """Stored terms with their evidence. Scope: review."""
    return terms.list_terms(service.desk, channel, state)


@router.put("/terms", response_model=TermOut)
def put_term(body: TermIn, service: TheService, caller: Reviewer) -> Json:
    """Add, accept, block or allow a term, in a channel or everywhere. Scope: review."""
    return terms.set_term(
        service.desk, body.channel, body.term, body.state, caller.name, body.norm, body.until
    )


@router.delete("/terms/{term}", status_code=204)
def remove_term(term: Id, service: TheService, caller: Reviewer) -> None:
    """Forget a term, and any decision on it. Scope: review."""
    terms.remove_term(service.desk, term, caller.name)


@router.get("/terms/matches", response_model=TermMatches)
def get_matches(term: Name, service: TheService, _: Reviewer, channel: Community = EVERYWHERE) -> Json:
    """The recent messages that a term would match. Scope: review."""
    return terms.past_matches(service.desk, channel, term)


@router.get("/rules", response_model=RulesOut)
def get_rules(service: TheService, _: Reviewer, channel: Community = EVERYWHERE) -> Json:
    """The stored rules of a channel or of the server. Scope: review."""
    return rulebook.get_rules(service.desk, channel)


@router.put("/rules", response_model=RulesOut)
def put_rules(body: RulesChange, service: TheService, caller: Admin) -> Json:
    """Replace them. Errors name their lines. Scope: admin."""
    return rulebook.put_rules(service.desk, body.channel, body.text, caller.name, body.version)


@router.post("/rules/preview", response_model=PreviewOut)
def preview(body: Preview, service: TheService, _: Reviewer) -> Json:
    """The verdicts on recent chat that other rules or statements would change. Scope: review."""
    return rulebook.preview(service.desk, body.channel, body.text, body.knowledge)
