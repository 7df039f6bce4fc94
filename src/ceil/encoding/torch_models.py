"""Models that transformers or sentence-transformers load: to tune, for a GPU, or of other kinds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

from ceil.base.errors import CeilError
from ceil.base.runtime import Arrays, fixed_threads, track
from ceil.base.settings import ComputeSettings
from ceil.encoding import Embeddings, Layers, fingerprint_of
from ceil.encoding.devices import pick_device, precision
from ceil.encoding.folder import loading, model_folder, no_tokenizer
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.tokens import ROLES, english_only, long_prefix

#: Texts that sentence-transformers sorts into batches at a time, between steps of the progress bar.
_CHUNK = 2000


@lru_cache(maxsize=1)
def torch_layers(spec: EncodingSpec, kind: str, compute: ComputeSettings, kept: int) -> Layers:
    """From token ids to the last `kept` hidden states, on that kind of device."""
    device = torch.device(kind)
    body = load_masked_lm(spec)[0].base_model.eval().to(device)

    def run(ids: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode(), precision(device, compute):
            output = body(input_ids=torch.from_numpy(ids).to(device), output_hidden_states=True)
            return [states.float().cpu().numpy() for states in output.hidden_states[-kept:]]

    return run


def convert(
    spec: EncodingSpec,
) -> tuple[dict[str, Any], tuple[Tokenizer, dict[str, int]], Callable[[], Arrays]] | None:
    """The config, tokenizer and weights of a BERT-like model whose files only transformers reads.

    None if its tokenizer lacks what templates need.
    """
    tokenizer = load_tokenizer(spec)
    special = {role: getattr(tokenizer, f"{role}_token_id") for role in ROLES}
    if None in special.values() or not hasattr(tokenizer, "backend_tokenizer"):
        return None
    model, missing = load_masked_lm(spec)
    weights = {name: v.numpy() for name, v in model.state_dict().items() if name not in missing}
    return model.config.to_dict(), (tokenizer.backend_tokenizer, special), lambda: weights


def embed_with_sentence_transformers(
    texts: Sequence[str], spec: EncodingSpec, compute: ComputeSettings
) -> Embeddings:
    device = pick_device(compute).type
    model = _sentence_transformer(spec, device)
    tokenizer = getattr(model, "tokenizer", None)
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    default = model.prompts.get(model.default_prompt_name) or ""
    prefix = default if spec.prefix is None else spec.prefix
    max_length = int(min(spec.max_length, model.max_seq_length or spec.max_length))
    if prefix and callable(tokenizer) and len(tokenizer(prefix.rstrip()).input_ids) >= max_length:
        raise long_prefix(prefix, max_length)

    parts, n_cut, seen = [], 0, set()
    with fixed_threads(compute.threads), quiet():
        for start in track(range(0, len(texts), _CHUNK), "Encoding"):
            chunk = list(texts[start : start + _CHUNK])
            size = 32 if device == "cpu" else 256
            parts.append(
                model.encode(chunk, prompt=spec.prefix, batch_size=size, show_progress_bar=False)
            )
            if callable(tokenizer):
                rows = tokenizer([prefix + text for text in chunk])["input_ids"]
                n_cut += sum(len(ids) > max_length for ids in rows)
                seen |= {hash(tuple(ids[:max_length])) for ids in rows}
            else:  # Static embeddings cut nothing.
                seen |= {hash(vector.tobytes()) for vector in parts[-1]}
    weights = list(model.parameters())
    return Embeddings(
        np.concatenate(parts, dtype=np.float32),
        spec.revision,
        fingerprint_of(w.detach().flatten()[:100_000].cpu().numpy() for w in _ends(weights)),
        n_cut,
        max_length,
        len(seen),
        isinstance(backend, Tokenizer) and english_only(backend),
        spec.model,
    )


def _ends(weights: list[Any]) -> list[Any]:
    """The first matrix and the middle one. The last may be a pooler's that was drawn at random."""
    matrices = [weight for weight in weights if weight.ndim == 2]
    return matrices[:1] + matrices[len(matrices) // 2 :][:1]


@lru_cache(maxsize=1)
def _sentence_transformer(spec: EncodingSpec, device: str) -> Any:
    from sentence_transformers import SentenceTransformer

    with loading(spec.model), quiet(), torch.random.fork_rng(devices=[]):
        model = SentenceTransformer(
            str(model_folder(spec)), device=device, trust_remote_code=spec.trust_remote_code
        ).float()
    if callable(tokenizer := getattr(model, "tokenizer", None)):
        _check_vocabulary(tokenizer, spec)
        # Only then, as a chat template spells special tokens that must stay special.
        if tokenizer.mask_token and tokenizer.mask_token in (spec.prefix or ""):
            tokenizer.split_special_tokens = True
        model.max_seq_length = min(spec.max_length, model.max_seq_length or spec.max_length)
    return model


def load_masked_lm(spec: EncodingSpec) -> tuple[Any, set[str]]:
    """The model, and the names of the weights that its files lack."""
    # A missing head is drawn at random, which must leave the caller's generator as it was.
    with loading(spec.model), quiet(), torch.random.fork_rng(devices=[]):
        model, loaded = AutoModelForMaskedLM.from_pretrained(
            model_folder(spec),
            dtype=torch.float32,
            output_loading_info=True,
            trust_remote_code=False,
        )
    missing = set(loaded["missing_keys"])
    if lacking := sorted(key for key in missing if key.startswith(f"{model.base_model_prefix}.")):
        raise CeilError(f"{spec.model} lacks weights, such as {lacking[0]}. Choose another model.")
    return model, missing


def load_tokenizer(spec: EncodingSpec) -> Any:
    with loading(spec.model), quiet():
        tokenizer = AutoTokenizer.from_pretrained(model_folder(spec), trust_remote_code=False)
    _check_vocabulary(tokenizer, spec)
    return tokenizer


def _check_vocabulary(tokenizer: Any, spec: EncodingSpec) -> None:
    """With no files, transformers makes up a tokenizer that knows next to nothing."""
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 2:
        raise no_tokenizer(spec.model)


@contextmanager
def quiet() -> Iterator[None]:
    """Silence transformers' report on unused heads."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
