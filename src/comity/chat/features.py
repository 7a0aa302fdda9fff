"""The numbers from which risk is predicted. A stored risk model refers to them by name."""

from operator import attrgetter, itemgetter

from comity.chat.shape import Shape
from comity.chat.window import Line
from comity.rules.norms import SCORES

_COUNTS = (
    "length", "prose", "words", "emotes", "capitals", "symbols", "repeated", "commonest", "stretch",
    "drawing", "stacked", "unusual",
)  # fmt: skip
_counts, _scores = attrgetter(*_COUNTS), itemgetter(*SCORES)
#: What the message alone shows.
TEXT = (*SCORES, *_COUNTS, "capital_share", "symbol_share", "novelty", "mentions", "advert", "foreign")
#: What the chat around it shows.
CHAT = (
    "privileged", "subscriber", "met", "own_recent", "own_repeats", "wave", "meme",
    "pile_on", "sore",
)  # fmt: skip
#: What the moderators' earlier removals in the channel show.
PRECEDENT = (
    "text_removed", "size_removed", "kind_removed", "sized_kind_removed", "word_removed",
    "sized_word_removed", "words_removed", "author_removed", "copies_removed",
)  # fmt: skip
FEATURES = (*TEXT, *CHAT, *PRECEDENT)

_PRIVILEGED = frozenset(("broadcaster", "moderator", "staff", "bot", "vip"))


def of_text(shape: Shape, scores: dict[str, float], advert: bool, foreign: bool) -> list[float]:
    return [
        *_scores(scores),
        *_counts(shape),
        shape.capitals / (shape.letters + 1),
        shape.symbols / (shape.prose + 1),
        len(shape.skeleton) / (shape.length + 1),
        shape.mentions,
        advert,
        foreign,
    ]


def of_chat(line: Line, own: int, repeats: float, wave: bool, others: int, sore: bool) -> list[float]:
    """
    :param own: how many recent messages the author has sent.
    :param others: how many others have just attacked the person whom this message attacks.
    """
    roles, copies = line.roles, line.copies
    return [
        not _PRIVILEGED.isdisjoint(roles),
        "subscriber" in roles,
        line.met,
        own,
        repeats,
        wave,
        0 if others or line.flagged else len(copies.authors) - 1,
        others,
        sore,
    ]
