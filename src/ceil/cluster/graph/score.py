"""A label-free score of a partition."""

from collections.abc import Sequence

import numpy as np

from ceil.cluster.graph.lexicon import learn_words
from ceil.cluster.graph.partition import cohesion, unevenness
from ceil.cluster.graph.steer import learn_metric
from ceil.cluster.graph.views import join_views
from ceil.guidance import Guidance
from ceil.neighbours import unit
from ceil.settings import GraphSettings

#: Past this unevenness the credit grows only linearly, or a collapse would score best.
_KNEE = 0.4


def partition_score(
    texts: Sequence[str],
    frozen_vectors: np.ndarray,
    labels: np.ndarray,
    settings: GraphSettings,
    guidance: Guidance | None = None,
) -> float:
    """Cohesion in the frozen joined views, plus a credit for uneven sizes. Higher is better.

    Cohesion alone always prefers splitting a large class to keeping a small one. The credit's
    slope is the squared unevenness, so it vanishes for even sizes. Scores compare between
    partitions of the same texts into the same K.
    """
    uneven = unevenness(labels)
    bent = min(uneven, _KNEE)
    credit = bent**3 / 3 + bent**2 * (uneven - bent)
    views = join_views(frozen_vectors, learn_words(texts)[1], settings.lexical_weight)
    if guidance:
        views = unit(views @ learn_metric(views, guidance))
    return cohesion(views, labels) + credit
