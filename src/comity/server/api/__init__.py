"""Comity's own API."""

from fastapi import APIRouter

from comity.server.api import annotation, chat, checks, events, learning, owner, queue, settings
from comity.server.api.shapes import Problem

router = APIRouter(prefix="/v1", responses={"4XX": {"model": Problem}, 503: {"model": Problem}})
for part in (checks, chat, queue, settings, learning, annotation, events, owner):
    router.include_router(part.router)
