"""Cosine geometry: unit vectors, centroids and nearest neighbours."""

import numpy as np

from ceil.progress import track

#: Similarities held at once, so that memory stays linear in the number of texts.
_BLOCK_CELLS = 1 << 22


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1, as float32. A zero row stays zero."""
    vectors = np.asarray(vectors, dtype=np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def cluster_sums(vectors: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    """The sum of each cluster's vectors (clusters × dimensions)."""
    return np.stack([vectors[labels == cluster].sum(axis=0) for cluster in range(n_clusters)])


def row_blocks(n_rows: int, n_columns: int) -> list[slice]:
    """Slices of rows, each small enough to compare with `n_columns` vectors at once."""
    step = max(1, _BLOCK_CELLS // max(n_columns, 1))
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]


def nearest_neighbours(
    vectors: np.ndarray, k: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and cosines (queries × k) of each query's nearest unit `vectors`, best first.

    Without `queries`, the vectors ask for themselves and none is its own neighbour.
    Fewer than `k` columns come back where there are fewer candidates.
    """
    asking = vectors if queries is None else queries
    k = min(k, len(vectors) - (queries is None))
    indices = np.empty((len(asking), k), dtype=np.int64)
    cosines = np.empty((len(asking), k), dtype=np.float32)
    for block in track(row_blocks(len(asking) if k else 0, len(vectors)), "Finding neighbours"):
        similar = asking[block] @ vectors.T
        if queries is None:
            np.fill_diagonal(similar[:, block], -np.inf)
        indices[block], cosines[block] = _largest(similar, k)
    return indices, cosines


def relative_gaps(cosines: np.ndarray) -> np.ndarray:
    """How far each neighbour lies behind the nearest; 1 for a typical text's last neighbour."""
    gaps = cosines[:, :1] - cosines
    return gaps / max(float(gaps[:, -1].mean()), 1e-6)


def _largest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns and values of each row's k largest entries; the lower column wins a tie."""
    n_rows, n_columns = values.shape
    # The k-th largest of some groups' maxima is a floor under the row's k largest entries.
    # Sorting the few entries above it is several times faster than partitioning the row.
    groups = min(n_columns, 16 * k)
    maxima = values[:, : n_columns - n_columns % groups].reshape(n_rows, -1, groups).max(axis=1)
    floor = np.partition(maxima, -k, axis=1)[:, -k]
    rows, columns = np.divmod(np.flatnonzero(values >= floor[:, None]), n_columns)
    found = values[rows, columns]
    order = np.lexsort((-found, rows))
    best = order[np.searchsorted(rows, np.arange(n_rows))[:, None] + np.arange(k)]
    return columns[best], found[best]
