"""Laplacian eigenmaps of texts, which give STCC its training bits."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from ceil.neighbours import row_blocks

#: Every text spreads this share of a mean degree evenly over all texts. Without it each small
#: island of the graph would take an eigenvector, and the solver would stall on their equal values.
_REGULARISATION = 0.01


def neighbour_graph(vectors: sparse.csr_array, neighbours: int) -> sparse.csr_array:
    """Symmetric heat-kernel weights exp(−d²/2) from unit rows to their nearest other rows.

    Rows that have no column in common are never joined.
    """
    n_texts = vectors.shape[0]
    transposed = vectors.T.tocsr()
    sources, targets, weights = [], [], []
    for block in row_blocks(n_texts, n_texts):
        cosines = vectors[block] @ transposed
        for row, text in enumerate(range(block.start, block.stop)):
            entries = slice(*cosines.indptr[row : row + 2])
            others = cosines.indices[entries] != text
            found, values = cosines.indices[entries][others], cosines.data[entries][others]
            best = (
                np.argpartition(-values, neighbours)[:neighbours]
                if len(found) > neighbours
                else ...
            )
            targets.append(found[best])
            weights.append(np.exp(values[best] - 1))
            sources.append(np.full(len(targets[-1]), text))
    pairs = np.concatenate(sources), np.concatenate(targets)
    graph = sparse.csr_array((np.concatenate(weights), pairs), (n_texts, n_texts))
    return graph.maximum(graph.T)


def eigenmaps(graph: sparse.csr_array, dimensions: int, seed: int) -> np.ndarray:
    """The smoothest solutions of Ly = λDy but the constant one (texts × `dimensions`)."""
    n_texts = graph.shape[0]
    spread = _REGULARISATION * max(float(graph.sum()) / n_texts, 1)
    scale = 1 / np.sqrt(graph.sum(axis=1, dtype=np.float64) + spread)
    scaled = (graph * scale * scale[:, None]).tocsr()
    even = scale * np.sqrt(spread / n_texts)
    if n_texts < 10 * dimensions or not graph.nnz:
        vectors = np.linalg.eigh(scaled.toarray() + np.outer(even, even))[1]
    else:
        operator = LinearOperator(
            graph.shape, lambda y: scaled @ y + even * (even @ y), dtype=float
        )
        vectors = eigsh(operator, dimensions + 1, which="LA", tol=1e-4, rng=seed)[1]
    return scale[:, None] * vectors[:, ::-1][:, 1 : dimensions + 1]
