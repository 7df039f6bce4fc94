"""A BERT-like model's weights and tokenizer, with its parts named alike for every family."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import normalizers

from ceil.base.errors import CeilError, require
from ceil.base.runtime import Arrays
from ceil.encoding import fingerprint_of
from ceil.encoding.folder import read_json, untrusted
from ceil.encoding.pipeline import Pipeline
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.tokens import Vocabulary, read_tokenizer

_PARTS = ("query", "key", "value", "mix", "mix_norm", "expand", "contract", "norm")
_WORDS = "embeddings.word_embeddings.weight"
_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_DTYPES = {"F32": "<f4", "F16": "<f2", "I64": "<i8"}


@dataclass(frozen=True)
class Family:
    #: The path of the list of layers.
    layers: str
    #: The paths, within a layer, of `_PARTS`.
    parts: str
    #: The paths of the masked-LM head's dense layer, its norm and its output layer.
    head: str


_FEED = "intermediate.dense output.dense output.LayerNorm"
_BERT = (
    "attention.self.query attention.self.key attention.self.value "
    f"attention.output.dense attention.output.LayerNorm {_FEED}"
)
_LM_HEAD = "lm_head.dense lm_head.layer_norm lm_head.decoder"
FAMILIES = {
    "bert": Family(
        "encoder.layer",
        _BERT,
        "cls.predictions.transform.dense cls.predictions.transform.LayerNorm "
        "cls.predictions.decoder",
    ),
    "distilbert": Family(
        "transformer.layer",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
        "ffn.lin1 ffn.lin2 output_layer_norm",
        "vocab_transform vocab_layer_norm vocab_projector",
    ),
    "mpnet": Family(
        "encoder.layer",
        "attention.attn.q attention.attn.k attention.attn.v attention.attn.o "
        f"attention.LayerNorm {_FEED}",
        _LM_HEAD,
    ),
    **dict.fromkeys(
        ("roberta", "xlm-roberta", "camembert"), Family("encoder.layer", _BERT, _LM_HEAD)
    ),
}


@dataclass(frozen=True)
class Pooler:
    """From a text's final token states to its vector: pooling, then any dense layers."""

    mode: str = "mean"
    #: Whether tanh follows each dense layer, and their `0.weight`, `0.bias` and so on.
    tanh: Sequence[bool] = ()
    weights: Arrays = field(default_factory=dict)

    def pool(self, states: np.ndarray) -> np.ndarray:
        """Texts × tokens × width, with no padding, to texts × width."""
        if self.mode == "cls":
            return states[:, 0]
        return states.mean(axis=1) if self.mode == "mean" else states.max(axis=1)

    def project(self, vectors: np.ndarray) -> np.ndarray:
        for index, tanh in enumerate(self.tanh):
            vectors = vectors @ self.weights[f"{index}.weight"].T
            vectors += self.weights.get(f"{index}.bias", 0)
            vectors = np.tanh(vectors) if tanh else vectors
        return vectors


@dataclass(frozen=True, eq=False)
class Checkpoint:
    name: str
    config: dict[str, Any]
    vocabulary: Vocabulary
    pooler: Pooler
    #: The most tokens of a text: as asked for, and as the model allows.
    max_length: int
    limit: int
    #: Maps the weights anew at each call, so that they take memory only while they are in use.
    read_weights: Callable[[], Arrays]

    @property
    def family(self) -> Family:
        return FAMILIES[self.config["model_type"]]

    @property
    def n_layers(self) -> int:
        return int(self.config.get("num_hidden_layers") or self.config["n_layers"])

    @property
    def width(self) -> int:
        return int(self.config.get("hidden_size") or self.config["dim"])

    @property
    def shape(self) -> dict[str, Any]:
        """What a layer needs to know beside its weights."""
        config = self.config
        return {
            "heads": config.get("num_attention_heads") or config["n_heads"],
            "epsilon": config.get("layer_norm_eps", 1e-12),
            "activation": config.get("hidden_act") or config.get("activation", "gelu"),
        }

    @cached_property
    def fingerprint(self) -> str:
        """Tells this model from others, wherever it was loaded from."""
        return fingerprint_of([self.read_weights()[_WORDS][:1000], *self.top_layers(1).values()])

    def embeddings(self) -> Arrays:
        """The `words` table as it is stored, and in float32 what is added to its rows."""
        weights, first = self.read_weights(), _first_position(self.config)
        positions = self._take(weights, "embeddings.position_embeddings.weight")
        types = weights.get("embeddings.token_type_embeddings.weight", np.zeros((1, self.width)))
        return {
            "words": weights[_WORDS],
            "type": types[0].astype(np.float32),
            "positions": positions[first:],
            **self._module(weights, "embeddings.LayerNorm", "norm"),
        }

    def top_layers(self, count: int) -> Arrays:
        weights = self.read_weights()
        parts: Arrays = {}
        for index, layer in enumerate(range(self.n_layers - count, self.n_layers)):
            for name, path in zip(_PARTS, self.family.parts.split(), strict=True):
                path = f"{self.family.layers}.{layer}.{path}"
                parts |= self._module(weights, path, f"layers.{index}.{name}")
        return parts

    def position_bias(self, length: int) -> np.ndarray | None:
        """What MPNet adds to its attention scores (heads × tokens × tokens), by T5's buckets."""
        if self.config["model_type"] != "mpnet":
            return None
        ahead = np.arange(length) - np.arange(length)[:, None]
        apart = np.abs(ahead)
        far = 8 + (2 * np.log2(np.maximum(apart, 8) / 8)).astype(int)
        buckets = 16 * (ahead > 0) + np.where(apart < 8, apart, np.minimum(far, 15))
        table = self._take(self.read_weights(), "encoder.relative_attention_bias.weight")
        return np.ascontiguousarray(table[buckets].transpose(2, 0, 1))

    def head(self) -> Arrays:
        """The masked-LM head; or the input embeddings alone, where the checkpoint has none."""
        weights, (dense, norm, output) = self.read_weights(), self.family.head.split()
        if f"{dense}.weight" not in weights:
            return {"head.words.weight": weights[_WORDS].astype(np.float16)}
        # Of two tied weights, a file may hold only one.
        bias = (
            f"{output}.bias" if f"{output}.bias" in weights else output.replace("decoder", "bias")
        )
        return {
            **self._module(weights, dense, "head.dense"),
            **self._module(weights, norm, "head.norm"),
            "head.words.weight": weights.get(f"{output}.weight", weights[_WORDS]).astype(
                np.float16
            ),
            "head.words.bias": self._take(weights, bias),
        }

    def _module(self, weights: Arrays, path: str, name: str) -> Arrays:
        return {f"{name}.{end}": self._take(weights, f"{path}.{end}") for end in ("weight", "bias")}

    def _take(self, weights: Arrays, name: str) -> np.ndarray:
        if name not in weights:
            raise CeilError(f"{self.name} lacks weights, such as {name}. Choose another model.")
        return np.require(weights[name], np.float32, ["ALIGNED", "CONTIGUOUS"])


