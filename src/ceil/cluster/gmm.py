"""A Gaussian mixture."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from ceil.cluster import Clustering, Task
from ceil.runtime import Arrays
from ceil.settings import GMMSettings


def cluster(task: Task, settings: GMMSettings) -> Clustering:
    vectors = task.vectors
    model = GaussianMixture(
        task.n_clusters,
        covariance_type=settings.covariance,
        # A floor under the variances, in the data's own scale: without it a component
        # shrinks onto a few near-duplicates.
        reg_covar=max(settings.floor * float(vectors.var(axis=0).mean()), 1e-12),
        tol=settings.tolerance,
        n_init=settings.restarts,
        random_state=task.seed,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(vectors if len(vectors) > 1 else vectors.repeat(2, axis=0))  # It wants two.
    state = {"weights": model.weights_, "means": model.means_, "variances": model.covariances_}
    labels, confidence = assign(state, task.texts, vectors)
    return Clustering(labels, confidence, state)


def assign(
    state: Arrays, texts: Sequence[str], vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest component, and its posterior with the evidence tempered by √width.

    The plain posterior treats hundreds of dimensions as independent, and is nearly always 1.
    """
    means = state["means"].astype(np.float64)
    precisions = np.broadcast_to(1 / state["variances"].reshape(len(means), -1), means.shape)
    points = vectors.astype(np.float64)
    distances = points**2 @ precisions.T - 2 * points @ (means * precisions).T
    constants = (np.log(precisions) - means**2 * precisions).sum(axis=1)
    joint = np.log(state["weights"]) + (constants - distances) / 2
    odds = np.exp((joint - joint.max(axis=1, keepdims=True)) / np.sqrt(means.shape[1]))
    return joint.argmax(axis=1), (1 / odds.sum(axis=1)).astype(np.float32)
