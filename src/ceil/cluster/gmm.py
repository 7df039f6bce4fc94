"""A Gaussian mixture."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ceil.base.runtime import Arrays
from ceil.base.settings import GMMSettings
from ceil.cluster import Clustering, Task
from ceil.cluster.graph.partition import membership
from ceil.cluster.lloyd import Points

_MOST_ROUNDS = 100
#: A posterior below exp(this) times the text's largest would be lost in a float32 sum.
_NEGLIGIBLE = -20
#: Texts that are converted to float64 at a time.
_ASSIGNED = 512


def cluster(task: Task, settings: GMMSettings) -> Clustering:
    """The likeliest of the mixtures that EM reaches from several runs of k-means."""
    points = Points(task.vectors)
    # A floor under the variances, in the data's own scale: without it a component
    # shrinks onto a few near-duplicates.
    floor = max(settings.floor * float(points.squares.mean()) / len(points.mean), 1e-12)
    powers = _powers(points.centred, points.centred.dtype)
    fits = [
        _em(powers, membership(start.labels, task.n_clusters), floor, settings)
        for start in points.k_means(task.n_clusters, settings.restarts, task.seed)
    ]
    state = max(fits, key=lambda fit: fit[0])[1]
    state["means"] += points.mean
    labels, confidence = assign(state, task.texts, task.vectors)
    return Clustering(labels, confidence, state)


def _powers(vectors: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The vectors beside their squares."""
    powers = np.empty((len(vectors), 2, vectors.shape[1]), dtype)
    powers[:, 0] = vectors
    np.square(vectors, out=powers[:, 1], dtype=dtype)
    return powers.reshape(-1, 2 * vectors.shape[1])


def _em(
    powers: np.ndarray, posteriors: sparse.csr_array, floor: float, settings: GMMSettings
) -> tuple[float, Arrays]:
    """The mean log-likelihood and the mixture that EM ends at.

    These are the steps of scikit-learn's `GaussianMixture`, on sparse posteriors (texts ×
    components): in hundreds of dimensions, nearly every text belongs to one component alone.
    """
    likelihood, state = -np.inf, _maximise(powers, posteriors, floor, settings.covariance)
    for _ in range(_MOST_ROUNDS):
        before, (likelihood, posteriors) = likelihood, _expect(powers, state)
        state = _maximise(powers, posteriors, floor, settings.covariance)
        if abs(likelihood - before) < settings.tolerance:
            break
    return likelihood, state


def _expect(powers: np.ndarray, state: Arrays) -> tuple[float, sparse.csr_array]:
    slopes, constants = _log_densities(state)
    joint = powers @ slopes.astype(powers.dtype).T
    joint += constants.astype(powers.dtype)
    largest = joint.max(axis=1)
    rows, columns = np.divmod(np.flatnonzero(joint >= largest[:, None] + _NEGLIGIBLE), len(slopes))
    odds = np.exp(joint[rows, columns] - largest[rows])
    totals = np.bincount(rows, odds)
    shares = (odds / totals[rows]).astype(powers.dtype)
    likelihood = float((largest + np.log(totals)).mean())
    return likelihood, sparse.csr_array((shares, (rows, columns)), joint.shape)


def _maximise(
    powers: np.ndarray, posteriors: sparse.csr_array, floor: float, covariance: str
) -> Arrays:
    sizes = posteriors.sum(axis=0) + 10 * np.finfo(powers.dtype).eps
    means, squares = np.hsplit(posteriors.T @ powers / sizes[:, None], 2)
    variances = (squares - means**2).clip(0) + floor
    return {
        "weights": sizes / sizes.sum(),
        "means": means.copy(),
        "variances": variances if covariance == "diag" else variances.mean(axis=1),
    }


def _log_densities(state: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """Each component's weighted log density is linear in a vector and its squares."""
    means = state["means"].astype(np.float64)
    precisions = np.broadcast_to(1 / state["variances"].reshape(len(means), -1), means.shape)
    constants = (np.log(precisions) - means**2 * precisions).sum(axis=1)
    return np.hstack([means * precisions, -precisions / 2]), np.log(
        state["weights"]
    ) + constants / 2


def assign(
    state: Arrays, texts: Sequence[str], vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest component, and its posterior with the evidence tempered by √width.

    The plain posterior treats hundreds of dimensions as independent, and is nearly always 1.
    """
    slopes, constants = _log_densities(state)
    parts = np.array_split(vectors, 1 + len(vectors) // _ASSIGNED)
    joint = np.concatenate([_powers(part, slopes.dtype) @ slopes.T + constants for part in parts])
    odds = np.exp((joint - joint.max(axis=1, keepdims=True)) / np.sqrt(vectors.shape[1]))
    return joint.argmax(axis=1), (1 / odds.sum(axis=1)).astype(np.float32)
