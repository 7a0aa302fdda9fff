"""Removing the attention heads and neurons that a network's scores need least.

This is Optimal Brain Surgeon (Hassibi and Stork 1992) on whole units: a unit goes cheaply if the scores
hardly depend on it, or if the units that stay can stand in for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional

from comity.training.network import Network, Packed
from comity.training.watching import watching

# Neurons go in groups, which the int8 kernels like. A head takes about as long to run as five groups.
_GROUP, _GROUPS_A_HEAD = 16, 5.2
_RIDGE = 1e-3


@dataclass(frozen=True)
class Sample:
    """A batch, and for its logits, how much the loss suffers from an error in each."""

    batch: Packed
    stakes: Callable[[Tensor], Tensor]


def pruned(network: Network, samples: Sequence[Sample], share: float) -> Network:
    """A copy whose layers take about this share of the time. It has no int8 ranges."""
    names = [f"layers.{at}.{name}" for at in range(len(network.layers)) for name in ("merge", "contract")]
    units = []
    for name, (inputs, gradients) in _moments(network, names, samples).items():
        size, cost = (network.layers[0].head_size, _GROUPS_A_HEAD) if "merge" in name else (1, 1)
        removals = _removals(network.get_submodule(name).weight, inputs, gradients, size)
        # A unit can go only after those before it, and the last one stays.
        harms = [*accumulate((harm for _, harm in removals[:-1]), max), torch.inf]
        units += [(harm / cost, cost, name, own) for harm, (own, _) in zip(harms, removals, strict=True)]
    kept, left = {name: [] for name in names}, share * sum(cost for _, cost, _, _ in units)
    for worth, cost, name, columns in sorted(units, key=lambda unit: unit[0])[::-1]:
        if left > 0 or worth == torch.inf:
            kept[name] += columns
            left -= cost

    smaller = _cut(network, kept)
    for name in names:
        _refit(smaller, network, name, [sample.batch for sample in samples])
    return smaller


def _with_ones(tokens: Tensor) -> Tensor:
    return functional.pad(tokens, (0, 1), value=1.0)


def _steadied(moments: Tensor) -> Tensor:
    return (moments + torch.eye(len(moments)) * _RIDGE * moments.diag()[:-1].mean()).double()


def _moments(network: Network, names: list[str], samples: Sequence[Sample]) -> dict[str, list[Tensor]]:
    """For each linear layer, the second moments of its inputs and of the loss's gradient at its outputs."""
    sums = {name: [0, 0, 0] for name in names}
    for sample in samples:
        with watching(network, names) as seen:
            logits, slots = network(sample.batch)[0], sample.batch.slots
        noise = torch.randn_like(logits).sign() * sample.stakes(logits.detach()).sqrt()
        found = torch.autograd.grad((logits * noise).sum(), [seen[name].output for name in names])
        for name, gradients in zip(names, found, strict=True):
            tokens, owners = gradients.flatten(0, 1)[slots], sample.batch.owners.flatten()[slots]
            texts = tokens.new_zeros(len(logits), tokens.shape[1]).index_add(0, owners, tokens)
            inputs, weights = _with_ones(seen[name].input.detach().flatten(0, 1)[slots]), tokens.norm(dim=1)
            # The errors in one text's tokens are partly alike, so they add up.
            terms = (
                (inputs.T * weights) @ inputs,
                weights.sum(),
                0.7 * tokens.T @ tokens + 0.3 * texts.T @ texts,
            )
            sums[name] = [total + term for total, term in zip(sums[name], terms, strict=True)]
    return {name: [inputs / weight, gradients] for name, (inputs, weight, gradients) in sums.items()}


@torch.no_grad()
def _removals(weight: Tensor, inputs: Tensor, gradients: Tensor, size: int) -> list[tuple[list[int], float]]:
    """Each unit's columns and the harm of removing it, in the order in which they best go."""
    inverse = torch.linalg.inv(_steadied(inputs))[:-1, :-1]
    values, axes = torch.linalg.eigh(gradients.double())
    weight = (axes * values.clamp(min=0).sqrt()).T @ weight.double()

    def harms(units: Tensor) -> Tensor:
        own = weight[:, units].permute(1, 2, 0)
        return (own * torch.linalg.solve(inverse[units[:, :, None], units[:, None]], own)).sum(dim=(1, 2))

    left, removals, at_once = torch.arange(len(inverse)).view(-1, size), [], _GROUP if size == 1 else 1
    while len(left):
        left = left[harms(left).argsort()]
        columns, left = left[:at_once].flatten(), left[at_once:]
        removals.append((columns.tolist(), harms(columns[None]).item()))
        step = torch.linalg.solve(inverse[columns][:, columns], inverse[columns])
        weight, inverse = weight - weight[:, columns] @ step, inverse - inverse[:, columns] @ step
    return removals


def _cut(network: Network, kept: dict[str, list[int]]) -> Network:
    state = network.state_dict()
    for name, columns in kept.items():
        rows = torch.tensor(sorted(columns))
        width, state[f"{name}.weight"] = state[f"{name}.weight"].shape[1], state[f"{name}.weight"][:, rows]
        feeder = name.replace("merge", "attend").replace("contract", "expand")
        for key in (f"{feeder}.weight", f"{feeder}.bias"):
            state[key] = state[key].unflatten(0, (-1, width))[:, rows].flatten(0, 1)
    return Network(state, network.heads, network.head.out_features, dropout=0).eval()


@torch.no_grad()
def _refit(smaller: Network, whole: Network, name: str, batches: Sequence[Packed]) -> None:
    """Least squares, so that the next norm gets what it gets in the whole network, earlier errors undone."""
    norm = name.replace("merge", "first_norm").replace("contract", "second_norm")
    moments = products = 0
    for batch in batches:
        with watching(smaller, [name, norm]) as found, watching(whole, [norm]) as wanted:
            smaller(batch), whole(batch)
        targets = wanted[norm].input - found[norm].input + found[name].output
        inputs, owners = _with_ones(found[name].input.flatten(0, 1)[batch.slots]), batch.owners.flatten()
        weighted = inputs.T / owners.bincount()[owners[batch.slots]].sqrt()
        moments, products = (
            moments + weighted @ inputs,
            products + weighted @ targets.flatten(0, 1)[batch.slots],
        )
    solved, linear = (
        torch.linalg.solve(_steadied(moments), products.double()).float(),
        smaller.get_submodule(name),
    )
    linear.weight, linear.bias = nn.Parameter(solved[:-1].T.contiguous()), nn.Parameter(solved[-1])
