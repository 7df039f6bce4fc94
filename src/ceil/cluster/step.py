"""One iteration's clustering, for any method, with the gate that GRAPH_CEIL puts on it."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.runtime import Arrays, derive_seed, fixed_threads
from ceil.base.settings import Settings
from ceil.cluster import Clustering, Task, graph
from ceil.cluster.methods import Method

#: The entry of a clustering's state that maps the clusterer's own labels to the final ones.
NUMBERS = "numbers"


@dataclass(frozen=True)
class Step:
    """The clusters that stand after an iteration, and the encoder's weights that gave them."""

    clustering: Clustering
    weights: Arrays
    #: False where the gate let an earlier iteration's clusters pass through. The loop then ends.
    accepted: bool = True
    #: The label-free score of this iteration's own clusters, where the method has a gate.
    score: float | None = None


def cluster_step(
    method: Method, settings: Settings, task: Task, previous: Step | None = None, **shared: Any
) -> Step:
    """Cluster the task's vectors, and number the clusters by their rows, largest first.

    The task has the run's seed. With no K, iteration 0 chooses it and the others keep it.
    `shared` is work that the clusterer would otherwise do itself.
    """
    if previous and not previous.accepted:
        return replace(previous, score=None)
    clusterer: Any = method.load()
    own = getattr(settings, method.section) if method.estimator is None else method.estimator
    iteration, weights = (task.encoder.iteration, task.encoder.weights) if task.encoder else (0, {})
    task = replace(task, seed=derive_seed(task.seed, iteration, "cluster"))
    if not task.n_clusters and previous:
        task = replace(task, n_clusters=int(previous.clustering.labels.max()) + 1)
    choosing = not task.n_clusters and method.estimator is None
    if choosing and method.clusterer != "graph":  # GRAPH chooses K on the graph that it clusters.
        with fixed_threads(settings.compute.threads):
            count = graph.choose_k(task.texts, task.vectors, settings.graph, task.guidance)
        task = replace(task, n_clusters=count)
    check_enough_texts(len(task.texts), task.n_clusters)

    with fixed_threads(settings.compute.threads):
        found = clusterer.cluster(task, own, **shared)
        n_found = len(np.unique(found.labels))
        if choosing:
            _warn_if_no_room(task, n_found)
        if task.n_clusters not in (0, n_found) and method.estimator is None:
            raise CeilError(
                f"{method.clusterer} collapsed to {n_found} of {task.n_clusters} "
                "clusters. Ask for fewer clusters, or choose another method."
            )
        found = _constrained(found, task)
        numbers = largest_first(np.bincount(found.labels, task.counts))
        found = replace(found, labels=numbers[found.labels], state=found.state | {NUMBERS: numbers})
        step = Step(found, found.weights or weights)
        if not method.gated:
            return step
        score = clusterer.score(task, found.labels, own)
    if previous and previous.score is not None and score <= previous.score:
        return replace(previous, accepted=False, score=score)
    return replace(step, score=score)


def _constrained(found: Clustering, task: Task) -> Clustering:
    if not (guidance := task.guidance):
        return found
    guidance.check_count(int(found.labels.max()) + 1)  # A user's clusterer may find its own K.
    vectors = task.vectors if found.vectors is None else found.vectors
    labels = guidance.enforce(found.labels, vectors)
    # What the user said is sure; a text that had to move for a pair's sake is not.
    confidence = np.where(guidance.classes >= 0, 1, found.confidence * (labels == found.labels))
    return replace(found, labels=labels, confidence=confidence.astype(np.float32))


def _warn_if_no_room(task: Task, count: int) -> None:
    if (guidance := task.guidance) and count == guidance.n_classes and guidance.classes.min() < 0:
        warnings.warn(
            f"ceil saw no sign of classes beyond the {count:,} known ones, so every text gets one "
            "of their names. Ask for more clusters to leave room for new classes.",
            CeilWarning,
            stacklevel=2,
        )


def largest_first(sizes: np.ndarray) -> np.ndarray:
    """Each cluster's new number. Clusters of one size keep their order."""
    return np.argsort(np.argsort(-sizes, kind="stable"))


def check_enough_texts(n_distinct: int, n_clusters: int) -> None:
    if n_distinct < n_clusters:
        raise CeilError(
            f"{n_clusters} clusters need at least {n_clusters} distinct texts, but there "
            f"{'is' if n_distinct == 1 else 'are'} only {n_distinct}. "
            "Ask for fewer clusters, or give more texts."
        )
