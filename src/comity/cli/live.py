"""What `comity watch` prints."""

import sys
import time

from rich.text import Text

from comity.cli.chat_lines import place, print_row
from comity.cli.terminal import inert, stderr, stdout
from comity.message import Removal
from comity.platforms.inbox import Notice, Stream
from comity.platforms.watching import Shown
from comity.replaying.fields import record_of
from comity.replaying.playback import Row
from comity.replaying.wording import length, shortened
from comity.scanning.values import as_ascii_json

_TICK = 0.001
_DONE = {"delete": "had a message deleted", "timeout": "was timed out", "ban": "was banned"}


def print_json(batch: Shown) -> None:
    _print_notices(batch)
    _write("".join(_json_line(row) for _, row in batch if isinstance(row, Row)))


def print_text(batch: Shown, everything: bool) -> None:
    _print_notices(batch)
    # Rich would end the process on a closed pipe, from this thread.
    with stdout.capture() as captured:
        for channel, one in batch:
            if isinstance(one, Row) and (everything or one.verdict.action):
                print_row(one, _clock(one.line.message.time))
            elif isinstance(one, Removal):
                stdout.print(place(_clock(one.time), channel) + Text(inert(_removal(one))))
    _write(captured.get())


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def _json_line(row: Row) -> str:
    return as_ascii_json(record_of(row, _TICK)).decode() + "\n"


def _print_notices(batch: Shown) -> None:
    for channel, one in batch:
        if isinstance(one, Notice):
            stderr.print(inert(f"#{channel}: {one.text}"))
        elif isinstance(one, Stream):
            category = f", in the category {one.category}" if one.category else ""
            stderr.print(inert(f"#{channel}: {'Live' if one.live else 'Offline'}{category}."))


def _removal(removal: Removal) -> str:
    who = shortened(removal.author or removal.author_id or "someone")
    lasting = f" for {length(removal.seconds)}" if removal.seconds else ""
    by = f" by {shortened(removal.moderator)}" if removal.moderator else ""
    return f"{who} {_DONE.get(removal.kind, 'was let back in')}{lasting}{by}"


def _clock(moment: float | None) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment))
