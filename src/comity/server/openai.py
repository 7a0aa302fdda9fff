"""OpenAI's `POST /v1/moderations`. Nothing is stored or logged, and no URL is ever fetched."""

import json
from collections.abc import Mapping, Sequence
from secrets import token_hex
from typing import Any

from fastapi import FastAPI, Request, Response
from orjson import dumps

from comity.rules.rules import Rule, Rules
from comity.server.access import bearer, by_key
from comity.server.gate import Wording
from comity.server.limits import Refusal
from comity.server.service import Service
from comity.store.columns import storable
from comity.verdict import Verdict

_PATH = "/v1/moderations"
_NORMS = ("harassment", "threat", "discrimination", "illegal", "self_harm", "nsfw")
# These get what OpenAI gives a category that it did not apply: false, 0 and no input type.
_NOT_MODELLED = ("sexual/minors", "violence/graphic")
_CODES = {"bad key": "invalid_api_key", "rate": "rate_limit_exceeded"}


def categories(norms: Mapping[str, float]) -> dict[str, float]:
    """From our scores, the categories' scores. From our flags as 0 and 1, their flags."""
    harassment, threat, hate, illegal, self_harm, sexual = (norms[name] for name in _NORMS)
    return {
        "harassment": max(harassment, threat),
        "harassment/threatening": threat,
        "hate": hate,
        "hate/threatening": min(hate, threat),
        "illicit": illegal,
        "illicit/violent": min(illegal, threat),
        "self-harm": self_harm,
        # Urging self-harm on someone else is also a threat, and speaking of one's own is not.
        "self-harm/instructions": min(self_harm, threat),
        "self-harm/intent": min(self_harm, round(1 - threat, 4)),
        "sexual": sexual,
        "violence": threat,
    } | dict.fromkeys(_NOT_MODELLED, 0.0)


def add_openai(app: FastAPI, service: Service, wordings: dict[str, Wording]) -> None:
    moderator = service.desk.communities.plain(Rules({name: Rule.of(name) for name in _NORMS}, {}))

    async def moderate(request: Request) -> Response:
        caller = await by_key(request, bearer(request), "score")
        texts, together = _inputs(await request.body())
        verdicts = await service.score(caller, moderator.check_many, texts)
        results = [_result(verdicts)] if together else [_result([verdict]) for verdict in verdicts]
        body = {
            "id": f"modr-{token_hex(16)}",
            "model": f"comity-{moderator.model_version}",
            "results": results,
        }
        return Response(dumps(body), media_type="application/json")

    app.add_route(_PATH, moderate, ["POST"], include_in_schema=False)
    wordings[_PATH] = _wording


def _inputs(body: bytes) -> tuple[list[str], bool]:
    """The texts, and whether they are the parts of one message."""
    try:
        asked = json.loads(body.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        raise Refusal(400, "invalid", "The body is not valid JSON.") from None
    match asked:
        case {"input": str(text)}:
            return [text], False
        case {"input": [_, *_] as texts} if all(isinstance(text, str) for text in texts):
            return texts, False
        case {"input": [_, *_] as parts}:
            return [_text_of(part) for part in parts], True
    raise _malformed()


def _text_of(part: object) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "image_url"}:
            message = "Comity judges text only. Leave the image out of the input."
            raise Refusal(400, "image", message, param="input", code="images_not_supported")
    raise _malformed()


def _malformed() -> Refusal:
    message = 'input must be a string, or a non-empty array of strings or of {"type": "text", "text": ...}.'
    return Refusal(400, "invalid", message, param="input")


def _result(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """Each category takes its worst text."""
    scores = [categories(verdict.scores) for verdict in verdicts]
    flags = [categories({name: name in verdict.violations for name in _NORMS}) for verdict in verdicts]
    flagged = {name: any(own[name] for own in flags) for name in scores[0]}
    return {
        "flagged": any(flagged.values()),
        "categories": flagged,
        "category_scores": {name: max(own[name] for own in scores) for name in flagged},
        "category_applied_input_types": {name: [] if name in _NOT_MODELLED else ["text"] for name in flagged},
        "covered": all(verdict.covered for verdict in verdicts),
    }


def _wording(refusal: Refusal) -> Response:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    error = {
        "message": storable(refusal.message),
        "type": "requests" if refusal.status == 429 else kind,
        "param": None,
        "code": _CODES.get(refusal.cause),
    }
    return Response(
        dumps({"error": error | refusal.detail}), refusal.status, refusal.headers, "application/json"
    )
