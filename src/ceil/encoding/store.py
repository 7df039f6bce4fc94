"""A folder of frozen encodings, readable without torch or transformers."""

import json
import math
import shutil
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from ceil.encoding.spec import EncodingSpec
from ceil.encoding.tokens import Tokens, Vocabulary
from ceil.errors import CeilError

FORMAT = 1
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Encodings:
    """What the frozen encoder made of some distinct texts, and its parts that tuning needs."""

    folder: Path

    @cached_property
    def about(self) -> dict[str, Any]:
        """The spec, the model's commit, its layers' shape and its special tokens."""
        about: dict[str, Any] = json.loads((self.folder / "about.json").read_text("utf-8"))
        if about["format"] != FORMAT:
            raise CeilError(f"{self.folder} is from another version of ceil. Delete it and rerun.")
        return about

    @cached_property
    def spec(self) -> EncodingSpec:
        return EncodingSpec(**self.about["spec"])

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(**load_file(self.folder / "tokens.safetensors"))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        return Vocabulary(tokenizer, self.about["special"])

    @cached_property
    def mean(self) -> np.ndarray:
        """The mean of each text's final token states (texts × width)."""
        return self._read("vectors", "mean")[""]

    @cached_property
    def token(self) -> np.ndarray:
        """The final state of each text's [MASK], or [CLS] (texts × width)."""
        return self._read("vectors", "token")[""]

    @cached_property
    def states(self) -> np.ndarray:
        """Float16 states that enter the tuned layers (layers × tokens × width), left on disk."""
        return np.load(self.folder / "states.npy", mmap_mode="r")

    def model_part(self, name: str) -> Arrays:
        """The pretrained weights of the top `layers`, of the `head`, or MPNet's `position` bias."""
        return self._read("model", f"{name}.")

    def is_whole(self) -> bool:
        """Whether the folder is there, with every file as long as it was written."""
        try:
            sizes = self.about["sizes"].items()
            return all((self.folder / name).stat().st_size == size for name, size in sizes)
        except (OSError, ValueError, KeyError):
            return False

    def new_states(self, shape: tuple[int, int, int]) -> np.memmap:
        # A mapped file that outgrows the disk would kill the process with no message.
        needed, free = 2 * math.prod(shape), shutil.disk_usage(self.folder).free
        if needed > free:
            raise CeilError(
                f"The encodings need {needed / 1e9:.1f} GB in {self.folder.parent}, which has "
                f"{free / 1e9:.1f} GB free. Make room, or use fewer texts."
            )
        return np.lib.format.open_memmap(self.folder / "states.npy", "w+", np.float16, shape)

    def write(
        self,
        about: dict[str, Any],
        vocabulary: Vocabulary,
        tokens: Tokens,
        vectors: Arrays,
        model: Arrays,
    ) -> None:
        vocabulary.tokenizer.save(str(self.folder / "tokenizer.json"), pretty=False)
        for name, arrays in {"tokens": asdict(tokens), "vectors": vectors, "model": model}.items():
            save_file(arrays, self.folder / f"{name}.safetensors")
        sizes = {path.name: path.stat().st_size for path in sorted(self.folder.glob("[!.]*"))}
        sizes.pop("about.json", None)
        about = {"format": FORMAT, "special": vocabulary.special, "sizes": sizes, **about}
        (self.folder / "about.json").write_text(json.dumps(about, indent=1), "utf-8")

    def _read(self, file: str, prefix: str) -> Arrays:
        with safe_open(self.folder / f"{file}.safetensors", "np") as stored:
            names = [name for name in list(stored.keys()) if name.startswith(prefix)]
            return {name.removeprefix(prefix): stored.get_tensor(name) for name in names}
