"""Clusters cut into small, nearly pure micro-clusters. The page calls them groups."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from ceil.base.neighbours import nearest_neighbours, unit
from ceil.base.settings import GraphSettings
from ceil.cluster.graph.network import build_network
from ceil.cluster.graph.partition import membership, micro_clusters
from ceil.cluster.views import learn_words
from ceil.naming import describe_clusters

#: The modified-cosine paper (section 4.3) found 300 to 500 best to label.
_USUAL_COUNT = 400
_USUAL_SIZE = 8
#: Clusters that come to this share of the usual number are reviewed as they are.
_NEAR_ENOUGH = 0.75
#: The share that k-means cuts. Its sizes are uneven, so the rest come from halving the largest.
_FIRST_CUT = 0.7
_NEIGHBOURS = 60


@dataclass(frozen=True)
class MicroCluster:
    cluster: int
    name: str
    keywords: list[str]
    #: Indices of its distinct texts, the least typical first.
    texts: list[int]
    #: The most similar others, nearest first.
    near: list[int]
    #: The text in it that `CEIL.suggest` asks about, if any.
    question: int | None = None


def usual_count(n_texts: int, n_clusters: int) -> int:
    wanted = min(_USUAL_COUNT, n_texts // _USUAL_SIZE)
    return n_clusters if n_clusters >= _NEAR_ENOUGH * wanted else wanted


def share_out(sizes: Sequence[int], count: int) -> list[int]:
    """How many micro-clusters each cluster gets: one, then one more wherever they are largest."""
    shares = [1] * len(sizes)
    largest = [(-float(size), cluster) for cluster, size in enumerate(sizes)]
    heapq.heapify(largest)
    for _ in range(min(count, sum(sizes)) - len(sizes)):
        cluster = largest[0][1]
        shares[cluster] += 1
        heapq.heapreplace(largest, (-sizes[cluster] / shares[cluster], cluster))
    return shares


def cut(
    texts: Sequence[str], vectors: np.ndarray, clusters: np.ndarray, count: int
) -> list[MicroCluster]:
    """Cut two distinct texts or more into `count`, none in two clusters, similar ones together."""
    network = build_network(unit(vectors), learn_words(texts)[1], count, GraphSettings())
    labels = _labels(_cut_in_order(network.smoothed, np.unique_inverse(clusters)[1], count))
    # Smoothing makes micro-clusters purer, but would hide a stray among its neighbours.
    members = _least_typical_first(network.vectors, labels)
    near = nearest_neighbours(_centres(network.smoothed, labels), _NEIGHBOURS)[0].tolist()
    descriptions = describe_clusters(texts, network.vectors, labels)
    return [
        MicroCluster(int(clusters[rows[0]]), own.name, own.keywords, rows, others)
        for rows, own, others in zip(members, descriptions, near, strict=True)
    ]


def regroup(
    groups: Sequence[MicroCluster],
    fixed: Sequence[int],
    vectors: np.ndarray,
    clusters: np.ndarray,
    described: Sequence[tuple[str, list[str]]],
) -> list[MicroCluster]:
    """Fit `groups` to new `clusters`. Those at the places `fixed` stay whole, and come first.

    Each goes to the cluster that has most of its texts. The rest join the nearest group of their
    own cluster or, where that has none, form one under its `described` name and keywords. That is
    far quicker than a new cut, whose groups would all need names, and leaves them recognisable.
    """
    rest = sorted(set(range(len(groups))) - set(fixed))
    groups = [groups[place] for place in (*fixed, *rest)]
    labels, vectors = _labels([group.texts for group in groups]), unit(vectors - vectors.mean(0))
    homes = np.array([np.bincount(clusters[group.texts]).argmax() for group in groups])
    found = [replace(group, cluster=int(home)) for group, home in zip(groups, homes, strict=True)]
    leaving = (homes[labels] != clusters) & (labels >= len(fixed))
    centres = _centres(vectors[~leaving], labels[~leaving])
    for cluster in np.unique(clusters[leaving]).tolist():
        rows = np.flatnonzero(leaving & (clusters == cluster))
        if len(hosts := len(fixed) + np.flatnonzero(homes[len(fixed) :] == cluster)):
            labels[rows] = hosts[(vectors[rows] @ centres[hosts].T).argmax(axis=1)]
        else:
            labels[rows] = len(found)
            name, keywords = described[cluster]
            found.append(MicroCluster(cluster, name, keywords, [], []))
    members = _least_typical_first(vectors, labels)
    members[: len(fixed)] = [group.texts for group in groups[: len(fixed)]]
    near = nearest_neighbours(_centres(vectors, labels), _NEIGHBOURS)[0].tolist()
    return [
        replace(group, texts=rows, near=others)
        for group, rows, others in zip(found, members, near, strict=True)
    ]


def in_asking_order(
    groups: Sequence[MicroCluster], questions: Sequence[int], n_fixed: int = 0
) -> list[MicroCluster]:
    """The first `n_fixed`, then those that hold the texts `questions` in turn, then the rest."""
    labels = _labels([group.texts for group in groups])
    asked = {place: group.question for place, group in enumerate(groups[:n_fixed])}
    for text in questions:
        asked.setdefault(int(labels[text]), text)
    order = list(dict.fromkeys([*asked, *range(len(groups))]))
    places = np.argsort(order)
    return [
        replace(groups[old], near=places[groups[old].near].tolist(), question=asked.get(old))
        for old in order
    ]


def _labels(members: Sequence[Sequence[int] | np.ndarray]) -> np.ndarray:
    labels = np.empty(sum(map(len, members)), np.int64)
    for label, rows in enumerate(members):
        labels[rows] = label
    return labels


def _least_typical_first(vectors: np.ndarray, labels: np.ndarray) -> list[list[int]]:
    fit = np.einsum("ij,ij->i", vectors, _centres(vectors, labels)[labels])
    ends = np.cumsum(np.bincount(labels))[:-1]
    return [rows.tolist() for rows in np.split(np.lexsort((fit, labels)), ends)]


def _cut_in_order(vectors: np.ndarray, clusters: np.ndarray, count: int) -> list[np.ndarray]:
    """Each micro-cluster's rows, cluster by cluster."""
    shares = share_out(np.bincount(clusters).tolist(), count)
    members = []
    for cluster in _in_order(vectors, clusters):
        rows = np.flatnonzero(clusters == cluster)
        labels = _cut_evenly(vectors[rows], shares[cluster])
        members += [rows[labels == label] for label in _in_order(vectors[rows], labels)]
    return members


def _cut_evenly(vectors: np.ndarray, count: int) -> np.ndarray:
    first = max(1, round(_FIRST_CUT * count))
    [labels] = micro_clusters(vectors, [first])
    for new in range(first, count):
        rows = np.flatnonzero(labels == np.bincount(labels).argmax())
        labels[rows[micro_clusters(vectors[rows], [2])[0] == 1]] = new
    return labels


def _centres(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(membership(labels).T @ vectors)


def _in_order(vectors: np.ndarray, labels: np.ndarray) -> list[int]:
    """The groups as the leaves of a tree of their centres, each branch led by its largest.

    A label then tends to be met, and named, in a large group rather than in an odd one.
    """
    sizes = np.bincount(labels)
    branches = {group: [group] for group in range(len(sizes))}
    if len(sizes) > 1:
        joins = linkage(pdist(_centres(vectors, labels)), "average")[:, :2].astype(int)
        for node, pair in enumerate(joins.tolist(), len(sizes)):
            first, second = sorted(map(branches.pop, pair), key=lambda branch: -sizes[branch[0]])
            branches[node] = first + second
    return branches.popitem()[1]
