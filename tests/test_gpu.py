"""The encoder in PyTorch, which here runs on the CPU in place of a GPU."""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from comity import ComityError, Moderator
from comity.model import folder, gpu
from comity.model.devices import on_device
from comity.model.encoder import Encoder
from comity.training.export import Graph

with (Path(__file__).parents[1] / "examples" / "comments.csv").open(encoding="utf-8") as examples:
    TEXTS = [row["text"] for row in csv.DictReader(examples)][:40]
TEXTS += ["a long and quiet story " * 60, ""]


@pytest.fixture
def pretend_gpu(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(gpu, "usable_gpu", lambda: "cpu")


def test_pytorch_gives_the_scores_that_onnx_runtime_does(pretend_gpu):
    moved = Moderator(effort="full", device="cuda")
    assert isinstance(moved.model.parts[0].encoder.load()[0], gpu.Session)
    found, expected = moved.score(TEXTS), Moderator(effort="full").score(TEXTS)
    differences = np.abs([found[name] - expected[name] for name in expected])
    assert differences.max() < 0.05
    assert differences.mean() < 0.001
    assert [span.term for span in moved.check("you are an idiot").spans] == ["idiot"]


def test_every_tensor_stays_on_the_device():
    """The device meta refuses tensors from the CPU as a GPU does, but has no values to hand back."""
    session = gpu.Session(folder.load().parts[0].encoder.graph, "meta")
    with pytest.raises(NotImplementedError, match="Cannot copy out of meta tensor"):
        session.run(None, {"ids": np.ones((2, 5), np.int64)})


def test_an_encoder_of_another_kind_is_refused(pretend_gpu):
    graph, model = Graph(), folder.load()
    graph.add("GRU", "ids")
    part = replace(model.parts[0], encoder=Encoder(graph.serialise(1), ""))
    with pytest.raises(ComityError, match="only on the device cpu"):
        on_device(replace(model, parts=(part,)), "cuda")


@pytest.mark.parametrize(("built", "message"), [(False, "built for CUDA"), (True, "no NVIDIA GPU")])
def test_a_scan_says_what_is_missing(comity, monkeypatch, built, message):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: built)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    result = comity("scan", "-", "--device", "cuda", piped="hello\n")
    assert (result.code, message in result.err) == (1, True)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "comity.model.gpu")
    with pytest.raises(ComityError, match=r"needs torch.*\[gpu\]"):
        Moderator(device="cuda")


def test_an_unknown_device_is_refused():
    with pytest.raises(ComityError, match="cpu, cuda"):
        Moderator(device="gpu")
