"""What a researcher's own loss is given, and must return."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ceil.base.errors import CeilError
from ceil.base.own import own_function


@dataclass(frozen=True)
class Batch:
    """One step of SCCL or CDCC. Gradients flow through all of it."""

    #: The vectors that are clustered (texts × width).
    vectors: Tensor
    #: Each text's two views, after any projection head.
    first: Tensor
    second: Tensor
    #: Eq. 3's assignments (texts × clusters), and the centres (clusters × width).
    soft: Tensor
    centres: Tensor
    #: The method's own loss under the run's settings.
    paper_loss: Tensor


def own_loss(stage: str, settings: Any) -> Callable[..., Tensor]:
    function = own_function(stage, settings)

    def checked(*arguments: Any) -> Tensor:
        loss = function(*arguments)
        if not isinstance(loss, Tensor) or loss.ndim or not loss.requires_grad:
            raise CeilError(
                f"{stage}.loss: {settings.loss} must return one number: a tensor with a gradient."
            )
        return loss

    return checked
