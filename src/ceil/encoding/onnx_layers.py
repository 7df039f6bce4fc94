"""A model's layers as an ONNX graph, which ONNX Runtime runs on a CPU: in float32, or in int8."""

import struct
from typing import Any

import numpy as np
import onnxruntime

from ceil.base.errors import CeilError
from ceil.encoding.checkpoint import Checkpoint

#: Each activation's operator, and its attributes.
ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "relu": ("Relu", {}),
}
_CONTRIB = "com.microsoft"
#: Weights keep seven bits: with eight, sums of two products overflow on CPUs that lack VNNI.
_LARGEST_WEIGHT = 63
#: The byte that stands for a state of 0.
_ZERO = np.array([128], np.uint8)


class OnnxLayers:
    """Embedded tokens (texts × tokens × width, no padding) to the last `kept` hidden states."""

    def __init__(self, model: Checkpoint, kept: int, *, int8: bool) -> None:
        self._position = model.position_bias(model.max_length)
        graph = _Graph(model, int8)
        hidden = [graph.norm("states", "norm")]
        for index in range(model.n_layers):
            hidden.append(graph.layer(hidden[-1], f"layers.{index}"))

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(a) for a in graph.external.values()]
        options.add_external_initializers(list(graph.external), values)
        self._session = onnxruntime.InferenceSession(
            graph.serialized(hidden[-kept:]),
            options,
            ["CPUExecutionProvider"],
            # The fused kernels are the slower ones.
            disabled_optimizers=["SkipLayerNormFusion", "BiasGeluFusion"],
        )
        self._values = values  # The session may go on reading them.

    def __call__(self, states: np.ndarray) -> list[np.ndarray]:
        n_texts, n_tokens, width = states.shape
        inputs = {"states": states.reshape(-1, width), "batch": np.array([n_texts, n_tokens])}
        if self._position is not None:
            inputs["bias"] = self._position[:, :n_tokens, :n_tokens]
        return [hidden.reshape(states.shape) for hidden in self._session.run(None, inputs)]


