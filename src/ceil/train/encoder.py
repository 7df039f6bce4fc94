"""The encoder at a point of the loop, and the making of its `Encodings`. Torch is imported late."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ceil.base.errors import CeilError, require
from ceil.base.neighbours import unit
from ceil.base.runtime import Arrays, fixed_threads
from ceil.base.settings import ComputeSettings
from ceil.encoding import embed
from ceil.encoding.cache import is_intact, keep, scratch_folder, take
from ceil.encoding.spec import EncodingSpec
from ceil.train.encodings import FORMAT, Encodings

if TYPE_CHECKING:
    from ceil.train.tunable import Pooling, TunableEncoder


@dataclass(frozen=True)
class EncoderState:
    """An encoder at one point of the loop. Torch is imported only when it has to run."""

    texts: Sequence[str]
    encodings: Encodings
    #: The tuned weights; empty for the pretrained encoder.
    weights: Arrays
    iteration: int
    #: `encoder.vector` and `encoder.normalize`.
    vector: str
    normalize: bool
    compute: ComputeSettings

    @property
    def pooling(self) -> "Pooling":
        if self.vector == "residual":
            return "residual"
        return "token" if self.iteration and self.vector == "mask" else "mean"

    def open(self) -> "TunableEncoder":
        """A new trainable encoder with these weights, at the depth that the encodings are for."""
        from ceil.train.tunable import DEPTHS

        kind = DEPTHS[self.encodings.spec.depth]
        encoder = kind(self.texts, self.encodings, self.pooling, self.normalize, self.compute)
        if self.weights:
            encoder.load_weights(self.weights)
        return encoder

    def embed(self) -> np.ndarray:
        """The texts' vectors (texts × width)."""
        if not self.weights:
            own = self.encodings
            frozen = own.pooler.project(own.token) if self.pooling == "token" else own.mean
            return unit(frozen) if self.normalize else frozen
        encoder = self.open()
        with fixed_threads(self.compute.threads):
            return encoder.embed()


def encode(
    texts: Sequence[str],
    spec: EncodingSpec,
    compute: ComputeSettings,
    folder: Path,
    *,
    with_head: bool = True,
) -> Encodings:
    """Encode distinct texts into `folder`. Only classification needs the head, which is large."""
    spec, pipeline = embed.resolve(spec)
    model, encodings = embed.load_checkpoint(spec, pipeline), Encodings(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if model is None:
        encodings.write({"spec": asdict(spec)}, embed.run_encoder(texts, spec, compute))
        return encodings
    if spec.layers > model.n_layers:
        raise CeilError(
            f"encoder.layers is {spec.layers}, but {spec.model} has {model.n_layers}. "
            "Lower it, or set encoder.depth to 'all'."
        )

    vocabulary, pooler = model.vocabulary, model.pooler
    tokens = vocabulary.prompt(texts, spec.template, model.max_length)
    # The stream reads the states below each tuned layer; `top` computes all but the lowest.
    cached = {"stream": spec.layers, "top": 1, "all": 0}[spec.depth]
    states = encodings.new_states((cached, len(tokens.ids), model.width))
    pooled, token = np.empty((2, len(texts), model.width), dtype=np.float32)

    def watch(rows: np.ndarray, hidden: list[np.ndarray]) -> None:
        token[rows] = hidden[-1][np.arange(len(rows)), tokens.slots[rows]]
        if pooler.tanh:
            pooled[rows] = pooler.pool(hidden[-1])
        for layer in range(cached):
            states[layer, tokens.positions(rows)[0]] = hidden[layer]

    found = embed.run_layers(texts, tokens, model, spec, compute, spec.layers + 1, watch)
    states.flush()

    parts = model.top_layers(spec.layers) | (model.head() if with_head else {})
    parts |= {f"dense.{name}": value for name, value in pooler.weights.items()}
    if cached and (bias := model.position_bias(model.max_length)) is not None:
        parts["position.bias"] = bias
    about = {
        "spec": asdict(spec),
        "shape": model.shape,
        "max_length": model.max_length,
        "special": vocabulary.special,
        "prefix": vocabulary.prefix,
        "pooler": {"mode": pooler.mode, "tanh": pooler.tanh},
    }
    (folder / "tokenizer.json").write_text(vocabulary.tokenizer.to_str(), "utf-8")
    tuning = {"token": token} | ({"pooled": pooled} if pooler.tanh else {})
    encodings.write(about, found, tokens=asdict(tokens), model=parts, tuning=tuning)
    if spec.int8 and cached:
        # Tuning runs in float32, and must start from the very token that it subtracts.
        untuned = EncoderState(texts, encodings, {}, 1, "mask", False, compute).open()
        with fixed_threads(compute.threads):
            tuning["token"] = untuned.token_states()
        encodings.write(about, found, tuning=tuning)
    return Encodings(folder)


@contextmanager
def encoded(
    texts: Sequence[str],
    spec: EncodingSpec,
    compute: ComputeSettings,
    cache: Path | None,
    *,
    with_head: bool = True,
) -> Iterator[Encodings]:
    """The texts' encodings for tuning, for the block: from `cache`, or made and then kept there."""
    require("torch", "A method that tunes the encoder")
    with scratch_folder(cache) as scratch:
        if cache:
            entry = embed.cache_entry(cache, texts, spec, compute, FORMAT, with_head)
            take(entry, scratch / "found")
            if is_intact(scratch / "found"):
                yield Encodings(scratch / "found")
                return
        if embed.load_checkpoint(*embed.resolve(spec)) is None:
            raise embed.untunable(spec.model)
        fresh = encode(texts, spec, compute, scratch / "new", with_head=with_head)
        if cache:
            keep(fresh.folder, entry)
        yield fresh
