"""From texts to their vectors under a pretrained encoder.

BERT and its kin run here, on ONNX Runtime. A GPU and every other model need torch, and are handed
to `torch_models`.
"""

import json
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from ceil.base import runtime
from ceil.base.errors import CeilError, CeilWarning, require
from ceil.base.runtime import fixed_threads, memory, side_by_side
from ceil.base.settings import PLAIN, ComputeSettings
from ceil.encoding import Embeddings, Layers
from ceil.encoding.cache import disk_budget, is_intact, keep, scratch_folder, texts_digest
from ceil.encoding.checkpoint import Checkpoint, read_checkpoint
from ceil.encoding.folder import loading, model_folder
from ceil.encoding.pipeline import Pipeline, read_pipeline
from ceil.encoding.spec import EncodingSpec, folder_revision
from ceil.encoding.tokens import Tokens, english_only
from ceil.text.language import needs_multilingual

FORMAT = 2
#: Tokens a batch. On a CPU, small batches stay in the cache.
_BATCH_TOKENS = {"cpu": 768, "cuda": 32768, "mps": 8192}
#: With fewer characters, the default encoder is done on a CPU before torch has started a GPU.
_GPU_CHARACTERS = 500_000


def embed_texts(
    texts: Sequence[str], spec: EncodingSpec, compute: ComputeSettings, cache: Path | None = None
) -> Embeddings:
    """Encode distinct texts, or find their vectors in memory or in `cache`."""
    if (kept := memory.get()) is None or not texts:
        return _cached(texts, spec, compute, cache)
    # The cache holds whole samples, and each new label can change a sample. Memory goes by text.
    encoder = resolve(replace(spec, depth="all", layers=0))[0]
    known, found = kept.get(encoder, ({}, None))
    if new := [text for text in texts if text not in known]:
        found = _cached(new, spec, compute, cache)
        kept[encoder] = (known := known | dict(zip(new, found.vectors, strict=True))), found
    vectors = np.stack([known[text] for text in texts])
    n_distinct = len({vector.tobytes() for vector in vectors})
    result: Embeddings = replace(found, vectors=vectors, n_distinct=n_distinct)
    return result if new else replace(result, n_cut=0)


def _cached(
    texts: Sequence[str], spec: EncodingSpec, compute: ComputeSettings, cache: Path | None
) -> Embeddings:
    if cache is None:
        return run_encoder(texts, spec, compute)
    entry = cache_entry(cache, texts, replace(spec, depth="all", layers=0), compute, FORMAT)
    name = "vectors.safetensors"
    if is_intact(entry):  # Another run may still delete it.
        with suppress(OSError, SafetensorError), safe_open(entry / name, "np") as file:
            found = Embeddings(file.get_tensor("vectors"), **json.loads(file.metadata()["facts"]))
            with suppress(OSError):
                os.utime(entry)
            return found
    with scratch_folder(cache) as scratch:
        found = run_encoder(texts, spec, compute)
        with suppress(OSError, SafetensorError):  # A full disk only costs the next run time.
            (own := scratch / "new").mkdir()
            save_file({"vectors": found.vectors}, own / name, {"facts": json.dumps(found.facts())})
            keep(own, entry)
    return found


def cache_entry(
    cache: Path, texts: Sequence[str], spec: EncodingSpec, compute: ComputeSettings, *more: object
) -> Path:
    """Named after all that changes the vectors, and after `more`."""
    disk_budget()  # Refuses a bad one before the work rather than after.
    spec, pipeline = resolve(spec)
    on_gpu = wants_gpu(texts, spec, compute) and [compute.device, compute.mixed_precision]
    return cache / f"encoded-{spec.key(repr(pipeline), on_gpu, texts_digest(texts), *more)}"


def run_encoder(texts: Sequence[str], spec: EncodingSpec, compute: ComputeSettings) -> Embeddings:
    spec, pipeline = resolve(spec)
    if model := load_checkpoint(spec, pipeline):
        tokens = model.vocabulary.prompt(texts, spec.template, model.max_length)
        return run_layers(texts, tokens, model, spec, compute)
    if spec.template != PLAIN:
        raise untunable(spec.model)
    if spec.int8:
        raise CeilError(f"encoder.int8 cannot run a model like {spec.model}. Turn it off.")
    require("sentence_transformers", f"The encoder {spec.model}")
    from ceil.encoding.torch_models import embed_with_sentence_transformers

    return embed_with_sentence_transformers(texts, spec, compute)


def resolve(spec: EncodingSpec) -> tuple[EncodingSpec, Pipeline | None]:
    """The spec with the very commit that it stands for, and that commit's pipeline."""
    with loading(spec.model):
        folder = model_folder(spec)
        revision = folder_revision(folder) if Path(spec.model).is_dir() else folder.name
        return replace(spec, revision=revision), read_pipeline(folder, spec)


