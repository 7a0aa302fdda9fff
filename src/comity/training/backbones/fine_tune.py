"""The `encoder` backbone: fine-tune the shipped encoder once, then fit each round's heads on it."""

import numpy as np
import torch

from comity.model.arrays import Floats
from comity.model.encoder import Encoder
from comity.training.backbones import Task
from comity.training.backbones.refit import Refit, encoder_and_head, row_weights
from comity.training.export import export, recover
from comity.training.fit_network import Lessons, fit_network, token_ids
from comity.training.network import Network

_EPOCHS, _RATE, _BATCH_SIZE = 2, 1e-4, 64


class FineTune(Refit):
    def _start(self, task: Task) -> tuple[Encoder, Floats]:
        if task.resumed:
            return encoder_and_head(task.resumed)
        encoder, head = super()._start(task)
        arrays, attention_heads = recover(encoder.graph)
        arrays |= {"head.weight": head[None, :-1], "head.bias": head[-1:]}
        torch.manual_seed(task.seed)
        network = Network({name: torch.tensor(array) for name, array in arrays.items()}, attention_heads, 1)
        train, random = task.train, np.random.default_rng(task.seed)
        fit_network(
            network,
            Lessons(
                token_ids(encoder.load()[1], train.texts), train.labels[:, None], row_weights(train)[:, None]
            ),
            np.concatenate([random.permutation(len(train)) for _ in range(task.epochs or _EPOCHS)]),
            rate=_RATE,
            batch_size=_BATCH_SIZE,
            on_step=lambda step, steps: task.progress("Fine-tuning", step, steps),
        )
        arrays = network.arrays()
        tuned = Encoder(export(arrays, attention_heads), encoder.tokenizer)
        return tuned, np.append(arrays["head.weight"], arrays["head.bias"])
