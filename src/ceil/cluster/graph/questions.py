"""Which texts to ask about, and how alike two texts' answers are likely to be."""

import numpy as np

from ceil.base.neighbours import row_blocks, unit
from ceil.cluster.graph.network import Network

#: Questions are chosen among this many texts, or twice as many as are asked for.
_CANDIDATES = 3000
#: A text of confidence 0 counts exp(this) times as much in that choice as a sure one.
_DOUBT = 2.0
_SHARPNESS, _NOISE = 2.0, 0.2


def text_features(network: Network, vectors: np.ndarray) -> np.ndarray:
    """Unit rows of the joined views, their smoothed form, and the encoder's centred vectors."""
    centred = unit(vectors - vectors.mean(axis=0))
    parts = [(0.7, network.vectors), (1, network.smoothed), (0.7, centred)]
    features = np.empty((len(vectors), sum(part.shape[1] for _, part in parts)), np.float32)
    for block in row_blocks(len(features), 16 * features.shape[1]):  # Spares two whole copies.
        features[block] = unit(np.hstack([weight * part[block] for weight, part in parts]))
    return features


def choose_questions(
    network: Network,
    vectors: np.ndarray,
    confidence: np.ndarray,
    answered: np.ndarray,
    count: int,
    unasked: np.ndarray | bool = False,
) -> np.ndarray:
    """Up to `count` texts whose labels would teach most, best first, given those `answered`.

    Each takes most off the variance of a Gaussian process over all texts, of which the doubtful
    count more. So it is typical of many, and unlike the texts that were asked before.
    """
    features = text_features(network, vectors)
    size = max(_CANDIDATES, 2 * count)  # Hash order is random.
    candidates, known = np.flatnonzero(~(answered | unasked))[:size], features[answered][:size]

    def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.exp(_SHARPNESS * (first @ second.T - 1))

    own = features[candidates]
    across, noise = kernel(known, own), _NOISE * np.eye(len(known), dtype=np.float32)
    covariance = kernel(own, own) - across.T @ np.linalg.solve(kernel(known, known) + noise, across)
    weights = np.exp(-_DOUBT * confidence[candidates], dtype=np.float32)
    gains, variances = weights @ np.square(covariance), covariance.diagonal().copy()
    # The covariance after each answer is the first less the `taken` rows' outer products.
    taken = np.zeros((min(count, len(candidates)), len(candidates)), np.float32)
    chosen: list[int] = []
    for step in range(len(taken)):
        worth, before = gains / (variances + _NOISE), taken[:step]
        worth[chosen] = -np.inf
        chosen.append(best := int(worth.argmax()))
        row = (covariance[best] - before[:, best] @ before) / np.sqrt(variances[best] + _NOISE)
        weighed = weights * row
        gains += row * (
            row * (weighed @ row) - 2 * (covariance @ weighed - weighed @ before.T @ before)
        )
        taken[step], variances = row, variances - row**2
    return candidates[chosen]
