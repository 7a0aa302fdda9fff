"""The console's page, scripts and styles, under a policy that lets nothing else load or run."""

from hashlib import sha256
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from comity.errors import NotFound
from comity.server.access import login_token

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
_KEPT = _HEADERS | {"Cache-Control": "max-age=31536000, immutable"}
# The system's own table will not do: Windows may know scripts as plain text, which a browser will not run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# The styles of the first page are served as one file, in the order of their cascade.
_SHARED = ("tokens", "base", "components", "messages", "charts", "shell")
_FIRST_STYLES = (*(f"styles/{name}.css" for name in _SHARED), "queue/queue.css")


def add_files(app: FastAPI) -> None:
    """The files' path changes with their contents, so a browser may keep them and never mixes versions."""
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    files = {_name(path): (path.read_bytes(), _TYPES[path.suffix]) for path in paths}
    files["first.css"] = b"\n".join(files.pop(name)[0] for name in _FIRST_STYLES), _TYPES[".css"]
    place = f"static/{sha256(b''.join(content for content, _ in files.values())).hexdigest()[:12]}"
    page = (_FOLDER / "index.html").read_text(encoding="utf-8").replace('"static/', f'"{place}/')
    with_cookie = page.replace('id="app"', 'id="app" data-cookie')

    async def index(request: Request) -> Response:
        shown = with_cookie if login_token(request) else page
        return HTMLResponse(shown, headers=_HEADERS | {"Cache-Control": "no-cache"})

    async def file(request: Request) -> Response:
        if not (found := files.get(request.path_params["name"])):
            raise NotFound("The console has no such file.")
        return Response(found[0], headers=_KEPT, media_type=found[1])

    app.add_route("/", index, include_in_schema=False)
    app.add_route(f"/{place}/{{name:path}}", file, include_in_schema=False)


def _name(path: Path) -> str:
    return path.relative_to(_FOLDER).as_posix()
