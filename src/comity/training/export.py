"""Writing a trained network as a fused int8 ONNX graph, and reading its weights back out of one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from comity.training.quantisation import WEIGHT_LEVELS, activation_grid, quantise_rows

_FUSED = "com.microsoft"


class Graph:
    """Collects nodes and constants. An input of `add` is a value's name or an array."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def constant(self, value: Any, name: str = "") -> str:
        name = name or f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        return self.add_many(operator, *inputs, outputs=[output or f"value{len(self._nodes)}"], **attributes)[
            0
        ]

    def add_many(self, operator: str, *inputs: Any, outputs: list[str], **attributes: Any) -> list[str]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def embed(self, name: str, table: np.ndarray, ids: str) -> str:
        """Look `ids` up in a table that is stored as bytes."""
        rounded, steps = quantise_rows(table, 127)
        rows = self.add("Gather", self.constant(rounded, f"{name}.bytes"), ids)
        scales = self.add("Gather", self.constant(steps[:, None], f"{name}.steps"), ids)
        return self.add("Mul", self.add("Cast", rows, to=TensorProto.FLOAT), scales)

    def serialise(self, features: int) -> bytes:
        """The graph from `ids` to `features` and `salience`, which is what `Encoder` runs."""
        value = helper.make_tensor_value_info
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [value("ids", TensorProto.INT64, ["windows", "tokens"])],
            [
                value("features", TensorProto.FLOAT, ["windows", features]),
                value("salience", TensorProto.FLOAT, ["windows", "tokens"]),
            ],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()


def export(arrays: Mapping[str, np.ndarray], heads: int) -> bytes:
    """The graph for `Network.arrays()`, without the head on the text, which `Heads` takes over."""
    graph = Graph()

    def kept(name: str) -> str:
        return graph.constant(arrays[name].astype(np.float32), name)

    def linear(name: str, states: str) -> str:
        step, zero = activation_grid(*arrays[f"{name}.range"].tolist())
        weights, steps = quantise_rows(arrays[f"{name}.weight"], WEIGHT_LEVELS)
        grid = (
            graph.constant(np.float32(step), f"{name}.step"),
            graph.constant(np.uint8(zero), f"{name}.zero"),
        )
        return graph.add(
            "MatMulIntegerToFloat",
            graph.add("QuantizeLinear", states, *grid),
            graph.constant(weights.T, f"{name}.bytes"),
            grid[0],
            graph.constant(steps, f"{name}.steps"),
            grid[1],
            "",
            kept(f"{name}.bias"),
            domain=_FUSED,
        )

    def norm(name: str, states: str, skip: str) -> str:
        weights = kept(f"{name}.weight"), kept(f"{name}.bias")
        return graph.add("LayerNormalization", graph.add("Add", states, skip), *weights, epsilon=1e-5)

    states = graph.embed("words", arrays["words.weight"], "ids")
    positions = graph.constant(arrays["positions.weight"].astype(np.float32), "positions.weight")
    states = norm("norm", states, graph.add("Slice", positions, [0], graph.add("Shape", "ids", start=1)))
    for index in range(sum(name.endswith("expand.weight") for name in arrays)):
        layer = f"layers.{index}"
        parts = [f"{layer}.{part}" for part in ("query", "key", "value")]
        graph.add_many("Split", linear(f"{layer}.attend", states), outputs=parts, axis=2)
        size, kept_size = arrays[f"{layer}.merge.weight"].shape
        attended = graph.add("MultiHeadAttention", *parts, num_heads=heads * kept_size // size, domain=_FUSED)
        states = norm(f"{layer}.first_norm", linear(f"{layer}.merge", attended), states)
        inner = graph.add("Gelu", linear(f"{layer}.expand", states), domain=_FUSED)
        states = norm(f"{layer}.second_norm", linear(f"{layer}.contract", inner), states)
    pooled = [graph.add(operator, states, axes=[1], keepdims=0) for operator in ("ReduceMean", "ReduceMax")]
    graph.add("Concat", *pooled, axis=1, output="features")
    weights = graph.constant(arrays["salience.weight"][0].astype(np.float32), "salience.vector")
    tokens = graph.add("Add", graph.add("MatMul", states, weights), kept("salience.bias"))
    graph.add("Sigmoid", tokens, output="salience")
    return graph.serialise(2 * arrays["words.weight"].shape[1])


def recover(serialised: bytes) -> tuple[dict[str, np.ndarray], int]:
    """The arrays and the number of attention heads of a graph that `export` wrote, to train it further."""
    graph = onnx.load_from_string(serialised).graph
    arrays = {tensor.name: numpy_helper.to_array(tensor).copy() for tensor in graph.initializer}
    for name in [name.removesuffix(".bytes") for name in arrays if name.endswith(".bytes")]:
        weights = arrays[f"{name}.bytes"] * arrays[f"{name}.steps"]
        arrays[f"{name}.weight"] = weights if name == "words" else weights.T.copy()
        if name != "words":
            arrays[f"{name}.range"] = (np.array([0, 255]) - int(arrays[f"{name}.zero"])) * arrays[
                f"{name}.step"
            ]
    arrays["salience.weight"] = arrays["salience.vector"][None]
    attention = next(node for node in graph.node if node.op_type == "MultiHeadAttention")
    size, kept_size = arrays["layers.0.merge.weight"].shape
    return arrays, attention.attribute[0].i * size // kept_size
