"""The events file: a JSON line for each removal, with its chat and the norms that people say it broke."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from comity.chat.window import WINDOW_SECONDS
from comity.errors import InputError
from comity.files import replacing
from comity.message import ROLES, Message, Removal
from comity.readers.logs.clock import Clock
from comity.readers.logs.log import Layout, Log
from comity.readers.logs.reader import Reader
from comity.readers.packed import unpacked
from comity.readers.source import open_source
from comity.rules.norms import GROUPS
from comity.training.chat.history import Decision, History

MARK, VERSION = "comity_event", 1
NON_IDENTIFIABLE = "non-identifiable"
# The paper counts a removal with no visible reason as incivility.
GROUP_OF = {norm: group for group, norms in GROUPS.items() for norm in norms} | {
    NON_IDENTIFIABLE: "incivility"
}
# An indented file or an array counts too, so that its error can say what is wrong with it.
_MARKED = re.compile(rf'[\s\[]*(?:\{{.*)?"{MARK}"\s*:')
Key = tuple[float, str, str]
_Seconds = Annotated[float, Field(gt=-1e11, lt=1e11)]


def key_of(time: float, author: str, text: str) -> Key:
    """What tells that two files hold the same message."""
    return round(time, 3), author.lower(), text


class Said(BaseModel):
    author: str
    text: str
    time: _Seconds
    roles: list[str] = []
    removed: bool = False

    @property
    def key(self) -> Key:
        return key_of(self.time, self.author, self.text)


class Action(BaseModel):
    kind: Literal["delete", "timeout", "ban"] = "delete"
    time: _Seconds | None = None
    by: Literal["person", "bot"] = "person"


class Event(BaseModel):
    """One line of the file. Other keys are passed over."""

    comity_event: int = VERSION
    norms: list[str] | None = None
    message: Said
    action: Action = Action()
    channel: str = "chat"
    category: str | None = None
    before: list[Said] = []
    after: list[Said] = []

    @field_validator("norms", mode="before")
    @classmethod
    def _known(cls, norms: Any) -> Any:
        norms = [norms] if isinstance(norms, str) else norms
        if not isinstance(norms, list):
            return norms
        norms = [str(norm).strip().lower() for norm in norms if norm]
        if unknown := [norm for norm in norms if norm not in GROUP_OF]:
            raise ValueError(f"{unknown[0][:40]!r} is not one of {', '.join(GROUP_OF)}")
        return norms

    @property
    def decision(self) -> Decision:
        delay = 0 if self.action.time is None else self.action.time - self.message.time
        delay = min(max(delay, 0), WINDOW_SECONDS)
        return Decision(self.action.by, self.action.kind, delay, tuple(self.norms or ()))


def is_events(path: Path) -> bool:
    try:
        return path.is_file() and any(_MARKED.match(line) for _, line in islice(_lines(path), 3))
    except InputError:
        return False


def read_events(path: Path) -> Iterator[Event]:
    for number, line in _lines(path):
        try:
            found = json.loads(line)
            if not isinstance(found, dict):
                raise ValueError("this is no event. Write one event on each line, with no array round them")
            if (version := found.get(MARK, VERSION)) not in (VERSION, str(VERSION)):
                raise ValueError(f"its version is {version!r:.20} and not {VERSION}. Upgrade Comity")
            yield Event.model_validate(found)
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ")
            where = ".".join(map(str, first["loc"]))
            raise InputError(f"{path}, line {number}: {where}: {cause}.") from None
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {number} is not JSON ({error.msg}). Write one whole event on each line."
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {error}.") from None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with ExitStack() as stack:
        lines = unpacked(open_source(path, stack)).lines()
        yield from (one for one in enumerate(lines, 1) if one[1].strip())


def write_events(path: Path, history: History, rows: Iterable[int]) -> None:
    def said(row: int) -> dict[str, Any]:
        author, text, roles = history.said(row)
        found = {"author": author, "text": text, "time": round(float(history.columns["time"][row]), 3)}
        return found | ({"roles": roles} if roles else {})

    def around(places: range) -> list[dict[str, Any]]:
        return [said(row) | ({"removed": True} if row in history.decisions else {}) for row in places]

    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for row in rows:
            decision, message = history.decisions[row], said(row)
            scene, time = history.scene(row, decision.delay), round(message["time"] + decision.delay, 3)
            event = {
                MARK: VERSION,
                "norms": decision.norms or None,
                "message": message,
                "action": {"kind": decision.kind, "time": time, "by": decision.by},
                "channel": history.channels[history.stream_of(row)],
                "category": scene.category,
                "before": around(range(scene.places.start, row)),
                "after": around(range(row + 1, scene.places.stop)),
            }
            file.write(json.dumps(event, ensure_ascii=False) + "\n")


class _Merged(Reader):
    format = "events"

    def read(self, record: Said) -> Sequence[Message | Removal]:
        self.clock.at(record.time, 0.001, True)
        roles = tuple(role for role in ROLES if role in record.roles)
        message = Message(record.author, record.text, record.time, roles=roles)
        return (message, Removal("delete", record.author)) if record.removed else (message,)


def as_logs(events: Iterable[Event]) -> list[Log]:
    """A log for each channel and category. A message that is in the chat of several events comes once."""
    chats: dict[tuple[str, str | None], dict[tuple[Key, int], Said]] = {}
    for event in events:
        chat, seen = chats.setdefault((event.channel, event.category), {}), Counter[Key]()
        event.message.removed = True
        for said in (*event.before, event.message, *event.after):
            seen[said.key] += 1
            chat.setdefault((said.key, seen[said.key]), said).removed |= said.removed
    return [_log(*where, sorted(chat.values(), key=lambda said: said.time)) for where, chat in chats.items()]


def _log(channel: str, category: str | None, chat: list[Said]) -> Log:
    def reader(clock: Clock) -> Reader:
        merged = _Merged(channel, clock)
        merged.category = category
        return merged

    return Log("the events", Layout(reader, lambda: enumerate(chat, 1), "message", lambda: None, True))
