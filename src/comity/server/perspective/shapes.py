"""Perspective's requests, read as leniently as Google read them, and its answers."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from comity.server.perspective.errors import invalid
from comity.store.columns import storable

MOST_BYTES = 20_480


def _label(value: object) -> object:
    return storable(str(value)) if isinstance(value, str | int) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


Item = TypeVar("Item")
Label = Annotated[str, BeforeValidator(_label)]
Repeated = Annotated[list[Item], BeforeValidator(_listed), Field(default_factory=list)]


class Shape(BaseModel):
    """A key may have either spelling, null stands for a missing field, and unknown fields are ignored."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if value is not None}
        return {} if given is None else given


class TextEntry(Shape):
    text: str = ""
    type: Label = "PLAIN_TEXT"


class ArticleAndParentComment(Shape):
    article: TextEntry | None = None
    parent_comment: TextEntry | None = None


class Context(Shape):
    entries: Repeated[TextEntry]
    article_and_parent_comment: ArticleAndParentComment | None = None


class AttributeParameters(Shape):
    score_type: Label = "PROBABILITY"
    score_threshold: float = 0

    @property
    def probability(self) -> bool:
        return self.score_type in ("PROBABILITY", "SCORE_TYPE_UNSPECIFIED", "0", "1")


class Score(Shape):
    value: float = Field(0, ge=0, le=1)
    type: Label = "PROBABILITY"


class SpanScore(Shape):
    begin: int = 0
    end: int = 0
    score: Score


class AttributeScores(Shape):
    summary_score: Score | None = None
    span_scores: Repeated[SpanScore]


class CommentRequest(Shape):
    comment: TextEntry = Field(default_factory=TextEntry)
    context: Context | None = None
    languages: Repeated[Label]
    client_token: Label = ""
    session_id: Label = ""
    community_id: Label = ""

    @classmethod
    def of(cls, given: object) -> Self:
        try:
            request = cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise invalid(
                f"Invalid JSON payload received. Invalid value at '{place}': {first['msg']}."
            ) from None
        request._check()
        return request

    def _check(self) -> None:
        if not self.comment.text:
            raise invalid("Comment must be non-empty.", "COMMENT_EMPTY", "empty text")
        if (size := len(self.comment.text.encode(errors="replace"))) > MOST_BYTES:
            message = f"Comment text was too many bytes. Value ({size}) exceeded limit ({MOST_BYTES})."
            raise invalid(message, "COMMENT_TOO_LONG", "text too long")
        if self.comment.type in ("HTML", "2"):
            raise invalid("Currently, only 'PLAIN_TEXT' comments are supported")
        if self.comment.type not in ("PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED", "0", "1"):
            raise invalid("Unknown text type")
        if self.context and self.context.entries and self.context.article_and_parent_comment:
            raise invalid(
                "Context can have either entries or article_and_parent_comment, "
                "but both fields were populated."
            )


class AnalyzeCommentRequest(CommentRequest):
    requested_attributes: dict[Label, AttributeParameters] = Field(default_factory=dict)
    span_annotations: bool = False
    do_not_store: bool = False
    drop_unsupported_attributes: bool = False


class AnalyzeCommentResponse(Shape):
    attribute_scores: dict[str, AttributeScores]
    languages: list[str]
    detected_languages: list[str]
    client_token: str = ""


class SuggestCommentScoreRequest(CommentRequest):
    attribute_scores: dict[Label, AttributeScores] = Field(default_factory=dict)


class SuggestCommentScoreResponse(Shape):
    detected_languages: list[str]
    requested_languages: Repeated[str]
    client_token: str = ""
