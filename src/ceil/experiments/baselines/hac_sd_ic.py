"""HAC_SD_IC (Rakib et al., 2020): HAC_SD, then iterative classification of its outliers."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ceil.cluster import Clustering, Task
from ceil.experiments.baselines import hac_sd
from ceil.experiments.baselines.isolation import isolation_depths
from ceil.experiments.baselines.readout import filled
from ceil.experiments.baselines.words import Words, tf_idf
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
