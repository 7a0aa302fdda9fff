"""Texts that were not trained on: dev and test rows, and the test channels' chat."""

from collections.abc import Callable, Iterable
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.common import Columns, labelled, read
from comity import Message
from recipe.sources import TEST_CHANNELS

_LONG_CHARACTERS = 1500
_BUSIEST = "maximilian_dood"
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_LEET, _CYRILLIC = str.maketrans("aeiost", "4310$7"), str.maketrans("aceiopx", "асеіорх")
_DISGUISES: tuple[Callable[[str], str], ...] = (
    lambda word: word.translate(_LEET),
    lambda word: word.translate(_CYRILLIC),
    lambda word: f"{word[0]}*{word[2:]}",
    lambda word: word[0] + word[1] * 4 + word[2:],
    lambda word: f"{word[0]}<b>{word[1:3]}</b>{word[3:]}",
    lambda word: "".join(chr(ord(letter) + 0xFEE0) for letter in word),  # full width
    ".".join,
    " ".join,
    "\N{ZERO WIDTH SPACE}".join,
)


class Inputs:
    """`pools` holds each kind's texts, with no repeats."""

    def __init__(self, data: Path, shrink: int) -> None:
        self.data, self.shrink = data, shrink
        chat = read(data / "chat" / "twitch.parquet")
        self._rows = {name: np.flatnonzero(chat["channel"] == name) for name in TEST_CHANNELS}
        self._chat = {key: chat[key] for key in ("channel", "seconds", "author", "text")}
        self.pools = _pools(data, self.stretches()["text"].tolist())
        self._dealt = {kind: cycle(texts) for kind, texts in self.pools.items()}
        self._said = cycle(self._rows[_BUSIEST].tolist())

    def shrunk(self, size: int) -> int:
        return max(size // self.shrink, 1)

    def texts(self, kind: str, count: int) -> list[str]:
        """The next texts of a kind. Each call gets others, since a server remembers recent scores."""
        return list(islice(self._dealt[kind], count))

    def one_text(self, kind: str, words: int) -> str:
        found: list[str] = []
        while len(found) < words:
            found += next(self._dealt[kind]).split()
        return " ".join(found[:words])

    def stretches(self, length: int | None = None) -> Columns:
        """The first messages of each test channel, as they came."""
        rows = np.concatenate([rows[:length] for rows in self._rows.values()])
        return {key: values[rows] for key, values in self._chat.items()}

    def messages(self, count: int) -> list[Message]:
        """The next messages of one channel, at two a second."""
        author, text = self._chat["author"], self._chat["text"]
        return [Message(author[row], text[row], at / 2) for at, row in enumerate(islice(self._said, count))]

    def raid(self, count: int) -> list[Message]:
        return [Message(f"viewer_{at}", text, at / 2) for at, text in enumerate(self.texts("abuse", count))]

    def labelled_chat(self, count: int) -> list[tuple[str, int]]:
        """Game chat and whether it is toxic. These are dev rows, since models are fitted to them."""
        dev = labelled(self.data, "gametox", "dev")
        rows = list(zip(dev["text"].tolist(), dev["toxic"].astype(int).tolist(), strict=True))
        return Random(0).sample(rows, len(rows))[:count]

    def terms(self, count: int) -> list[str]:
        words = (word for text in self.pools["comments"] for word in text.lower().split())
        return list(dict.fromkeys(w for w in words if len(w) > 4 and w.isalpha() and w.isascii()))[:count]


def _pools(data: Path, chat: list[str]) -> dict[str, list[str]]:
    dev = [labelled(data, name, "dev") for name in ("jigsaw2018", "civil_comments")]
    wiki, game, emoji = (labelled(data, name) for name in ("jigsaw2018", "gametox", "hatemoji_build"))
    abuse, chance = labelled(data, "toxic_spans")["text"], Random(0)
    pools = {
        "comments": (text for found in dev for text in found["text"][found["natural_rate"]]),
        "chat": chat,
        "long comments": (text for text in (*dev[0]["text"], *wiki["text"]) if len(text) > _LONG_CHARACTERS),
        "non-ASCII": (text for text in (*chat, *game["text"], *emoji["text"]) if not text.isascii()),
        "abuse": abuse,
        "disguised abuse": (_disguised(text, chance) for text in abuse),
    }
    return {kind: _evenly(texts) for kind, texts in pools.items()}


def _disguised(text: str, chance: Random) -> str:
    """Every plain word of four letters or more is disguised."""
    return " ".join(
        chance.choice(_DISGUISES)(word) if len(word) > 3 and word.isalpha() and word.isascii() else word
        for word in text.split()
    )


def _evenly(texts: Iterable[str]) -> list[str]:
    """In an order in which any stretch has about the same mix of lengths, so that two sizes compare."""
    by_length = sorted(dict.fromkeys(filter(str.strip, texts)), key=len)
    places = (0.5 + np.arange(len(by_length)) * _GOLDEN_RATIO) % 1
    return [by_length[rank] for rank in places.argsort().argsort()]
