"""Answers and errors as Google gave them. Clients match on the wording."""

from collections.abc import Mapping
from typing import Any

from fastapi import Response
from orjson import dumps

from comity.server.limits import Refusal
from comity.store.columns import storable

# The key is the only credential, so a page of any origin may call.
ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
_STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
_CODES = {401: 403, 405: 404, 413: 400}
_REASONS = {"bad key": "API_KEY_INVALID", "rate": "RATE_LIMIT_EXCEEDED"}
_BAD_KEY = "API key not valid. Please pass a valid API key."


def answer(body: object, status: int = 200, headers: Mapping[str, str] = ANY_ORIGIN) -> Response:
    return Response(dumps(body), status, headers, "application/json; charset=UTF-8")


def invalid(message: str, kind: str = "INVALID_REQUEST", cause: str = "invalid", **detail: Any) -> Refusal:
    return Refusal(400, cause, message, errorType=kind, **detail)


def unknown_attribute(name: str) -> Refusal:
    return invalid(f"Unknown requested attribute: {name}", cause="unknown attribute")


def unsupported_language(attribute: str, languages: list[str], field: str) -> Refusal:
    """:param field: says whether the languages were requested or detected."""
    return invalid(
        f"Attribute {attribute} does not support request languages: {','.join(languages)}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        "language",
        languageNotSupportedByAttributeError={field: languages, "attribute": attribute},
    )


def wording(refusal: Refusal) -> Response:
    code, message = _CODES.get(refusal.status, refusal.status), storable(refusal.message)
    if refusal.cause == "bad key":
        code, message = 400, _BAD_KEY
    error = {"code": code, "message": message, "status": _STATUSES.get(code, "INTERNAL")}
    if reason := _REASONS.get(refusal.cause):
        error["details"] = [
            {
                "@type": "type.googleapis.com/google.rpc.ErrorInfo",
                "reason": reason,
                "domain": "googleapis.com",
                "metadata": {"service": "commentanalyzer.googleapis.com"},
            }
        ]
    elif code == 400:
        kind = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
        error["details"] = [{"@type": kind, "errorType": "INVALID_REQUEST", **refusal.detail}]
    return answer({"error": error}, code, ANY_ORIGIN | refusal.headers)
