"""HAC_SD and HAC_SD_IC (Rakib et al., 2020).

HAC_SD is not in the authors' code that we could read
(rashadulrakib/short-text-clustering-enhancement), so its distance and Ward's linkage are our
reading. It holds 8n² bytes of distances: 3.2 GB at 20,000 texts. Their HAC_SD_IC refits TF-IDF in
each round. Here it is fitted once, the classifier leaves out words of a single text and starts from
its last weights, and the isolation forest grows all its trees together.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression

from ceil.base.neighbours import cluster_sums, row_blocks, unit
from ceil.base.runtime import Arrays, track
from ceil.base.settings import BaselineSettings
from ceil.cluster import Clustering, Task
from ceil.experiments.baselines.word_vectors import embed_words, word_vectors
from ceil.experiments.baselines.words import Words, filled, tf_idf


def hac_sd(task: Task, settings: BaselineSettings, vectors: Arrays | None = None) -> Clustering:
    """HAC_SD: agglomeration on similarities that are sparsified by their distribution."""
    words = Words.of(task.texts, settings.drop_stop_words)
    known, table = embed_words(words, word_vectors(task, settings) if vectors is None else vectors)
    return agglomerate(unit(known.counts @ table), task.n_clusters)


def agglomerate(vectors: np.ndarray, n_clusters: int) -> Clustering:
    """Ward's clusters of unit `vectors`. Confidence is the cosine to the cluster's mean."""
    labels = np.arange(len(vectors))
    if len(vectors) > n_clusters:
        labels = cut(linkage(sparsified_distances(vectors, n_clusters), "ward"), n_clusters)
    centres = unit(cluster_sums(vectors, labels, n_clusters))
    return filled(labels, (vectors * centres[labels]).sum(axis=1), n_clusters)


def sparsified_distances(vectors: np.ndarray, n_clusters: int) -> np.ndarray:
    """Condensed distances: 1 − cosine for the n(⌊n/K⌋ − 1) best pairs, and 1 for the others.

    Pairs that tie with the last of the best are kept too.
    """
    n_texts = len(vectors)
    n_pairs = n_texts * (n_texts - 1) // 2
    n_dropped = n_pairs - min(n_texts * max(n_texts // n_clusters - 1, 1), n_pairs)
    distances = np.empty(n_pairs)
    scores = distances.view(np.float32)[:n_pairs]
    for pairs, _, score in _scored_pairs(vectors):
        scores[pairs] = score
    scores.partition(n_dropped)
    least = scores[n_dropped]
    # Scoring the pairs again is cheap, and spares holding scores beside distances.
    for pairs, cosine, score in _scored_pairs(vectors):
        distances[pairs] = 1 - cosine.clip(0, 1) * (score >= least)
    return distances


def cut(merges: np.ndarray, n_clusters: int) -> np.ndarray:
    """Labels after all but the last K − 1 merges. SciPy's `fcluster` gives fewer on ties."""
    n_texts = len(merges) + 1
    children = merges[: n_texts - n_clusters, :2].astype(np.int64).ravel()
    parents = n_texts + np.arange(len(children)) // 2
    n_nodes = 2 * n_texts - n_clusters
    tree = coo_array((np.ones(len(children)), (children, parents)), (n_nodes, n_nodes))
    return connected_components(tree, directed=False)[1][:n_texts]


def _scored_pairs(vectors: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """For each text i and all j > i: their places in condensed form, cosines, max(z_ij, z_ji)."""
    n_texts = len(vectors)
    means, deviations = _row_moments(vectors)
    start = 0
    for block in row_blocks(n_texts, n_texts):
        for i, row in enumerate(vectors[block] @ vectors[block.start :].T, start=block.start):
            cosines = row[i + 1 - block.start :]
            own = (cosines - means[i]) / deviations[i]
            others = (cosines - means[i + 1 :]) / deviations[i + 1 :]
            yield slice(start, start + len(cosines)), cosines, np.maximum(own, others)
            start += len(cosines)


def _row_moments(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each text's cosines with the others, without forming them."""
    exact, n_others = vectors.astype(np.float64), len(vectors) - 1
    own = (exact**2).sum(axis=1)
    means = (exact @ exact.sum(axis=0) - own) / n_others
    squares = ((exact @ (exact.T @ exact) * exact).sum(axis=1) - own**2) / n_others
    return means.astype(np.float32), np.sqrt((squares - means**2).clip(1e-12)).astype(np.float32)


_OUTLIERS = 0.1
#: The range of a round's cap on a cluster's training texts, as shares of the mean cluster size.
_CAP = 0.70, 0.85


def hac_sd_ic(
    task: Task, settings: BaselineSettings, start: Clustering | None = None
) -> Clustering:
    """HAC_SD_IC: iterative classification of the outliers of HAC_SD's clusters, `start`."""
    start = start or hac_sd(task, settings)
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
        growing = nodes.take(sampled)
        node_keys = np.full(len(depths), nothing)
        np.minimum.at(node_keys, growing, row_keys.take(sampled))

        places = (node_keys & id_bits).astype(np.intp).take(nodes)
        places += offsets
        found = values.take(places)
        low, high = np.full(len(depths), np.inf, found.dtype), np.zeros(len(depths), found.dtype)
        np.minimum.at(low, growing, own := found.take(sampled))
        np.maximum.at(high, growing, own)
        splits = low < high
        cuts = np.where(splits, low + random.random(len(low)) * (high - low).astype(float), np.inf)
        n_children = 1 + splits
        above = found > cuts.take(nodes)
        nodes = (np.cumsum(n_children) - n_children).take(nodes)
        nodes += above
        depths = np.repeat(depths + splits, n_children)

    depths += _unbuilt_depth(np.bincount(nodes[sampled], minlength=len(depths)))
    return depths.take(nodes).reshape(n_rows, n_trees).mean(axis=1)[np.argsort(longest_first)]


def _unbuilt_depth(sizes: np.ndarray) -> np.ndarray:
    """The mean depth of a tree that would isolate `sizes` rows."""
    harmonic = np.log(np.maximum(sizes - 1, 1)) + np.euler_gamma
    return np.where(sizes > 2, 2 * harmonic - 2 * (sizes - 1) / sizes, sizes - 1)
