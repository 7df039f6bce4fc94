"""One iteration's clustering, for any method, with the gate that GRAPH_CEIL puts on it."""

import warnings
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from ceil.cluster import Clustering, Task
from ceil.cluster.honour import honour
from ceil.errors import CeilError, CeilWarning
from ceil.guidance import Guidance
from ceil.methods import CHOOSES_K, Method
from ceil.neighbours import unit
from ceil.runtime import Arrays, derive_seed, fixed_threads
from ceil.settings import Settings
from ceil.train.encodings import EncoderState

#: The entry of a clustering's state that maps the clusterer's own labels to the final ones.
NUMBERS = "numbers"


@dataclass(frozen=True)
class Step:
    """The clusters that stand after an iteration, and the weights that gave them."""

    clustering: Clustering
    weights: Arrays
    #: False where the gate let an earlier iteration's clusters pass through. The loop then ends.
    accepted: bool = True
    #: The label-free score of this iteration's own clusters, where the method has a gate.
    score: float | None = None


def cluster_step(
    method: Method,
    settings: Settings,
    encoder: EncoderState,
    vectors: np.ndarray,
    counts: np.ndarray,
    n_clusters: int | None,
    seed: int,
    previous: Step | None,
    guidance: Guidance | None = None,
) -> Step:
    """Cluster `vectors`, and number the clusters by their rows (`counts` a text), largest first.

    With no `n_clusters`, iteration 0 chooses it and the others keep it.
    """
    if previous and not previous.accepted:
        return replace(previous, score=None)
    clusterer: Any = method.load()
    own = getattr(settings, method.section)
    seeded = derive_seed(seed, encoder.iteration, "cluster")
    if n_clusters is None and previous:
        n_clusters = int(previous.clustering.labels.max()) + 1
    elif n_clusters is None:
        n_clusters = _chosen_count(encoder, vectors, settings, seeded, guidance)
    check_enough_texts(len(encoder.texts), n_clusters)

    task = Task(encoder.texts, vectors, encoder, n_clusters, seeded, guidance)
    with fixed_threads(encoder.compute.threads):
        found = clusterer.cluster(task, own)
        if len(np.unique(found.labels)) != n_clusters:
            raise CeilError(
                f"{method.clusterer} collapsed to {len(np.unique(found.labels))} of {n_clusters} "
                "clusters. Ask for fewer clusters, or choose another method."
            )
        if guidance:
            labels = honour(
                guidance, found.labels, vectors if found.vectors is None else found.vectors
            )
            # What the user said is sure; a text that had to move for a pair's sake is not.
            confidence = np.where(
                guidance.classes >= 0, 1, found.confidence * (labels == found.labels)
            )
            found = replace(found, labels=labels, confidence=confidence.astype(np.float32))
        numbers = largest_first(np.bincount(found.labels, counts))
        found = replace(found, labels=numbers[found.labels], state=found.state | {NUMBERS: numbers})
        step = Step(found, found.weights or encoder.weights)
        if not method.gated:
            return step
        score = clusterer.score(task, found.labels, own)
    if previous and previous.score is not None and score <= previous.score:
        return replace(previous, accepted=False, score=score)
    return replace(step, score=score)


def _chosen_count(
    encoder: EncoderState,
    vectors: np.ndarray,
    settings: Settings,
    seed: int,
    guidance: Guidance | None,
) -> int:
    chooser, classes = import_module(CHOOSES_K), guidance.classes if guidance else None
    with fixed_threads(encoder.compute.threads):
        count = int(chooser.choose_k(encoder.texts, unit(vectors), settings.graph, seed, classes))
    if not guidance:
        return count
    count = int(np.clip(count, guidance.n_classes, guidance.of_text.max() + 1))
    if count == guidance.n_classes and guidance.classes.min() < 0:
        warnings.warn(
            f"ceil saw no sign of classes beyond the {count:,} known ones, so every text gets one "
            "of their names. Ask for more clusters to leave room for new classes.",
            CeilWarning,
            stacklevel=2,
        )
    return count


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
