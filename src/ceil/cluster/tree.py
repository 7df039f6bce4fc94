"""The levels above and below any method's clusters: themes and subclusters, strictly nested."""

from dataclasses import dataclass

import numpy as np

from ceil.cluster import Clustering, Task
from ceil.cluster.graph.linkage import apply_merges, merge_order
from ceil.cluster.graph.partition import membership, micro_clusters
from ceil.neighbours import row_blocks, unit
from ceil.runtime import Arrays
from ceil.settings import GraphSettings

_BRANCHING = 3
_LEAST_TEXTS = 10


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
    """Group the clusters into themes, and split them into subclusters."""
    labels, centre = clustering.labels, unit(task.vectors).mean(axis=0)
    centred = unit(unit(task.vectors) - centre)
    space = centred if clustering.vectors is None else unit(clustering.vectors)
    sizes = np.bincount(labels)
    n_themes = min(len(sizes), max(2, round(len(sizes) / _BRANCHING)))
    merges = merge_order(unit(membership(labels).T @ space), sizes, 0.6, n_themes)
    rng = np.random.default_rng(task.seed)
    subclusters, parents = np.empty_like(labels), []
    for cluster, size in enumerate(sizes):
        count = int(np.clip(size // _LEAST_TEXTS, 1, _BRANCHING))
        rows = labels == cluster
        subclusters[rows] = len(parents) + micro_clusters(space[rows], count, rng)
        parents += [cluster] * count
    centroids = unit(membership(subclusters).T @ centred)
    arrays = {"centre": centre, "centroids": centroids, "parents": np.array(parents, np.int64)}
    return Tree(apply_merges(merges, len(sizes)), subclusters, arrays)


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
