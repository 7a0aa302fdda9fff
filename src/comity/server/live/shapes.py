"""The answers of the live routes."""

from typing import Literal

from pydantic import BaseModel, Field

from comity.review.live.outbox import State
from comity.server.api.shapes import DecisionOut, MessageOut


class Progress(BaseModel):
    waiting: int
    settled: int = Field(description="Since the oldest of those was queued.")


class _Live(BaseModel):
    channel: str
    platform: str
    target: str
    state: Literal["starting", "connected", "problem", "failed", "ended"]
    note: str | None
    acting: bool
    automatic: list[str]
    spike: int
    alarm: float | None = Field(description="When a spike stopped automatic actions.")
    held: int
    progress: Progress | None


class LiveSummary(_Live):
    failed: int = Field(
        description="The actions of the last minutes that were not carried out, or perhaps not."
    )


class ConnectionNotice(BaseModel):
    time: float
    kind: str
    text: str


class ClearedPhrase(BaseModel):
    id: int
    channel: str
    phrase: str
    action: str
    seconds: int | None
    actor: str
    created: float
    until: float
    accounts: int
    left: float = Field(description="For how many seconds it is still caught.")


class ActedDecision(DecisionOut):
    undone: bool
    message: MessageOut
    states: dict[str, int] = Field(description="How many of its actions are in each state.")
    notes: list[str]


class ActingThreshold(BaseModel):
    threshold: float
    basis: str = Field(description="`chat`, or `written` where model-written lines fill in.")
    rows: int
    right: int
    real: int
    random: int


class ActingNorm(BaseModel):
    norm: str
    action: str
    on: bool
    others: list[str] = Field(description="The actions of its signals, terms and patterns.")
    signals: list[str]
    score: ActingThreshold | None = Field(description="Null if its score alone never acts.")


class LiveDetail(_Live):
    gaps: list[ConnectionNotice]
    notices: list[ConnectionNotice]
    phrases: list[ClearedPhrase]
    decisions: list[ActedDecision]
    unsent: list[int] = Field(description="The last day's actions that failed or went stale.")
    norms: list[ActingNorm]


class Target(BaseModel):
    message: MessageOut = Field(description="The account's first.")
    count: int
    spared: str | None = Field(description="Why nothing is done about this account.")


class Proposal(Target):
    kind: str
    seconds: int | None


class Held(BaseModel):
    targets: list[Proposal]
    upto: int


class Matches(BaseModel):
    phrase: str
    searched: int
    targets: list[Target]


class Imported(BaseModel):
    found: int
    added: int


class ActionOut(BaseModel):
    id: int
    author: str
    kind: str
    seconds: int | None
    lift: bool
    automatic: bool
    state: State
    note: str | None
    retriable: bool


class ItemActions(BaseModel):
    reach: Literal["none", "watching", "acting"]
    platform: str | None
    alarm: bool
    targets: list[Target]
    actions: list[ActionOut]


class Queued(BaseModel):
    queued: int


class Approved(BaseModel):
    accounts: int


class Started(BaseModel):
    id: int


class LoginCode(BaseModel):
    user_code: str
    address: str


class PlatformLogin(BaseModel):
    """Tokens, secrets and keys never leave the server."""

    logged_in: bool
    account: str | None
    client_id: str | None
    problem: str | None
    key: bool | None = Field(None, description="For YouTube, whether there is an API key.")
    code: LoginCode | None = Field(description="One that waits to be entered.")
    failure: str | None = Field(description="Why the last attempt failed.")


class LoggedOut(BaseModel):
    message: str
