"""k-means, as a method and as the start and read-out of others."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info, threadpool_limits

from ceil.cluster import Clustering, Task
from ceil.errors import CeilError
from ceil.runtime import Arrays
from ceil.settings import KMeansSettings


def cluster(task: Task, settings: KMeansSettings) -> Clustering:
    return kmeans(task.vectors, task.n_clusters, settings.restarts, task.seed)


def kmeans(vectors: np.ndarray, n_clusters: int, restarts: int, seed: int) -> Clustering:
    # scikit-learn adds up its threads' sums as they finish. Only two commute exactly.
    pools = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]
    with threadpool_limits(min([2, *pools]), "openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = KMeans(n_clusters, n_init=restarts, random_state=seed).fit(vectors)
    if (found := len(np.unique(model.labels_))) < n_clusters:
        raise CeilError(
            f"The vectors form only {found} distinct groups, but {n_clusters} clusters were asked "
            "for. Ask for fewer; or, if training collapsed them, lower its learning_rate."
        )
    state = {"centres": model.cluster_centers_}
    return Clustering(model.labels_.astype(np.int64), assign(state, (), vectors)[1], state)


def assign(
    state: Arrays, texts: Sequence[str], vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest centre, and 1 − (distance to it ÷ distance to the next)."""
    centres = state["centres"]
    squared = (vectors**2).sum(axis=1)[:, None] - 2 * vectors @ centres.T + (centres**2).sum(axis=1)
    if len(centres) == 1:
        return np.zeros(len(vectors), np.int64), np.ones(len(vectors), np.float32)
    nearest, second = np.sqrt(np.partition(squared, 1, axis=1)[:, :2].clip(1e-12)).T
    return squared.argmin(axis=1), 1 - nearest / second
