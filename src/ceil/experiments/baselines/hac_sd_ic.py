"""HAC_SD_IC (Rakib et al., 2020): HAC_SD, then iterative classification of its outliers."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ceil.cluster import Clustering, Task
from ceil.experiments.baselines import hac_sd
from ceil.experiments.baselines.words import Words, filled, tf_idf
from ceil.runtime import track
from ceil.settings import BaselineSettings

_OUTLIERS = 0.1
#: The range of a round's cap on a cluster's training texts, as shares of the mean cluster size.
_CAP = 0.70, 0.85


def cluster(task: Task, settings: BaselineSettings) -> Clustering:
    start = hac_sd.cluster(task, settings)
    counts = Words.of(task.texts, settings.drop_stop_words).counts
    return reclassify(counts, start, settings.rounds, np.random.default_rng(task.seed))


def reclassify(
    counts: sparse.csr_array, start: Clustering, rounds: int, random: np.random.Generator
) -> Clustering:
    """Each round, the clusters' cores keep their labels and teach a classifier the others'."""
    labels, n_clusters = start.labels.copy(), int(start.labels.max()) + 1
    if not rounds or n_clusters in (1, len(labels)):
        return start
    # A word of a single text takes no label to another, and such words are half the weights.
    shared = np.flatnonzero(np.bincount(counts.indices) > 1)
    if not len(shared):
        return start
    features = tf_idf(counts)[:, shared]
    classifier = LogisticRegression(solver="newton-cg", warm_start=True)
    kept = np.zeros(len(labels), bool)
    for _ in track(range(rounds), "Reclassifying"):
        cap = max(int(random.uniform(*_CAP) * len(labels) / n_clusters), 1)
        kept = cores(counts, labels, kept, cap, random)
        with warnings.catch_warnings():
            # Many small clusters look to scikit-learn like a regression target.
            warnings.filterwarnings("ignore", "The number of unique classes")
            classifier.fit(features[kept], labels[kept])
        labels[~kept] = classifier.predict(features[~kept])
    confidence = classifier.predict_proba(features)[np.arange(len(labels)), labels]
    return filled(labels, confidence, n_clusters)


def cores(
    counts: sparse.csr_array,
    labels: np.ndarray,
    before: np.ndarray,
    cap: int,
    random: np.random.Generator,
) -> np.ndarray:
    """A mask of up to `cap` texts of each cluster that are not its outliers.

    Texts that were in the mask `before` go first; chance decides among equals.
    """
    kept = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        members = random.permutation(np.flatnonzero(labels == label))
        depths = isolation_depths(tf_idf(counts[members]), random)
        inliers = members[depths >= np.quantile(depths, _OUTLIERS)]
        kept[inliers[np.argsort(~before[inliers], kind="stable")[:cap]]] = True
    return kept


_MOST_SAMPLES = 256


def isolation_depths(
    rows: sparse.csr_array, random: np.random.Generator, n_trees: int = 100
) -> np.ndarray:
    """Each row's mean path length in an isolation forest (Liu et al., 2008); outliers' are short.

    `rows` are non-negative. All trees grow together, a level at a time: 5 ms on one of tweet's
    classes, where scikit-learn's forest takes 440 ms, and a run on tweet needs 4,450 forests.
    """
    n_rows = rows.shape[0]
    n_samples = min(n_rows, _MOST_SAMPLES)
    longest_first = np.argsort(-np.diff(rows.indptr), kind="stable")
    rows = rows[longest_first]
    used, columns = np.unique(rows.indices, return_inverse=True)
    # An empty last column stands in where a node has nothing to split on.
    n_columns = len(used) + 1
    values = sparse.csr_array((rows.data, columns, rows.indptr), (n_rows, n_columns))
    values = values.toarray().ravel()
    lengths = np.diff(rows.indptr)
    slots = [columns[rows.indptr[:-1][lengths > slot] + slot] for slot in range(lengths[0])]

    # A cell is a row in a tree. Each tree is grown on a bootstrap sample of its cells.
    drawn = random.integers(n_rows, size=(n_samples, n_trees)) * n_trees + np.arange(n_trees)
    sampled = np.flatnonzero(np.bincount(drawn.ravel()))
    offsets = np.repeat(np.arange(n_rows) * n_columns, n_trees)
    nodes = np.tile(np.arange(n_trees), n_rows)
    depths = np.zeros(n_trees)
    id_bits = np.uint32((1 << n_columns.bit_length()) - 1)
    for _ in range(int(np.ceil(np.log2(max(n_samples, 2))))):
        # The least random key among a node's entries picks evenly among the columns that they use.
        keys = random.integers(1 << 32, size=(n_columns, n_trees), dtype=np.uint32)
        keys &= ~id_bits
        keys |= np.arange(n_columns, dtype=np.uint32)[:, None]
        nothing = ~id_bits | np.uint32(n_columns - 1)
        row_keys = np.full((n_rows, n_trees), nothing)
        for slot in slots:
            np.minimum(row_keys[: len(slot)], keys.take(slot, axis=0), out=row_keys[: len(slot)])
        growing = nodes[sampled]
        node_keys = np.full(len(depths), nothing)
        np.minimum.at(node_keys, growing, row_keys.ravel()[sampled])

        found = values[offsets + (node_keys & id_bits)[nodes]]
        low, high = np.full(len(depths), np.inf, found.dtype), np.zeros(len(depths), found.dtype)
        np.minimum.at(low, growing, found[sampled])
        np.maximum.at(high, growing, found[sampled])
        splits = low < high
        cuts = np.where(splits, low + random.random(len(low)) * (high - low).astype(float), np.inf)
        n_children = 1 + splits
        nodes = (np.cumsum(n_children) - n_children)[nodes] + (found > cuts[nodes])
        depths = np.repeat(depths + splits, n_children)

    depths += _unbuilt_depth(np.bincount(nodes[sampled], minlength=len(depths)))
    return depths[nodes].reshape(n_rows, n_trees).mean(axis=1)[np.argsort(longest_first)]


def _unbuilt_depth(sizes: np.ndarray) -> np.ndarray:
    """The mean depth of a tree that would isolate `sizes` rows."""
    harmonic = np.log(np.maximum(sizes - 1, 1)) + np.euler_gamma
    return np.where(sizes > 2, 2 * harmonic - 2 * (sizes - 1) / sizes, sizes - 1)
