"""A linear layer whose float32 products run on oneDNN, where torch would give them to MKL.

Both come with torch. MKL takes twice as long on AMD's processors, and these products are most of a
training step.
"""

from typing import Any

import torch
from torch import Tensor, nn

_HAS_BOTH = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()


class Linear(nn.Linear):
    """`nn.Linear` for a few fixed shapes of input: oneDNN compiles a kernel for each."""

    def forward(self, input: Tensor) -> Tensor:
        usual = input.is_cpu and input.ndim == 2 and input.dtype == torch.float32
        if _HAS_BOTH and usual and len(input) and not torch.is_autocast_enabled("cpu"):
            return _Affine.apply(input, self.weight, self.bias)
        return super().forward(input)


class _Affine(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(inputs, weight)
        return _linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor, Tensor]:
        (inputs, weight), gradient = context.saved_tensors, gradients[0].contiguous()
        below = _linear(gradient, weight.T) if context.needs_input_grad[0] else None
        return below, _linear(gradient.T, inputs.contiguous().T), gradient.sum(dim=0)


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    # The operator that torch's compiler calls. `Tensor.to_mkldnn` would copy every operand.
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
