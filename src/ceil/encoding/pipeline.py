"""Finds a model's files, and reads what its makers put around its layers."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from huggingface_hub import constants

from ceil.base.errors import CeilError, CeilWarning
from ceil.encoding.spec import EncodingSpec, folder_revision

#: Sentence-transformers' modules whose configs name no class to import, but a dense activation.
_SAFE_MODULE = re.compile(
    r"sentence_transformers\.[\w.]*\b(Transformer|Pooling|Dense|Normalize|StaticEmbedding|LayerNorm"
    r"|WeightedLayerPooling|Dropout|CNN|LSTM|BoW|WordWeights)"
)
_SAFE_ACTIVATION = re.compile(r"torch\.nn\.(?:modules\.[a-z]+\.)?([A-Z]\w*)")
#: Settings of a transformer module that `Pipeline` holds, or that do not change its output.
_READ = {"max_seq_length", "do_lower_case", "modality_config", "unpad_inputs"}
_USUAL = {"transformer_task": "feature-extraction", "module_output_name": "token_embeddings"}
#: How the system, the dynamic loader, ONNX Runtime and torch say that memory ran out.
_NO_MEMORY = re.compile(
    "allocate memory|out of memory|not enough memory|bad.alloc|failed to map segment|paging file",
    re.IGNORECASE,
)


class ModelFiles:
    """A folder, or one commit of a model on the Hub. A file that is here is never asked for."""

    def __init__(self, spec: EncodingSpec) -> None:
        self.model, self.folder = spec.model, Path(spec.model)
        self.local = self.folder.is_dir()
        #: The commit, once a file has been found; for a folder, a hash of its files.
        self.revision = folder_revision(self.folder) if self.local else spec.revision

    def find(self, name: str) -> Path | None:
        """The file, or None if the model has none of that name."""
        if self.local:
            return self.folder / name if (self.folder / name).is_file() else None
        home = _home(self.model)
        if (branch := home / "refs" / self.revision).is_file():
            self.revision = branch.read_text().strip()
        if (path := home / "snapshots" / self.revision / name).is_file():
            return path
        if (home / ".no_exist" / self.revision / name).is_file():
            return None
        if found := _download(self.model, self.revision, name, home):
            self.revision = found.parents[name.count("/")].name
        return found

    def json(self, name: str) -> Any:
        path = self.find(name)
        return json.loads(path.read_bytes()) if path else {}


def _home(model: str) -> Path:
    # The cache's documented layout. The Hub's client would take a fifth of a second to import.
    return Path(constants.HF_HUB_CACHE, "--".join(["models", *model.split("/")]))


def offline_copy(model: str, revision: str) -> Path | None:
    """The folder of what was downloaded of a commit, if the Hub cannot be asked for the rest."""
    folder = _home(model) / "snapshots" / revision
    return folder if folder.is_dir() and not hub_answers(model, revision) else None


@cache
def hub_answers(model: str, revision: str) -> bool:
    """By one try. The Hub's client would make six for each file that a copy lacks, over 23 s."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        with suppress(HfHubHTTPError):  # A refusal is an answer.
            get_hf_file_metadata(hf_hub_url(model, "config.json", revision=revision))
    except Exception:  # Its HTTP client, and so the class, depends on its version.
        return False
    return True


@cache
def _download(model: str, revision: str, name: str, home: Path) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

    offline = offline_copy(model, revision) is not None
    try:
        return Path(hf_hub_download(model, name, revision=revision, local_files_only=offline))
    except RemoteEntryNotFoundError:
        return None
    except LocalEntryNotFoundError as error:
        started = (home / "snapshots" / revision).is_dir()
        if getattr(getattr(error.__cause__, "response", None), "status_code", None) == 404:
            if started:  # The client remembers the Hub's own 404, but not a mirror's.
                with suppress(OSError):
                    mark = home / ".no_exist" / revision / name
                    mark.parent.mkdir(parents=True, exist_ok=True)
                    mark.touch()
        elif not started:
            raise
        elif name == "modules.json":  # Offline, and transformers alone never downloads this file.
            warnings.warn(
                f"The downloaded copy of {model} does not say how to pool its token states, so "
                "their mean is taken. Run once with a network to fetch the rest of its files.",
                CeilWarning,
                stacklevel=2,
            )
        return None


