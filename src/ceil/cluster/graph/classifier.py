"""A linear classifier on vectors and words, which stands in for the graph on new texts."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from ceil.cluster.graph.partition import membership
from ceil.cluster.graph.refine import PSEUDO_COUNT, WORD_EVIDENCE
from ceil.neighbours import row_blocks, unit

#: More than in refinement: the vector also speaks for the neighbours that a new text lacks.
_VECTOR_EVIDENCE = 60.0
#: A lead of this many log odds counts as 73% sure.
_LEAD_SCALE = 8.0


def fit_classifier(
    vectors: np.ndarray, words: sparse.csr_array, labels: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Spherical Gaussians on the centred `vectors` and naive Bayes on 0/1 `words`, as arrays."""
    centre = vectors.mean(axis=0)
    members, sizes = membership(labels), np.bincount(labels, weights)
    members.data = weights
    means = members.T @ unit(vectors - centre) / sizes[:, None]
    squares = np.square(means).sum(axis=1)
    precision = _VECTOR_EVIDENCE / max(1 - squares @ sizes / sizes.sum(), 0.01)
    counts = (words.T @ members).tocsr()
    totals = counts.sum(axis=0) + PSEUDO_COUNT * max(words.shape[1], 1)
    return {
        "centre": centre,
        "weights": (precision * means).astype(np.float32),
        "biases": (np.log(sizes) - precision * squares / 2).astype(np.float32),
        # Log counts over the pseudo-count's, so that the words × clusters table stays sparse.
        "word_weights": np.log1p(counts.data / PSEUDO_COUNT).astype(np.float32),
        "word_clusters": counts.indices.astype(np.int32),
        "word_starts": counts.indptr.astype(np.int32),
        "word_costs": np.log(totals).astype(np.float32),
    }


def classify(
    state: dict[str, np.ndarray],
    vectors: np.ndarray,
    words: sparse.csr_array,
    labels: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's best cluster, or the given one, and its lead over the rest, squashed to 0–1."""
    n_clusters = len(state["biases"])
    table = sparse.csr_array(
        (state["word_weights"], state["word_clusters"], state["word_starts"]),
        shape=(words.shape[1], n_clusters),
    )
    # In float64, the order in which BLAS sums a batch does not show in a float32 result.
    weights = state["weights"].astype(np.float64).T
    chosen = np.empty(len(vectors), np.int64)
    leads = np.empty(len(vectors))
    for block in row_blocks(len(vectors), n_clusters):
        lengths = np.diff(words[block].indptr)[:, None]
        lexical = (words[block] @ table).toarray() - lengths * state["word_costs"]
        odds = unit(vectors[block] - state["centre"]) @ weights + state["biases"]
        odds += lexical * WORD_EVIDENCE / np.sqrt(np.maximum(lengths, 1))
        chosen[block] = odds.argmax(axis=1) if labels is None else labels[block]
        own = np.arange(len(odds)), chosen[block]
        leads[block] = odds[own]
        odds[own] = -np.inf
        leads[block] -= odds.max(axis=1)
    return chosen, expit(leads / _LEAD_SCALE).astype(np.float32)
