"""Everything that decides a frozen encoding, apart from the texts."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from ceil.base.files import checksum
from ceil.base.settings import PLAIN, EncoderSettings

_MODEL_FILES = {".json", ".txt", ".model", ".safetensors", ".bin", ".py"}


@dataclass(frozen=True)
class EncodingSpec:
    model: str
    revision: str
    template: str
    max_length: int
    depth: Literal["stream", "top", "all"]
    layers: int
    int8: bool = False
    #: Take the mean of the token states whatever the makers meant, as models of format 1 did.
    plain_mean: bool = False
    trust_remote_code: bool = False
    #: Whether the template's own tokens count towards `max_length`.
    count_template: bool = True
    #: What goes before every text; None for the model's default prompt.
    prefix: str | None = None

    @classmethod
    def of(cls, settings: EncoderSettings, *, prompted: bool, english: bool) -> "EncodingSpec":
        model = settings.model if english else settings.multilingual_model
        revision = settings.revision if english else settings.multilingual_revision
        return cls(
            model=model,
            revision=folder_revision(Path(model)) if Path(model).is_dir() else revision,
            template=settings.template if prompted and settings.prompted else PLAIN,
            max_length=settings.max_length,
            depth=settings.depth,
            layers=0 if settings.depth == "all" else settings.layers,
            int8=settings.int8 is True,
            trust_remote_code=settings.trust_remote_code,
            count_template=settings.count_template,
            prefix=settings.prefix,
        )

    def key(self, *more: object) -> str:
        """A folder name: the model's, and a hash of the spec and of `more`."""
        digest = hashlib.sha256(json.dumps([asdict(self), *more]).encode()).hexdigest()
        return f"{re.sub(r'[^A-Za-z0-9_.-]', '_', Path(self.model).name)}-{digest[:12]}"


def folder_revision(folder: Path) -> str:
    """A stand-in for a commit: a hash of the model's files."""
    # Sentence-transformers keeps pooling and dense layers in numbered folders.
    paths = sorted([*folder.iterdir(), *folder.glob("[0-9]*_*/*")])
    states = {
        path.relative_to(folder).as_posix(): (path.absolute(), path.stat())
        for path in paths
        if path.is_file() and path.suffix in _MODEL_FILES
    }
    sums = {
        name: _checksum(path, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
        for name, (path, state) in states.items()
    }
    return hashlib.sha256(json.dumps(sums).encode()).hexdigest()[:16]


@cache
def _checksum(path: Path, *state: int) -> str:
    """Read whole, as retraining may change a single tensor; and again only in a new `state`."""
    return checksum(path)
