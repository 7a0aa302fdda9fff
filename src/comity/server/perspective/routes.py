"""`comments:analyze`, `comments:suggestscore` and the discovery document."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any

from fastapi import Request, Response

from comity.review.decisions import Decision
from comity.review.feedback import keep_feedback
from comity.review.learning.stored import Version
from comity.server.access import by_key, sent_key
from comity.server.batching import Lane
from comity.server.limits import Refusal
from comity.server.perspective import discovery, feedback
from comity.server.perspective.analysis import Analysis, Analyzer
from comity.server.perspective.attributes import RULES, SERVED, UNSERVED
from comity.server.perspective.errors import (
    ANY_ORIGIN,
    answer,
    invalid,
    unknown_attribute,
    unsupported_language,
)
from comity.server.perspective.loose_json import loads
from comity.server.perspective.shapes import AnalyzeCommentRequest, SuggestCommentScoreRequest
from comity.server.service import Service

_ENGLISH = re.compile(r"eng?([-_].*)?", re.IGNORECASE)
_MOST_APPROVED = 64


class Perspective:
    """Sites have tuned thresholds, so no community's terms or rules bear on these scores."""

    def __init__(self, service: Service) -> None:
        self._service, self._public_url = service, discovery.public_url()
        self._base = self._analyzer(None)
        self._approved = lru_cache(_MOST_APPROVED)(self._analyzer)
        self._writing = Lane("feedback", 1_000_000, 1)

    async def _analyzer_of(self, community: str) -> Analyzer:
        """What a community has learned counts only once its owner has approved it."""
        version = self._service.desk.communities.learned(community).approved
        return await asyncio.to_thread(self._approved, version) if version else self._base

    def _analyzer(self, version: Version | None) -> Analyzer:
        return Analyzer(self._service.desk.communities.plain(RULES, version))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._base.by_sentence(["You are a w4rm idiot. Привет"])
        try:
            yield
        finally:
            await self._writing.close()

    async def analyze(self, request: Request) -> Response:
        caller = await by_key(request, sent_key(request), "score")
        asked = AnalyzeCommentRequest.of(await loads(await request.body()))
        thresholds = _thresholds(asked)
        languages = [code for code in asked.languages if code]
        if others := [code for code in languages if not _ENGLISH.fullmatch(code)]:
            thresholds = _unsupported(asked, thresholds, others, "requestedLanguages")

        analyzer = await self._analyzer_of(feedback.community_name(asked.community_id or caller.name))
        work = analyzer.by_sentence if asked.span_annotations else analyzer.whole
        (found,) = await self._service.score(caller, work, [asked.comment.text])
        if found.foreign and not languages:
            thresholds = _unsupported(asked, thresholds, [found.language], "detectedLanguages")

        scores = {name: _above(found, SERVED[name], threshold) for name, threshold in thresholds.items()}
        body = {
            "attributeScores": {name: shown for name, shown in scores.items() if shown},
            "languages": languages or [found.language if found.foreign else "en"],
            "detectedLanguages": [found.language],
        }
        return answer(body | _given(clientToken=asked.client_token))

    async def suggest(self, request: Request) -> Response:
        caller = await by_key(request, sent_key(request), "score")
        asked = SuggestCommentScoreRequest.of(await loads(await request.body()))
        text, decision = asked.comment.text, feedback.decision(asked, caller.name)
        (found,) = await self._service.score(caller, self._base.whole, [text])
        community = feedback.community_name(asked.community_id or caller.name)
        await self._writing.run(
            self._keep, [(community, text, feedback.comment_id(asked), decision)], len(text)
        )
        echoed = _given(requestedLanguages=asked.languages, clientToken=asked.client_token)
        return answer({"detectedLanguages": [found.language]} | echoed)

    def _keep(self, jobs: list[tuple[str, str, str, Decision]]) -> list[None]:
        for job in jobs:
            keep_feedback(self._service.desk, *job)
        return [None] * len(jobs)

    async def describe(self, request: Request) -> Response:
        if request.query_params.get("version", discovery.VERSION) != discovery.VERSION:
            raise Refusal(404, "not found", f"The only version is {discovery.VERSION}.")
        root = self._public_url or discovery.requested_url(request)
        # A shared cache must not hand one caller's address to another, who would send a key there.
        return answer(discovery.document(root), headers=ANY_ORIGIN | {"Cache-Control": "no-store"})


async def preflight(request: Request) -> Response:
    allowed = {
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": request.headers.get("access-control-request-headers", "*"),
        "Access-Control-Max-Age": "3600",
    }
    return Response(headers=ANY_ORIGIN | allowed)


def _thresholds(asked: AnalyzeCommentRequest) -> dict[str, float]:
    """The attributes to score, each with the lowest score to show."""
    if not asked.requested_attributes:
        raise invalid("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    found = {}
    for name, parameters in asked.requested_attributes.items():
        if name in UNSERVED and asked.drop_unsupported_attributes:
            continue
        if name not in SERVED:
            raise unknown_attribute(name)
        if not parameters.probability:
            raise invalid(
                f"Requested score type {parameters.score_type} is not supported by attribute {name}"
            )
        found[name] = parameters.score_threshold
    return found


def _unsupported(
    asked: AnalyzeCommentRequest, thresholds: dict[str, float], languages: list[str], field: str
) -> dict[str, float]:
    if asked.drop_unsupported_attributes:
        return {}
    raise unsupported_language(next(iter(thresholds)), languages, field)


def _above(found: Analysis, attribute: str, threshold: float) -> dict[str, Any]:
    def score(value: float) -> dict[str, object] | None:
        return {"value": value, "type": "PROBABILITY"} if value >= threshold else None

    spans = [
        {"begin": begin, "end": end, "score": shown}
        for begin, end, scores in found.spans
        if (shown := score(scores[attribute]))
    ]
    return _given(spanScores=spans, summaryScore=score(found.scores[attribute]))


def _given(**fields: Any) -> dict[str, Any]:
    """Google leaves empty fields out."""
    return {name: value for name, value in fields.items() if value}
