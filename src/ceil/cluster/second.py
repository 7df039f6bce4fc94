"""A second cluster, for a text that has two subjects.

Such a text has a vector between two centroids, words that change sides at some point, and about
the length of two texts. The weights of these signs come from a logistic regression on joined texts
of the development sets.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ceil.base.neighbours import cluster_sums, row_blocks, unit
from ceil.base.runtime import Arrays
from ceil.cluster.graph.classifier import PSEUDO_COUNT
from ceil.cluster.graph.partition import membership
from ceil.cluster.views import learn_words, principal_axes, word_sequences

#: Log odds for the cosine that the first cluster leaves over, and against two alike clusters.
_REST, _ALIKE = 10.5, 1.3
#: Log odds for a change of words, and against each deviation by which a text is short for two.
_CHANGE, _SHORT = 2.5, 1.5
#: A text needs these log odds, and this many robust deviations more than the median text has.
_LEAST_ODDS, _DEVIATIONS = 2.5, 1.4
_MOST_TEXTS = 5000
#: Encoders read no further either.
_MOST_WORDS = 200


def learn_second(
    texts: Sequence[str], vectors: np.ndarray, labels: np.ndarray
) -> tuple[Arrays, np.ndarray]:
    """What `second_clusters` needs, and these texts' own second clusters. `vectors` are unit.

    Texts of one cluster differ in phrasing, so shrinking those directions leaves the subjects.
    """
    centre, sizes = vectors.mean(axis=0), np.bincount(labels)
    centred = unit(vectors - centre)
    means = (cluster_sums(centred, labels, len(sizes)) / sizes[:, None]).astype(np.float32)
    residuals = centred[:_MOST_TEXTS] - means[labels[:_MOST_TEXTS]]
    variances, axes = principal_axes(residuals, spanning=centred)
    usual = variances.sum() / len(axes)
    metric = (axes / np.sqrt(variances.clip(0) + usual + 1e-6)).astype(np.float32)
    vocabulary, counts = learn_words(texts)
    table = (counts.sign().T @ membership(labels)).tocsr()
    words, lengths = word_sequences(texts, vocabulary)
    logs = np.log(lengths.clip(1))
    arrays = {
        "centre": centre,
        "metric": metric,
        "centroids": unit(means @ metric),
        "numbers": np.arange(len(sizes)),
        "priors": np.log(sizes / sizes.mean()),
        "log_lengths": np.bincount(labels, logs) / sizes,
        "length_spread": np.array([max(logs.std(), 0.1)]),
        "vocabulary": vocabulary,
        "word_counts": table.data.astype(np.float32),
        "word_clusters": table.indices.astype(np.int32),
        "word_starts": table.indptr.astype(np.int32),
    }
    if len(sizes) == 1:
        return arrays | {"least": np.array([_LEAST_ODDS])}, np.full(len(labels), -1)
    others, odds = _best_others(arrays, words, lengths, vectors, labels, counted=True)
    deviation = 1.4826 * np.median(np.abs(odds - np.median(odds)))
    least = max(np.median(odds) + _DEVIATIONS * deviation, _LEAST_ODDS)
    return arrays | {"least": np.array([least])}, np.where(odds > least, others, -1)


def second_clusters(
    arrays: Arrays, texts: Sequence[str], vectors: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """For new texts in these clusters, the cluster of their second subject, or −1."""
    words, lengths = word_sequences(texts, arrays["vocabulary"])
    others, odds = _best_others(arrays, words, lengths, vectors, labels, counted=False)
    return np.where(odds > arrays["least"], others, -1)


def _best_others(
    arrays: Arrays,
    words: list[np.ndarray],
    lengths: np.ndarray,
    vectors: np.ndarray,
    labels: np.ndarray,
    counted: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's likeliest second cluster and its log odds. `counted` texts are in the counts."""
    centroids, numbers, usual = arrays["centroids"], arrays["numbers"], arrays["log_lengths"]
    table = sparse.csr_array(
        (arrays["word_counts"], arrays["word_clusters"], arrays["word_starts"]),
        shape=(len(arrays["vocabulary"]), len(numbers)),
    )
    others, best = np.empty(len(labels), np.int64), np.empty(len(labels), np.float32)
    for block in row_blocks(len(labels), _MOST_WORDS * len(numbers)):
        cosines = (
            _in_metric(unit(vectors[block] - arrays["centre"]), arrays["metric"]) @ centroids.T
        )
        # A merged cluster has several centroids.
        own, rows = numbers == labels[block, None], np.arange(len(cosines))
        first = np.where(own, cosines, -np.inf).argmax(axis=1)
        alike = centroids[first] @ centroids.T
        rest = cosines - cosines[rows, first, None] * alike
        rest /= np.sqrt(np.maximum(1 - alike**2, 1e-3))
        short = np.logaddexp(usual[first, None], usual) - np.log(lengths[block, None].clip(1))
        odds = arrays["priors"] + _REST * rest - _ALIKE * alike
        odds += _CHANGE * word_changes(table, words[block], first, counted)
        odds -= _SHORT * short.clip(0) / arrays["length_spread"]
        odds[own] = -np.inf
        others[block], best[block] = numbers[odds.argmax(axis=1)], odds.max(axis=1)
    return others, best


def _in_metric(vectors: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """From unit vectors to unit ones. What lies off a narrow metric's axes adds to the length."""
    mapped, scales = vectors @ metric, np.linalg.norm(metric, axis=0)
    outside = (1 - np.square(mapped / scales).sum(axis=1, keepdims=True)).clip(0)
    squares = np.square(mapped).sum(axis=1, keepdims=True) + outside * scales.max() ** 2
    return mapped / np.sqrt(squares.clip(1e-24))


def word_changes(
    table: sparse.csr_array, words: list[np.ndarray], first: np.ndarray, counted: bool
) -> np.ndarray:
    """How clearly each text's words change from its `first` cluster to another (texts × clusters).

    At the best cut, the words on one side speak for the one cluster and the rest for the other. The
    weaker side's log odds count, over the root of the words. `table` is words × clusters.
    """
    changes = np.zeros((len(words), table.shape[1]), np.float32)
    sizes = np.array([len(own[:_MOST_WORDS]) for own in words])
    used = np.unique(np.concatenate([own[:_MOST_WORDS] for own in words]))
    totals, counts = table.sum(axis=0), table[used].toarray()
    # Half of any text's words are everyone's.
    common = (counts.sum(axis=1, keepdims=True) - counted + PSEUDO_COUNT) / totals.sum()
    smoothed = totals + PSEUDO_COUNT * table.shape[0]
    every, own_logs = (
        np.log(((counts - less).clip(0) + PSEUDO_COUNT) / smoothed + common)
        for less in (0, counted)
    )
    for size in np.unique(sizes[sizes > 1]):
        texts = np.flatnonzero(sizes == size)
        listed = used.searchsorted([words[text][:size] for text in texts])
        logs, own = every[listed], own_logs[listed, first[texts, None]]
        logs[np.arange(len(texts)), :, first[texts]] = own
        sums = (logs - own[..., None]).cumsum(axis=1)
        before, after = sums[:, :-1], sums[:, -1:] - sums[:, :-1]
        weaker = np.maximum(np.minimum(before, -after), np.minimum(after, -before))
        changes[texts] = weaker.max(axis=1) / np.sqrt(size)
    return changes
