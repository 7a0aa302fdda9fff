"""The moderators' console: its files, and the routes that only it needs. For the rest it calls /v1."""

from fastapi import FastAPI

from comity.server.console import files, logins


def add_console(app: FastAPI) -> None:
    app.state.attempts = logins.Attempts()
    for part in (logins,):
        app.include_router(part.router, prefix="/console", include_in_schema=False)
    app.get("/", include_in_schema=False)(files.index)
    app.mount("/static", files.STATIC)