class _Graph:
    """States are rows of one matrix (tokens × width), and are split into texts for attention."""

    def __init__(self, model: Checkpoint, int8: bool) -> None:
        self.weights = model.top_layers(model.n_layers) | model.embeddings()
        self.shape, self.width, self.int8 = model.shape, model.width, int8
        self.biased = model.config["model_type"] == "mpnet"
        self.nodes: list[bytes] = []
        self.constants: list[bytes] = []
        #: Matrices, which the session takes from memory rather than from the serialized graph.
        self.external: dict[str, np.ndarray] = {}
        self._quantized: dict[str, tuple[str, str]] = {}
        heads = self.shape["heads"]
        self.by_head = self.node("Concat", "batch", np.array([heads, self.width // heads]), axis=0)

    def layer(self, states: str, name: str) -> str:
        """As `ceil.train.layer.Layer.every_token`."""
        if self.shape["activation"] not in ACTIVATIONS:
            raise CeilError(
                f"encoder.int8 cannot run the activation {self.shape['activation']}. Turn it off."
            )
        read = self._linear(self._attention(states, name), f"{name}.mix")
        mixed = self.norm(self.node("Add", states, read), f"{name}.mix_norm")
        kind, attributes = ACTIVATIONS[self.shape["activation"]]
        inner = self.node(kind, self._linear(mixed, f"{name}.expand"), **attributes)
        fed = self._linear(inner, f"{name}.contract")
        return self.norm(self.node("Add", mixed, fed), f"{name}.norm")

    def norm(self, states: str, name: str) -> str:
        parts = (self.weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return self.node("LayerNormalization", states, *parts, epsilon=self.shape["epsilon"])

    def _attention(self, states: str, name: str) -> str:
        node = self.node

        def by_head(part: str, order: list[int], scale: float = 1) -> str:
            projected = self._linear(states, f"{name}.{part}", scale)
            return node("Transpose", node("Reshape", projected, self.by_head), perm=order)

        query = by_head("query", [0, 2, 1, 3], (self.width // self.shape["heads"]) ** -0.5)
        scores = node("MatMul", query, by_head("key", [0, 2, 3, 1]))
        attention = node("Softmax", node("Add", scores, "bias") if self.biased else scores)
        read = node("MatMul", attention, by_head("value", [0, 2, 1, 3]))
        return node(
            "Reshape", node("Transpose", read, perm=[0, 2, 1, 3]), np.array([-1, self.width])
        )

    def _linear(self, states: str, name: str, scale: float = 1) -> str:
        weight, bias = self.weights[f"{name}.weight"], scale * self.weights[f"{name}.bias"]
        if not self.int8:
            return self.node("Gemm", states, weight, bias, transB=1, alpha=float(scale))
        weight = scale * weight.T
        steps = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        whole = np.rint(weight / steps).astype(np.int8, order="C")
        rows, row_steps = self._in_bytes(states)
        scales = np.ones(1, np.float32), steps
        product = self.node("MatMulIntegerToFloat", rows, whole, *scales, _ZERO, domain=_CONTRIB)
        product = self.node("Mul", product, row_steps)
        # A key's bias adds the same to all of a query's scores.
        return product if name.endswith(".key") else self.node("Add", product, bias)

    def _in_bytes(self, states: str) -> tuple[str, str]:
        """Each token has a step of its own, so that no text's vector depends on its batch."""
        if states not in self._quantized:
            node, across = self.node, np.array([1])
            high, low = (node(f"Reduce{end}", states, across, keepdims=0) for end in ("Max", "Min"))
            largest = node("Max", high, node("Neg", low), np.array([1e-12], np.float32))
            steps = node("Div", largest, np.array([127], np.float32))
            zeros = node("Expand", _ZERO, node("Shape", steps))
            rows = node("QuantizeLinear", states, steps, zeros, axis=0)
            self._quantized[states] = rows, node("Unsqueeze", steps, across)
        return self._quantized[states]

    # The rest writes onnx.proto's messages, with its field numbers. Importing the `onnx` package
    # to do that takes about as long as encoding a small file.

    def node(
        self, kind: str, *inputs: str | np.ndarray, domain: str = "", **attributes: Any
    ) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"node{len(self.nodes)}"
        named = [_attribute(name, value) for name, value in attributes.items()]
        self.nodes.append(_message({1: names, 2: output, 4: kind, 5: named, 7: domain}))
        return output

    def serialized(self, outputs: list[str]) -> bytes:
        def described(name: str, kind: str, *sizes: int | str) -> bytes:
            axes = [_message({2 if isinstance(size, str) else 1: size}) for size in sizes]
            tensor = _message({1: _TYPES[kind], 2: _message({1: axes})})
            return _message({1: name, 2: _message({1: tensor})})

        inputs = [
            described("states", "float32", "rows", self.width),
            described("batch", "int64", 2),
        ]
        if self.biased:
            inputs.append(described("bias", "float32", self.shape["heads"], "tokens", "tokens"))
        results = [described(name, "float32", "rows", self.width) for name in outputs]
        graph = _message({1: self.nodes, 2: "layers", 5: self.constants, 11: inputs, 12: results})
        versions = [_message({1: "", 2: 20}), _message({1: _CONTRIB, 2: 1})]
        return _message({1: 9, 7: graph, 8: versions})

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        tensor: dict[int, Any] = {1: list(array.shape), 2: _TYPES[array.dtype.name], 8: name}
        if array.ndim == 1:
            tensor[9] = array.tobytes()
        else:
            self.external[name] = array
            tensor |= {13: _message({1: "location", 2: "memory"}), 14: 1}
        self.constants.append(_message(tensor))
        return name


_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
#: For each kind of attribute, the field that holds it and its number as a type.
_ATTRIBUTES = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}


def _attribute(name: str, value: Any) -> bytes:
    field, kind = _ATTRIBUTES[type(value)]
    return _message({1: name, field: value, 20: kind})


def _message(fields: dict[int, Any]) -> bytes:
    """A protocol buffer from field numbers and values. A list is a repeated field."""
    parts = []
    for number, given in fields.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value)]
            elif isinstance(value, float):
                parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
            else:
                data = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