def load_checkpoint(spec: EncodingSpec, pipeline: Pipeline | None) -> Checkpoint | None:
    """The model of a resolved spec; None if only sentence-transformers runs it rightly."""
    plain = replace(spec, template=PLAIN, depth="all", layers=0, int8=False)
    model = _checkpoint(plain, pipeline) if pipeline else None
    if model and not spec.count_template and spec.template != PLAIN:
        length = spec.max_length + model.vocabulary.template_length(spec.template)
        return replace(model, max_length=min(length, model.limit))
    return model


@lru_cache(maxsize=1)  # Shards and groups come one after another.
def _checkpoint(spec: EncodingSpec, pipeline: Pipeline) -> Checkpoint | None:
    with loading(spec.model):
        return read_checkpoint(model_folder(spec), pipeline, spec)


def run_layers(
    texts: Sequence[str],
    tokens: Tokens,
    model: Checkpoint,
    spec: EncodingSpec,
    compute: ComputeSettings,
    kept: int = 1,
    watch: Callable[[np.ndarray, list[np.ndarray]], None] = lambda rows, hidden: None,
) -> Embeddings:
    """Encode the texts' tokens. `watch` sees each batch's rows and its last `kept` states."""
    device, layers = _layers(texts, model, spec, compute, kept)
    pooler = model.pooler
    width = pooler.project(np.zeros((0, model.width), np.float32)).shape[1]
    vectors = np.empty((len(texts), width), np.float32)

    def run(rows: np.ndarray) -> None:
        hidden = layers(tokens.ids[tokens.positions(rows)[0]])
        vectors[rows] = pooler.project(pooler.pool(hidden[-1]))
        watch(rows, hidden)

    with fixed_threads(compute.threads if device == "cpu" else 1):
        side_by_side(run, tokens.equal_length_batches(_BATCH_TOKENS[device]), "Encoding")
    return Embeddings(
        vectors,
        spec.revision,
        model.fingerprint,
        int(tokens.cut.sum()),
        model.max_length,
        tokens.n_distinct(),
        english_only(model.vocabulary.tokenizer),
        spec.model,
    )


def _layers(
    texts: Sequence[str], model: Checkpoint, spec: EncodingSpec, compute: ComputeSettings, kept: int
) -> tuple[str, Layers]:
    """The kind of device, and the layers on it."""
    from ceil.encoding.onnx_layers import ACTIVATIONS

    device = "cpu"
    if wants_gpu(texts, spec, compute):
        require("torch", f"The device {compute.device}")
        from ceil.encoding.devices import pick_device

        device = pick_device(compute).type
    if device != "cpu" or not (spec.int8 or model.shape["activation"] in ACTIVATIONS):
        require("transformers", f"The encoder {spec.model} on {device}")
        from ceil.encoding.torch_models import torch_layers

        return device, torch_layers(spec, device, compute, kept)

    session, table = _session(model, kept, spec.int8), model.embeddings()

    def run(ids: np.ndarray) -> list[np.ndarray]:
        states = table["words"][ids] + table["type"]
        states += table["positions"][: ids.shape[1]]
        return session(states)

    return "cpu", run


@lru_cache(maxsize=1)
def _session(model: Checkpoint, kept: int, int8: bool) -> Layers:
    from ceil.encoding.onnx_layers import OnnxLayers

    with loading(model.name):
        return OnnxLayers(model, kept, int8=int8)


def wants_gpu(texts: Sequence[str], spec: EncodingSpec, compute: ComputeSettings) -> bool:
    """Whether to ask torch for a GPU. Only an NVIDIA driver's presence makes `auto` import it."""
    if spec.int8 or compute.device != "auto":
        return not spec.int8 and compute.device != "cpu"
    return (
        runtime.has_nvidia()
        and bool(find_spec("torch"))
        and sum(map(len, texts)) >= _GPU_CHARACTERS
    )


def untunable(model: str) -> CeilError:
    return CeilError(
        f"ceil can encode with {model}, but cannot tune or prompt it. Choose a method that does "
        "neither (GRAPH, KMEANS or GMM), or a BERT, DistilBERT, RoBERTa, XLM-R or MPNet encoder "
        "with mean, cls or max pooling."
    )


def warn_if_not_covered(texts: Sequence[str], found: Embeddings, way_out: str) -> None:
    """One warning for texts that were cut, and one for texts in another language."""
    warn_if_cut(found.n_cut, len(texts), found.max_length)
    warn_if_foreign(texts, found, way_out)


def warn_if_cut(n_cut: int, n_texts: int, max_length: int) -> None:
    if n_cut:
        warnings.warn(
            f"{n_cut:,} of {n_texts:,} distinct texts had to be cut to fit {max_length} tokens, "
            "the setting encoder.max_length or the model's own limit.",
            CeilWarning,
            stacklevel=2,
        )


def warn_if_foreign(texts: Sequence[str], found: Embeddings, way_out: str) -> None:
    if found.english_only and needs_multilingual(texts):
        warnings.warn(
            f"The texts do not look English, but {found.model} seems to know only English. "
            f"{way_out}",
            CeilWarning,
            stacklevel=2,
        )
