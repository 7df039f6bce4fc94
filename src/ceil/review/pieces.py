"""Clusters cut into small, nearly pure pieces, in an order that keeps similar ones together.

They are kept between starts: cutting them needs every text encoded, and they should stay put.
"""

import heapq
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from ceil.cluster.graph.network import build_network, learn_words
from ceil.cluster.graph.partition import membership, micro_clusters
from ceil.io.files import whole_file
from ceil.naming import describe_clusters
from ceil.neighbours import nearest_neighbours, unit
from ceil.settings import GraphSettings

#: The paper of docs/modified-cosine.md (section 4.3) found 300 to 500 best to label.
_USUAL_PIECES = 400
_TEXTS_A_PIECE = 8
#: Clusters that come to this share of the usual number are reviewed as they are.
_NEAR_ENOUGH = 0.75
#: The share of pieces that k-means cuts. Its sizes are uneven, so the rest halve the largest.
_FIRST_CUT = 0.7
_NEIGHBOURS = 60


@dataclass(frozen=True)
class Piece:
    cluster: int
    name: str
    keywords: list[str]
    #: Indices of its distinct texts, the least typical first.
    texts: list[int]
    #: The most similar other pieces, nearest first.
    near: list[int]


def usual_count(n_texts: int, n_clusters: int) -> int:
    wanted = min(_USUAL_PIECES, n_texts // _TEXTS_A_PIECE)
    return n_clusters if n_clusters >= _NEAR_ENOUGH * wanted else wanted


def share_out(sizes: Sequence[int], n_pieces: int) -> list[int]:
    """How many pieces each cluster gets: one, then one more wherever pieces are largest."""
    shares = [1] * len(sizes)
    largest = [(-float(size), cluster) for cluster, size in enumerate(sizes)]
    heapq.heapify(largest)
    for _ in range(min(n_pieces, sum(sizes)) - len(sizes)):
        cluster = largest[0][1]
        shares[cluster] += 1
        heapq.heapreplace(largest, (-sizes[cluster] / shares[cluster], cluster))
    return shares


def make_pieces(
    texts: Sequence[str], vectors: np.ndarray, clusters: np.ndarray, n_pieces: int
) -> list[Piece]:
    """Cut two distinct texts or more into `n_pieces` pieces, none of which spans two clusters."""
    network = build_network(unit(vectors), learn_words(texts)[1], n_pieces, GraphSettings())
    members = _cut_in_order(network.smoothed, np.unique_inverse(clusters)[1], n_pieces)
    labels = np.empty(len(texts), np.int64)
    for piece, rows in enumerate(members):
        labels[rows] = piece
    # Smoothing makes pieces purer, but would hide a stray among its neighbours.
    centres = _centres(network.vectors, labels)
    fit = np.einsum("ij,ij->i", network.vectors, centres[labels])
    near = nearest_neighbours(_centres(network.smoothed, labels), _NEIGHBOURS)[0]
    descriptions = describe_clusters(texts, network.vectors, labels)
    return [
        Piece(
            cluster=int(clusters[rows[0]]),
            name=description.name,
            keywords=description.keywords,
            texts=rows[np.argsort(fit[rows], kind="stable")].tolist(),
            near=others.tolist(),
        )
        for rows, description, others in zip(members, descriptions, near, strict=True)
    ]


def _cut_in_order(vectors: np.ndarray, clusters: np.ndarray, n_pieces: int) -> list[np.ndarray]:
    """Each piece's rows, cluster by cluster."""
    shares = share_out(np.bincount(clusters).tolist(), n_pieces)
    members = []
    for cluster in _in_order(vectors, clusters):
        rows = np.flatnonzero(clusters == cluster)
        labels = _cut_evenly(vectors[rows], shares[cluster])
        members += [rows[labels == piece] for piece in _in_order(vectors[rows], labels)]
    return members


def _cut_evenly(vectors: np.ndarray, n_pieces: int) -> np.ndarray:
    first = max(1, round(_FIRST_CUT * n_pieces))
    [labels] = micro_clusters(vectors, [first])
    for new in range(first, n_pieces):
        rows = np.flatnonzero(labels == np.bincount(labels).argmax())
        labels[rows[micro_clusters(vectors[rows], [2])[0] == 1]] = new
    return labels


def _centres(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(membership(labels).T @ vectors)


def _in_order(vectors: np.ndarray, labels: np.ndarray) -> list[int]:
    """The groups as the leaves of a tree of their centres, each branch led by its largest.

    A label then tends to be met, and named, in a large piece rather than in an odd one.
    """
    sizes = np.bincount(labels)
    branches = {group: [group] for group in range(len(sizes))}
    if len(sizes) > 1:
        joins = linkage(pdist(_centres(vectors, labels)), "average")[:, :2].astype(int)
        for node, pair in enumerate(joins.tolist(), len(sizes)):
            first, second = sorted(map(branches.pop, pair), key=lambda branch: -sizes[branch[0]])
            branches[node] = first + second
    return branches.popitem()[1]


def load_pieces(path: Path, run: str, n_texts: int) -> list[Piece] | None:
    """The pieces that were saved for the `run` with this digest, if they are still whole."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(path.read_bytes())
        pieces = TypeAdapter(list[Piece]).validate_python(kept["pieces"])
        texts = sorted(text for piece in pieces for text in piece.texts)
        if kept["run"] == run and texts == list(range(n_texts)):
            return pieces
    return None


def save_pieces(path: Path, run: str, pieces: list[Piece]) -> None:
    with whole_file(path) as draft:
        draft.write_text(json.dumps({"run": run, "pieces": list(map(asdict, pieces))}))
