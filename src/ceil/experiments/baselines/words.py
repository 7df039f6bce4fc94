"""BOW and TF-IDF, and what all baselines share: words, counts, and the way to K clusters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from ceil.base.settings import BaselineSettings
from ceil.cluster import Clustering, Task
from ceil.cluster.graph.partition import fill_empty
from ceil.cluster.kmeans import kmeans
from ceil.naming.language import detect_language
from ceil.text.words import split_words


def bow(task: Task, settings: BaselineSettings) -> Clustering:
    """BOW: k-means on the counts of the commonest words."""
    counts = Words.of(task.texts, settings.bow_drop_stop_words).counts[:, : settings.features]
    return read_out(counts, task.n_clusters, settings.restarts, task.seed)


def tfidf(task: Task, settings: BaselineSettings) -> Clustering:
    """TF-IDF: k-means on unit TF-IDF vectors of the commonest words."""
    counts = Words.of(task.texts, settings.drop_stop_words).counts[:, : settings.features]
    return read_out(tf_idf(counts), task.n_clusters, settings.restarts, task.seed)


@dataclass(frozen=True)
class Words:
    #: The commonest first; ties in alphabetical order.
    vocabulary: list[str]
    #: For each text, its words in order, as indices into the vocabulary.
    sequences: list[np.ndarray]

    @classmethod
    def of(cls, texts: Sequence[str], drop_stop_words: bool) -> "Words":
        split = [split_words(text) for text in texts]
        totals = Counter(chain.from_iterable(split))
        vocabulary = sorted(totals, key=lambda word: (-totals[word], word))
        index = {word: i for i, word in enumerate(vocabulary)}
        words = cls(vocabulary, [np.array([index[w] for w in text], np.int64) for text in split])
        if not (drop_stop_words and vocabulary):
            return words
        language = detect_language(vocabulary, words.counts.sign())
        return words.keeping(np.array([not language.is_stop(word) for word in vocabulary]))

    def keeping(self, kept: np.ndarray) -> "Words":
        """The same texts with only the words that the mask `kept` marks."""
        index = np.cumsum(kept) - 1
        return Words(
            [self.vocabulary[i] for i in np.flatnonzero(kept)],
            [index[sequence[kept[sequence]]] for sequence in self.sequences],
        )

    @property
    def counts(self) -> sparse.csr_array:
        """Texts × vocabulary; one empty column where there is no word at all."""
        columns = np.concatenate(self.sequences).astype(np.int32)
        ends = np.cumsum([0, *map(len, self.sequences)], dtype=np.int32)
        shape = len(self.sequences), max(len(self.vocabulary), 1)
        counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), shape)
        counts.sum_duplicates()
        return counts


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Unit rows of count × (1 + log((1 + texts) / (1 + texts with the word))).

    `TfidfTransformer` gives the same values, in 3.6 ms against 0.2 ms on one of tweet's classes.
    HAC_SD_IC calls this for each cluster in each round: 4,450 times on tweet.
    """
    n_texts = counts.shape[0]
    frequency = np.bincount(counts.indices)[counts.indices]
    weights = counts.data * (1 + np.log((1 + n_texts) / (1 + frequency)))
    rows = np.repeat(np.arange(n_texts), np.diff(counts.indptr))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array(
        (weights.astype(np.float32), counts.indices, counts.indptr), counts.shape, copy=True
    )


def read_out(
    features: np.ndarray | sparse.csr_array, n_clusters: int, restarts: int, seed: int
) -> Clustering:
    """k-means. Distinct texts can share their features, and may form fewer than K points."""
    # k-means++ would otherwise convert the whole matrix again for every centre.
    features = features.astype(np.float64)
    direction = np.random.default_rng(0).standard_normal(features.shape[1])
    n_points = len(np.unique((features @ direction).round(3)))
    if min(n_clusters, n_points) == 1:
        n_texts = features.shape[0]
        return filled(np.zeros(n_texts), np.full(n_texts, n_clusters == 1), n_clusters)
    found = kmeans(features, min(n_clusters, n_points), restarts, seed)
    return filled(found.labels, found.confidence, n_clusters)


def filled(labels: np.ndarray, confidence: np.ndarray, n_clusters: int) -> Clustering:
    """Exactly K clusters. A text that moves to fill an empty one has no confidence."""
    labels, confidence = labels.astype(np.int64), confidence.astype(np.float32).clip(0, 1)
    found = fill_empty(labels, confidence, n_clusters)
    return Clustering(found, confidence * (found == labels), state={})
