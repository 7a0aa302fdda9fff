"""The `encoder` backbone: fine-tune the shipped encoder once, then fit each round's heads on it."""

from dataclasses import replace

import numpy as np
import torch

from comity.files import replacing
from comity.model.arrays import Floats
from comity.model.encoder import Encoder
from comity.training.backbones import Task
from comity.training.backbones.refit import Refit, row_weights
from comity.training.export import export, recover
from comity.training.fit_network import Lessons, fit_network, token_ids
from comity.training.network import Network

_EPOCHS, _RATE, _BATCH_SIZE = 2, 1e-4, 64


class FineTune(Refit):
    def _start(self, task: Task) -> tuple[Encoder, Floats]:
        # A part that `gru` made has no transformer to tune.
        transformers = tuple(part for part in task.base.parts if b"MultiHeadAttention" in part.encoder.graph)
        encoder, head = super()._start(replace(task, base=replace(task.base, parts=transformers)))
        kept = task.keep / "tuned.npz" if task.keep else None
        if kept and kept.exists():
            with np.load(kept) as arrays:
                return Encoder(arrays["graph"].tobytes(), encoder.tokenizer), arrays["head"]
        graph, head = _tuned(encoder, head, task)
        if kept:
            with replacing(kept) as draft:
                np.savez(draft, graph=np.frombuffer(graph, np.uint8), head=head)
        return Encoder(graph, encoder.tokenizer), head


def _tuned(encoder: Encoder, head: Floats, task: Task) -> tuple[bytes, Floats]:
    """The graph and the head after training both on the task's labels."""
    arrays, attention_heads = recover(encoder.graph)
    arrays |= {"head.weight": head[None, :-1], "head.bias": head[-1:]}
    torch.manual_seed(task.seed)
    network = Network({name: torch.tensor(array) for name, array in arrays.items()}, attention_heads, 1)
    train, random = task.train, np.random.default_rng(task.seed)
    ids = token_ids(encoder.load()[1], train.texts)
    fit_network(
        network,
        Lessons(ids, train.labels[:, None], row_weights(train)[:, None]),
        np.concatenate([random.permutation(len(train)) for _ in range(task.epochs or _EPOCHS)]),
        rate=_RATE,
        batch_size=_BATCH_SIZE,
        on_step=lambda step, steps: task.progress("Fine-tuning", step, steps),
    )
    arrays = network.arrays()
    return export(arrays, attention_heads), np.append(arrays["head.weight"], arrays["head.bias"])
