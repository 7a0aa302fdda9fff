"""Lines of our own writing, with their slots filled."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from random import Random

from rapidfuzz import fuzz, process

from comity.text.digest import digest
from comity.text.words import WORD
from recipe.rows import OWN_DATA, Rows, decode

SLOTS = tomllib.loads((OWN_DATA / "slots.toml").read_text(encoding="utf-8"))
_SLOT = re.compile(r"\{(\w+)\}")
_FILLS, _QUOTING_FILLS = 8, 30
# The scores that the writers of each kind of file did not label.
_UNLABELLED = {"identity": ("controversial", "harassment"), "personal": ("backseating", "doxing")}


def seed_terms() -> dict[str, str]:
    """The norm of each term that the lexicon starts from."""
    lines = (OWN_DATA / "lexicon.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return dict(line.split("\t") for line in lines)


def read_written(hateful: list[str], held_out: Iterable[str]) -> Iterator[Rows]:
    """One set of rows a kind of file. Lines close to a held-out text are dropped.

    :param hateful: short hateful sentences for the frames that quote one, beside our own.
    """
    random, terms = Random(0), seed_terms()
    slurs = [t for t, norm in terms.items() if norm == "discrimination" and f"{t}s" in terms and t != "nigga"]
    lines = [
        (path.stem.split("-")[0], *line.split("\t"))
        for path in sorted((OWN_DATA / "written").glob("*.tsv"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    own = [text for _, code, text in lines if code in ("H", "HT") and "{hate}" not in text and len(text) < 70]
    near = _Neighbours(held_out)
    for kind in sorted({kind for kind, _, _ in lines}):
        found: dict[str, tuple[str, bool]] = {}
        for _, code, template in (line for line in lines if line[0] == kind):
            for _ in range(_QUOTING_FILLS if "{hate}" in template else _FILLS):
                quote = random.choice(random.choice((own, hateful))).rstrip(".")
                found[_fill(template.replace("{hate}", quote), slurs, random)] = (
                    code,
                    kind == "dev" or digest(template) % 12 == 0,
                )
        texts = [text for text in found if text not in near]
        rows = Rows.unlabelled(texts, f"written:{kind}", [found[text][1] for text in texts])
        for score, values in decode([found[text][0] for text in texts]).items():
            if score not in _UNLABELLED.get(kind, ()):
                rows.label(score, values)
        yield rows


def _fill(template: str, slurs: list[str], random: Random) -> str:
    groups, member, adjective = random.choice(SLOTS["identities"])
    noun, slur = random.choice(SLOTS["insults"]), random.choice(slurs)
    values = {name: random.choice(SLOTS[name]) for name in ("others", "things", "bad", "name", "hero")} | {
        "groups": groups, "member": member, "adj": adjective, "slur": slur, "slurs": f"{slur}s",
        "insult": f"a {noun}", "noun": noun, "nouns": f"{noun}s",
    }  # fmt: skip
    if not _SLOT.search(template):
        return template
    text = _SLOT.sub(lambda slot: values[slot[1].lower()], template)
    return re.sub(r"\b([Aa])n? (?=(\w))", lambda m: m[1] + ("n " if m[2].lower() in "aeio" else " "), text)


class _Neighbours:
    """Tells whether a text of three words or more repeats a held-out one, give or take a tenth."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list({self._normal(text) for text in texts if 8 < len(text) < 160})

    def __contains__(self, text: str) -> bool:
        normal = self._normal(text)
        return normal.count(" ") > 1 and bool(
            process.extractOne(normal, self._texts, scorer=fuzz.ratio, score_cutoff=90)
        )

    @staticmethod
    def _normal(text: str) -> str:
        return " ".join(WORD.findall(text.lower()))
