"""Help with editing rules and knowledge statements. Nothing here changes what is in force."""

import re
from pathlib import Path

from fastapi import APIRouter

from comity.chat.knowledge import effects
from comity.errors import InputError
from comity.review import rulebook
from comity.rules.description import describe, told
from comity.rules.file import parse_rules, rules_text
from comity.rules.prose.importing import import_rules
from comity.rules.rules import PRESETS
from comity.rules.template import rules_file
from comity.server.access import Reviewer
from comity.server.api.settings import Knowledge
from comity.server.api.shapes import Body, Community, Json, Text
from comity.server.service import TheService
from comity.store.schema import EVERYWHERE

router = APIRouter()
_PROBLEM = re.compile(r"(?:rules, line (\d+): )?(.+)")


class Draft(Body):
    text: Text


class Statements(Body):
    channel: Community
    statements: Knowledge


@router.get("/rules")
def get_rules(service: TheService, _: Reviewer, channel: Community = EVERYWHERE) -> Json:
    """The text to start from, and where it stands: `own`, `server` or `default`."""
    own, shared = (rulebook.get_rules(service.desk, name) for name in (channel, EVERYWHERE))
    for origin, found in (("own", own), ("server", shared)):
        if found["text"] is not None:
            return own | {"text": found["text"], "origin": origin}
    default = service.desk.communities.default_rules or "twitch"
    text = rules_file(default) if default in PRESETS else rules_text(Path(default))
    return own | {"text": text, "origin": "default"}


@router.post("/rules/check")
def check(body: Draft, service: TheService, _: Reviewer) -> Json:
    """What a text comes to or, since a draft is often wrong, its problems without a refusal."""
    model = service.desk.communities.model
    try:
        return {"problems": [], "rules": describe(parse_rules(body.text, "rules", model), model, effects)}
    except InputError as error:
        found = _PROBLEM.findall(str(error))
        return {"problems": [{"line": int(line or 0), "message": message} for line, message in found]}


@router.post("/rules/import")
def import_prose(body: Draft, _: Reviewer) -> Json:
    text, unplaced = import_rules(body.text)
    return {"text": text, "unplaced": [one._asdict() for one in unplaced]}


@router.post("/knowledge/check")
def check_statements(body: Statements, service: TheService, _: Reviewer) -> list[Json]:
    moderator = service.desk.communities.moderator(body.channel)
    words, rules = moderator.model.vocabulary, moderator.rules
    return [
        {"statement": text, "effects": [told(effect, rules) for effect in effects(text, words)]}
        for text in body.statements
    ]
