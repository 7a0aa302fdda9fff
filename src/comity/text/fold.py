"""Folding: a text with its disguises undone, and the way back to the original characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping, Sequence

from comity.text.batch import SEPARATOR, as_bytes, batches
from comity.text.characters import PLAIN, UNUSUAL, plain
from comity.text.disguises import Decoder, Edit
from comity.text.suspects import suspects
from comity.text.words import Range

_CONTROLS = bytes([*range(9), *range(14, 32), 127])
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 80, 50_000


class Rewrite:
    """One round of replacements in a text, with the map from new offsets to old."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits = edits
        self._starts, self._ends, shift = [], [], 0
        for start, end, replacement in edits:
            self._starts.append(start + shift)
            shift += len(replacement) - (end - start)
            self._ends.append(end + shift)

    def origin(self, start: int, end: int) -> Range:
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) - 1
        if first >= 0:
            old_start, old_end, _ = self._edits[first]
            start = old_start if start < self._ends[first] else old_end + start - self._ends[first]
        if last >= 0:
            end = self._edits[last][1] + max(0, end - self._ends[last])
        return start, end


class Folded:
    """A folded text that knows where each of its characters came from."""

    def __init__(self, original: str, text: str, rewrites: Sequence[Rewrite]) -> None:
        self.original = original
        self.text = text
        self._rewrites = rewrites

    def origin(self, start: int, end: int) -> Range:
        """The range of the original that a range of the folded text stands for."""
        for rewrite in reversed(self._rewrites):
            start, end = rewrite.origin(start, end)
        return start, end


class Folder:
    """Undoes disguises. The parameters are those of `Decoder`."""

    def __init__(self, vocabulary: Mapping[str, int], sensitive: Collection[str]) -> None:
        self._decode = Decoder(vocabulary, sensitive).edits
        self.english = vocabulary.keys() | {word for word in sensitive if word.isascii()}
        self._seen: dict[str, Sequence[Edit]] = {}

    def fold(self, text: str, known: str | None = None) -> Folded:
        """Fold one text, keeping offsets.

        :param known: what `fold_many` made of it. Most texts come out unchanged and need no second reading.
        """
        if text == known and text.isascii():
            return Folded(text, text, [])
        simple = plain(text)
        by_word = self._edits(simple, as_bytes(simple))
        return Folded(text, apply(simple, by_word), [Rewrite(_character_edits(text)), Rewrite(by_word)])

    def fold_joined(self, texts: Sequence[str]) -> str:
        """Fold a batch into one string with `SEPARATOR` between the texts. The bulk path: no offsets."""
        joined = SEPARATOR.join([text if text.isascii() else plain(text) for text in texts])
        raw = as_bytes(joined)
        if len(raw) - len(raw.translate(None, _CONTROLS)) >= len(texts):  # more controls than separators
            if raw.count(0) >= len(texts):
                joined = SEPARATOR.join(map(plain, texts))
            raw = as_bytes(joined := joined.encode().translate(None, _CONTROLS[1:]).decode())
        return apply(joined, self._edits(joined, raw))

    def fold_many(self, texts: Sequence[str]) -> list[str]:
        return [text for batch in batches(texts) for text in self.fold_joined(batch).split(SEPARATOR)]

    def _edits(self, text: str, raw: bytes) -> list[Edit]:
        found = []
        for start, end in suspects(raw):
            region = text[start:end]
            if (edits := self._seen.get(region)) is None:
                edits = self._decode(region) or ()
                if len(region) <= _LONGEST_REMEMBERED:
                    self._seen[region] = edits
            for first, last, word in edits:
                found.append((start + first, start + last, word))
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen = {}
        return found


def _character_edits(text: str) -> list[Edit]:
    """The changes that `plain` makes. A character takes its accents and joiners with it."""
    edits: list[Edit] = []
    for run in UNUSUAL.finditer(text):
        for position, character in enumerate(run[0], run.start()):
            replacement = PLAIN[ord(character)]
            if edits and position > run.start() and (not replacement or _joins_emoji(text, position)):
                start, _, earlier = edits.pop()
                edits.append((start, position + 1, earlier + replacement))
            else:
                edits.append((position, position + 1, replacement))
    return edits


def _joins_emoji(text: str, position: int) -> bool:
    return text[position - 1] == "\u200d" and PLAIN[ord(text[position])].startswith(" :")


def apply(text: str, edits: Sequence[Edit]) -> str:
    parts: list[str] = []
    position = 0
    for start, end, replacement in edits:
        parts += text[position:start], replacement
        position = end
    parts.append(text[position:])
    return "".join(parts)
