"""The frozen encoder against sentence-transformers, and against other runtimes of its layers.

Each time runs from loading the model to the last vector. Peers that are not installed are skipped.
"""

import tempfile
import time
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from timeit import repeat
from unittest.mock import patch

import numpy as np
import torch
from corpora import Labelled, announce, parser_for
from onnx import TensorProto, helper
from onnx.numpy_helper import from_array

from ceil.encoding import frozen
from ceil.encoding.onnx_layers import layers_graph
from ceil.encoding.spec import EncodingSpec
from ceil.neighbours import unit
from ceil.runtime import fixed_threads
from ceil.settings import ComputeSettings, EncoderSettings
from ceil.train.pretrained import Pretrained

SPEC = EncodingSpec.of(EncoderSettings(), prompted=False, english=True)


def ceil_vectors(texts, compute, spec=SPEC):
    with tempfile.TemporaryDirectory() as folder:
        return frozen.encode(texts, spec, compute, Path(folder), with_head=False).mean


def peer_vectors(texts, compute, batch):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(SPEC.model, device=compute.device)
    model.max_seq_length = SPEC.max_length
    return model.encode(texts, batch_size=batch)


def torch_vectors(texts, compute):
    with patch.object(frozen, "fits_graph", lambda model: False):
        return ceil_vectors(texts, compute)


def openvino_vectors(texts, compute):
    import openvino

    def layers(model, *_):
        core, embed = openvino.Core(), model.body.embeddings
        options = dict.fromkeys(["INFERENCE_NUM_THREADS", "NUM_STREAMS"], compute.threads)
        graph = core.read_model(layers_graph(model, 2, int8=False))
        compiled = core.compile_model(graph, "CPU", options | {"INFERENCE_PRECISION_HINT": "f32"})

        def run(ids):
            states = embed(input_ids=torch.from_numpy(ids)).detach().numpy()
            return list(compiled.create_infer_request().infer([states]).values())

        return run

    with patch.object(frozen, "_layers", layers):
        return ceil_vectors(texts, compute)


def contenders(compute):
    found = {}
    if find_spec("sentence_transformers"):
        for batch in (32, 128 if compute.device == "cpu" else 1024):
            found[f"sentence-transformers, batch {batch}"] = partial(peer_vectors, batch=batch)
    found["ceil"] = ceil_vectors
    if compute.device == "cpu":
        found["ceil, int8"] = partial(ceil_vectors, spec=replace(SPEC, int8=True))
        found["ceil's batches on torch"] = torch_vectors
        if find_spec("openvino"):
            found["ceil's batches on OpenVINO"] = openvino_vectors
    return found


def onnx_product(matrix, threads):
    import onnxruntime  # After ceil.encoding, which turns its telemetry off.

    rows, result = (helper.make_tensor_value_info(n, TensorProto.FLOAT, matrix.shape) for n in "xy")
    product = helper.make_node("MatMul", ["x", "w"], ["y"])
    graph = helper.make_graph([product], "p", [rows], [result], [from_array(matrix, "w")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return partial(session.run, None, {"x": matrix})


def multiply_rate(compute):
    """The best rate of a large matrix product, in operations a second, at our precision."""
    size, kind = (2048, torch.float32) if compute.device == "cpu" else (8192, torch.bfloat16)
    matrix = torch.rand(size, size, device=compute.device, dtype=kind)
    best = min(repeat(lambda: (matrix @ matrix)[0, 0].item(), number=1, repeat=10))
    if compute.device == "cpu":  # On some AMD processors torch is far from the best rate.
        best = min(
            best, *repeat(onnx_product(matrix.numpy(), compute.threads), number=1, repeat=10)
        )
    return 2 * size**3 / best


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--dataset", default="stackoverflow")
    parser.add_argument("--texts", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=2, help="each keeps its best time")
    announce(arguments := parser.parse_args())
    texts = list(dict.fromkeys(Labelled.named(arguments.dataset).texts))[: arguments.texts]
    compute, model = ComputeSettings(arguments.device, arguments.threads), Pretrained(SPEC)
    n_tokens = len(model.vocabulary.prompt(texts, SPEC.template, SPEC.max_length).ids)
    operations = 2 * n_tokens * sum(p.numel() for p in model.layers.parameters() if p.ndim == 2)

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

    base = min(
        (name for name in runs if name.startswith("sentence")), key=seconds.get, default="ceil"
    )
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
