"""CDCC, the paper's clusterer: SCCL with a loss that pushes clusters apart."""

import torch
from torch import Tensor
from torch.nn import functional

from ceil.base.settings import CDCCSettings
from ceil.cluster import Clustering, Task
from ceil.cluster.kmeans import assign
from ceil.train import sccl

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


def category_loss(vectors: Tensor, soft: Tensor, theta: float | None, quantile: float) -> Tensor:
    """exp of the mean cosine between the batch's filtered cluster means, Eq. 6.

    A text counts if its cosine to its cluster's mean is at least `theta`; or, with no `theta`,
    at least the batch's `quantile` of those cosines. Below two clusters there is no term.
    """
    members = functional.one_hot(soft.argmax(dim=1), soft.shape[1]).to(vectors.dtype)
    with torch.no_grad():
        cosines = functional.cosine_similarity(vectors, members @ (members.T @ vectors))
        members *= (cosines >= (cosines.quantile(quantile) if theta is None else theta))[:, None]
    means = functional.normalize(members[:, members.any(dim=0)].T @ vectors)
    pairs = len(means) * (len(means) - 1) // 2
    return ((means @ means.T).triu(1).sum() / pairs).exp() if pairs else vectors.new_zeros(())
