"""A user's own scikit-learn clusterer, as a method."""

import inspect
from typing import Any

import numpy as np
from sklearn.base import clone

from ceil.base.errors import CeilError
from ceil.base.neighbours import cluster_sums
from ceil.cluster import Clustering, Task
from ceil.cluster.kmeans import assign

__all__ = ["assign", "cluster", "count_parameter"]


def count_parameter(clusterer: Any) -> str | None:
    """The parameter that takes K; None for a clusterer that finds its own."""
    own = _parameters(clusterer)
    if any(own[name] is not None for name in own if name.endswith("distance_threshold")):
        return None
    # In a Pipeline it is the last step's. A mixture calls it n_components, as PCA does.
    prefix = f"{clusterer.steps[-1][0]}__" if hasattr(clusterer, "steps") else ""
    return next((prefix + n for n in ("n_clusters", "n_components") if prefix + n in own), None)


def _parameters(clusterer: Any) -> dict[str, Any]:
    """A plain class has them as attributes, under its constructor's names."""
    if hasattr(clusterer, "get_params"):
        return dict(clusterer.get_params())
    names, kind = inspect.signature(type(clusterer)).parameters, type(clusterer).__name__
    for name in ("n_clusters", "n_components", "random_state"):
        if name in names and not hasattr(clusterer, name):
            raise CeilError(
                f"{kind} must keep its `{name}` as self.{name}, so that ceil can set it."
            )
    return {name: getattr(clusterer, name) for name in names if hasattr(clusterer, name)}


def cluster(task: Task, clusterer: Any) -> Clustering:
    """Fit a copy, with the task's K and seed. Noise and new texts go to the nearest centroid.

    A `fit_predict` that has the parameter `texts` gets them too.
    """
    name, own = type(clusterer).__name__, clone(clusterer, safe=False)
    unset = [key for key, value in _parameters(own).items() if value is None]
    changes = {key: task.seed for key in unset if key.endswith("random_state")}
    if task.n_clusters and (parameter := count_parameter(own)):
        changes[parameter] = task.n_clusters
    if hasattr(own, "set_params"):
        own.set_params(**changes)
    else:
        vars(own).update(changes)
    asks = "texts" in inspect.signature(own.fit_predict).parameters
    texts = {"texts": list(task.texts)} if asks else {}
    try:
        found = np.asarray(own.fit_predict(task.vectors.copy(), **texts))
    except ValueError as error:
        raise CeilError(f"{name} refused the texts' vectors: {error}") from error
    if found.shape != (len(task.texts),) or found.dtype.kind not in "iu":
        raise CeilError(f"{name}.fit_predict must return one whole number for each vector.")
    if (noise := found < 0).all():
        raise CeilError(f"{name} took every text for noise. Loosen its parameters.")
    kept = np.unique_inverse(found[~noise]).inverse_indices
    sizes = np.bincount(kept)
    centres = cluster_sums(task.vectors[~noise], kept, len(sizes)) / sizes[:, None]
    state = {"centres": centres.astype(np.float32)}
    nearest, confidence = assign(state, task.texts, task.vectors)
    labels = nearest.copy()
    labels[~noise] = kept
    return Clustering(labels, confidence * (~noise & (labels == nearest)), state)
