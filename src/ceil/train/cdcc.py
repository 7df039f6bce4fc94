"""CDCC, the paper's clusterer: SCCL with a loss that pushes clusters apart."""

from torch import Tensor

from ceil.cluster import Clustering, Task
from ceil.cluster.kmeans import assign
from ceil.settings import CDCCSettings
from ceil.train import sccl
from ceil.train.losses import category_loss

__all__ = ["assign", "cluster", "objective"]

#: The share of a batch that θ leaves out, where it is not given.
_LEFT_OUT = 0.25


def cluster(task: Task, settings: CDCCSettings) -> Clustering:
    return sccl.tune_and_cluster(task, settings, objective(settings), "cdcc")


def objective(settings: CDCCSettings) -> sccl.Objective:
    """Eq. 7."""
    shared = sccl.objective(settings)

    def loss(vectors: Tensor, first: Tensor, second: Tensor, soft: Tensor) -> Tensor:
        category = category_loss(vectors, soft, settings.theta, _LEFT_OUT)
        return shared(vectors, first, second, soft) + settings.category_weight * category

    return loss
