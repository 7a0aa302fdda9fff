"""The encoder's graph run by PyTorch, and so on a GPU. ONNX Runtime has its int8 operators for CPUs only."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from comity.errors import ComityError, ModelError
from comity.model.encoder import Encoder
from comity.model.model import Model


def _attention(query: Tensor, key: Tensor, value: Tensor, num_heads: int) -> Tensor:
    query, key, value = (
        torch.unflatten(part, 2, (num_heads, -1)).transpose(1, 2) for part in (query, key, value)
    )
    return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


# Each operator as far as `training.export` uses it. Bytes are held in floats, which multiply them exactly.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": torch.add,
    "Cast": lambda x, to: x.float(),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Gather": lambda table, ids: table[ids],
    "Gelu": functional.gelu,
    "LayerNormalization": lambda x, gain, bias, epsilon: torch.layer_norm(x, gain.shape, gain, bias, epsilon),
    "MatMul": torch.matmul,
    "MatMulIntegerToFloat": lambda x, weights, step, steps, zero, bias: (
        (x - zero) @ weights * (step * steps) + bias
    ),
    "Mul": torch.mul,
    "MultiHeadAttention": _attention,
    "QuantizeLinear": lambda x, step, zero: ((x / step).round() + zero).clamp(0, 255),
    "ReduceMax": lambda x, axes, keepdims: x.amax(axes, bool(keepdims)),
    "ReduceMean": lambda x, axes, keepdims: x.mean(axes, bool(keepdims)),
    "Shape": lambda x, start: x.shape[start:],
    "Sigmoid": torch.sigmoid,
    "Slice": lambda x, starts, ends: x[: ends[0]],
    "Split": lambda x, axis: x.chunk(3, axis),
}


class Session:
    """The part of ONNX Runtime's session that `Encoder` uses."""

    def __init__(self, serialised: bytes, device: str) -> None:
        graph = onnx.load_from_string(serialised).graph
        if unknown := {node.op_type for node in graph.node} - _OPERATORS.keys():
            raise ModelError(f"This model runs only on the device cpu: its encoder uses {min(unknown)}.")
        self._device = device
        self._outputs = [output.name for output in graph.output]
        self._constants = {
            tensor.name: torch.tensor(numpy_helper.to_array(tensor), dtype=torch.float32, device=device)
            for tensor in graph.initializer
        }
        self._nodes = [
            (node, {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute})
            for node in graph.node
        ]
        self._last_uses = {name: node for node, _ in self._nodes for name in node.input}
        self.width = graph.output[0].type.tensor_type.shape.dim[1].dim_value

    def run(self, names: None, inputs: dict[str, Any]) -> list[Any]:
        values = self._constants | {"ids": torch.tensor(inputs["ids"], device=self._device)}
        for node, attributes in self._nodes:
            found = _OPERATORS[node.op_type](*[values[name] for name in node.input if name], **attributes)
            values.update(zip(node.output, found if len(node.output) > 1 else [found], strict=True))
            for name in node.input:
                if self._last_uses[name] is node:
                    values.pop(name, None)
        return [values[name].cpu().numpy() for name in self._outputs]


class TorchEncoder(Encoder):
    tokens_a_run = 16_384

    def __init__(self, encoder: Encoder, device: str) -> None:
        super().__init__(encoder.graph, encoder.tokenizer)
        self._session = Session(encoder.graph, device)

    def _start(self, threads: int = 1) -> tuple[Any, int]:
        return self._session, self._session.width


def usable_gpu() -> str:
    """PyTorch's name for the GPU."""
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        raise ComityError(
            f"The device cuda needs PyTorch built for CUDA, and {torch.__version__} is not. "
            "Install one from pytorch.org, or use the device cpu."
        )
    if not torch.cuda.is_available():
        raise ComityError("PyTorch finds no NVIDIA GPU. See what nvidia-smi says, or use the device cpu.")
    return "cuda"


def on_gpu(model: Model) -> Model:
    """The same model with its parts' encoders on the GPU."""
    device = usable_gpu()
    moved = cache(lambda encoder: encoder and TorchEncoder(encoder, device))
    parts = (
        replace(
            part,
            encoder=moved(part.encoder),
            scout=part.scout
            and replace(part.scout, encoder=moved(part.scout.encoder), pruned=moved(part.scout.pruned)),
        )
        for part in model.parts
    )
    return replace(model, parts=tuple(parts))
