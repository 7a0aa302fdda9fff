"""An encoder for work in the background: it remembers, and it keeps to one core."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from threading import Lock

import numpy as np

from comity.model.arrays import Floats
from comity.model.encoder import Encoded, Encoder
from comity.model.model import Model
from comity.text.batch import batches

_MOST_WINDOWS = 15_000
_BATCH_CHARACTERS = 20_000


class _Remembering(Encoder):
    """It keeps the features of every window by digest, and gives no tokens."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder.graph, encoder.tokenizer)
        self._encoder, self._kept, self._windows = encoder, OrderedDict[bytes, Floats](), 0
        self._lock = Lock()

    def encode(self, folded: Sequence[str], **options: object) -> Encoded:
        with self._lock:
            found = self._windows_of(folded)
        return Encoded([], np.cumsum([0, *map(len, found[:-1])]), np.concatenate(found), [])

    def _windows_of(self, folded: Sequence[str]) -> list[Floats]:
        keys = {text: blake2b(text.encode(), digest_size=12).digest() for text in folded}
        new = sorted((text for text, key in keys.items() if key not in self._kept), key=len)
        for batch in batches(new, _BATCH_CHARACTERS):
            encoded = self._encoder.encode(batch, cores=1)
            self._windows += len(encoded.features)
            for text, windows in zip(batch, np.split(encoded.features, encoded.firsts[1:]), strict=True):
                self._kept[keys[text]] = windows.copy()
        found = [self._kept[keys[text]] for text in folded]
        for key in keys.values():
            self._kept.move_to_end(key)
        while self._windows > _MOST_WINDOWS:
            self._windows -= len(self._kept.popitem(last=False)[1])
        return found


_shared = lru_cache(4)(_Remembering)


def remembering(model: Model) -> Model:
    """The same model, which encodes a text only once."""
    return replace(model, parts=tuple(replace(part, encoder=_shared(part.encoder)) for part in model.parts))