def read_checkpoint(folder: Path, pipeline: Pipeline, spec: EncodingSpec) -> Checkpoint | None:
    """The model, or None for one that only sentence-transformers runs rightly."""
    config = read_json(folder / "config.json")
    if (family := config.get("model_type")) not in FAMILIES:
        return None
    if "AutoModel" in config.get("auto_map", {}) and not spec.plain_mean:
        if not spec.trust_remote_code:  # Its weights may load as a plain BERT's, and mislead.
            raise untrusted(spec.model, config["auto_map"]["AutoModel"])
        return None
    dense = [folder / module / "model.safetensors" for module, _ in pipeline.dense]
    decoder = config.get("is_decoder") and not spec.plain_mean
    if decoder or not all(map(_numpy_reads, dense)):
        return None

    found, path = read_tokenizer(folder, family), folder / "model.safetensors"
    read: Callable[[], Arrays]
    if found and _numpy_reads(path):
        read = partial(_mapped, path)
    elif not any((folder / name).is_file() for name in _WEIGHTS):
        raise FileNotFoundError("no model.safetensors was found")
    else:
        require("transformers", f"{spec.model}, which is saved in an older or rarer form,")
        from ceil.encoding.torch_models import convert

        if not (converted := convert(spec)):
            return None
        config, found, read = converted
    tokenizer, special = found
    if pipeline.lower_case:
        steps = [normalizers.Lowercase(), tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([step for step in steps if step is not None])
    vocabulary = Vocabulary(tokenizer, special, pipeline.prefix)
    if (
        tokenizer.encode("").ids not in ([], [special["cls"], special["sep"]])
        and not spec.plain_mean
    ):
        return None

    weights = {
        f"{index}.{name.removeprefix('linear.')}": np.array(value, np.float32)
        for index, file in enumerate(dense)
        for name, value in _mapped(file).items()
    }
    positions = config["max_position_embeddings"] - _first_position(config)
    limit = int(min(positions, pipeline.max_length or positions))
    return Checkpoint(
        spec.model,
        config,
        vocabulary,
        Pooler(pipeline.pooling, [tanh for _, tanh in pipeline.dense], weights),
        min(spec.max_length, limit),
        limit,
        lambda: _body_names(read()),
    )


def _first_position(config: dict[str, Any]) -> int:
    """All families but BERT and DistilBERT count positions from after the padding token's id."""
    family = config["model_type"]
    if family in {"bert", "distilbert"}:
        return 0
    return 2 if family == "mpnet" else int(config.get("pad_token_id", 1)) + 1


def _numpy_reads(path: Path) -> bool:
    """False for no file, or for bfloat16, say. Opening it also refuses one that is cut off."""
    if not path.is_file():
        return False
    with safe_open(path, "np") as file:
        return all(file.get_slice(name).get_dtype() in _DTYPES for name in list(file.keys()))


def _mapped(path: Path) -> Arrays:
    """A safetensors file's arrays, left on disk: the library would copy a whole table of words."""
    data = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    return {
        name: data[start:][slice(*at["data_offsets"])]
        .view(_DTYPES[at["dtype"]])
        .reshape(at["shape"])
        for name, at in header.items()
    }


def _body_names(weights: Arrays) -> Arrays:
    """The same weights, without a prefix such as `bert.` and with today's names for norms."""
    prefix = next((name.removesuffix(_WORDS) for name in weights if name.endswith(_WORDS)), None)
    if prefix is None:
        raise CeilError(f"The model lacks weights, such as {_WORDS}. Choose another model.")
    return {
        name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): value
        for name, value in weights.items()
    }
