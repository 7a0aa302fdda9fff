"""Taking the rules' action without a moderator, where an owner has allowed that and the cause is sure."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from comity.chat.batch import Judged
from comity.chat.penalties import IN_DANGER, is_own_self_harm
from comity.review.desk import Desk
from comity.review.events import Changes
from comity.review.live import accounts, batches, outbox
from comity.review.live.links import came_from, link_of, set_link
from comity.review.live.outbox import COMITY
from comity.review.live.thresholds import measured
from comity.rules.actions import REVIEW, Action
from comity.store import audit
from comity.store.schema import decisions, messages
from comity.store.schema_live import actions, held
from comity.verdict import Cause

SPIKE_SECONDS = 60
# A message that is this old when it is stored counts as history.
_LATE_SECONDS = 300


def consider(desk: Desk, connection: Connection, changes: Changes, channel: str, judged: Judged) -> None:
    """Act on a message that a connector has just read, or hold it, or leave it to the moderators."""
    verdict, line, _ = judged
    if verdict.action in (None, "review") or verdict.urgency >= IN_DANGER:
        return
    link = link_of(connection, channel)
    if not link or not link.acting or (line.message.time or 0) < time.time() - _LATE_SECONDS:
        return
    moderator, live = desk.communities.moderator(channel), desk.communities.channel(channel).live
    sure = [
        cause
        for cause in verdict.causes
        if cause.norm in link.automatic and _is_sure(desk, channel, cause, judged)
    ]
    named = batches.undecided(channel).where(messages.c.external_id == line.message.id)
    if not sure or not (message := connection.execute(named).first()) or not came_from(link, message):
        return

    burst = _burst(connection, link, message)
    offence = max(accounts.offences(connection, message, moderator.rules.lapse) + (burst is None), 1)
    rules = map(moderator.rules.rule_for, sure)
    asked = [rule.action if live else rule.offline_action or rule.action for rule in rules]
    action = _strongest([moderator.rules.step(offence) if one.kind == "penalty" else one for one in asked])
    # The verdict's ladder counts every flag and ours counts decisions of any kind. The milder step is taken.
    action = min(action, Action(verdict.action or "review", verdict.seconds), key=lambda one: one.strength)
    if action == REVIEW:
        return
    if link.alarm or _sounds_alarm(connection, link, message):
        connection.execute(held.insert().values(message_id=message.id, channel=channel, **action._asdict()))
        return
    if (
        burst
        and action.strength <= outbox.action_of(burst).strength
        and batches.has_room(connection, burst, 1)
    ):
        batches.join(connection, changes, [message], burst.item_id)
        decision = burst
    else:
        automatic = outbox.decision_for(action, COMITY, "automatic")
        decision = batches.settle(desk, connection, changes, [message], automatic)
    outbox.add(connection, link, decision, [message], automatic=True)


def _strongest(asked: Sequence[Action]) -> Action:
    return max(asked, key=lambda action: action.strength)


def _is_sure(desk: Desk, channel: str, cause: Cause, judged: Judged) -> bool:
    verdict, line, _ = judged
    if cause.norm == "self_harm" and is_own_self_harm(verdict.scores, line.shape.skeleton):
        return False
    if cause.kind == "signal":
        return cause.name != "copies" and not (cause.name == "waves" and line.roles)
    if cause.kind != "score":
        return cause.kind != "watch"
    found = measured(desk.communities, channel, cause.name)
    if not found or not verdict.covered or verdict.scores[cause.name] < found["threshold"]:
        return False
    # Knowledge can raise a score, and precision was measured without it.
    (plain,) = desk.communities.moderator(channel).score([line.message.text])[cause.name]
    return round(float(plain), 4) >= found["threshold"]


def _burst(connection: Connection, link: Row[Any], message: Row[Any]) -> Row[Any] | None:
    """The automatic decision on this author that they cannot have noticed yet when they wrote this."""
    since = accounts.unaware_since(message)
    for row in accounts.record_of(connection, link, message.account):
        if row.automatic and not row.void:
            decision = connection.execute(select(decisions).where(decisions.c.id == row.decision_id)).one()
            firsts = select(actions).where(actions.c.decision_id == decision.id).order_by(actions.c.id)
            first = connection.execute(firsts.limit(1)).one()
            return decision if first.state in outbox.OPEN or first.finished >= since else None
    return None


def _sounds_alarm(connection: Connection, link: Row[Any], message: Row[Any]) -> bool:
    now = time.time()
    others = (
        select(func.count(messages.c.account.distinct()))
        .join_from(actions, messages)
        .where(actions.c.channel == link.channel, actions.c.automatic, messages.c.account != message.account)
        .where(actions.c.created > max(now - SPIKE_SECONDS, link.resumed))
    )
    if connection.execute(others).scalar_one() < link.spike:
        return False
    set_link(connection, link.channel, alarm=now)
    audit.record(connection, COMITY, "alarm", link.channel, accounts=link.spike)
    return True
