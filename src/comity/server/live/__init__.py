"""Live channels inside the server: following their chat, sending their actions, and the routes for both."""

from fastapi import FastAPI

from comity.review.live.hooks import Acting
from comity.server import api
from comity.server.live import action_routes, routes
from comity.server.live.logins import Logins
from comity.server.live.supervisor import Supervisor
from comity.server.service import Service


def add_live(app: FastAPI, service: Service) -> None:
    service.desk.hooks.append(Acting(service.desk))
    app.state.supervisor, app.state.logins = Supervisor(service), Logins(service.desk)
    service.companions += app.state.supervisor.running, app.state.logins.running
    for part in (routes, action_routes):
        app.include_router(part.router, prefix="/v1", tags=["live"], responses=api.router.responses)
