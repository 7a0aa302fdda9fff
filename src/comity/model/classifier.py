"""The chat classifier that a channel's moderators taught: an encoder, and a head for each thing it tells."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby

import numpy as np
from tokenizers import Tokenizer

from comity.model.arrays import Floats
from comity.model.encoder import CORES, TOKENS_A_RUN, Encoder
from comity.model.inputs import Input, Inputs

Fold = Callable[[Sequence[str]], list[str]]
Ids = tuple[int, ...]


class Joiner:
    """Turns an input into at most `tokens` ids, with the separators that the tokenizer puts in a pair."""

    def __init__(self, tokenizer: str, tokens: int) -> None:
        self._tokenizer, self._tokens = Tokenizer.from_str(tokenizer), tokens
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # so a typed "[SEP]" is split like any word
        pair = self._tokenizer.encode("a", "b")
        first, second = ([at for at, part in enumerate(pair.sequence_ids) if part == n] for n in (0, 1))
        self._start, self._end = pair.ids[: first[0]], pair.ids[second[-1] + 1 :]
        self.separator = pair.ids[first[-1] + 1 : second[0]]
        self._reserved = {*self._start, *self.separator, *self._end}

    def ids(self, inputs: Sequence[Input], fold: Fold) -> list[Ids]:
        texts = list(dict.fromkeys(text for one in inputs for text in (one.text, *chain(*one.extras))))
        encodings = self._tokenizer.encode_batch_fast(
            [f" {text}" if text else "" for text in fold(texts)], add_special_tokens=False
        )
        # A SentencePiece vocabulary holds its separator as an ordinary piece too.
        found = ([token for token in one.ids if token not in self._reserved] for one in encodings)
        by_text = dict(zip(texts, found, strict=True))
        return [self._joined(one, by_text) for one in inputs]

    def _joined(self, one: Input, ids: dict[str, list[int]]) -> Ids:
        """The text may take half of the room, or more if it is free. Then the longest messages are cut."""
        room = self._tokens - len(self._start + self._end) - len(self.separator) * len(one.extras)
        lengths = sorted(len(ids[text]) for text in chain(*one.extras))
        text = ids[one.text][: max(room // 2, room - sum(lengths))]
        room -= len(text)
        longest, extras = _longest(lengths, room), list[list[int]]()
        for extra in reversed(one.extras):
            extras.insert(0, [token for said in extra for token in ids[said][:longest]][:room])
            room -= len(extras[0])
        first, *others = [text, *extras] if one.text_first else [*extras, text]
        return (*self._start, *first, *chain(*(self.separator + part for part in others)), *self._end)


def _longest(lengths: list[int], room: int) -> int | None:
    """The length to cut ascending `lengths` to, so that they share `room`."""
    for done, length in enumerate(lengths):
        if length * (len(lengths) - done) > room:
            return max(room // (len(lengths) - done), 1)
        room -= length
    return None


@dataclass(frozen=True)
class InputEncoder:
    """:param alone: whether the features of the text alone stand beside those of the whole input. A frozen
    encoder needs that, as its pooling drowns a short text in a long context.
    """

    encoder: Encoder
    tokens: int
    alone: bool = False

    @cached_property
    def joiner(self) -> Joiner:
        return Joiner(self.encoder.tokenizer, self.tokens)

    def features(self, inputs: Sequence[Input], fold: Fold) -> Floats:
        self.encoder.load()
        views = [inputs, [Input(one.text) for one in inputs]] if self.alone else [inputs]
        ids = [self.joiner.ids(view, fold) for view in views]
        found = self.run(set(chain(*ids)))
        return np.hstack([np.array([found[row] for row in view]) for view in ids])

    def run(self, ids: set[Ids]) -> dict[Ids, Floats]:
        """As in `Encoder`, a row runs only beside others of its length."""
        session, runs = self.encoder.load()[0], []
        for length, group in groupby(sorted(ids, key=len), len):
            alike, size = list(group), max(TOKENS_A_RUN // length, 1)
            runs += [alike[start : start + size] for start in range(0, len(alike), size)]

        def features(rows: list[Ids]) -> Floats:
            return session.run(["features"], {"ids": np.array(rows, np.int64)})[0]

        with ThreadPoolExecutor(CORES) as pool:
            found = pool.map(features, runs) if len(runs) > 2 else map(features, runs)
            return dict(zip(chain(*runs), chain(*found), strict=True))


@dataclass(frozen=True, eq=False)
class Classifier:
    """:param names: "all", which is whether a message gets removed, and then any groups of norms.
    :param weights: a column for each name. The last row is the bias.
    :param blend: the risk's logit is these times the risk model's logit, that of "all", and one.
    """

    inputs: Inputs
    reader: InputEncoder
    names: tuple[str, ...]
    weights: Floats
    blend: tuple[float, ...] = (1.0, 0.0, 0.0)

    @property
    def score_names(self) -> tuple[str, ...]:
        """What a chat verdict calls its scores."""
        return tuple(f"learned_{name}" for name in self.names)

    def logits(self, inputs: Sequence[Input], fold: Fold) -> Floats:
        """One row an input, one column a name."""
        return self.reader.features(inputs, fold) @ self.weights[:-1] + self.weights[-1]

    def blended(self, risk_logits: Floats, own_logits: Floats) -> Floats:
        return self.blend[0] * risk_logits + self.blend[1] * own_logits[:, 0] + self.blend[2]
