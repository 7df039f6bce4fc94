"""Two side experiments: k-means on each template, and Figure 4's clusters during training."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ceil.base.neighbours import unit
from ceil.base.runtime import derive_seed
from ceil.base.settings import SCCLSettings, Settings
from ceil.cluster import Task
from ceil.cluster.graph import choose_k
from ceil.cluster.graph.partition import cohesion
from ceil.cluster.kmeans import kmeans
from ceil.cluster.methods import Method
from ceil.cluster.views import join_views, learn_words
from ceil.train.encoder import encoded
from ceil.train.encodings import Encodings
from ceil.train.sccl import read_out, tune_and_cluster

#: Texts that each template is tried on, or ten a cluster where that is more.
_SAMPLE = 2000
_RESTARTS = 3


def try_templates(
    texts: Sequence[str],
    plain: Encodings,
    templates: Sequence[str],
    n_clusters: int | None,
    seeds: Sequence[int],
    settings: Settings,
) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """For each template, vector and seed: those with a `score`, and the first texts' labels.

    The score is the clusters' cohesion in one space for all: GRAPH's views of the plain texts.
    """
    texts = texts[: max(_SAMPLE, 10 * (n_clusters or 0))]  # Hash order is random.
    frozen = unit(plain.mean[: len(texts)])
    views = join_views(frozen, learn_words(texts)[1], settings.graph.lexical_weight)
    n_clusters = n_clusters or choose_k(texts, frozen, settings.graph)
    for template in templates:
        spec = replace(plain.spec, template=template, depth="all", layers=0)
        with encoded(texts, spec, settings.compute, None, with_head=False) as encodings:
            kinds = {"mean": encodings.mean, "mask": encodings.token}
        for kind, vectors in kinds.items():
            for seed in seeds:
                seeded = derive_seed(seed, 0, "cluster")
                labels = kmeans(unit(vectors), n_clusters, _RESTARTS, seeded).labels
                trial = {"template": template, "vector": kind, "seed": seed}
                yield trial | {"score": cohesion(views, labels)}, labels


_STOPS = 8


def trace_training(
    method: Method, task: Task, settings: SCCLSettings
) -> dict[int, tuple[np.ndarray, float]]:
    """By step, the labels and their inter-cluster distance. The last are the method's result."""
    trace = {}

    def record(step: int, vectors: np.ndarray) -> None:
        found = read_out(task, vectors, settings)
        trace[step] = found.labels, inter_cluster_distance(found.state["centres"])

    def watch(step: int, steps: int, embed: Callable[[], np.ndarray]) -> None:
        if step in np.linspace(0, steps, _STOPS + 1).round():
            record(step, embed())

    record(0, task.vectors)
    module: Any = method.load()
    tune_and_cluster(task, settings, module.objective(settings), method.clusterer, watch)
    return trace


def inter_cluster_distance(centres: np.ndarray) -> float:
    """The mean cosine distance over all pairs of centres, which is what Eq. 6 pushes up."""
    cosines = (unit(centres) @ unit(centres).T)[np.triu_indices(len(centres), 1)]
    return float(1 - cosines.mean()) if len(cosines) else 0.0
