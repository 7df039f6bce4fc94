"""Time and memory against size, on synthetic texts: seeded pairs of real texts from one class.

texts       `ceil cluster` in a new process, from raw text.
vectors     The stages after encoding. A pair's vector is the sum of its two texts' vectors.
neighbours  On real texts: exact against approximate neighbours, and the filters on one cluster.
"""

import resource
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import Labelled, announce, new_process, parser_for
from speed_encoding import ceil_vectors

from ceil.base.neighbours import approximate_neighbours, exact_neighbours, unit
from ceil.base.runtime import fixed_threads
from ceil.base.settings import ComputeSettings, FilterSettings, Settings
from ceil.cluster.graph import assign, fit_graph
from ceil.cluster.views import join_views, learn_words
from ceil.naming import describe_clusters
from ceil.text.corpus import Corpus
from ceil.train.aggregate import aggregate_clusters
from ceil.train.filter import filter_clusters

SETTINGS = Settings()
MIXED = ["stackoverflow", "googlenews_t", "banking77", "clinc150"]
SIZES = {"texts": [20_000, 200_000], "vectors": [1_000_000], "neighbours": [10_000, 25_000, 50_000]}


@contextmanager
def timed(what):
    started = time.perf_counter()
    yield
    print(f"  {what:32} {time.perf_counter() - started:7.1f} s", flush=True)


def from_text(real, pairs, arguments):
    data = real.joined(pairs)
    with tempfile.TemporaryDirectory() as folder:
        data.write(source := Path(folder, "synthetic.csv"))
        command = [sys.executable, "-m", "ceil", "cluster", source, "--out", folder, "-k", data.k]
        command += ["--no-cache", "--threads", arguments.threads, "--device", arguments.device]
        command += ["--int8"] if arguments.int8 else []
        seconds, memory = new_process(command, arguments.threads)
        labels = pd.read_parquet(Path(folder, "assignments.parquet"))["cluster"].to_numpy()
    print(f"  {seconds:.0f} s, {memory:.2f} GB, ACC {data.accuracy(labels):.1f}", flush=True)


def after_encoding(real, pairs, known):
    data, scale = real.joined(pairs), SETTINGS.scale
    texts, vectors = data.texts[: scale.sample], unit(known[pairs[: scale.sample]].sum(axis=1))
    with timed(f"GRAPH on {len(texts):,}"):
        found = fit_graph(texts, vectors, data.k, SETTINGS.graph)
    with timed("Filter and aggregate"):
        kept = filter_clusters(found.vectors, found.labels, SETTINGS.filter)
        aggregate_clusters(found.vectors, found.labels, kept, SETTINGS.aggregate)
    with timed("Names"):
        describe_clusters(texts, vectors, found.labels)
    labels = [found.labels]
    with timed(f"Assigning {len(pairs) - len(texts):,}"):
        for start in range(len(texts), len(pairs), scale.shard):
            shard = slice(start, start + scale.shard)
            vectors = known[pairs[shard]].sum(axis=1)
            labels.append(assign(found.state, data.texts[shard], vectors)[0])
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"  {memory:.2f} GB, ACC {data.accuracy(np.concatenate(labels)):.1f}")


def searching(texts, vectors):
    views = join_views(vectors, learn_words(texts)[1], SETTINGS.graph.lexical_weight)
    k = SETTINGS.graph.neighbours
    with timed("Exact neighbours"):
        exact = exact_neighbours(views, k)[0]
    with timed("Approximate neighbours"):
        near = approximate_neighbours(views, k)[0]
    print(f"  Recall of {k}: {(near[:, :, None] == exact[:, None]).any(axis=2).mean():.3f}")
    for method in ("neighbours", "search"):
        with timed(f"Filter {method!r}, one cluster"):
            filter_clusters(views, np.zeros(len(views), int), FilterSettings(method))


def main():
    parser = parser_for(__doc__)
    parser.add_argument("part", choices=list(SIZES))
    parser.add_argument("--dataset", default="googlenews_t")
    parser.add_argument("--sizes", type=int, nargs="+")
    parser.add_argument("--int8", action="store_true", help="for `texts`: as in `ceil cluster`")
    announce(arguments := parser.parse_args())
    part, sizes = arguments.part, arguments.sizes or SIZES[arguments.part]
    real = Labelled.named(arguments.dataset)
    texts = real.texts
    if part == "neighbours":
        texts = Corpus.of([t for name in MIXED for t in Labelled.named(name).texts]).texts[
            : max(sizes)
        ]
    if part != "texts":
        vectors = unit(ceil_vectors(texts, ComputeSettings(arguments.device, arguments.threads)))
    for size in sizes:
        print(f"{size:,} texts", flush=True)
        with fixed_threads(arguments.threads):
            if part == "texts":
                from_text(real, real.pairs(size), arguments)
            elif part == "vectors":
                after_encoding(real, real.pairs(size), vectors)
            else:
                searching(texts[:size], vectors[:size])


if __name__ == "__main__":
    main()
