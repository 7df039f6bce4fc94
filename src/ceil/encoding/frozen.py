"""Runs the frozen encoder once, and keeps what tuning needs of it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from ceil.encoding.onnx_layers import OnnxLayers, fits_graph
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.store import Encodings
from ceil.runtime import fixed_threads, side_by_side
from ceil.settings import ComputeSettings
from ceil.train.devices import pick_device, precision
from ceil.train.pretrained import Pretrained
from ceil.train.state import EncoderState

#: Tokens a batch. On a CPU, small batches stay in the cache.
_BATCH_TOKENS = {"cpu": 768, "cuda": 32768, "mps": 8192}

#: From token ids (texts × tokens) to the last few hidden states (each texts × tokens × width).
_Layers = Callable[[np.ndarray], list[np.ndarray]]


def encode(
    texts: Sequence[str],
    spec: EncodingSpec,
    compute: ComputeSettings,
    folder: Path,
    *,
    with_head: bool = True,
) -> Encodings:
    """Encode distinct texts into `folder`. Only classification needs the head, which is large."""
    device = pick_device(replace(compute, device="cpu") if spec.int8 else compute)
    model = Pretrained(spec)
    parts = model.top_layers(spec.layers) | (model.head() if with_head else {})
    tokens = model.vocabulary.prompt(texts, spec.template, model.max_length)
    about = {
        "spec": asdict(spec),
        "commit": model.commit,
        "fingerprint": model.fingerprint(),
        "shape": model.shape(),
        "max_length": model.max_length,
    }

    folder.mkdir(parents=True, exist_ok=True)
    encodings = Encodings(folder)
    width = model.body.config.hidden_size
    # The stream reads the states below each tuned layer; `top` computes all but the lowest.
    cached = {"stream": spec.layers, "top": 1, "all": 0}[spec.depth]
    states = encodings.new_states((cached, len(tokens.ids), width))
    mean, token = np.empty((2, len(texts), width), dtype=np.float32)
    layers = _layers(model, device, compute)

    def run(rows: np.ndarray) -> None:
        positions, _ = tokens.positions(rows)
        *entering, final = layers(tokens.ids[positions])
        mean[rows] = final.mean(axis=1)
        token[rows] = final[np.arange(len(rows)), tokens.slots[rows]]
        for layer in range(cached):
            states[layer, positions] = torch.from_numpy(entering[layer]).half().numpy()

    with fixed_threads(compute.threads if device.type == "cpu" else 1):
        side_by_side(run, tokens.equal_length_batches(_BATCH_TOKENS[device.type]), "Encoding")
    states.flush()

    vectors = {"mean": mean, "token": token}
    encodings.write(about, model.vocabulary, tokens, vectors, parts)
    if spec.int8 and cached:
        # Tuning runs in float32, and must start from the very token that it subtracts.
        untuned = EncoderState(texts, encodings, {}, 1, "mask", False, compute).open()
        with fixed_threads(compute.threads):
            vectors["token"] = untuned.embed()
        encodings.write(about, model.vocabulary, tokens, vectors, parts)
    return Encodings(folder)


def _layers(model: Pretrained, device: torch.device, compute: ComputeSettings) -> _Layers:
    kept = model.spec.layers + 1
    if model.spec.int8 or (device.type == "cpu" and fits_graph(model)):
        return OnnxLayers(model, kept)
    body = model.body.to(device)

    def run(ids: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode(), precision(device, compute):
            output = body(input_ids=torch.from_numpy(ids).to(device), output_hidden_states=True)
            return [states.float().cpu().numpy() for states in output.hidden_states[-kept:]]

    return run
