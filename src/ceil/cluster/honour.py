"""Makes any clusterer's labels keep the user's constraints."""

import numpy as np

from ceil.guidance import Guidance
from ceil.neighbours import cluster_sums, unit

#: More than any two cosines differ by, so that a text moves only where it has to.
_LOYALTY = 3


def honour(guidance: Guidance, labels: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Labels that keep the constraints stay. A text that must go takes the next centroid."""
    odds = unit(vectors) @ unit(cluster_sums(vectors, labels, labels.max() + 1)).T
    odds[np.arange(len(labels)), labels] += _LOYALTY
    return guidance.place(odds)
