"""The files that the commands read. `FILES` gives each name's unit, and what writes that many of them."""

import csv
import time
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl import Workbook

from benchmarks.speed.console import stock
from benchmarks.speed.inputs import Inputs
from comity.lexicon.storage import dumps
from comity.lexicon.terms import Term
from comity.store.backup import back_up
from comity.store.database import Store

_RULES = (
    "No spoilers about {}.", 'Don\'t say "{}".', "Be kind, and leave {} out of it.",
    "No links to {} unless you're a sub.", "Spamming {} is a 10 minute timeout.",
)  # fmt: skip
Writer = Callable[[Inputs, int, Path], object]


def _csv(path: Path, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headings, *rows])


def _lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _texts(inputs: Inputs, size: int, path: Path) -> None:
    _csv(path, ("id", "text"), enumerate(inputs.texts(path.stem, size)))


def _chat(inputs: Inputs, size: int, path: Path) -> None:
    """The test channels as they came, starting again after their 160,685 messages."""
    texts = np.resize(inputs.stretches()["text"], size).tolist()
    if path.suffix == ".parquet":
        pq.write_table(pa.table({"id": np.arange(size), "text": texts}), path)
    elif path.suffix == ".xlsx":
        book = Workbook()
        for row in (("id", "text"), *enumerate(texts)):
            book.active.append(row)
        book.save(path)
    else:
        _csv(path, ("id", "text"), enumerate(texts))


def _log(inputs: Inputs, size: int, path: Path) -> None:
    """As Chatty writes it: a message a second, and a timeout three seconds after each toxic one."""
    events = []
    for at, (text, toxic) in enumerate(inputs.labelled_chat(size)):
        author = f"viewer_{at % 300}"
        events.append((at, f"<{author}> {text}"))
        if toxic:
            events.append((at + 3, f"BAN: {author} (600s)"))
    lines = (f"[{time.strftime('%H:%M:%S', time.gmtime(at))}] {line}" for at, line in sorted(events))
    _lines(path, ["# Log started: 2024-09-02 00:00:00 +0000", *lines])


def _messages(inputs: Inputs, size: int, path: Path) -> None:
    _csv(path, ("author", "text", "seconds"), ((m.author, m.text, m.time) for m in inputs.messages(size)))


def _labels(inputs: Inputs, size: int, path: Path) -> None:
    _csv(path, ("text", "toxic"), inputs.labelled_chat(size))


def _rules(inputs: Inputs, size: int, path: Path) -> None:
    _lines(path, (f'[[terms]]\ntext = "{term}"' for term in inputs.terms(size)))


def _prose(inputs: Inputs, size: int, path: Path) -> None:
    _lines(path, map(str.format, cycle(_RULES), inputs.terms(size)))


def _own_terms(inputs: Inputs, size: int, path: Path) -> None:
    path.write_text(dumps(map(Term, inputs.terms(size))), encoding="utf-8")


def _backup(inputs: Inputs, size: int, path: Path) -> None:
    stock(inputs, size, source := path.with_name("source.db"))
    with Store(f"sqlite:///{source}") as store:
        back_up(store, path)


FILES: dict[str, tuple[str, Writer]] = {
    "text.txt": ("words", lambda inputs, size, path: _lines(path, [inputs.one_text("comments", size)])),
    "comments.csv": ("rows", _texts),
    "abuse.csv": ("rows", _texts),
    "chat.csv": ("rows", _chat),
    "chat.parquet": ("rows", _chat),
    "chat.xlsx": ("rows", _chat),
    "channel.csv": ("messages", _messages),
    "game.log": ("messages", _log),
    "game.csv": ("rows", _labels),
    "terms.txt": ("terms", lambda inputs, size, path: _lines(path, inputs.terms(size))),
    "lexicon.json": ("terms", _own_terms),
    "rules.toml": ("terms", _rules),
    "rules.txt": ("sentences", _prose),
    "comity.db": ("items", stock),
    "backup.zip": ("items", _backup),
}