@dataclass(frozen=True)
class Pipeline:
    """What happens to a text before the layers, and to its token states after them."""

    #: `encoder.prefix`, or else the default prompt.
    prefix: str = ""
    lower_case: bool = False
    #: The most tokens that the makers feed it.
    max_length: int | None = None
    #: `mean`, `cls` or `max`.
    pooling: str = "mean"
    #: Each dense layer's folder, and whether tanh follows it. A last scaling to length 1 is left
    #: to `encoder.normalize`.
    dense: tuple[tuple[str, bool], ...] = ()


def read_pipeline(files: ModelFiles, spec: EncodingSpec) -> Pipeline | None:
    """The model's pipeline, or None for one that only sentence-transformers runs rightly."""
    if not (files.find("config.json") or files.find("modules.json")):
        raise FileNotFoundError("no config.json was found")
    patterns = ("*token*", "*vocab*", "*.model", "[0-9]*_*/*token*", "[0-9]*_*/*vocab*")
    if files.local and not any(any(files.folder.glob(pattern)) for pattern in patterns):
        raise no_tokenizer(spec.model)
    if spec.plain_mean or not (modules := files.json("modules.json")):
        return Pipeline(spec.prefix or "")

    kinds = [module["type"].rpartition(".")[2] for module in modules]
    folders = [module["path"] for module in modules]
    dense = {f: _config(files, f) for f, k in zip(folders, kinds, strict=True) if k == "Dense"}
    activations = [each.get("activation_function", "torch.nn.Tanh") for each in dense.values()]
    own_code = [m["type"] for m in modules if not _SAFE_MODULE.fullmatch(m["type"])]
    own_code += [name for name in activations if not _SAFE_ACTIVATION.fullmatch(name)]
    if own_code and not spec.trust_remote_code:
        raise untrusted(spec.model, own_code[0])
    usual = re.fullmatch("Transformer Pooling( Dense)*( Normalize)?", " ".join(kinds))
    if own_code or not usual or folders[0]:
        return None

    body, pooling = files.json("sentence_bert_config.json"), _config(files, folders[1])
    whole = files.json("config_sentence_transformers.json")
    default = (whole.get("prompts") or {}).get(whole.get("default_prompt_name")) or ""
    prefix = default if spec.prefix is None else spec.prefix
    # Newer files name the mode, and older ones have a switch for each.
    switched = [key for key, on in pooling.items() if on and key.startswith("pooling_mode_")]
    old_name = re.sub("^pooling_mode_|_tokens?$", "", " ".join(switched))
    mode = pooling.get("pooling_mode") or old_name or "mean"
    if (
        mode not in ("mean", "cls", "max")
        or (prefix and not pooling.get("include_prompt", True))
        or whole.get("truncate_dim")
        or whole.get("model_type", "SentenceTransformer") != "SentenceTransformer"
        or any(
            value and _USUAL.get(key) != value for key, value in body.items() if key not in _READ
        )
        or not all(name.endswith((".Tanh", ".Identity")) for name in activations)
        or not all(map(_is_plain_dense, dense.values()))
    ):
        return None
    return Pipeline(
        prefix,
        bool(body.get("do_lower_case")),
        body.get("max_seq_length") or files.json("tokenizer_config.json").get("model_max_length"),
        mode,
        tuple(zip(dense, (name.endswith(".Tanh") for name in activations), strict=True)),
    )


def _config(files: ModelFiles, folder: str) -> dict[str, Any]:
    if not (config := files.json(name := Path(folder, "config.json").as_posix())):
        raise CeilError(f"{files.model} lacks {name}. Copy or download the whole model again.")
    return dict(config)


def _is_plain_dense(config: dict[str, Any]) -> bool:
    ends = {config.get(f"module_{end}_name") for end in ("input", "output")}
    return ends <= {None, "sentence_embedding"} and not config.get("use_residual")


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
        reason = str(error).strip().partition("\n")[0]
        raise CeilError(
            f"Cannot load the model {model!r}. Check its name and the network, or download it "
            f"elsewhere (`hf download NAME --local-dir FOLDER`) and give the folder as the model. "
            f"The cause: {reason}"
        ) from error
