"""What tuning needs of the frozen encoder, in a folder. Importing this needs no torch."""

import json
import math
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from ceil.base.errors import CeilError, require
from ceil.base.neighbours import unit
from ceil.base.runtime import Arrays, fixed_threads
from ceil.base.settings import ComputeSettings
from ceil.encoding import embed
from ceil.encoding.cache import disk_budget, is_intact, keep, scratch_folder, take
from ceil.encoding.checkpoint import Pooler
from ceil.encoding.embed import Embeddings
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.tokens import Tokens, Vocabulary

if TYPE_CHECKING:
    from ceil.train.tunable import Pooling, TunableEncoder

FORMAT = 2


@dataclass(frozen=True)
class Encodings:
    """Some distinct texts' vectors; and if the encoder can be tuned, what that needs of it."""

    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        """The spec, the model's commit, its layers' shape and its special tokens."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            about: dict[str, Any] = json.loads((self.folder / "about.json").read_bytes())
            sizes = {name: (self.folder / name).stat().st_size for name in about["sizes"]}
            if (about["format"], about["sizes"]) == (FORMAT, sizes):
                return about
        raise CeilError(
            f"{self.folder} is cut off, or from another version of ceil. Delete it and run again."
        )

    @cached_property
    def spec(self) -> EncodingSpec:
        return EncodingSpec(**self.about["spec"])

    @cached_property
    def embeddings(self) -> Embeddings:
        """What `embed_texts` gives for the same texts."""
        return Embeddings(self.mean, **self.about["facts"])

    @cached_property
    def mean(self) -> np.ndarray:
        """The frozen encoder's vectors (texts × width): for most, the mean of the final states."""
        return self._read("vectors", "mean")[""]

    @cached_property
    def pooled(self) -> np.ndarray:
        """The same before any dense layer."""
        return self._read("tuning", "pooled")[""] if self.pooler.tanh else self.mean

    @cached_property
    def token(self) -> np.ndarray:
        """The final state of each text's [MASK], or [CLS] (texts × width)."""
        return self._read("tuning", "token")[""]

    @cached_property
    def states(self) -> np.ndarray:
        """Float16 states that enter the tuned layers (layers × tokens × width), left on disk."""
        return np.load(self._file("states.npy"), mmap_mode="r")

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(**load_file(self._file("tokens.safetensors")))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        tokenizer = Tokenizer.from_file(str(self._file("tokenizer.json")))
        return Vocabulary(tokenizer, self.about["special"], self.about["prefix"])

    @cached_property
    def pooler(self) -> Pooler:
        return Pooler(weights=self.model_part("dense"), **self.about["pooler"])

    @cached_property
    def neighbours(self) -> dict[tuple[int, float], tuple[np.ndarray, np.ndarray]]:
        """The frozen neighbours that were found so far, which every iteration asks for again."""
        return {}

    def model_part(self, name: str) -> Arrays:
        """The pretrained weights of the top `layers`, of the `head`, or MPNet's `position` bias."""
        return self._read("model", f"{name}.")

    def new_states(self, shape: tuple[int, int, int]) -> np.memmap:
        needed, free = 2 * math.prod(shape), shutil.disk_usage(self.folder).free
        if needed > disk_budget():
            raise CeilError(
                f"The encodings need {needed / 1e9:.3g} GB of disk, past the budget of "
                f"{disk_budget() / 1e9:g} GB. Raise CEIL_CACHE_GB, or fit on fewer texts: lower "
                "scale.sample, and in the workflow set the dataset's `streamed`."
            )
        if needed > free:
            raise CeilError(
                f"The encodings need {needed / 1e9:.2g} GB in {self.folder.parent}, which has "
                f"{free / 1e9:.2g} GB free. Make room, or use fewer texts."
            )
        path = self.folder / "states.npy"
        states = np.lib.format.open_memmap(path, "w+", np.float16, shape)
        # If the disk filled under a mapped file, the process would die with no message.
        if hasattr(os, "posix_fallocate"):
            with path.open("r+b") as file:
                os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
        return states

    def write(self, about: dict[str, Any], found: Embeddings, **files: Arrays) -> None:
        # Through Python's own files, so that a full disk is an OSError.
        for name, arrays in (files | {"vectors": {"mean": found.vectors}}).items():
            (self.folder / f"{name}.safetensors").write_bytes(save(arrays))
        sizes = {path.name: path.stat().st_size for path in sorted(self.folder.glob("[!.]*"))}
        sizes.pop("about.json", None)
        about = about | {"format": FORMAT, "sizes": sizes, "facts": found.facts()}
        about |= {"commit": found.revision, "fingerprint": found.fingerprint}
        (self.folder / "about.json").write_text(json.dumps(about, indent=1), "utf-8")

    def _file(self, name: str) -> Path:
        if name not in self.about["sizes"]:
            raise embed.untunable(self.spec.model)
        return self.folder / name

    def _read(self, file: str, prefix: str) -> Arrays:
        with safe_open(self._file(f"{file}.safetensors"), "np") as stored:
            names = [name for name in list(stored.keys()) if name.startswith(prefix)]
            return {name.removeprefix(prefix): stored.get_tensor(name) for name in names}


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
