"""The encoder: an ONNX graph from token ids to one feature vector for each window of a text.

Windows run only beside windows of the same length. With no padding and fixed quantisation scales, a text's
features do not depend on its batch.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from comity.errors import ModelError
from comity.model.arrays import Floats, Indices, Mask

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

TOKENS_A_RUN = 512
_CHARACTERS_WORTH_THREADS = 1000
# For a small graph, such as a scout's, and for a large one.
_TOKENS_WORTH_THREADS, _LARGE_GRAPH_BYTES = (1000, 160), 10_000_000
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# A scout shares its encoder's.
_tokenizer = lru_cache(4)(Tokenizer.from_str)


@dataclass(frozen=True)
class Encoded:
    """The windows of some texts. `firsts` is the index of each text's first window.

    `salience` says of each token how likely it is to be part of an abusive phrase.
    """

    windows: list[Encoding]
    firsts: Indices
    features: Floats
    salience: list[Floats]

    @property
    def sizes(self) -> Indices:
        """How many windows each text has."""
        return np.append(self.firsts[1:], len(self.features)) - self.firsts


class Encoder:
    """A graph and its tokenizer, whose truncation settings cut a text into overlapping windows."""

    tokens_a_run = TOKENS_A_RUN

    def __init__(self, graph: bytes, tokenizer: str) -> None:
        self.graph = graph
        self.tokenizer = tokenizer
        self._loading = Lock()
        self._loaded: tuple[Any, Tokenizer] | None = None
        self._width = 0
        self._two_threads: Any = None

    def load(self, hurry: bool = False) -> tuple[Any, Tokenizer]:
        """Start the runtime, which the screen alone has no use for. Later calls cost nothing.

        :param hurry: give lone runs two threads, which nearly halves their time and doubles the memory.
        """
        with self._loading:
            if self._loaded is None:
                try:
                    session, self._width = self._start()
                    self._loaded = session, _tokenizer(self.tokenizer)
                except Exception as error:  # neither library has a class of its own for a bad file
                    raise ModelError(
                        f"The model's encoder is damaged ({error}). Restore its folder."
                    ) from error
            if hurry and CORES > 1 and not self._two_threads:
                self._two_threads = self._start(2)[0]
            return self._loaded

    def _start(self, threads: int = 1) -> tuple[Any, int]:
        """A session, and how many features it gives."""
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False
        # The graph is fused already, and the runtime's own fusion of layer norms is a third slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(self.graph, options, ["CPUExecutionProvider"])
        return session, session.get_outputs()[0].shape[1]

    def encode(
        self,
        folded: Sequence[str],
        *,
        offsets: bool = False,
        tokens: Sequence[Encoding] = (),
        only: Mask | None = None,
        cores: int = CORES,
    ) -> Encoded:
        """:param tokens: each text's first window, if an encoder with this tokenizer has read the texts.
        :param only: the windows to run. The features of the others are zero.
        """
        session, tokenizer = self.load()
        windows: list[Encoding] = []
        firsts = []
        for encoding in tokens or _tokenize(tokenizer, folded, offsets):
            firsts.append(len(windows))
            windows += encoding, *encoding.overflowing

        by_length = defaultdict(list)
        for index in range(len(windows)) if only is None else np.flatnonzero(only).tolist():
            by_length[len(windows[index])].append(index)
        runs = []
        for length, indices in sorted(by_length.items(), reverse=True):
            size = max(self.tokens_a_run // length, 1)
            runs += [indices[start : start + size] for start in range(0, len(indices), size)]

        features = np.zeros((len(windows), self._width), np.float32)
        salience: list[Floats] = [features[:0, 0]] * len(windows)

        def run(indices: list[int]) -> None:
            ids = np.array([windows[index].ids for index in indices], np.int64)
            features[indices], found = session.run(None, {"ids": ids})
            if offsets:
                for index, row in zip(indices, found, strict=True):
                    salience[index] = row

        work = sum(length * len(at) for length, at in by_length.items())
        enough = _TOKENS_WORTH_THREADS[len(self.graph) > _LARGE_GRAPH_BYTES]
        if cores > 1 and len(runs) > 1 and work > enough:
            # Whole runs on separate threads use the cores better than threads inside one run.
            with ThreadPoolExecutor(min(cores, len(runs))) as pool:
                list(pool.map(run, runs))
        else:
            if cores > 1 and self._two_threads:
                session = self._two_threads
            list(map(run, runs))
        return Encoded(windows, np.array(firsts, np.intp), features, salience)


def _tokenize(tokenizer: Tokenizer, folded: Sequence[str], offsets: bool) -> list[Encoding]:
    if len(folded) == 1 or sum(map(len, folded)) < _CHARACTERS_WORTH_THREADS:
        return list(map(tokenizer.encode, folded))
    return (tokenizer.encode_batch if offsets else tokenizer.encode_batch_fast)(folded)
