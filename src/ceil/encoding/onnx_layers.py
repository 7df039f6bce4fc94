"""A model's layers as an ONNX graph, which ONNX Runtime runs on a CPU: in float32, or in int8."""

from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from ceil.train.layer import ACTIVATIONS, activation_named
from ceil.train.pretrained import Pretrained

_CONTRIB = "com.microsoft"
#: Weights keep seven bits: with eight, sums of two products overflow on CPUs that lack VNNI.
_LARGEST_WEIGHT = 63
#: Bytes. A graph is held several times over while it loads, and cannot pass 2 GB.
_LARGEST_GRAPH = 500_000_000


def fits_graph(model: Pretrained) -> bool:
    size = sum(parameter.nbytes for parameter in model.layers.parameters())
    return size < _LARGEST_GRAPH and model.shape()["activation"] in ACTIVATIONS


class OnnxLayers:
    """Token ids (texts × tokens, no padding) to the states that leave the last `kept` layers."""

    def __init__(self, model: Pretrained, kept: int) -> None:
        self._embed = model.body.embeddings
        self._position = model.top_layers(1).get("position.bias")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            layers_graph(model, kept, int8=model.spec.int8),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is the slower one.
        )

    def __call__(self, ids: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode():
            inputs = {"states": self._embed(input_ids=torch.from_numpy(ids)).numpy()}
        if self._position is not None:
            inputs["bias"] = self._position[:, : ids.shape[1], : ids.shape[1]]
        return list(self._session.run(None, inputs))


def layers_graph(model: Pretrained, kept: int, *, int8: bool) -> bytes:
    """From embedded `states`, and MPNet's position `bias`, to the last `kept` hidden states."""
    graph = _Graph(model, int8)
    hidden = ["states"]
    for index in range(len(model.layers)):
        hidden.append(graph.layer(hidden[-1], f"layers.{index}"))
    inputs = ["states", *(["bias"] if graph.biased else [])]
    outputs = [graph.node("Identity", name) for name in hidden[-kept:]]
    width = model.body.config.hidden_size
    shapes = {"bias": [graph.shape["heads"], "tokens", "tokens"]}

    def described(names: list[str]) -> list[Any]:
        return [
            helper.make_tensor_value_info(
                name, TensorProto.FLOAT, shapes.get(name, ["texts", "tokens", width])
            )
            for name in names
        ]

    whole = helper.make_graph(
        graph.nodes, "layers", described(inputs), described(outputs), graph.constants
    )
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(whole, opset_imports=versions, ir_version=9).SerializeToString()


class _Graph:
    def __init__(self, model: Pretrained, int8: bool) -> None:
        self.weights, self.shape, self.int8 = (
            model.top_layers(len(model.layers)),
            model.shape(),
            int8,
        )
        self.biased = "position.bias" in self.weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def layer(self, states: str, name: str) -> str:
        """As `Layer.every_token`."""
        mixed = self._norm(states, self._attention(states, name), f"{name}.mix", f"{name}.mix_norm")
        inner = self._activation(self._linear(mixed, f"{name}.expand"))
        return self._norm(mixed, inner, f"{name}.contract", f"{name}.norm")

    def _attention(self, states: str, name: str) -> str:
        node, heads = self.node, self.shape["heads"]
        size = len(self.weights[f"{name}.query.bias"]) // heads

        def by_head(part: str, order: list[int], scale: float = 1) -> str:
            projected = self._linear(states, f"{name}.{part}", scale)
            return node(
                "Transpose", node("Reshape", projected, np.array([0, 0, heads, size])), perm=order
            )

        query, key = by_head("query", [0, 2, 1, 3], size**-0.5), by_head("key", [0, 2, 3, 1])
        scores = node("MatMul", query, key)
        attention = node("Softmax", node("Add", scores, "bias") if self.biased else scores)
        read = node("MatMul", attention, by_head("value", [0, 2, 1, 3]))
        return node("Reshape", node("Transpose", read, perm=[0, 2, 1, 3]), np.array([0, 0, -1]))

    def _linear(self, states: str, name: str, scale: float = 1) -> str:
        weight, bias = (scale * self.weights[f"{name}.{part}"].T for part in ("weight", "bias"))
        if not self.int8:
            return self.node("Add", self.node("MatMul", states, weight), bias)
        steps = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        whole = np.rint(weight / steps).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", states, whole, steps, "", bias, domain=_CONTRIB)

    def _activation(self, states: str) -> str:
        name = self.shape["activation"]
        activation_named(name)  # Refuses an unknown one.
        if name == "relu":
            return self.node("Relu", states)
        return self.node("Gelu", states, approximate="tanh" if name == "gelu_new" else "none")

    def _norm(self, before: str, read: str, linear: str, norm: str) -> str:
        summed = self.node("Add", before, self._linear(read, linear))
        parts = (self.weights[f"{norm}.{part}"] for part in ("weight", "bias"))
        return self.node("LayerNormalization", summed, *parts, epsilon=self.shape["epsilon"])

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
