"""A CDCC step on cached states against one through every layer, and the ACC that each ends at.

Both take the same batches of 100 texts and two views, and the same number of steps. Every-layer
tuning is tried at several learning rates.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpora import Labelled, announce, parser_for

from ceil.base.runtime import fixed_threads
from ceil.base.settings import CDCCSettings, ComputeSettings, EncoderSettings
from ceil.cluster import Task
from ceil.encoding.spec import EncodingSpec
from ceil.text.corpus import Corpus
from ceil.train import cdcc, sccl
from ceil.train.encoder import EncoderState, encode


def train(encoder, data, corpus, settings, seed):
    """The median seconds of a step, and the final ACC."""
    task = Task(corpus.texts, encoder.embed(), corpus.counts, data.k, seed, encoder=encoder)
    ends = []
    with fixed_threads(encoder.compute.threads):
        found = sccl.tune_and_cluster(
            task,
            settings,
            cdcc.objective(settings),
            "cdcc",
            lambda *_: ends.append(time.perf_counter()),
        )
    return np.median(np.diff(ends)), data.accuracy(found.labels[corpus.rows])


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--dataset", default="tweet")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--rates", type=float, nargs="+", default=[1e-5, 1e-4])
    announce(arguments := parser.parse_args())
    data, own = Labelled.named(arguments.dataset), CDCCSettings(steps=40, batch_size=100)
    corpus, compute = Corpus.of(data.texts), ComputeSettings(arguments.device, arguments.threads)
    for depth, rates in {"stream": [own.learning_rate], "all": arguments.rates}.items():
        spec = EncodingSpec.of(EncoderSettings(depth=depth), prompted=False, english=True)
        with tempfile.TemporaryDirectory() as folder:
            encodings = encode(corpus.texts, spec, compute, Path(folder), with_head=False)
            vector = "mask" if depth == "all" else "residual"  # At iteration 0, `mask` is the mean.
            encoder = EncoderState(corpus.texts, encodings, {}, 0, vector, True, compute)
            for rate in rates:
                # The centres keep their rate.
                settings = replace(own, learning_rate=rate, head_rate=own.learning_rate / rate)
                runs = [train(encoder, data, corpus, settings, seed) for seed in arguments.seeds]
                step, accuracy = np.mean(runs, axis=0)
                print(
                    f"{depth:6} rate {rate:g}: {1000 * step:7.1f} ms a step, ACC {accuracy:.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
