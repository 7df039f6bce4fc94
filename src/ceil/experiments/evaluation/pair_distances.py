"""`pair_distances.csv`: what a map does to texts of classes that it never saw (Tables 3 and 6)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from ceil.constraints.checks import Features
from ceil.constraints.pairs import pairs_of_classes
from ceil.errors import CeilError
from ceil.experiments.config import UNMAPPED
from ceil.runtime import derive_seed


def pair_distances(
    texts: Sequence[str],
    images: Mapping[str, Features],
    labels: np.ndarray,
    truth: np.ndarray,
    seed: int,
    count: int,
) -> pd.DataFrame:
    """1 − cosine before and after each map, for `count` pairs in one unseen class and in two.

    The second kind tells a map that parts classes from one that only shrinks every distance.
    """
    classes = pd.factorize(truth)[0]
    classes[pd.Series(truth).isin(set(labels))] = -1
    random = np.random.default_rng(derive_seed(seed, 0, "pairs"))
    first, second = np.concatenate(pairs_of_classes(classes, count, random)).T
    if not len(first) or len(images) < 2:
        raise CeilError(
            "There are no pairs from unseen classes, or no maps, to measure. "
            "Lower constrained.known, or add to constrained.maps."
        )
    distances = {
        name: (1 - (normalize(X[first]) * normalize(X[second])).sum(axis=1, dtype=float)).clip(0)
        for name, X in images.items()
    }
    before = distances.pop(UNMAPPED)
    about = {
        "same_class": classes[first] == classes[second],
        "class_a": truth[first],
        "class_b": truth[second],
        "text_a": [texts[i] for i in first],
        "text_b": [texts[i] for i in second],
    }
    return pd.concat(
        pd.DataFrame({"map": name, "before": before, "after": after, **about})
        for name, after in distances.items()
    ).round(4)
