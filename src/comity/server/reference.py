"""The OpenAPI document as a page with no script, which loads nothing."""

import json
import re
from collections import defaultdict
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from comity.pages import render

Schema = dict[str, Any]
_BOUNDS = {
    "minimum": "from {:,.0f}",
    "maximum": "up to {:,.0f}",
    "maxLength": "up to {:,} characters",
}


def reference(request: Request) -> HTMLResponse:
    document, groups = request.app.openapi(), defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            groups[operation.get("tags", ["other"])[0]].append(_route(method, path, operation))
    shapes = document["components"]["schemas"]
    page = render(
        "reference.html",
        title=f"API {document['info']['version']}",
        about=_prose(document["info"]["description"]),
        groups=groups,
        shapes={name: _fields(shape) for name, shape in shapes.items()},
    )
    return HTMLResponse(page)


def _route(method: str, path: str, operation: Schema) -> dict[str, Any]:
    status, answer = next(iter(operation["responses"].items()))
    bodies = operation.get("requestBody", {}).get("content", {}).values()
    return {
        "method": method.upper(),
        "path": path,
        "anchor": operation["operationId"],
        "about": _prose(operation.get("description", "")),
        "parameters": [
            _field(given["name"], given["schema"], given.get("required", False))
            for given in operation.get("parameters", ())
        ],
        "body": next((body["schema"].get("$ref", "").rpartition("/")[2] for body in bodies), None),
        "status": status,
        "answer": _content(answer),
    }


def _content(part: Schema) -> Markup:
    contents = part.get("content", {}).items()
    return Markup(", ").join(
        _type(about["schema"]) if about.get("schema") else kind for kind, about in contents
    )


def _fields(shape: Schema) -> list[dict[str, Any]]:
    required = shape.get("required", ())
    return [_field(name, schema, name in required) for name, schema in shape.get("properties", {}).items()]


def _field(name: str, schema: Schema, required: bool) -> dict[str, Any]:
    about = _prose(schema.get("description", ""))
    if (default := schema.get("default")) not in (None, "", []):
        about += _prose(f" By default `{json.dumps(default)}`.")
    return {"name": name, "type": _type(schema), "required": required, "about": about}


def _type(schema: Schema) -> Markup:
    match schema:
        case {"$ref": target}:
            return Markup('<a href="#{0}">{0}</a>').format(target.rpartition("/")[2])
        case {"anyOf": choices}:
            return Markup(" or ").join(map(_type, choices))
        case {"enum": choices}:
            return _prose(" | ".join(f"`{choice}`" for choice in choices))
        case {"items": inner}:
            kind = "list of " + _type(inner)
        case {"additionalProperties": dict(inner)}:
            kind = "map of " + _type(inner)
        case _:
            kind = escape(schema.get("type", "anything"))
    bounds = " ".join(words.format(schema[key]) for key, words in _BOUNDS.items() if key in schema)
    return kind + (Markup(' <span class="soft">({})</span>').format(bounds) if bounds else "")


def _prose(text: str) -> Markup:
    return Markup(re.sub("`([^`]*)`", r"<code>\1</code>", str(escape(text))))
