"""Finds a model's folder, downloading it if need be, and says why a model does not load."""

import json
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import huggingface_hub as hub

from ceil.base.errors import CeilError, CeilWarning
from ceil.encoding.spec import EncodingSpec

#: Configs, tokenizers, a model's own code and its weights.
_READ = (".json", ".txt", ".model", ".codes", ".tiktoken", ".jinja", ".py", ".safetensors")
#: Exports for other runtimes, and records of the training.
_UNREAD = ("onnx/", "openvino/", "coreml/", "data_config.json", "train_script.py")
_OLDER_WEIGHTS = "pytorch_model*.bin"
#: How the system, the dynamic loader, ONNX Runtime and torch say that memory ran out.
_NO_MEMORY = re.compile(
    "allocate memory|out of memory|not enough memory|bad.alloc|failed to map segment|paging file",
    re.IGNORECASE,
)


def model_folder(spec: EncodingSpec) -> Path:
    """The user's own folder, or the one in the Hub's cache, which is named after its commit."""
    if Path(spec.model).is_dir():
        return Path(spec.model)
    try:
        copy = hub.snapshot_download(
            spec.model, revision=spec.revision, ignore_patterns="*", local_files_only=True
        )
    except FileNotFoundError:
        return _download(spec.model, spec.revision)
    return _completed(spec.model, Path(copy))


def _download(model: str, revision: str) -> Path:
    listing = hub.model_info(model, revision=revision, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    needed = _needed([file.rfilename for file in listing.siblings or []])
    return Path(hub.snapshot_download(model, revision=revision, allow_patterns=needed))


def _needed(names: Collection[str]) -> list[str]:
    """Of a model's files, those that are read. Many models hold their weights in several forms."""
    paths = [PurePosixPath(name) for name in names if not name.startswith(_UNREAD)]
    with_safetensors = {path.parent for path in paths if path.suffix == ".safetensors"}
    return [
        str(path)
        for path in paths
        if path.suffix in _READ
        or (fnmatchcase(path.name, _OLDER_WEIGHTS) and path.parent not in with_safetensors)
    ]


@cache  # One try, and one warning, a run.
def _completed(model: str, copy: Path) -> Path:
    """The copy, with whatever a broken-off or partial download left out."""
    if _is_whole(model, copy):
        return copy
    try:
        return _download(model, copy.name)
    except Exception:  # The Hub's HTTP client, and so the class, depends on its version.
        if not _has_weights(copy):
            raise
    warnings.warn(
        f"The downloaded copy of {model} may lack files, such as those that say how to pool its "
        "token states, and the Hub did not supply them. It is used as it is. Run once with a "
        "network to complete it.",
        CeilWarning,
        stacklevel=2,
    )
    return copy


def _is_whole(model: str, copy: Path) -> bool:
    try:
        listing = hub.get_cached_repo_tree(model, revision=copy.name)
    except hub.errors.CachedRepoTreeNotFoundError:
        # It was fetched file by file. transformers does that, and never asks for the pooling.
        asked = hub.try_to_load_from_cache(model, "modules.json", revision=copy.name)
        return asked is not None and _has_weights(copy)
    return all((copy / name).is_file() for name in _needed([file.path for file in listing]))


def _has_weights(folder: Path) -> bool:
    return any(folder.rglob("*.safetensors")) or any(folder.rglob(_OLDER_WEIGHTS))


def read_json(path: Path) -> Any:
    """Empty where the model has no such file."""
    return json.loads(path.read_bytes()) if path.is_file() else {}


def no_tokenizer(model: str) -> CeilError:
    return CeilError(
        f"Cannot load the model {model!r}: it has no tokenizer files, such as tokenizer.json. "
        "Copy them beside its weights, or save its tokenizer there."
    )


def untrusted(model: str, code: str) -> CeilError:
    return CeilError(
        f"{model} asks to run code of its own choice ({code}). If you trust its makers, allow that "
        "with --trust-remote-code, the setting encoder.trust_remote_code."
    )


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Turn the many ways in which loading can fail into one message."""
    try:
        yield
    except (CeilError, Warning):
        raise
    except Exception as error:  # The hub, its HTTP client and safetensors share no base class.
        if "trust_remote_code" in str(error):
            raise untrusted(model, "auto_map in its config") from error
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
            raise CeilError(
                f"There is too little memory to load the model {model!r}. Close other programs, "
                "give the job more memory, or choose a smaller model."
            ) from error
        if (status := _http_status(error)) >= 500 or status == 429:
            raise CeilError(
                f"Cannot download the model {model!r} now: the Hub is down or busy (HTTP status "
                f"{status}). Try again later, or give a folder that holds the model."
            ) from error
        reason = str(error).strip().partition("\n")[0]
        raise CeilError(
            f"Cannot load the model {model!r}. Check its name and the network, or download it "
            f"elsewhere (`hf download NAME --local-dir FOLDER`) and give the folder as the model. "
            f"The cause: {reason}"
        ) from error


def _http_status(error: BaseException | None) -> int:
    """That of the answer which led to the error, or 0. The Hub's client wraps some in others."""
    if error is None:
        return 0
    response = getattr(error, "response", None)
    return getattr(response, "status_code", 0) or _http_status(error.__cause__)
