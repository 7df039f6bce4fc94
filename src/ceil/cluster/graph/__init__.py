"""GRAPH: cluster a nearest-neighbour graph over the texts' vectors and words."""

import numpy as np

from ceil.cluster import Clustering, Task
from ceil.cluster.graph.count import choose_k
from ceil.cluster.graph.fit import assign_graph as assign
from ceil.cluster.graph.fit import fit_graph
from ceil.cluster.graph.score import partition_score
from ceil.neighbours import unit
from ceil.settings import GraphSettings

__all__ = ["assign", "choose_k", "cluster", "score"]


def cluster(task: Task, settings: GraphSettings) -> Clustering:
    return fit_graph(task.texts, task.vectors, task.n_clusters, settings, task.seed, task.guidance)


def score(task: Task, labels: np.ndarray, settings: GraphSettings) -> float:
    return partition_score(
        task.texts, unit(task.encoder.encodings.mean), labels, settings, task.guidance
    )
