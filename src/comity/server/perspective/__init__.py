"""The API of Google's Perspective, for clients that change only its address."""

from fastapi import FastAPI

from comity.server.gate import Wording
from comity.server.perspective.discovery import VERSION
from comity.server.perspective.errors import wording
from comity.server.perspective.routes import Perspective, preflight
from comity.server.service import Service


def add_perspective(app: FastAPI, service: Service, wordings: dict[str, Wording]) -> None:
    perspective = app.state.perspective = Perspective(service)
    service.companions.append(perspective.running)
    routes = (
        ("POST", f"/{VERSION}/comments:analyze", perspective.analyze),
        ("POST", f"/{VERSION}/comments:suggestscore", perspective.suggest),
        ("GET", "/$discovery/rest", perspective.describe),
    )
    for method, path, endpoint in routes:
        app.add_route(path, endpoint, [method], include_in_schema=False)
        app.add_route(path, preflight, ["OPTIONS"], include_in_schema=False)
    wordings |= {f"/{VERSION}/": wording, "/$discovery/": wording}
