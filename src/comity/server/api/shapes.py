"""The JSON that several routes take or give."""

from typing import Annotated, Any, Literal

from fastapi import Path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from comity.review.communities import CHANNEL_NAME
from comity.review.decisions import Ruling, Source
from comity.rules.actions import Kind
from comity.rules.norms import Target
from comity.store.columns import storable
from comity.verdict import Cause, Reason, Span

# A lone surrogate must not make a comment an error, since some sites publish on any error.
Text = Annotated[str, BeforeValidator(lambda value: storable(value) if isinstance(value, str) else value)]
Name = Annotated[Text, Field(min_length=1, max_length=200)]
Seconds = Annotated[float, Field(gt=-1e11, lt=1e11)]
Channel = Annotated[str, Field(pattern=f"^{CHANNEL_NAME}$"), AfterValidator(str.lower)]
# The empty name is the whole server.
Community = Annotated[str, Field(pattern=f"^({CHANNEL_NAME})?$"), AfterValidator(str.lower)]
Id = Annotated[int, Path(ge=0, lt=2**53)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Error(BaseModel):
    cause: str
    message: str


class Problem(BaseModel):
    error: Error


class VerdictOut(BaseModel):
    flagged: bool
    violations: list[str]
    reason: Reason | None
    spans: list[Span] = Field(description="Offsets count code points of the text.")
    causes: list[Cause]
    language: str
    covered: bool
    scores: dict[str, float]


class ChatVerdictOut(VerdictOut):
    risk: float | None = None
    target: Target | None = None
    action: Kind | None = None
    seconds: int | None = None
    wave: str | None = None
    urgency: float | None = None


class MessageOut(BaseModel):
    id: str
    author: str
    account: str
    text: str
    time: float
    roles: list[str]
    reply_to: str | None
    first: bool | None
    regular: bool
    item: int | None
    verdict: ChatVerdictOut


class DecisionOut(BaseModel):
    id: int
    item: int
    action: Ruling
    seconds: int | None
    actor: str
    source: Source
    created: float
    only_recorded: bool


class ItemOut(BaseModel):
    id: int
    channel: str
    created: float
    state: Literal["pending", "decided"]
    urgency: float
    norms: list[str]
    reason: str
    wave: str | None
    size: int = Field(description="How many messages the item holds. A wave has several.")
    message: MessageOut
    decision: DecisionOut | None


Json = dict[str, Any]
