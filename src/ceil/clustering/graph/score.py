"""A label-free score of a partition."""

from collections.abc import Sequence

import numpy as np

from ceil.clustering.graph.lexicon import learn_words
from ceil.clustering.graph.partition import cohesion
from ceil.clustering.graph.views import join_views
from ceil.settings.graph import GraphSettings


def partition_score(
    texts: Sequence[str],
    frozen_vectors: np.ndarray,
    labels: np.ndarray,
    settings: GraphSettings,
    seed: int,
) -> float:
    """Higher is better. Comparable between partitions of the same texts into the same K."""
    return cohesion(join_views(frozen_vectors, learn_words(texts)[1], settings), labels)
