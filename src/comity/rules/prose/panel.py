"""Cutting a panel of rules into sentences, without its numbers, bullets and emoji."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

QUOTED = r"""["“„«]([^"“”„«»\n]{1,100})["”“»]|(?<![\w'’])['‘](\S(?:[^'‘’\n]|['’](?=\w)){0,99})['’](?!\w)"""
_BANNING, _ALLOWING = "❌❎✖✗✘🚫⛔🛑🙅", "✅✔✓☑👍"
_PICTURES = r"[•·|\u2190\u2191\u2193-\u2bff\ufe0f\u200d\u20e3\U0001f000-\U0001faff]"
_BREAK = re.compile(
    rf"(?P<kept>{QUOTED}|\b(?:e\.g|i\.e|etc|vs|incl|esp|mins?|mr)\.(?! (?-i:[A-Z])))"
    r"|(?:^|(?<=[.!]) |(?<=\S) (?=\d\d?[.)] ))\s*(?:rule )?[#(\[]?\d\d?(?:[.)\]:](?!\d)| [-–—] )"
    r"|(?:^|(?<=\s))(?:(?:rule #?|#)\d\d?\b|\d(?=\ufe0f?\u20e3))"
    rf"|(?P<marks>{_PICTURES}(?:{_PICTURES}| )*)|<3|(?<!\S)[:;]-?[()dp3](?!\S)"
    r"|(?-i:(?<=[a-z][.!])(?=[A-Z][a-z]))"
    r"|(?<=[.!])\s+(?!\d\d?[.)])|(?<=\?)\s+(?!(?:yes|no|nope|sure)\b\W*(?:$|[.!]))",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"\*\*|__|~~|`|</?(?:b|i|u|p|li|ul|ol|br|h\d|strong|em)>|(?<!\S):[a-z_]+:")
_EDGES = " -–—*_+>#=~/\\"


class Sentence(NamedTuple):
    """:param mark: True beside a tick, and False beside a cross.

    :param opens: whether it is the first of its `line` or `paragraph`.
    """

    text: str
    mark: bool | None
    opens: str | None


def sentences(panel: str) -> Iterator[Sentence]:
    opens: str | None = "paragraph"
    for line in panel.splitlines():
        plain = "".join(c if c.isprintable() else " " * c.isspace() for c in _MARKUP.sub("", line))
        for text, mark in _pieces(" ".join(plain.split()).lstrip(_EDGES.replace("#", ""))):
            yield Sentence(text, mark, opens)
            opens = None
        opens = "line" if opens is None else "paragraph"


def _pieces(line: str) -> list[tuple[str, bool | None]]:
    """Marks belong to what follows them if the line starts with one, and else to what precedes them."""
    cuts = [
        (0, 0, ""),
        *((*cut.span(), cut["marks"] or "") for cut in _BREAK.finditer(line) if not cut["kept"]),
    ]
    pieces, leading = list[tuple[str, bool | None]](), False
    for (_, start, before), (end, _, after) in pairwise([*cuts, (len(line), len(line), "")]):
        if re.search(r"[^\W\d_]|\d\+", text := line[start:end].strip(_EDGES.replace("+", "")).lstrip("+: ")):
            leading = leading if pieces else bool(before)
            marks = set(before if leading else after)
            pieces.append((text, False if marks & set(_BANNING) else bool(marks & set(_ALLOWING)) or None))
    return pieces
