"""A BERT-style network in PyTorch, for teacher and student alike.

Short texts are packed side by side into rows of one width, so a batch can mix chat and comments at no cost.
The student trains with the int8 rounding that it will run with.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from comity.training.quantisation import WEIGHT_LEVELS, activation_grid

Ids = np.ndarray

_RENAMES = {
    r"^embeddings\.word_embeddings": "words",
    r"^embeddings\.LayerNorm": "norm",
    r"^encoder\.layer": "layers",
    r"attention\.output\.dense": "merge",
    r"attention\.output\.LayerNorm": "first_norm",
    r"intermediate\.dense": "expand",
    r"output\.dense": "contract",
    r"output\.LayerNorm": "second_norm",
}


@dataclass(frozen=True)
class Packed:
    """Rows of token ids. `owners` is the text that each token belongs to; padding belongs to `count`."""

    ids: Tensor
    positions: Tensor
    owners: Tensor
    count: int
    slots: np.ndarray  # where each token of the texts, in order, lies in the flattened rows


def pack(texts: Sequence[Ids], width: int, device: torch.device) -> Packed:
    """Start each row with the longest texts left and fill it up with the shortest."""
    lengths = np.array([len(text) for text in texts])
    order, sizes = np.argsort(lengths).tolist(), lengths.tolist()
    width = min(width, -(-max(sizes) // 16) * 16)
    places, low, high, rows = np.empty(len(texts), int), 0, len(texts) - 1, 0
    while low <= high:
        used = 0
        while low <= high and used + sizes[order[low]] <= width:
            if used + sizes[order[high]] <= width:
                text, high = order[high], high - 1
            else:
                text, low = order[low], low + 1
            places[text] = rows * width + used
            used += sizes[text]
        rows += 1
    within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    slots = np.repeat(places, lengths) + within
    flat = np.zeros((3, rows * width), np.int64)
    flat[2] = len(texts)
    flat[:, slots] = np.concatenate(texts), within, np.repeat(np.arange(len(texts)), lengths)
    ids, positions, owners = torch.from_numpy(flat).to(device, non_blocking=True).view(3, rows, width)
    return Packed(ids, positions, owners, len(texts), slots)


class RoundedLinear(nn.Linear):
    """A linear layer that, once it has a range, rounds its input as the exported graph does."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.range: tuple[float, float] | None = None
        self.round_weights = False

    def forward(self, input: Tensor) -> Tensor:
        weight: Tensor = self.weight
        if self.range:
            input = torch.fake_quantize_per_tensor_affine(
                input.float(), *activation_grid(*self.range), 0, 255
            )
        if self.round_weights:
            step = weight.detach().abs().amax(dim=1, keepdim=True) / WEIGHT_LEVELS
            weight = weight + ((weight / step).round() * step - weight).detach()
        return functional.linear(input, weight, self.bias)


class Layer(nn.Module):
    def __init__(self, size: int, attended: int, inner: int, head_size: int, dropout: float) -> None:
        super().__init__()
        self.head_size = head_size
        self.attend = RoundedLinear(size, 3 * attended)
        self.merge = RoundedLinear(attended, size)
        self.expand = RoundedLinear(size, inner)
        self.contract = RoundedLinear(inner, size)
        self.first_norm, self.second_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        query, key, value = self.attend(states).unflatten(2, (3, -1, self.head_size)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, visible)
        merged = self.merge(attended.transpose(1, 2).flatten(2))
        states = self.first_norm(states + self.dropout(merged))
        return self.second_norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))


class Network(nn.Module):
    """Token states, pooled by mean and by maximum, under one linear head for the text and one for tokens."""

    def __init__(self, state: Mapping[str, Tensor], heads: int, outputs: int, dropout: float = 0.1) -> None:
        """Build the network that `state` describes and load it. Weights that it lacks start afresh.

        :param heads: how many attention heads a layer has unless it was pruned.
        """
        super().__init__()
        self.heads, size = heads, state["words.weight"].shape[1]
        depth = sum(name.endswith("expand.weight") for name in state)
        self.words = nn.Embedding(*state["words.weight"].shape)
        self.positions = nn.Embedding(*state["positions.weight"].shape)
        self.norm = nn.LayerNorm(size)
        self.layers = nn.ModuleList()
        for layer in map("layers.{}".format, range(depth)):
            merge, inner = state.get(f"{layer}.merge.weight"), len(state[f"{layer}.expand.weight"])
            attended = size if merge is None else merge.shape[1]
            self.layers.append(Layer(size, attended, inner, size // heads, dropout))
        self.head, self.salience = nn.Linear(2 * size, outputs), nn.Linear(size, 1)
        nn.init.zeros_(self.head.weight)
        nn.init.constant_(self.head.bias, -3)
        self.load_state_dict({name: state.get(name, own) for name, own in self.state_dict().items()})
        for name, linear in self.rounded().items():
            if f"{name}.range" in state:
                low, high = state[f"{name}.range"].tolist()
                linear.range = low, high

    def rounded(self) -> dict[str, RoundedLinear]:
        return {name: module for name, module in self.named_modules() if isinstance(module, RoundedLinear)}

    def round_weights(self) -> None:
        """From now on, each layer that rounds its input rounds its weights too."""
        for linear in self.rounded().values():
            linear.round_weights = linear.range is not None

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights and ranges, in the form that the constructor and the exporter read."""
        ranges = {
            f"{name}.range": np.array(layer.range) for name, layer in self.rounded().items() if layer.range
        }
        return {name: value.cpu().numpy() for name, value in self.state_dict().items()} | ranges

    def forward(self, batch: Packed) -> tuple[Tensor, Tensor]:
        """The logits of each text and the salience logit of each slot."""
        states = self.norm(self.words(batch.ids) + self.positions(batch.positions))
        visible = (batch.owners[:, :, None] == batch.owners[:, None, :])[:, None]
        for layer in self.layers:
            states = layer(states, visible)
        tokens = states.flatten(0, 1).float()
        owners = batch.owners.reshape(-1, 1).expand_as(tokens)
        empty = tokens.new_zeros(batch.count + 1, tokens.shape[1])
        pooled = [
            empty.scatter_reduce(0, owners, tokens, how, include_self=False) for how in ("mean", "amax")
        ]
        with torch.autocast(tokens.device.type, enabled=False):
            return self.head(torch.cat(pooled, dim=1)[:-1]), self.salience(tokens)[:, 0]


def from_bert(state: Mapping[str, Tensor], first_position: int = 0) -> dict[str, Tensor]:
    """Rename the weights of a Hugging Face BERT or RoBERTa encoder. RoBERTa's positions start at 2."""
    renamed = {}
    for name, value in state.items():
        for old, new in _RENAMES.items():
            name = re.sub(old, new, name)
        renamed[name] = value.float()
    for name in [name for name in renamed if ".attention.self.query." in name]:
        parts = [renamed[name.replace("query", part)] for part in ("query", "key", "value")]
        renamed[name.replace("attention.self.query", "attend")] = torch.cat(parts)
    positions = renamed["embeddings.position_embeddings.weight"][first_position:]
    renamed["positions.weight"] = positions + renamed["embeddings.token_type_embeddings.weight"][0]
    return renamed
