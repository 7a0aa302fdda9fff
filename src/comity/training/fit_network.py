"""Training a `Network` and scoring with it, on a GPU when there is one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from comity.model.arrays import Floats, Indices
from comity.text.batch import batches
from comity.training.network import Ids, Network, pack
from comity.training.watching import watching

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# On other processors bfloat16 is emulated, and far slower than float32.
_BFLOAT16 = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
# cuDNN's attention plans anew for every batch shape, and a run with it ended in NaN.
torch.backends.cuda.enable_cudnn_sdp(False)
# The share of the steps, at the end, in which the weights are rounded too.
_ROUNDED_SHARE = 0.15


@dataclass
class Lessons:
    """Token ids with a target and a weight for each output. `marks` says of some texts which tokens abuse."""

    ids: Sequence[Ids]
    targets: Floats
    weights: Floats
    marks: dict[int, Floats] = field(default_factory=dict)


def token_ids(tokenizer: Tokenizer, folded: Sequence[str]) -> list[Ids]:
    """The ids of each text's first window."""
    return [
        np.array(found.ids, np.int32)
        for batch in batches(folded)
        for found in tokenizer.encode_batch_fast(batch)
    ]


def _autocast() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_BFLOAT16)


def fit_network(
    network: Network,
    lessons: Lessons,
    order: Indices,
    *,
    rate: float,
    batch_size: int,
    on_step: Callable[[int, int], None],
) -> None:
    """Run AdamW over the lessons in the given order, warming up and then cooling down to zero."""
    network.to(DEVICE).train()
    steps = -(-len(order) // batch_size)
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), 1e-6, fused=True)
    targets, weights = (
        torch.tensor(a, dtype=torch.float32, device=DEVICE) for a in (lessons.targets, lessons.weights)
    )
    for step, batch in enumerate(np.array_split(order, steps)):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (0.05 * steps), (steps - step) / steps)
        if step == int(steps * (1 - _ROUNDED_SHARE)):
            network.round_weights()
        texts = [lessons.ids[index] for index in batch]
        packed = pack(texts, len(network.positions.weight), DEVICE)
        rows = torch.from_numpy(batch).to(DEVICE, non_blocking=True)
        with _autocast():
            logits, salience = network(packed)
        loss = functional.binary_cross_entropy_with_logits(
            logits, targets[rows], weights[rows], reduction="sum"
        )
        if marked := [place for place, index in enumerate(batch.tolist()) if index in lessons.marks]:
            starts = np.cumsum([0] + [len(text) for text in texts])
            slots = np.concatenate([packed.slots[starts[place] : starts[place + 1]] for place in marked])
            marks = np.concatenate([lessons.marks[batch[place]] for place in marked])
            chosen, wanted = (
                torch.from_numpy(array).to(DEVICE, non_blocking=True) for array in (slots, marks)
            )
            loss += 0.15 * functional.binary_cross_entropy_with_logits(
                salience[chosen], wanted, reduction="sum"
            )
        (loss / len(batch)).backward()  # type: ignore[no-untyped-call]
        if torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
            optimiser.step()
        optimiser.zero_grad()
        on_step(step + 1, steps)
    network.eval()


@torch.no_grad()
def predict(network: Network, ids: Sequence[Ids], tokens_a_batch: int = 65_536) -> Floats:
    """The logits of each text."""
    training = network.training
    network.to(DEVICE).eval()
    lengths = np.array([len(text) for text in ids])
    order = np.argsort(lengths)
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // tokens_a_batch)) + 1
    parts = []
    with _autocast():
        for batch in np.split(order, cuts):
            parts.append(
                network(pack([ids[index] for index in batch], len(network.positions.weight), DEVICE))[0]
            )
    network.train(training)
    return torch.cat(parts).cpu().numpy()[np.argsort(order)]


def set_ranges(network: Network, sample: Sequence[Ids]) -> None:
    """Fix each linear layer's input range on a sample. The network then learns to stay inside it."""
    with watching(network, network.rounded()) as seen:
        predict(network, sample, tokens_a_batch=10**9)
    for name, layer in network.rounded().items():
        low, high = np.quantile(seen[name].input.float().cpu().numpy(), [1e-4, 1 - 1e-4]).tolist()
        layer.range = 1.2 * min(low, 0), 1.2 * high
