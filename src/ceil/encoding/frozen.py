"""Runs the frozen encoder once, and keeps what tuning needs of it."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from ceil.encoding.devices import pick_device, precision
from ceil.encoding.pretrained import Pretrained
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.store import Encodings
from ceil.progress import track
from ceil.runtime import fixed_threads
from ceil.settings.stages import ComputeSettings

#: Tokens a batch. On a CPU, small batches stay in the cache.
_BATCH_TOKENS = {"cpu": 768, "cuda": 32768, "mps": 8192}


def encode(
    texts: Sequence[str],
    spec: EncodingSpec,
    compute: ComputeSettings,
    folder: Path,
    *,
    with_head: bool = True,
) -> Encodings:
    """Encode distinct texts into `folder`. Only classification needs the head, which is large."""
    device = pick_device(compute)
    model = Pretrained(spec)
    parts = model.top_layers() | (model.head() if with_head else {})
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

    batches = tokens.equal_length_batches(_BATCH_TOKENS[device.type])
    body = model.body.to(device)
    with fixed_threads(compute.threads), torch.inference_mode(), precision(device, compute):
        for rows in track(batches, "Encoding"):
            positions, _ = tokens.positions(rows)
            ids = torch.from_numpy(tokens.ids[positions]).to(device)
            hidden = body(input_ids=ids, output_hidden_states=True).hidden_states
            final = hidden[-1].float().cpu().numpy()
            mean[rows] = final.mean(axis=1)
            token[rows] = final[np.arange(len(rows)), tokens.slots[rows]]
            for layer in range(cached):
                states[layer, positions] = hidden[layer - spec.layers - 1].half().cpu().numpy()
    states.flush()

    encodings.write(about, model.vocabulary, tokens, {"mean": mean, "token": token}, parts)
    return encodings
