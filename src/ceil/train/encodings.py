"""What tuning needs of the frozen encoder, in a folder. Importing this needs no torch."""

import json
import math
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from ceil.base.errors import CeilError
from ceil.base.runtime import Arrays
from ceil.encoding import Embeddings
from ceil.encoding.cache import disk_budget
from ceil.encoding.checkpoint import Pooler
from ceil.encoding.embed import untunable
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.tokens import Tokens, Vocabulary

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
            raise untunable(self.spec.model)
        return self.folder / name

    def _read(self, file: str, prefix: str) -> Arrays:
        with safe_open(self._file(f"{file}.safetensors"), "np") as stored:
            names = [name for name in list(stored.keys()) if name.startswith(prefix)]
            return {name.removeprefix(prefix): stored.get_tensor(name) for name in names}
