"""Cosine geometry: unit vectors, centroids and nearest neighbours."""

from itertools import combinations

import numpy as np

from ceil.base.runtime import side_by_side, track

#: Similarities held at once, so that memory stays linear in the number of texts.
_BLOCK_CELLS = 1 << 22
#: Vectors a block where each pair is compared only once, and those by which they are sorted.
_TILE, _LANDMARKS = 1024, 20
#: That pays with this many dimensions a neighbour. With fewer, sorting costs what products save.
_WIDE = 32
#: Above this many vectors, neighbours are approximate; or above the second, where rough ones do.
_EXACT_UP_TO, _ROUGH_ABOVE = 25_000, 5_000
#: n vectors then fall into √n cells, and each is a candidate in this many of the nearest.
_SPILL = 24
_CELL_ROUNDS = 3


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
    vectors: np.ndarray, k: int, *, rough: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and cosines (vectors × k) of each unit vector's nearest others, best first.

    Fewer than `k` columns come back where there are fewer others.
    """
    if len(vectors) > (_ROUGH_ABOVE if rough else _EXACT_UP_TO):
        return approximate_neighbours(vectors, k)
    if len(vectors) >= 2 * _TILE and 0 < _WIDE * k <= min(vectors.shape[1], _TILE):
        return _by_tiles(vectors, k)
    return exact_neighbours(vectors, k)


def approximate_neighbours(vectors: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each vector's neighbours among those that lie in or near its own cell of a short k-means."""
    k, everyone = min(k, len(vectors) - 1), np.arange(len(vectors))
    centres, sample = vectors[:: int(len(vectors) ** 0.5)], vectors[::4]
    for _ in range(_CELL_ROUNDS):
        cells = np.unique_inverse((sample @ centres.T).argmax(axis=1))
        centres = unit(cluster_sums(sample, cells.inverse_indices, len(cells.values)))
    near, _ = exact_neighbours(centres, _SPILL, vectors)
    is_candidate = np.zeros((len(centres), len(vectors)), bool)
    is_candidate[near, everyone[:, None]] = True
    indices = np.empty((len(vectors), k + 1), dtype=np.int64)
    cosines = np.empty((len(vectors), k + 1), dtype=np.float32)

    def search(cell: int) -> None:
        rows, among = np.flatnonzero(near[:, 0] == cell), np.flatnonzero(is_candidate[cell])
        among = among if len(among) > k else everyone
        found, cosines[rows] = exact_neighbours(vectors[among], k + 1, vectors[rows])
        indices[rows] = among[found]

    side_by_side(search, range(len(centres)), "Finding neighbours")
    # Each row drops the vector itself or, where equal vectors crowded that out, its last.
    own = indices == everyone[:, None]
    own[:, -1] |= ~own.any(axis=1)
    return indices[~own].reshape(-1, k), cosines[~own].reshape(-1, k)


def exact_neighbours(
    vectors: np.ndarray, k: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """By comparing every pair, a block at a time. With `queries`, theirs among all `vectors`."""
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


def _by_tiles(vectors: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Exact neighbours from half the products: a tile of cosines serves its rows and its columns.

    Like vectors share a block, so few from other blocks beat the neighbours in a vector's own.
    """
    order = np.argsort((vectors @ vectors[:_LANDMARKS].T).argmax(axis=1), kind="stable")
    blocks = np.array_split(order, len(order) // _TILE)
    parts = [vectors[block] for block in blocks]
    # For each block: its rows, their candidates and their cosines; and the cosines to beat.
    offers, floors = [], []
    for block, part in zip(blocks, parts, strict=True):
        near, similar = exact_neighbours(part, k)
        offers.append([(np.arange(len(block)).repeat(k), block[near].ravel(), similar.ravel())])
        floors.append(similar[:, -1].copy())
    for one, other in track(list(combinations(range(len(blocks)), 2)), "Finding neighbours"):
        tile = parts[one] @ parts[other].T
        rows, columns = np.divmod(np.flatnonzero(tile > floors[one][:, None]), tile.shape[1])
        offers[one].append((rows, blocks[other][columns], tile[rows, columns]))
        rows, columns = np.divmod(np.flatnonzero(tile > floors[other]), tile.shape[1])
        offers[other].append((columns, blocks[one][rows], tile[rows, columns]))
    indices = np.empty((len(vectors), k), dtype=np.int64)
    cosines = np.empty((len(vectors), k), dtype=np.float32)
    for block, own in zip(blocks, offers, strict=True):
        rows, columns, values = map(np.concatenate, zip(*own, strict=True))
        indices[block], cosines[block] = _best(rows, columns, values, len(block), k)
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
    return _best(rows, columns, values[rows, columns], n_rows, k)


def _best(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, n_rows: int, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same among some entries, k or more of each row. The earlier entry wins a tie."""
    order = np.lexsort((-values, rows))
    best = order[np.searchsorted(rows[order], np.arange(n_rows))[:, None] + np.arange(k)]
    return columns[best], values[best]
