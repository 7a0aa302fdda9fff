"""Reading a disguised word: leet, look-alikes, masking, stretching, markup and spacing.

A reading is accepted only when it is a known word, which is what keeps innocent text innocent.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice, product
from math import log

from comity.text.characters import look_alike

# Start, end and replacement.
Edit = tuple[int, int, str]

LEET = {
    "0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b", "9": "g",
    "@": "auo", "$": "s", "!": "i", "|": "il", "+": "t",
}  # fmt: skip
_SURE_LEET = str.maketrans({symbol: letters for symbol, letters in LEET.items() if len(letters) == 1})
_UNREADABLE = re.compile(f"[^a-z{''.join(LEET)}]")
_LONGEST_WORD = 24
_LONGEST_DISGUISE = 200
_COMMON_RANK = 8000
_STRAY_COST = 20
_MOST_READINGS = 32
_SHORT_WORD = re.compile(r"[aiury]|a[mnst]|b[ey]|[dgnst]o|[hmw]e|i[fnst]|my|o[fnr]|u[prs]")

_SYMBOL = r"[^\W_]|[@$!|+]"
_SPACED = re.compile(
    rf"(?<![^\W_])(?<!\w')(?:(?:{_SYMBOL})(?!, )[\s.,:\-_*/~]{{1,3}}){{2,}}(?:[^\W_]|\$)(?![^\W_]|'\w)"
)
_SPACED_SYMBOL = re.compile(_SYMBOL)
_TAG = r"</?[a-z]{1,6}/?>|\[/?[a-z]{1,7}\]|(?<=\w)(?: :[a-z\-]+: )+(?=\w)"
_MARKUP = re.compile(rf"{_TAG}|[*_~`|^.\-]")
# Ever smaller pieces of a region, each without the punctuation at its edges.
_PIECES = (
    re.compile(rf"(?:[^\W_]|[@$]|!(?=\w))(?:(?:{_TAG}|[\w@$!|+*#%~`^.\-]){{0,60}}(?:[^\W_]+|[$*+]))?"),
    re.compile(r"(?:[^\W_]|[@$])(?:[^\W_]|[@$!|+*#%])*(?<![!|+#%])"),
    re.compile(r"[^\W_]+"),
)
_EDGE = r"""[-.,:;?!'"()\[\]{}=]*"""
# Letters and punctuation, with nothing that stands in for a letter, masks one, is a tag or is spaced out.
_PUNCTUATED = re.compile(r"""[a-z_~`^.,:;?'"()\[\]{}=/&>\-]+!*""")
_BUT_TRICKY = re.compile(
    r"([a-z])\1\1|(?<![a-z])[a-z][^a-z]+[a-z][^a-z]+[a-z](?![a-z])|__|--|\[/?[a-z]{1,7}\]"
)
_WITHOUT_JOINERS = str.maketrans(dict.fromkeys("_~`^.-") | dict.fromkeys(",:;?!'\"()[]{}=/&>", " "))
_QUANTITY = r"[$\d.,/-]+(?!ss)[a-z]{1,2}"
# A mention with an underscore, one letter and a number, a colour, or a name with a number in it.
_NAME = r"@\w*_\w*|[a-z]\d+|#[\da-f]{3,8}|@?\w*?(?:2|(\d)(?!\1)(\d)(?!\2)\d)\w*"
_CODE = re.compile(rf"{_EDGE}(?:{_QUANTITY}|{_NAME}){_EDGE}")
_LINK = re.compile(r"\W{0,3}(?:https?://|www\.)\S*")
_MASK = re.compile(r"[*#%]|(?<=[a-z])[_\-]{2,}(?=[a-z])")
_UNSPACED_SCRIPT = re.compile(r"[\u2e80-\u9fff]")
_L_FOR_I = re.compile(r"l(?<=[A-Z]l)(?=[A-Z])")
_LONG_RUN = re.compile(r"(.)\1{3,}")
_STRETCHED = re.compile(r"(.)\1\1")
_RUN = re.compile(r"(.)\1+")
_LETTER = re.compile(r"[^\W\d_]")


class Decoder:
    """Finds the plain spelling of disguised words.

    :param vocabulary: ordinary words, each with its rank by frequency.
    :param sensitive: the words that people have reason to disguise. The bolder readings must give one.
    """

    def __init__(self, vocabulary: Mapping[str, int], sensitive: Collection[str]) -> None:
        self._vocabulary = vocabulary
        self._sensitive = frozenset(sensitive)

    def edits(self, region: str) -> list[Edit]:
        """The replacements, in order, that undo the disguises in a stretch of text."""
        region = (_L_FOR_I.sub("1", region) if "l" in region else region).lower()
        if _LINK.fullmatch(region) or (len(region) <= _LONGEST_DISGUISE and self._innocent(region)):
            return []
        if region.isalnum() and region.isascii():
            return [(0, len(region), word)] if (word := self._word(region)) else []
        if not region.isascii():
            region = _UNSPACED_SCRIPT.sub(";", region)
        found: list[Edit] = []
        position = 0
        for run in _SPACED.finditer(region):
            if spaced := list(self._spaced(run)):
                found += self._pieces(region, position, run.start())
                found += spaced
                position = run.end()
        return found + self._pieces(region, position, len(region))

    def _innocent(self, region: str) -> bool:
        """A quick way out for most of what only looks suspect: compounds, numbers and user names."""
        if _PUNCTUATED.fullmatch(region) and not _BUT_TRICKY.search(region):
            return self._sensitive.isdisjoint(region.translate(_WITHOUT_JOINERS).split())
        return bool(_CODE.fullmatch(region))

    def _known(self, word: str) -> bool:
        return word in self._sensitive or word in self._vocabulary

    def _pieces(self, region: str, start: int, end: int, depth: int = 0) -> list[Edit]:
        found = []
        for piece in _PIECES[depth].finditer(region, start, end):
            first, last = piece.span()
            if first and region[first - 1] == "*":  # then the closing stars are emphasis, and mask nothing
                last -= min(_stars(region[max(0, first - 3) : first]), _stars(piece[0]))
            written = region[first:last]
            if written.isalpha() and written in self._vocabulary:
                continue
            if word := self._word(written):
                found.append((first, last, word))
            elif not piece[0].isalnum():
                finer = 1 if depth == 0 and _PIECES[1].fullmatch(piece[0]) is None else 2
                found += self._pieces(region, first, last, finer)
        return found

    def _word(self, written: str) -> str | None:
        if len(written) > _LONGEST_WORD:
            written = _LONG_RUN.sub(r"\1\1\1", written)
        if not 3 <= len(written) <= _LONGEST_DISGUISE or self._known(written):
            return None
        if written.isalnum():
            ordinary = written.isalpha() and written.isascii() and not _STRETCHED.search(written)
            return None if ordinary else self._respell(written)
        if self._real(bare := written.rstrip("*")) and len(bare) > 1:
            return None  # a correction* or the end of **bold text**
        return self._unmask(written) or self._respell(written) or self._join(written)

    def _respell(self, written: str) -> str | None:
        """Undo leet, look-alikes and stretching."""
        if written.isascii():
            readings = [written.translate(_SURE_LEET)]
            if _UNREADABLE.search(readings[0]):
                return None
            if not readings[0].isalpha():
                readings = _choices(map(self._letters, readings[0]))
        else:
            readings = _choices(map(self._letters, written))
        if readings and _STRETCHED.search(written) and len(set(written)) > 1:
            readings = [short for reading in readings[:4] for short in _unstretched(reading)]
        readings = [reading for reading in readings if self._known(reading)]
        if not readings:
            return None
        letters = len(_LETTER.findall(written))
        if letters < 1 + any(map(str.isdigit, written)):  # a code or a price, such as A55
            return None
        foreign = not any("a" <= character <= "z" for character in written)
        sensitive = [word for word in readings if word in self._sensitive and not (foreign and len(word) < 4)]
        if sensitive:
            return min(sensitive, key=self._rank)
        return None if foreign or letters < 2 or written[0] in "@!" else readings[0]

    def _rank(self, word: str) -> int:
        return self._vocabulary.get(word, len(self._vocabulary))

    @staticmethod
    def _letters(character: str) -> str:
        if character.isascii():
            return character if character.isalpha() else LEET.get(character, "")
        return look_alike(character)

    def _unmask(self, written: str) -> str | None:
        """The commonest sensitive word that fits the masks, or else any word that lacks one vowel."""
        if not _MASK.search(written) or not _LETTER.search(written):
            return None
        masked = _MASK.sub(lambda mask: "*" * len(mask[0]), written)
        if len(_LETTER.findall(masked)) == 1:  # in f@#$* every symbol is a mask
            masked = re.sub(r"(?<=.)[@$!]", "*", masked)
        options = [None if character == "*" else self._letters(character) for character in masked]
        for first in options[0] or "":
            for word in self._by_shape.get((first, len(masked)), ()):
                if all(
                    option is None or letter in option for option, letter in zip(options, word, strict=True)
                ):
                    return word
        if masked.count("*") == 1 and len(masked) > 3 and "*" in masked[1:-1]:
            ordinary = (masked.replace("*", vowel) for vowel in "aeiou")
            return min(filter(self._known, ordinary), key=self._rank, default=None)
        return None

    @cached_property
    def _by_shape(self) -> dict[tuple[str, int], list[str]]:
        shapes = defaultdict(list)
        for word in sorted(self._sensitive, key=lambda word: (self._rank(word), word)):
            shapes[word[0], len(word)].append(word)
        return dict(shapes)

    def _join(self, written: str) -> str | None:
        """Take out markup, unless it is a dot, hyphen or emoji between two words, as in "pen.is"."""
        parts = [part for part in _MARKUP.split(written) if part]
        word = "".join(parts)
        if len(parts) < 2 or len(word) > _LONGEST_WORD:
            return None
        word = self._word(word) or word
        if word not in self._sensitive:
            return None
        two_words = any(mark in written for mark in ".-:") and all(
            len(p) > 1 and self._common(p) for p in parts
        )
        return None if two_words else word

    def _common(self, word: str) -> bool:
        return self._real(word) and self._rank(word) < _COMMON_RANK

    def _real(self, word: str) -> bool:
        return bool(_SHORT_WORD.fullmatch(word)) if len(word) < 3 else self._known(word)

    def _spaced(self, run: re.Match[str]) -> Iterator[Edit]:
        """Join s p a c e d letters into the likeliest words. Only a letter at an end may be left over."""
        symbols = list(_SPACED_SYMBOL.finditer(run.string, *run.span()))
        letters = "".join(symbol[0] for symbol in symbols)
        if len(letters) > _LONGEST_DISGUISE:
            return
        best: dict[int, tuple[float, list[Edit]]] = {0: (0, []), 1: (_STRAY_COST, [])}
        for end in range(1, len(letters) + 1):
            readings = []
            for start in (start for start in range(max(0, end - _LONGEST_WORD), end) if start in best):
                word = letters[start:end]
                if word := word if self._real(word) else self._word(word) or "":
                    # By Zipf's law, the log of a word's rank is how surprising it is.
                    cost = best[start][0] + log(self._rank(word) + 2)
                    readings.append((cost, [*best[start][1], (start, end, word)]))
            if readings:
                best[end] = min(readings)
        endings = [
            (best[end][0] + cost, best[end][1])
            for end, cost in ((len(letters), 0), (len(letters) - 1, _STRAY_COST))
            if end in best
        ]
        cost, words = min(endings, default=(0, []))
        # Beside a stray letter, a short word is as likely to be chance.
        if cost >= _STRAY_COST and sum(end - start for start, end, _ in words) < 5:
            return
        for start, end, word in words:
            yield symbols[start].start(), symbols[end - 1].end(), word


def _stars(text: str) -> int:
    return len(text) - len(text.rstrip("*"))


def _choices(options: Iterable[Iterable[str]]) -> list[str]:
    return list(map("".join, islice(product(*options), _MOST_READINGS)))


def _unstretched(word: str) -> list[str]:
    """Every way to write each run of a letter once or twice, the longest first."""
    parts = _RUN.split(word)  # what lies between the runs, and each run's letter, by turns
    return _choices([(2 * part, part) if at % 2 else (part,) for at, part in enumerate(parts)])
