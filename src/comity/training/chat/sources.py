"""Finding the logs and events files that the user means, and reading them into one history."""

from collections.abc import Callable, Sequence
from pathlib import Path

from comity.chat.window import WINDOW_SECONDS, Line
from comity.errors import InputError
from comity.moderator import Moderator
from comity.readers.logs import Log, is_log, open_log
from comity.readers.logs.table import find_columns
from comity.readers.names import listed
from comity.readers.tables import open_table
from comity.replaying.playback import decided_by, play
from comity.training.backbones import Progress
from comity.training.chat.events import Key, as_logs, is_events, key_of, read_events
from comity.training.chat.history import Decision, History, Recorder, recording

Note = Callable[[str], None]
_STEP = 2000


def is_chat(path: Path) -> bool:
    """Whether a file can say what moderators removed."""
    return is_events(path) or is_log(path) or (path.is_file() and _is_chat_table(path))


def _is_chat_table(path: Path) -> bool:
    try:
        with open_table(path) as table:
            columns = find_columns(table.columns, [])
    except InputError:
        return False
    return columns is not None and "moderated" in columns.names


def chat_files(paths: Sequence[Path], note: Note) -> list[Path]:
    """Each file once. A folder stands for the chat files in it, at any depth."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            inside = {one: is_chat(one) for one in sorted(path.rglob("[!.]*")) if one.is_file()}
            if not any(inside.values()):
                raise InputError(f"The folder {path} holds no chat log. Name a file in it.")
            if others := [one.name for one, chat in inside.items() if not chat]:
                note(f"Left out {listed(others, 3)}: no chat log.")
            found += filter(inside.get, inside)
        elif path.is_file() and not is_chat(path):
            raise InputError(
                f"{path} is no chat log, events file or table with the columns author, text and moderated. "
                "To train on a table of labels, give it alone and name their column with --label."
            )
        else:
            found.append(path)
    return list({path.resolve(): path for path in found}.values())


def read_history(
    files: Sequence[Path], moderator: Moderator, note: Note, progress: Progress = lambda *_: None
) -> History:
    """Events label their messages in the logs. Those that are in no log bring their own chat."""
    labelled = [path for path in files if is_events(path)]
    decided: dict[Key, Decision] = {}
    for event in (event for path in labelled for event in read_events(path)):
        if event.norms or event.message.key not in decided:
            decided[event.message.key] = event.decision
    with recording() as recorder:
        reading = _Reading(recorder, moderator, decided, progress)
        for path in (path for path in files if path not in labelled):
            with open_log(path) as log:
                reading.record(log)
            if log.unreadable:
                note(f"{log.name}: left out {log.unreadable:,} unreadable lines, from {log.problems[0]}.")
            if log.tick is None or log.tick > 1:
                note(f"{log.name} has no times to the second, so speed cannot show that a bot acted.")
        if left := decided.keys() - reading.met:
            note(
                f"{len(left):,} events are in no log. Events hold only the chat around removals, so the risk "
                "may run high. Give their logs too if you have them."
            )
            events = (event for path in labelled for event in read_events(path) if event.message.key in left)
            reading = _Reading(recorder, moderator, {key: decided[key] for key in left}, progress)
            for log in as_logs(events):
                reading.record(log, timed=False)
        return recorder.finish()


class _Reading:
    """:ivar met: the removed messages that have been recorded."""

    def __init__(
        self, recorder: Recorder, moderator: Moderator, events: dict[Key, Decision], progress: Progress
    ) -> None:
        self._recorder, self._moderator, self._events, self._progress = recorder, moderator, events, progress
        self.met: set[Key] = set()

    def record(self, log: Log, timed: bool = True) -> None:
        """:param timed: whether the log's own removals say who decided."""
        recorder, removed = self._recorder, dict[int, tuple[Line, Decision | None]]()
        recorder.begin(log.dated)
        for row in play(log, self._moderator):
            line, message = row.line, row.line.message
            number = recorder.add(
                row.channel, message, line.time, row.category, row.verdict.risk, row.features
            )
            if line.removal:
                self.met.add(key := key_of(line.time, message.author, message.text))
                removed[number] = line, self._events.get(key)
            if number % _STEP == 0:
                self._progress("Reading the chat", round(100 * (log.share_read() or 0)), 100)
        # Only now is it known which were reversed.
        for number, (line, event) in removed.items():
            own = _decision(line, log.tick)._replace(norms=event.norms if event else ())
            recorder.decisions[number] = own if timed else event or Decision("unknown")


def _decision(line: Line, tick: float | None) -> Decision:
    by = decided_by(line, tick)
    assert line.removal and by
    delay = 0 if line.removal.time is None else min(max(line.removal.time - line.time, 0), WINDOW_SECONDS)
    return Decision("reversed" if line.reversed else by, line.removal.kind, delay)
