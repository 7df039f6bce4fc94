"""The levels above and below any method's clusters: themes and subclusters, strictly nested."""

import heapq
from dataclasses import dataclass

import numpy as np

from ceil.base.neighbours import row_blocks, unit
from ceil.base.runtime import Arrays
from ceil.base.settings import GraphSettings
from ceil.cluster import Clustering, Task
from ceil.cluster.graph.linkage import apply_merges, merge_order
from ceil.cluster.graph.network import build_network
from ceil.cluster.graph.partition import membership
from ceil.cluster.views import learn_words

#: The explained variance that e times as many subclusters must add; a third of the clusters' price.
_PRICE = 0.06
#: Subclusters are at most this many times the clusters, or √(n/2) where that is more.
_BRANCHING = 3
_LEAST_TEXTS = 4
_LLOYD_ROUNDS = 8


@dataclass(frozen=True)
class Tree:
    #: Each cluster's theme, from 0, each used.
    themes: np.ndarray
    #: Each text's subcluster, from 0, each used. Every cluster has one or more.
    subclusters: np.ndarray
    #: What `assign_subclusters` needs. "parents" holds each subcluster's cluster, and "centroids"
    #: has a row for each subcluster: renumber and reorder these two with the clusters.
    arrays: Arrays


def grow_tree(task: Task, clustering: Clustering, settings: GraphSettings) -> Tree:
    """Merge the K clusters into √K themes, and split those that are not coherent."""
    labels, vectors, space = clustering.labels, unit(task.vectors), clustering.vectors
    sizes = np.bincount(labels)
    if space is None and len(labels) > 1:
        space = build_network(vectors, learn_words(task.texts)[1], len(sizes), settings).smoothed
    space = vectors if space is None else unit(space)
    space = space - space.mean(axis=0)

    # Ward's linkage evens the sizes out, so that no theme collects all the small clusters.
    n_themes = int(np.ceil(len(sizes) ** 0.5))
    merges = merge_order(unit(membership(labels).T @ space), sizes, 1.0, n_themes)
    subclusters, parents = _split_clusters(space, labels)
    centre = vectors.mean(axis=0)
    centroids = unit(membership(subclusters).T @ unit(vectors - centre))
    arrays = {"centre": centre, "centroids": centroids, "parents": parents}
    return Tree(apply_merges(merges, len(sizes)), subclusters, arrays)


def _split_clusters(space: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text's subcluster and each subcluster's cluster, by bisecting k-means.

    The split that explains most comes first, and splitting ends when none is worth its price.
    """
    subclusters, parents = labels.copy(), list(range(labels.max() + 1))
    most = max(_BRANCHING * len(parents), (len(labels) / 2) ** 0.5)
    price = _PRICE * float(np.vdot(space, space))
    waiting: list[tuple[float, int, np.ndarray]] = []

    def consider(subcluster: int) -> None:
        rows = np.flatnonzero(subclusters == subcluster)
        gain, leaving = _bisect(space[rows])
        heapq.heappush(waiting, (-gain, subcluster, rows[leaving]))

    for cluster in parents:
        consider(cluster)
    while len(parents) < most and -waiting[0][0] > price * np.log1p(1 / len(parents)):
        _, split, rows = heapq.heappop(waiting)
        subclusters[rows] = len(parents)
        parents.append(parents[split])
        consider(split)
        consider(len(parents) - 1)
    return subclusters, np.array(parents, np.int64)


def _bisect(vectors: np.ndarray) -> tuple[float, np.ndarray]:
    """The squares that 2-means explains, and one of its sides. Too small a side explains none."""
    centred = vectors - vectors.mean(axis=0)
    direction = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    side, border = np.zeros(len(vectors), bool), 0.0
    for _ in range(_LLOYD_ROUNDS):
        side = centred @ direction > border
        if min(count := side.sum(), len(side) - count) < _LEAST_TEXTS:
            return 0.0, side
        total = side @ centred
        one, other = total / float(count), -total / float(len(side) - count)
        direction, border = one - other, float(one @ one - other @ other) / 2
    return float(total @ direction), side


def assign_subclusters(arrays: Arrays, clusters: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each new text, the subcluster of its cluster whose centroid is nearest."""
    # In float64, the order in which BLAS sums a batch cannot decide between two centroids.
    centroids = arrays["centroids"].astype(np.float64).T
    subclusters = np.empty(len(vectors), np.int64)
    for block in row_blocks(len(vectors), len(arrays["parents"])):
        closeness = (unit(vectors[block]) - arrays["centre"]) @ centroids
        closeness[clusters[block, None] != arrays["parents"]] = -np.inf
        subclusters[block] = closeness.argmax(axis=1)
    return subclusters
