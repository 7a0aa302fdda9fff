"""The console's page, scripts and styles, under a policy that lets nothing else load or run."""

import mimetypes
from hashlib import sha256
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
# Windows may know scripts as plain text, which a browser will not run.
mimetypes.add_type("text/javascript", ".js")


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS | {"Cache-Control": "max-age=31536000, immutable"})
        return response


def add_files(app: FastAPI) -> None:
    """The files' path changes with their contents, so a browser may keep them and never mixes versions."""
    contents = b"".join(path.read_bytes() for path in sorted(_FOLDER.rglob("*.*")))
    place = f"static/{sha256(contents).hexdigest()[:12]}"
    page = (_FOLDER / "index.html").read_text(encoding="utf-8").replace('"static/', f'"{place}/')

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return HTMLResponse(page, headers=_HEADERS | {"Cache-Control": "no-cache"})

    app.mount(f"/{place}", _Files(directory=_FOLDER))
