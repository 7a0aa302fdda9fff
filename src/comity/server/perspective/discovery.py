"""The discovery document, from which Google's client libraries build their methods."""

import os
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from fastapi import Request
from pydantic.json_schema import models_json_schema

from comity.errors import InputError
from comity.server.perspective import shapes

VERSION = "v1alpha1"
_METHODS: dict[str, tuple[type[shapes.Shape], type[shapes.Shape]]] = {
    "analyze": (shapes.AnalyzeCommentRequest, shapes.AnalyzeCommentResponse),
    "suggestscore": (shapes.SuggestCommentScoreRequest, shapes.SuggestCommentScoreResponse),
}
_QUERY = {"key": "string", "fields": "string", "quotaUser": "string", "prettyPrint": "boolean"}


def public_url() -> str | None:
    if not (url := os.environ.get("COMITY_PUBLIC_URL", "").strip()):
        return None
    if not url.startswith(("http://", "https://")) or not urlsplit(url).netloc:
        raise InputError(f"COMITY_PUBLIC_URL is {url!r}. Give an address such as https://comity.example.org")
    return url.rstrip("/") + "/"


def requested_url(request: Request) -> str:
    """The address that the caller used. A forged header misleads only whoever sent it."""
    scheme, host = (
        request.headers.get(f"x-forwarded-{part}", "").partition(",")[0].strip() for part in ("proto", "host")
    )
    secure = (scheme.lower() or request.scope["scheme"]) == "https"
    return f"{'https' if secure else 'http'}://{host or request.url.netloc}/"


def document(root: str) -> dict[str, Any]:
    methods = {
        name: {
            "id": f"commentanalyzer.comments.{name}",
            "path": f"{VERSION}/comments:{name}",
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": request.__name__},
            "response": {"$ref": response.__name__},
        }
        for name, (request, response) in _METHODS.items()
    }
    parameters = {name: {"type": kind, "location": "query"} for name, kind in _QUERY.items()}
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "title": "Comity's Perspective-compatible API",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "parameters": parameters | {"alt": {"type": "string", "location": "query", "default": "json"}},
        "schemas": _schemas(),
        "resources": {"comments": {"methods": methods}},
    }


@cache
def _schemas() -> dict[str, Any]:
    models = [model for pair in _METHODS.values() for model in pair]
    _, found = models_json_schema([(model, "validation") for model in models], ref_template="{model}")
    return {
        name: {
            "id": name,
            "type": "object",
            # Google's dialect has no unions. Each of ours is a type or null.
            "properties": {
                key: field.get("anyOf", [field])[0] for key, field in schema["properties"].items()
            },
        }
        for name, schema in found["$defs"].items()
    }
