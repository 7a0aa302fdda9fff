"""The console's page, scripts and styles, under a policy that lets nothing else load or run."""

from hashlib import sha256
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from comity.errors import NotFound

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
# What the first page needs. Unless told, a browser finds these only import by import.
_PRELOADED = ("*.js", "shell/*.js", "lib/*.js", "queue/*.js")


def add_files(app: FastAPI) -> None:
    """The files' path changes with their contents, so a browser may keep them and never mixes versions."""
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    files = {_name(path): (path.read_bytes(), _TYPES[path.suffix]) for path in paths}
    place = f"static/{sha256(b''.join(content for content, _ in files.values())).hexdigest()[:12]}"
    modules = (_name(path) for pattern in _PRELOADED for path in sorted(_FOLDER.glob(pattern)))
    preloads = "".join(f'<link rel="modulepreload" href="static/{name}">\n' for name in modules)
    page = (_FOLDER / "index.html").read_text(encoding="utf-8").replace("</head>", f"{preloads}</head>")
    page = page.replace('"static/', f'"{place}/')

    async def index(_: Request) -> Response:
        return HTMLResponse(page, headers=_HEADERS | {"Cache-Control": "no-cache"})

    async def file(request: Request) -> Response:
        if not (found := files.get(request.path_params["name"])):
            raise NotFound("The console has no such file.")
        return Response(found[0], headers=_KEPT, media_type=found[1])

    app.add_route("/", index, include_in_schema=False)
    app.add_route(f"/{place}/{{name:path}}", file, include_in_schema=False)


def _name(path: Path) -> str:
    return path.relative_to(_FOLDER).as_posix()
