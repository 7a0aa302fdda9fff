"""Pruning a network, and running and training what is left."""

import numpy as np
import pytest
import torch
from samples import comments, small_network

from comity.model import folder
from comity.model.encoder import Encoder
from comity.training.export import export, recover
from comity.training.fit_network import predict, set_ranges, token_ids
from comity.training.network import Network, pack
from recipe.surgery import Sample, pruned

TEXTS = [text for text, _ in comments()][:120]


@pytest.fixture
def encoder():
    return folder.load().parts[0].encoder


@pytest.fixture
def ids(encoder):
    return token_ids(encoder.load()[1], TEXTS)


@pytest.fixture
def wasteful(encoder):
    """In each layer, the second attention head is ignored and half of the neurons repeat the others."""
    state = small_network(encoder.load()[1]).state_dict()
    state["head.weight"].normal_()
    for layer in ("layers.0", "layers.1"):
        state[f"{layer}.merge.weight"][:, 16:] = 0
        state[f"{layer}.expand.weight"] *= 4
        for rows in (state[f"{layer}.expand.weight"], state[f"{layer}.expand.bias"]):
            rows[32:] = rows[:32]
    return Network(state, heads=2, outputs=1).eval()


def prune(network, ids, share):
    return pruned(network, [Sample(pack(ids, 128, torch.device("cpu")), torch.ones_like)], share).cpu()


def test_units_that_add_nothing_go_first(wasteful, ids):
    smaller = prune(wasteful, ids[:90], 0.6)
    assert [layer.merge.in_features for layer in smaller.layers] == [16, 16]
    assert all(layer.expand.out_features >= 32 for layer in smaller.layers)
    whole, rest = predict(wasteful, ids[90:]), predict(smaller, ids[90:])
    assert np.abs(whole - rest).mean() < 0.1 * whole.std()


def test_every_layer_keeps_a_head_and_some_neurons(wasteful, ids):
    layers = prune(wasteful, ids, 0).layers
    assert [(layer.merge.in_features, layer.expand.out_features) for layer in layers] == [(16, 16)] * 2


def test_a_pruned_network_is_exported_and_read_back(wasteful, ids, encoder):
    smaller = prune(wasteful, ids, 0.6)
    set_ranges(smaller, ids)
    graph, head = export(smaller.arrays(), smaller.heads), smaller.arrays()["head.weight"]
    found = Encoder(graph, encoder.tokenizer).encode(TEXTS).features @ head.T + smaller.head.bias.item()
    assert np.corrcoef(found[:, 0], predict(smaller, ids)[:, 0])[0, 1] > 0.99
    assert recover(graph)[1] == 2
