"""The halves of Self-Train's autoencoder."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn


def perceptron(widths: Sequence[int]) -> nn.Sequential:
    """Linear layers with leaky ReLUs between them, started as Keras starts them."""
    layers: list[nn.Module] = []
    for n_in, n_out in pairwise(widths):
        layers += [_Linear(n_in, n_out), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers[:-1])


class _Linear(nn.Linear):
    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.weight)
        nn.init.zeros_(self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return _Product.apply(input, self.weight) + self.bias


class _Product(torch.autograd.Function):
    """inputs × weightsᵀ through NumPy. These products are most of the baseline's time, and on
    AMD processors torch's BLAS takes 1.6 times as long over them."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(inputs, weights)
        return _multiply(inputs, weights.T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        inputs, weights = context.saved_tensors
        return _multiply(gradients[0], weights), _multiply(gradients[0].T, inputs)


def _multiply(left: Tensor, right: Tensor) -> Tensor:
    return torch.from_numpy(left.detach().numpy() @ right.detach().numpy())
