"""SCCL (Zhang et al., 2021): tune the encoder on a contrastive and a clustering loss."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from torch import Tensor, nn

from ceil.clustering.interface import Clustering, Task
from ceil.clustering.kmeans import assign, kmeans
from ceil.clustering.losses import cluster_loss, contrastive_loss, soft_assignment
from ceil.encoding.training import Adam, descend, seeded, shuffled_batches
from ceil.encoding.tunable import Noise
from ceil.neighbours import nearest_neighbours, unit
from ceil.settings.stages import SCCLSettings

__all__ = ["assign", "cluster", "objective", "tune_and_cluster"]

#: A loss from a batch's vectors, its two views and its soft assignments.
Objective = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


def cluster(task: Task, settings: SCCLSettings) -> Clustering:
    return tune_and_cluster(task, settings, objective(settings), "sccl")


def objective(settings: SCCLSettings) -> Objective:
    """Eq. 2 + λ · Eq. 5."""

    def loss(vectors: Tensor, first: Tensor, second: Tensor, soft: Tensor) -> Tensor:
        contrast = contrastive_loss(first, second, settings.temperature)
        divergence = cluster_loss(soft) / (len(soft) if settings.reduction == "mean" else 1)
        return settings.contrast_weight * contrast + settings.cluster_weight * divergence

    return loss


def tune_and_cluster(task: Task, settings: SCCLSettings, loss: Objective, name: str) -> Clustering:
    """Start the centres from k-means, train, and read the clusters out with k-means."""
    start = kmeans(task.vectors, task.n_clusters, settings.restarts, task.seed)
    encoder = task.encoder.open()
    width = task.vectors.shape[1]
    partners = _partners(task.vectors, task.n_clusters, settings.neighbours)
    with seeded(task.seed, encoder.device) as random:
        centres = nn.Parameter(encoder.tensor(start.state["centres"].copy()))
        head = _projection(width, settings.projection).to(encoder.device)
        noise = Noise(settings.noise, random, words=settings.views == "words")

        def loss_of(rows: np.ndarray) -> Tensor:
            second_rows = partners[rows, random.integers(partners.shape[1], size=len(rows))]
            views, _ = encoder(np.concatenate([rows, second_rows]), noise)
            first, second = views.chunk(2)
            vectors = encoder(rows)[0] if settings.clean_pass else first
            soft = soft_assignment(vectors, centres, settings.alpha)
            return loss(vectors, head(first), head(second), soft)

        rows = np.arange(len(task.texts))
        optimizers = [
            Adam(encoder.parameters(), settings.learning_rate),
            Adam([centres, *head.parameters()], settings.learning_rate * settings.head_rate),
        ]
        batches = shuffled_batches(rows, settings.batch_size, settings.steps, random)
        descend(loss_of, batches, optimizers, name)
    vectors = encoder.embed()
    found = kmeans(vectors, task.n_clusters, settings.restarts, task.seed)
    return replace(found, vectors=vectors, weights=encoder.weights())


def _partners(vectors: np.ndarray, n_clusters: int, neighbours: int) -> np.ndarray:
    """The rows that may give each text's second view (texts × choices)."""
    # Past half the mean cluster size, neighbours too often belong to other clusters.
    if count := min(neighbours, len(vectors) // n_clusters // 2):
        return nearest_neighbours(unit(vectors), count)[0]
    return np.arange(len(vectors))[:, None]


def _projection(width: int, projection: int) -> nn.Module:
    if not projection:
        return nn.Identity()
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, projection))
