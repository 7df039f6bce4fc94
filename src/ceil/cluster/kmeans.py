"""k-means, as a method and as the start and read-out of others."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances
from threadpoolctl import threadpool_info, threadpool_limits

from ceil.base.errors import CeilError
from ceil.base.neighbours import cluster_sums
from ceil.base.runtime import Arrays
from ceil.base.settings import KMeansSettings
from ceil.cluster import Clustering, Task
from ceil.cluster.lloyd import Partition, Points

#: The most texts that Ward's tree is built on. Its cost grows with their square.
_WARD_TEXTS = 4000


def cluster(task: Task, settings: KMeansSettings) -> Clustering:
    return kmeans(task.vectors, task.n_clusters, settings.restarts, task.seed)


def kmeans(
    vectors: np.ndarray, n_clusters: int, restarts: int, seed: int, *, ward: bool = False
) -> Clustering:
    """The least inertia of `restarts` k-means++ starts and, with `ward`, one from Ward's tree."""
    if sparse.issparse(vectors):
        best = _sparse_kmeans(vectors, n_clusters, restarts, seed)
    else:
        points = Points(vectors)
        ends = points.k_means(n_clusters, restarts, seed)
        if ward and len(centres := ward_centres(vectors, n_clusters)) == n_clusters:
            ends.append(points.lloyd(centres))
        best = min(ends, key=lambda end: end.inertia)
    if (found := len(np.unique(best.labels))) < n_clusters:
        raise CeilError(
            f"The vectors form only {found} distinct groups, but {n_clusters} clusters were asked "
            "for. Ask for fewer; or, if training collapsed them, lower its learning_rate."
        )
    state = {"centres": best.centres}
    return Clustering(best.labels.astype(np.int64), assign(state, (), vectors)[1], state)


def _sparse_kmeans(rows: sparse.csr_array, n_clusters: int, restarts: int, seed: int) -> Partition:
    # scikit-learn adds up its threads' sums as they finish. Only two commute exactly.
    pools = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]
    with threadpool_limits(min([2, *pools]), "openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = KMeans(n_clusters, n_init=restarts, random_state=seed).fit(rows)
    return Partition(model.labels_, model.cluster_centers_, model.inertia_)


def ward_centres(vectors: np.ndarray, n_clusters: int) -> np.ndarray:
    """The means of at most K clusters of Ward's tree on the first texts, whose order is random.

    With many uneven classes, k-means++ puts several centres into a large one and none into some
    small ones, and k-means cannot move them across.
    """
    sample = vectors[:_WARD_TEXTS]
    if len(sample) <= n_clusters:
        return sample
    tree = linkage(squareform(euclidean_distances(sample), checks=False), "ward")
    labels = fcluster(tree, n_clusters, "maxclust") - 1
    sizes = np.bincount(labels)
    return (cluster_sums(sample, labels, len(sizes)) / sizes[:, None]).astype(vectors.dtype)


def assign(
    state: Arrays, texts: Sequence[str], vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest centre, and 1 − (distance to it ÷ distance to the next)."""
    centres = state["centres"]
    squared = (
        (vectors**2).sum(axis=1)[:, None] - vectors @ (2 * centres.T) + (centres**2).sum(axis=1)
    )
    if len(centres) == 1:
        return np.zeros(len(vectors), np.int64), np.ones(len(vectors), np.float32)
    nearest, second = np.sqrt(np.partition(squared, 1, axis=1)[:, :2].clip(1e-12)).T
    return squared.argmin(axis=1), 1 - nearest / second
