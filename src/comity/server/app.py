"""The application: every route, behind the gate."""

from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from comity.server import api
from comity.server.access import needs
from comity.server.console import add_console
from comity.server.console.files import add_files
from comity.server.garbage import add_collecting
from comity.server.gate import KINDS, Gate, Refusals, Wording
from comity.server.learning import add_learning
from comity.server.live import add_live
from comity.server.openai import add_openai
from comity.server.perspective import add_perspective
from comity.server.reference import reference
from comity.server.service import Service, TheService
from comity.version import __version__


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="Comity",
        version=__version__,
        description="Comity's own API, beside those of Perspective and OpenAI. "
        "Send a key from `comity keys add` as `Authorization: Bearer KEY`.",
        lifespan=lambda _: service.running(),
        # FastAPI's own pages load their scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        # A trace would hold the key that Perspective's clients put in the URL.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = service
    wordings: dict[str, Wording] = {}
    # Routes are tried in order, and these are the busiest.
    add_perspective(app, service, wordings)
    add_openai(app, service, wordings)
    add_files(app)
    app.include_router(api.router)
    add_live(app, service)
    add_console(app)
    add_learning(service)
    add_collecting(service)
    app.get("/healthz", tags=["server"])(health)
    app.get(
        "/metrics",
        tags=["server"],
        dependencies=[needs("metrics")],
        response_class=PlainTextResponse,
        responses={"4XX": {"description": "A Problem", "content": {"application/json": {}}}},
    )(metrics)
    app.get("/docs", include_in_schema=False)(reference)

    refusals = Refusals(service, wordings)
    for kind in KINDS:
        app.add_exception_handler(kind, refusals.answer)
    app.add_middleware(Gate, service=service, refusals=refusals)
    return app


async def health() -> dict[str, str]:
    """The port opens only once the model is warm, so any answer means ready. It needs no key."""
    return {"status": "ok"}


async def metrics(service: TheService) -> Response:
    """Counts for Prometheus. Scope: metrics."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
