"""The `gru` backbone, with the settings of Chen et al. 2019: a recurrent network for each subspace."""

import copy
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor, nn

from comity.lexicon.lexicon import Lexicon
from comity.model.arrays import Floats, Indices, largest, sigmoid
from comity.model.encoder import Encoder
from comity.model.model import Heads, Part
from comity.training.backbones import Task
from comity.training.backbones.glove import read_glove
from comity.training.backbones.refit import encode_all, refit_screen
from comity.training.calibration import calibrate
from comity.training.export import Graph
from comity.training.fit_network import DEVICE, token_ids
from comity.training.network import Ids

_EMBEDDING, _HIDDEN, _RATE, _BATCH_SIZE, _MOST_EPOCHS = 300, 128, 0.001, 128, 10
_WINDOW, _OVERLAP = 256, 32
_SPECIAL = ["[UNK]", "[START]"]
_FEWEST_OF_A_CLASS = 5


class _Network(nn.Module):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors.clone(), freeze=False)  # type: ignore[no-untyped-call]
        self.gru = nn.GRU(vectors.shape[1], _HIDDEN, batch_first=True)
        self.head = nn.Linear(_HIDDEN, 1)
        for parameter in (*self.gru.parameters(), *self.head.parameters()):
            (nn.init.xavier_uniform_ if parameter.dim() == 2 else nn.init.zeros_)(parameter)

    def forward(self, texts: Sequence[Ids]) -> Tensor:
        lengths = np.array([len(text) for text in texts])
        ids = np.zeros((len(texts), lengths.max()), np.int64)
        ids[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(texts)
        states, _ = self.gru(self.words(torch.from_numpy(ids).to(DEVICE)))
        return self.head(states[np.arange(len(texts)), lengths - 1])[:, 0]


class Gru:
    def __init__(self, task: Task) -> None:
        self._task = task
        torch.manual_seed(task.seed)
        self._tokenizer, self._vectors = _vocabulary(task)
        self._train, self._validation = (
            token_ids(self._tokenizer, e.texts) for e in (task.train, task.validation)
        )
        self._screen = refit_screen(task)

    def fit(self, split: Lexicon) -> tuple[Part, Floats]:
        task = self._task
        in_train, in_validation = split.found_in(task.train.texts), split.found_in(task.validation.texts)
        networks, on_all = [], None
        for rows, held in ((~in_train, ~in_validation), (in_train, in_validation)):
            yes = task.train.positive[rows].sum()
            if min(yes, rows.sum() - yes) >= _FEWEST_OF_A_CLASS and held.any() and not rows.all():
                networks.append(self._fit_one(np.flatnonzero(rows), np.flatnonzero(held)))
            else:  # too little to learn from, so this subspace learns from every text
                on_all = on_all or self._fit_one(np.arange(len(rows)), np.arange(len(held)))
                networks.append(on_all)
        encoder = Encoder(_export(networks), self._tokenizer.to_str())
        weights, bias = np.zeros((2, 2 * _HIDDEN), np.float32), np.zeros(2, np.float32)
        for index, network in enumerate(networks):
            weights[index, index * _HIDDEN : (index + 1) * _HIDDEN] = _array(network.head.weight)
            bias[index] = _array(network.head.bias)[0]

        # The networks regress on the label. One rising map for both makes that a logit and keeps every rank.
        encoded = encode_all(encoder, task.validation.texts)
        other, explicit = (largest(encoded.features @ weights.T, encoded.firsts) + bias).T
        outputs = 6 * np.where(in_validation, explicit, other) - 3
        slope, shift = calibrate([outputs], task.validation.labels)
        slope = max(slope, 0.1)
        heads = Heads(
            split, 6 * slope * weights[..., None], (slope * (6 * bias - 3) + shift)[:, None], np.zeros((2, 1))
        )
        return Part((task.score,), self._screen, encoder, heads), sigmoid(slope * outputs + shift)

    def _fit_one(self, rows: Indices, held: Indices) -> _Network:
        """Train until the error on the subspace's validation texts stops falling."""
        task, random = self._task, np.random.default_rng(self._task.seed)
        torch.manual_seed(task.seed)
        network = _Network(self._vectors).to(DEVICE)
        optimiser = torch.optim.Adam(network.parameters(), _RATE, fused=True)
        labels, expected = (torch.tensor(e.labels, device=DEVICE) for e in (task.train, task.validation))
        best, lowest = network.state_dict(), float("inf")
        for epoch in range(task.epochs or _MOST_EPOCHS):
            epoch_batches = _batches(self._train, rows, random)
            for done, batch in enumerate(epoch_batches, 1):
                nn.functional.mse_loss(network([self._train[row] for row in batch]), labels[batch]).backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                optimiser.zero_grad()
                task.progress(f"Epoch {epoch + 1}", done, len(epoch_batches))
            with torch.no_grad():
                error = sum(
                    float(
                        (network([self._validation[row] for row in batch]) - expected[batch]).square().sum()
                    )
                    for batch in _batches(self._validation, held, random)
                )
            if error >= lowest:
                break
            best, lowest = copy.deepcopy(network.state_dict()), error
        network.load_state_dict(best)
        return network


def _batches(ids: Sequence[Ids], rows: Indices, random: np.random.Generator) -> list[Indices]:
    """Random batches of texts of roughly one length, which spares most of the padding."""
    lengths = np.array([len(ids[row]) for row in rows]) * random.uniform(0.7, 1.3, len(rows))
    found = np.array_split(rows[np.argsort(lengths)], -(-len(rows) // _BATCH_SIZE))
    return [found[index] for index in random.permutation(len(found))]


def _vocabulary(task: Task) -> tuple[Tokenizer, Tensor]:
    """The words and their first vectors. Every other word shares the first, random one."""
    splitter = pre_tokenizers.Whitespace()
    counts = Counter(word for text in task.train.texts for word, _ in splitter.pre_tokenize_str(text.lower()))
    given = read_glove(task.embeddings, counts) if task.embeddings else {}
    words = _SPECIAL + (list(given) or [word for word, count in counts.most_common() if count > 1])
    vectors = nn.init.normal_(
        torch.empty(len(words), len(next(iter(given.values()))) if given else _EMBEDDING), std=0.1
    )
    if given:
        vectors[len(_SPECIAL) :] = torch.from_numpy(np.stack(list(given.values())))
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, _SPECIAL[0]))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), splitter
    tokenizer.post_processor = processors.TemplateProcessing(
        f"{_SPECIAL[1]} $A", special_tokens=[(_SPECIAL[1], 1)]
    )
    tokenizer.enable_truncation(_WINDOW, stride=_OVERLAP)
    return tokenizer, vectors


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy()


def _export(networks: Sequence[_Network]) -> bytes:
    """A graph whose features are the last states of both networks, side by side."""
    graph = Graph()
    by_step = graph.add("Transpose", "ids")
    states = []
    for index, network in enumerate(networks):
        # PyTorch orders the gates reset, update, new; ONNX wants update first.
        inputs, hidden, *biases = (
            _array(torch.cat([parameter.chunk(3)[gate] for gate in (1, 0, 2)]))[None]
            for parameter in network.gru.parameters()
        )
        _, last = graph.add_many(
            "GRU",
            graph.embed(f"words{index}", _array(network.words.weight), by_step),
            inputs,
            hidden,
            np.hstack(biases),
            outputs=["", f"last{index}"],
            hidden_size=_HIDDEN,
            linear_before_reset=1,
        )
        states.append(graph.add("Squeeze", last, [0]))
    graph.add("Concat", *states, axis=1, output="features")
    graph.add("Mul", graph.add("Cast", "ids", to=TensorProto.FLOAT), np.float32(0), output="salience")
    return graph.serialise(len(networks) * _HIDDEN)
