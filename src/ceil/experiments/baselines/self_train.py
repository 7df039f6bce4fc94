"""Self-Train (Hadifar et al., 2019): an autoencoder on SIF vectors, sharpened by DEC.

The authors' code (hadifar/stc_clustering) has pretrained word vectors, 100 to 1,500 DEC steps by
dataset and 100 k-means starts, and scores 90% of the texts. Here DEC takes 5 passes with a new
target for each, k-means has 5 starts, and all texts are scored.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import minmax_scale
from torch import Tensor, nn
from torch.nn import functional

from ceil.base.runtime import Arrays, track
from ceil.base.settings import BaselineSettings
from ceil.cluster import Clustering, Task
from ceil.experiments.baselines.word_vectors import embed_words, word_vectors
from ceil.experiments.baselines.words import Words, filled, read_out
from ceil.train.losses import soft_assignment, target_distribution
from ceil.train.training import Adam, seeded, shuffled_batches

_SMOOTHING = 0.1
_WIDTHS = 500, 500, 2000, 20
_BATCH = 64
_DEC_PASSES, _DEC_TOLERANCE = 5, 1e-4
_DEC_RATE, _DEC_MOMENTUM = 0.1, 0.9


def self_train(task: Task, settings: BaselineSettings, vectors: Arrays | None = None) -> Clustering:
    words = Words.of(task.texts, settings.drop_stop_words)
    known, table = embed_words(words, word_vectors(task, settings) if vectors is None else vectors)
    inputs = torch.from_numpy(minmax_scale(sif(known.counts, table)).astype(np.float32))
    with seeded(task.seed, inputs.device) as random:
        encoder = pretrain(inputs, settings.epochs, random)
        codes = _encode(encoder, inputs)
        start = read_out(codes.numpy(), task.n_clusters, settings.restarts, task.seed).labels
        centres = torch.stack([codes[start == k].mean(dim=0) for k in range(task.n_clusters)])
        confidence, labels = sharpen(encoder, inputs, centres, random).max(dim=1)
    return filled(labels.numpy(), confidence.numpy(), task.n_clusters)


def sif(counts: sparse.csr_array, table: np.ndarray) -> np.ndarray:
    """Means of word vectors weighted by a / (a + p(word)), less their first component."""
    shares = counts.sum(axis=0) / max(counts.sum(), 1)
    weighted = table * (_SMOOTHING / (_SMOOTHING + shares))[:, None]
    means = counts @ weighted.astype(np.float64) / counts.sum(axis=1).clip(1)[:, None]
    first = np.linalg.eigh(means.T @ means)[1][:, -1]
    return means - np.outer(means @ first, first)


def pretrain(inputs: Tensor, epochs: int, random: np.random.Generator) -> nn.Module:
    """The encoder of an autoencoder that has learnt to rebuild `inputs`."""
    widths = [inputs.shape[1], *_WIDTHS]
    encoder = perceptron(widths)
    autoencoder = nn.Sequential(encoder, perceptron(widths[::-1]))
    optimizer = Adam(autoencoder.parameters(), 1e-3)
    batches = shuffled_batches(np.arange(len(inputs)), _BATCH, epochs * len(inputs), epochs, random)
    for rows in track(batches, "Training"):
        functional.mse_loss(autoencoder(inputs[rows]), inputs[rows]).backward()
        optimizer.step()
    return encoder


def sharpen(
    encoder: nn.Module, inputs: Tensor, centres: Tensor, random: np.random.Generator
) -> Tensor:
    """DEC: move the encoder and the centres towards their own target. Returns q (texts × K)."""
    centres = centres.clone().requires_grad_()
    parameters = [*encoder.parameters(), centres]
    velocities = [torch.zeros_like(parameter) for parameter in parameters]
    soft = soft_assignment(_encode(encoder, inputs), centres.detach(), alpha=1)
    for _ in track(range(_DEC_PASSES), "Sharpening"):
        target, before = target_distribution(soft), soft.argmax(dim=1)
        for rows in shuffled_batches(np.arange(len(inputs)), _BATCH, len(inputs), 1, random):
            found = soft_assignment(encoder(inputs[rows]), centres, alpha=1)
            loss = functional.kl_div(found.log(), target[rows], reduction="batchmean")
            gradients = torch.autograd.grad(loss, parameters)
            for weights, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
                torch.add(gradient, velocity, alpha=_DEC_MOMENTUM, out=velocity)
                weights.data.sub_(velocity, alpha=_DEC_RATE)
        soft = soft_assignment(_encode(encoder, inputs), centres.detach(), alpha=1)
        if (soft.argmax(dim=1) != before).float().mean() < _DEC_TOLERANCE:
            break
    return soft


@torch.no_grad()
def _encode(encoder: nn.Module, inputs: Tensor) -> Tensor:
    return torch.cat([encoder(block) for block in inputs.split(1024)])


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
