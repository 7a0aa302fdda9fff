"""Finding the terms that a community's moderators keep removing."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Row

from comity.chat.copies import CopyIndex
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term, spelling
from comity.model.model import Model
from comity.model.scorer import Scorer
from comity.review.learning.general import general_set
from comity.review.learning.lessons import Lesson
from comity.text.fold import Folder
from comity.text.likeness import within_slips
from comity.training.mine import adapted
from comity.training.mining import FEWEST_TEXTS, Miner, identity_terms

FEWEST_AUTHORS = 3
# However many near-copies of a text were removed, they count as this many.
_MOST_COPIES = 3
_SHOUTED = re.compile(r"\b[A-Z\d]{2,}\b")
_MENTION = re.compile(r"@(\w+)")


class _Removed(NamedTuple):
    lesson: Lesson
    folded: str
    copies: object


def mine(
    base: Model, settled: Lexicon, lessons: Sequence[Lesson], chat: Sequence[Row[Any]], names: Iterable[str]
) -> list[tuple[Term, list[Lesson]]]:
    """Terms with the removals that hold them, the best first.

    :param settled: the terms that have been decided on.
    :param names: words to pass over, beside those that name a chatter or an emote.
    """
    abusive = [lesson for lesson in lessons if lesson.abusive]
    if len({lesson.author for lesson in abusive}) < FEWEST_AUTHORS:
        return []
    known = base.lexicon.plus(settled.only("active")).only("active")
    folder = _folder(base, known, [lesson.text for lesson in abusive])
    index, counted, removed, texts = CopyIndex(), Counter[object](), [], list[str]()
    for lesson, folded in zip(abusive, _calm(folder, (lesson.text for lesson in abusive)), strict=True):
        removed.append(_Removed(lesson, folded, copies := index.add(spelling(folded), lesson.author)))
        texts += [folded] * min(lesson.size, _MOST_COPIES - counted[copies])
        counted[copies] += lesson.size
    # The general lines give a site that sends only its removals something to compare them with.
    others = [lesson.text for lesson in lessons if lesson.approved] + [row.text for row in chat]
    harmless = dict.fromkeys(_calm(folder, others + [t for t, norms in general_set().items() if not norms]))
    labels = np.repeat(np.array([1, 0], np.float32), [len(texts), len(harmless)])
    texts += harmless
    taken = {term.term for term in settled} | _names(lessons, chat, names)
    found = Miner(texts, labels).propose(Scorer(adapted(base, texts, labels), "full"), known, taken)
    return list(_backed([term for term in found if _is_free(term, taken)], removed, known, base.vocabulary))


def _folder(base: Model, known: Lexicon, removed: Sequence[str]) -> Folder:
    """Folding sees through disguises of known words alone, so it is told the new words that recur."""
    counts = Counter(word for text in removed for word in set(spelling(text).split()))
    new = (word for word, count in counts.items() if count > 1 and word.isalpha() and 3 < len(word) < 40)
    return base.folder([*known, *(Term(word) for word in new if word not in base.vocabulary)])


def _calm(folder: Folder, texts: Iterable[str]) -> list[str]:
    """The miner takes a word with capitals for a name, but chat also shouts."""
    return [_SHOUTED.sub(lambda word: word[0].lower(), text) for text in folder.fold_many(list(texts))]


def _names(lessons: Sequence[Lesson], chat: Sequence[Row[Any]], more: Iterable[str]) -> set[str]:
    """A victim's name keeps close company with abuse."""
    authors = {*(lesson.name for lesson in lessons), *(row.author for row in chat)}
    emotes = {emote for row in chat for emote in row.emotes or ()}
    mentioned = {name for lesson in lessons for name in _MENTION.findall(lesson.text)}
    return set(map(spelling, {*authors, *emotes, *mentioned, *more}))


def _is_free(term: Term, taken: Collection[str]) -> bool:
    """Neither a phrase around a settled word nor a misspelt name for a group of people."""
    return not any(
        word in taken or (len(word) > 5 and any(within_slips(word, name, 1) for name in identity_terms()))
        for word in term.term.split()
    )


def _backed(
    found: list[Term], removed: Sequence[_Removed], known: Lexicon, ordinary: Container[str]
) -> Iterator[tuple[Term, list[Lesson]]]:
    """Several authors must have used a term in several ways.

    An ordinary word may merely stand beside the insult, so it counts only where no other term does.
    """
    texts = [one.folded for one in removed]
    explained, plain = known.found_in(texts), {t for t in found if all(w in ordinary for w in t.term.split())}
    for term in sorted(found, key=plain.__contains__):
        holds = Lexicon([term]).found_in(texts)
        own = list(compress(removed, holds & ~explained if term in plain else holds))
        authors, wordings = {one.lesson.author for one in own}, {one.copies for one in own}
        if len(authors) >= FEWEST_AUTHORS and len(wordings) >= FEWEST_TEXTS:
            explained |= holds
            yield term, [one.lesson for one in compress(removed, holds)]
