"""The frozen encoder's speed against sentence-transformers, and against its own batches on torch.

Each time runs from loading the model to the last vector.
"""

import time
from dataclasses import replace
from functools import partial
from timeit import repeat
from unittest.mock import patch

import numpy as np
import torch
from corpora import Labelled, announce, parser_for
from sentence_transformers import SentenceTransformer

from ceil.base.neighbours import unit
from ceil.base.runtime import fixed_threads
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding import embed, onnx_layers
from ceil.encoding.spec import EncodingSpec
from ceil.encoding.torch_models import torch_layers

SPEC = EncodingSpec.of(EncoderSettings(), prompted=False, english=True)


def ceil_vectors(texts, compute, spec=SPEC):
    for loaded in (embed._checkpoint, embed._session, torch_layers):
        loaded.cache_clear()
    return embed.embed_texts(texts, spec, compute).vectors


def peer_vectors(texts, compute, batch):
    model = SentenceTransformer(SPEC.model, device=compute.device, local_files_only=True)
    model.max_seq_length = SPEC.max_length
    return model.encode(texts, batch_size=batch)


def torch_vectors(texts, compute):
    with patch.object(onnx_layers, "ACTIVATIONS", {}):
        return ceil_vectors(texts, compute)


def contenders(compute):
    sizes = (32, 128 if compute.device == "cpu" else 1024)
    found = {f"sentence-transformers, batch {n}": partial(peer_vectors, batch=n) for n in sizes}
    found["ceil"] = ceil_vectors
    if compute.device == "cpu":
        found["ceil, int8"] = partial(ceil_vectors, spec=replace(SPEC, int8=True))
        found["ceil's batches on torch"] = torch_vectors
    return found


def onnx_product(matrix, threads):
    runtime, message = onnx_layers.onnxruntime, onnx_layers._message
    floats = message({1: message({1: 1})})
    rows, result = (message({1: name, 2: floats}) for name in "xy")
    weight = message({1: list(matrix.shape), 2: 1, 8: "w", 9: matrix.tobytes()})
    product = message({1: ["x", "w"], 2: "y", 4: "MatMul"})
    graph = message({1: product, 2: "product", 5: weight, 11: rows, 12: result})
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    session = runtime.InferenceSession(message({1: 9, 7: graph, 8: message({2: 20})}), options)
    return partial(session.run, None, {"x": matrix})


def multiply_rate(compute):
    """The best rate of a large matrix product, in operations a second, at our precision."""
    size, kind = (2048, torch.float32) if compute.device == "cpu" else (8192, torch.bfloat16)
    matrix = torch.rand(size, size, device=compute.device, dtype=kind)
    best = min(repeat(lambda: (matrix @ matrix)[0, 0].item(), number=1, repeat=10))
    if compute.device == "cpu":  # On some AMD processors torch is far from the best rate.
        product = onnx_product(matrix.numpy(), compute.threads)
        best = min(best, *repeat(product, number=1, repeat=10))
    return 2 * size**3 / best


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--dataset", default="stackoverflow")
    parser.add_argument("--texts", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=2, help="each keeps its best time")
    announce(arguments := parser.parse_args())
    texts = list(dict.fromkeys(Labelled.named(arguments.dataset).texts))[: arguments.texts]
    compute = ComputeSettings(arguments.device, arguments.threads)
    model = embed.load_checkpoint(*embed.resolve(SPEC))
    n_tokens = len(model.vocabulary.prompt(texts, SPEC.template, SPEC.max_length).ids)
    weights = model.top_layers(model.n_layers).values()
    operations = 2 * n_tokens * sum(weight.size for weight in weights if weight.ndim == 2)

    seconds, vectors, runs = {}, {}, contenders(compute)
    with fixed_threads(compute.threads):
        for run in runs.values():
            run(texts[:64], compute)  # Imports.
        for _ in range(arguments.rounds):
            for name, run in runs.items():
                started = time.perf_counter()
                vectors[name] = unit(run(texts, compute))
                seconds[name] = min(seconds.get(name, np.inf), time.perf_counter() - started)
        peak = multiply_rate(compute)

    base = min((name for name in runs if name.startswith("sentence")), key=seconds.get)
    print(f"{len(texts):,} texts, {n_tokens:,} tokens. Matrix products: {peak / 1e9:.0f} GFLOP/s.")
    print(f"{'':34} tokens/s  speed  share of that rate  least and mean cosine to {base}")
    for name, time_taken in seconds.items():
        cosines = (vectors[name] * vectors[base]).sum(axis=1)
        print(
            f"{name:34} {n_tokens / time_taken:8,.0f} {seconds[base] / time_taken:5.2f}× "
            f"{operations / time_taken / peak:19.0%}  {cosines.min():.6f} {cosines.mean():.6f}"
        )


if __name__ == "__main__":
    main()
