"""The moderators' console: the routes that only it needs. For the rest it calls /v1."""

from fastapi import FastAPI

from comity.server.console import chat, logins, overview, owner, rules, volume
from comity.server.service import Service


def add_console(app: FastAPI) -> None:
    service: Service = app.state.service
    service.every(5, lambda: volume.count_new(service.desk.store))
    app.state.attempts = logins.Attempts()
    for part in (logins, chat, rules, overview, owner):
        app.include_router(part.router, prefix="/console", include_in_schema=False)
