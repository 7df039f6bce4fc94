"""The contrastive loss and DEC's clustering loss, Eq. 1 to 5."""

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


def soft_assignment(vectors: Tensor, centres: Tensor, alpha: float, sharpness: float = 1) -> Tensor:
    """Student's t assignments q (texts × clusters), Eq. 3."""
    squared = vectors.square().sum(1, keepdim=True) - 2 * vectors @ centres.T
    squared = sharpness * (squared + centres.square().sum(1)).clamp(min=0)
    return (-(alpha + 1) / 2 * torch.log1p(squared / alpha)).softmax(dim=1).clamp(min=1e-12)


def target_distribution(soft: Tensor) -> Tensor:
    """The target p of soft assignments (texts × clusters): q² over cluster frequency, Eq. 4."""
    target = soft.detach() ** 2 / soft.detach().sum(dim=0)
    return functional.normalize(target, p=1)


def cluster_loss(soft: Tensor) -> Tensor:
    """KL(p ‖ q), summed over the batch, Eq. 5."""
    return functional.kl_div(soft.log(), target_distribution(soft), reduction="sum")
