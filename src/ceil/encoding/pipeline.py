"""Reads what a model's makers put around its layers."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ceil.base.errors import CeilError
from ceil.encoding.folder import no_tokenizer, read_json, untrusted
from ceil.encoding.spec import EncodingSpec

#: Sentence-transformers' modules whose configs name no class to import, but a dense activation.
_SAFE_MODULE = re.compile(
    r"sentence_transformers\.[\w.]*\b(Transformer|Pooling|Dense|Normalize|StaticEmbedding|LayerNorm"
    r"|WeightedLayerPooling|Dropout|CNN|LSTM|BoW|WordWeights)"
)
_SAFE_ACTIVATION = re.compile(r"torch\.nn\.(?:modules\.[a-z]+\.)?([A-Z]\w*)")
#: Settings of a transformer module that `Pipeline` holds, or that do not change its output.
_READ = {"max_seq_length", "do_lower_case", "modality_config", "unpad_inputs"}
_USUAL = {"transformer_task": "feature-extraction", "module_output_name": "token_embeddings"}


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


def read_pipeline(folder: Path, spec: EncodingSpec) -> Pipeline | None:
    """The model's pipeline, or None for one that only sentence-transformers runs rightly."""
    if not any((folder / name).is_file() for name in ("config.json", "modules.json")):
        raise FileNotFoundError("no config.json was found")
    patterns = ("*token*", "*vocab*", "*.model", "[0-9]*_*/*token*", "[0-9]*_*/*vocab*")
    if not any(any(folder.glob(pattern)) for pattern in patterns):
        raise no_tokenizer(spec.model)
    if spec.plain_mean or not (modules := read_json(folder / "modules.json")):
        return Pipeline(spec.prefix or "")

    kinds = [module["type"].rpartition(".")[2] for module in modules]
    paths = [module["path"] for module in modules]
    dense = {
        path: _config(folder, path, spec.model)
        for path, kind in zip(paths, kinds, strict=True)
        if kind == "Dense"
    }
    activations = [each.get("activation_function", "torch.nn.Tanh") for each in dense.values()]
    own_code = [m["type"] for m in modules if not _SAFE_MODULE.fullmatch(m["type"])]
    own_code += [name for name in activations if not _SAFE_ACTIVATION.fullmatch(name)]
    if own_code and not spec.trust_remote_code:
        raise untrusted(spec.model, own_code[0])
    usual = re.fullmatch("Transformer Pooling( Dense)*( Normalize)?", " ".join(kinds))
    if own_code or not usual or paths[0]:
        return None

    body = read_json(folder / "sentence_bert_config.json")
    pooling = _config(folder, paths[1], spec.model)
    whole = read_json(folder / "config_sentence_transformers.json")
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
        body.get("max_seq_length")
        or read_json(folder / "tokenizer_config.json").get("model_max_length"),
        mode,
        tuple(zip(dense, (name.endswith(".Tanh") for name in activations), strict=True)),
    )


def _config(folder: Path, module: str, model: str) -> dict[str, Any]:
    name = Path(module, "config.json").as_posix()
    if not (config := read_json(folder / name)):
        raise CeilError(f"{model} lacks {name}. Copy or download the whole model again.")
    return dict(config)


def _is_plain_dense(config: dict[str, Any]) -> bool:
    ends = {config.get(f"module_{end}_name") for end in ("input", "output")}
    return ends <= {None, "sentence_embedding"} and not config.get("use_residual")
