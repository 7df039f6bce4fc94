"""Loads a model with transformers, and names its parts alike for every family."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

from ceil.encoding.spec import EncodingSpec
from ceil.encoding.store import Arrays
from ceil.encoding.tokens import Vocabulary
from ceil.errors import CeilError
from ceil.train.layer import activation_named

_PARTS = ("query", "key", "value", "mix", "mix_norm", "expand", "contract", "norm")


@dataclass(frozen=True)
class _Family:
    #: The path of the list of layers.
    layers: str
    #: The paths, within a layer, of `_PARTS`.
    parts: str
    #: The paths of the masked-LM head's dense layer and its norm.
    head: str


_FEED = "intermediate.dense output.dense output.LayerNorm"
_BERT = (
    "attention.self.query attention.self.key attention.self.value "
    f"attention.output.dense attention.output.LayerNorm {_FEED}"
)
_LM_HEAD = "lm_head.dense lm_head.layer_norm"
_FAMILIES = {
    "bert": _Family(
        "encoder.layer",
        _BERT,
        "cls.predictions.transform.dense cls.predictions.transform.LayerNorm",
    ),
    "distilbert": _Family(
        "transformer.layer",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
        "ffn.lin1 ffn.lin2 output_layer_norm",
        "vocab_transform vocab_layer_norm",
    ),
    "mpnet": _Family(
        "encoder.layer",
        "attention.attn.q attention.attn.k attention.attn.v attention.attn.o "
        f"attention.LayerNorm {_FEED}",
        _LM_HEAD,
    ),
    **dict.fromkeys(
        ("roberta", "xlm-roberta", "camembert"), _Family("encoder.layer", _BERT, _LM_HEAD)
    ),
}


class Pretrained:
    """A model and its tokenizer, in evaluation mode on the CPU."""

    def __init__(self, spec: EncodingSpec) -> None:
        self.spec = spec
        local = Path(spec.model).is_dir()
        where: dict[str, Any] = {} if local else {"revision": spec.revision}
        with _loading(spec.model):
            config = AutoConfig.from_pretrained(spec.model, **where)
        if config.model_type not in _FAMILIES:
            raise CeilError(
                f"{spec.model} is a {config.model_type} model. "
                f"Choose one of these kinds: {', '.join(_FAMILIES)}."
            )
        with _loading(spec.model):
            tokenizer = AutoTokenizer.from_pretrained(spec.model, **where)
            self.masked_lm, loaded = AutoModelForMaskedLM.from_pretrained(
                spec.model, config=config, dtype=torch.float32, output_loading_info=True, **where
            )
        self._family = _FAMILIES[config.model_type]
        self._missing = set(loaded["missing_keys"])
        self._tokenizer = tokenizer
        #: Whether the checkpoint has a masked-LM head. If not, `masked_lm` has a random one.
        self.has_head = f"{self._family.head.split()[0]}.weight" not in self._missing
        self.body = self.masked_lm.base_model.eval()
        self.layers = self.body.get_submodule(self._family.layers)
        self.commit = spec.revision if local else _cached_commit(spec)
        roles = ("cls", "sep", "mask", "pad", "unk")
        special = {role: getattr(tokenizer, f"{role}_token_id") for role in roles}
        self._check(special)
        self.vocabulary = Vocabulary(tokenizer.backend_tokenizer, special)
        # All families but BERT and DistilBERT keep two positions for padding.
        reserved = 0 if config.model_type in {"bert", "distilbert"} else 2
        self.max_length = min(spec.max_length, config.max_position_embeddings - reserved)

    def shape(self) -> dict[str, Any]:
        """What a layer needs to know beside its weights."""
        config = self.body.config
        return {
            "heads": config.num_attention_heads,
            "epsilon": getattr(config, "layer_norm_eps", 1e-12),
            "activation": getattr(config, "hidden_act", None) or config.activation,
        }

    def fingerprint(self) -> str:
        """Tells this model from others, wherever it was loaded from."""
        first, last = self.body.get_input_embeddings().weight[:1000], self.layers[-1].parameters()
        weights = b"".join(part.detach().numpy().tobytes() for part in (first, *last))
        return hashlib.sha256(weights).hexdigest()[:16]

    def top_layers(self, count: int) -> Arrays:
        parts: Arrays = {}
        for index, layer in enumerate(self.layers[len(self.layers) - count :]):
            for name, path in zip(_PARTS, self._family.parts.split(), strict=True):
                parts |= _arrays(layer.get_submodule(path), f"layers.{index}.{name}")
        if count and self.body.config.model_type == "mpnet":
            bias = self.body.encoder.compute_position_bias(torch.zeros(1, self.max_length, 1))
            parts["position.bias"] = bias[0].detach().contiguous().numpy()
        return parts

    def head(self) -> Arrays:
        """The masked-LM head; or the input embeddings alone, where the checkpoint has none."""
        dense, norm = self._family.head.split()
        if not self.has_head:
            return {"head.words.weight": _half(self.body.get_input_embeddings().weight)}
        words = self.masked_lm.get_output_embeddings()
        return {
            **_arrays(self.masked_lm.get_submodule(dense), "head.dense"),
            **_arrays(self.masked_lm.get_submodule(norm), "head.norm"),
            **_arrays(words, "head.words"),
            "head.words.weight": _half(words.weight),
        }

    def token_scores(self, states: torch.Tensor) -> torch.Tensor:
        """The masked-LM head on final states: tokens × width to tokens × vocabulary."""
        dense, norm = map(self.masked_lm.get_submodule, self._family.head.split())
        activation = activation_named(self.shape()["activation"])
        return self.masked_lm.get_output_embeddings()(norm(activation(dense(states))))

    def save(self, folder: Path) -> None:
        """Write a Hugging Face model folder, with the head and the tokenizer."""
        folder.mkdir(parents=True, exist_ok=True)
        with _quiet():
            self.masked_lm.save_pretrained(folder)
            self._tokenizer.save_pretrained(folder)

    def _check(self, special: dict[str, int | None]) -> None:
        model = self.spec.model
        prefix = f"{self.masked_lm.base_model_prefix}."
        if lacking := sorted(key for key in self._missing if key.startswith(prefix)):
            raise CeilError(f"{model} lacks weights, such as {lacking[0]}. Choose another model.")
        if absent := [role for role, token in special.items() if token is None]:
            raise CeilError(f"The tokenizer of {model} has no {absent[0]} token. Choose another.")
        if self.spec.layers > len(self.layers):
            raise CeilError(
                f"encoder.layers is {self.spec.layers}, but {model} has {len(self.layers)}. "
                "Lower it, or set encoder.depth to 'all'."
            )


def _arrays(module: torch.nn.Module, prefix: str) -> Arrays:
    return {f"{prefix}.{name}": value.numpy() for name, value in module.state_dict().items()}


def _half(weight: torch.Tensor) -> Any:
    return weight.detach().half().numpy()


def _cached_commit(spec: EncodingSpec) -> str:
    found = try_to_load_from_cache(spec.model, "config.json", revision=spec.revision)
    return Path(found).parent.name if isinstance(found, str) else spec.revision


@contextmanager
def _loading(model: str) -> Iterator[None]:
    """Silence transformers' report on unused heads, and turn its failures into one message."""
    try:
        with _quiet():
            yield
    except Exception as error:  # The hub, its HTTP client and safetensors share no base class.
        reason = str(error).strip().partition("\n")[0]
        raise CeilError(
            f"Cannot load the model {model!r}. Check its name and the network, or download it "
            f"elsewhere (`hf download NAME --local-dir FOLDER`) and give the folder as the model. "
            f"The cause: {reason}"
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
