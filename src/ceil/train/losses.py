"""Equations 1 to 6 of the paper."""

import torch
from torch import Tensor
from torch.nn import functional


def contrastive_loss(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """Each view's loss at finding its partner among all other views, Eq. 1 and 2.

    Both arguments are texts × width, and row i of each is a view of text i.
    """
    views = functional.normalize(torch.cat([first, second]))
    itself = torch.eye(len(views), dtype=torch.bool, device=views.device)
    scores = (views @ views.T / temperature).masked_fill(itself, -torch.inf)
    partners = torch.arange(len(views), device=views.device).roll(len(first))
    return functional.cross_entropy(scores, partners)


def soft_assignment(vectors: Tensor, centres: Tensor, alpha: float) -> Tensor:
    """Student's t assignments q (texts × clusters), Eq. 3."""
    squared = vectors.square().sum(1, keepdim=True) - 2 * vectors @ centres.T
    squared = (squared + centres.square().sum(1)).clamp(min=0)
    return (-(alpha + 1) / 2 * torch.log1p(squared / alpha)).softmax(dim=1).clamp(min=1e-12)


def target_distribution(soft: Tensor) -> Tensor:
    """The target p of soft assignments (texts × clusters): q² over cluster frequency, Eq. 4."""
    target = soft.detach() ** 2 / soft.detach().sum(dim=0)
    return functional.normalize(target, p=1)


def cluster_loss(soft: Tensor) -> Tensor:
    """KL(p ‖ q), summed over the batch, Eq. 5."""
    return functional.kl_div(soft.log(), target_distribution(soft), reduction="sum")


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
