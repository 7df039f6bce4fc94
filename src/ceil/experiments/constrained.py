"""The modified-cosine paper's experiment: every map, then k-means with and without seeding.

It sees the revealed labels alone. `constrained_tables` scores it.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.runtime import derive_seed
from ceil.constraints.checks import Features
from ceil.constraints.classmaps import SVMap, TfidfMap
from ceil.constraints.diagonal import DiagonalMap
from ceil.constraints.kmeans import CosineKMeans
from ceil.experiments.config import UNMAPPED
from ceil.experiments.tables import FilePath, read_about, read_weights, write_weights
from ceil.text.words import split_words


def word_counts(texts: Sequence[str]) -> sparse.csr_array:
    """How often each word occurs in each text (texts × words). No word is left out."""
    if not any(map(split_words, texts)):
        raise CeilError("The texts hold no words to count. Check the dataset's `text` key.")
    counter = CountVectorizer(analyzer=split_words, dtype=np.float32)
    return sparse.csr_array(counter.fit_transform(texts))


def map_features(
    X: Features,
    labels: np.ndarray,
    seed: int,
    *,
    maps: Iterable[str],
    penalty: float,
    balanced: bool,
) -> tuple[dict[str, Features], dict[str, np.ndarray]]:
    """The images of `X` under each map or chain, and each classifier's label for every text."""
    seed = derive_seed(seed, 0, "maps")
    steps = {
        UNMAPPED: "passthrough",
        "DT": DiagonalMap(penalty=penalty, balanced=balanced, random_state=seed),
        "TFIDF": TfidfMap(),
        "SVMap": SVMap(random_state=seed),
    }
    chains = {name: clone(make_pipeline(*map(steps.get, name.split("+")))) for name in maps}
    images = {name: chain.fit_transform(X, labels) for name, chain in chains.items()}
    classifiers = {"svm": SVMap(random_state=seed), "tfidf": TfidfMap()}
    if not sparse.issparse(X):
        del classifiers["tfidf"]
    return images, {name: each.fit(X, labels).predict(X) for name, each in classifiers.items()}


def cluster_images(
    images: Mapping[str, Features],
    labels: np.ndarray,
    seed: int,
    *,
    clusters: Iterable[int],
    restarts: int,
) -> dict[str, np.ndarray]:
    """Each text's cluster, under keys such as `SVMap+W/400`.

    Without seeding, the unlabelled texts are clustered alone, and the others get −1.
    """
    free = np.flatnonzero([label is None for label in labels])
    sizes = requested_sizes(clusters, len(set(labels) - {None}), len(free))
    seed, found = derive_seed(seed, 0, "cosine k-means"), {}
    with warnings.catch_warnings():
        # The table counts the clusters that were used.
        warnings.simplefilter("ignore", CeilWarning)
        for seeded, (name, image), size in product((False, True), images.items(), sizes):
            rows = np.arange(len(labels)) if seeded else free
            model = CosineKMeans(size, seeded=seeded, n_init=restarts, random_state=seed)
            own = found[f"{name}{'+W' * seeded}/{size}"] = np.full(len(labels), -1, np.int32)
            own[rows] = model.fit_predict(image[rows], labels[rows])
    return found


def requested_sizes(clusters: Iterable[int], n_known: int, n_unlabelled: int) -> list[int]:
    """One more than the known classes, and the larger of `clusters`, capped by the texts."""
    if n_unlabelled <= n_known:
        raise CeilError(
            f"{n_unlabelled} unlabelled texts are too few beside {n_known} known classes. "
            "Lower constrained.known or constrained.labelled."
        )
    return sorted({n_known + 1} | {min(size, n_unlabelled) for size in clusters if size > n_known})


_PARTS = ("data", "indices", "indptr")


def write_images(path: FilePath, images: Mapping[str, Features]) -> None:
    arrays: dict[str, np.ndarray] = {}
    for name, image in images.items():
        if sparse.issparse(image):
            arrays |= {f"{name}.{part}": getattr(image, part) for part in _PARTS}
        else:
            arrays[name] = np.ascontiguousarray(image)
    write_weights(path, arrays, shapes={name: image.shape for name, image in images.items()})


def read_images(path: FilePath) -> dict[str, Features]:
    arrays = read_weights(path)
    return {
        name: arrays[name]
        if name in arrays
        else sparse.csr_array(tuple(arrays[f"{name}.{part}"] for part in _PARTS), tuple(shape))
        for name, shape in read_about(path)["shapes"].items()
    }
