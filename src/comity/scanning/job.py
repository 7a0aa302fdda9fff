"""What a scan was asked to do, in a form that can be sent to another machine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from comity.lexicon.lexicon import Lexicon
from comity.model.devices import Device
from comity.model.scorer import Effort
from comity.moderator import Moderator
from comity.readers.tables import Table, open_table
from comity.rules.rules import Rules
from comity.verdict import Verdicts


@dataclass(frozen=True)
class Reading:
    """The user's word on how to read each input."""

    format: str | None
    text: str | None
    sheet: str | None

    @contextmanager
    def open(self, file: Path, as_file: bool = True) -> Iterator[tuple[Table, str]]:
        """Yield the table and its text column."""
        with open_table(file, format=self.format, text=self.text, sheet=self.sheet, as_file=as_file) as table:
            yield table, table.text_column(self.text)


@dataclass(frozen=True)
class Judging:
    """Everything that a verdict depends on."""

    rules: str | Rules
    model: Path | None
    effort: Effort
    terms: Lexicon
    device: Device
    explain: bool

    def moderator(self) -> Moderator:
        return Moderator(self.rules, self.model, self.effort, self.terms, self.device)

    def judge(self, moderator: Moderator) -> Callable[[list[str]], Verdicts]:
        return partial(moderator.verdicts, explain=self.explain)
