"""Neighbours that tuning cannot move. In the tuned space, they would repeat what was learned."""

from collections.abc import Sequence

import numpy as np

from ceil.base.neighbours import nearest_neighbours, unit
from ceil.base.settings import GraphSettings
from ceil.cluster.views import join_views, learn_words
from ceil.train.encodings import Encodings


def frozen_neighbours(
    texts: Sequence[str],
    encodings: Encodings,
    count: int,
    lexical_weight: float = GraphSettings.lexical_weight,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's nearest by its frozen vector and its words, and their cosines."""
    if (count, lexical_weight) not in encodings.neighbours:
        views = join_views(unit(encodings.mean), learn_words(texts)[1], lexical_weight)
        encodings.neighbours[count, lexical_weight] = nearest_neighbours(views, count)
    return encodings.neighbours[count, lexical_weight]
