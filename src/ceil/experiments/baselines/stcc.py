"""STCC (Xu et al., 2017): k-means on a network that learnt binary codes of the texts."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ceil.cluster import Clustering, Task
from ceil.experiments.baselines.dcnn import DCNN
from ceil.experiments.baselines.eigenmaps import eigenmaps, neighbour_graph
from ceil.experiments.baselines.readout import read_out
from ceil.experiments.baselines.word_vectors import embed_words
from ceil.experiments.baselines.words import Words, tf_idf
from ceil.runtime import track
from ceil.settings import BaselineSettings
from ceil.train.training import seeded, shuffled_batches

_NEIGHBOURS = 15
_FEWEST_BITS, _MOST_BITS = 20, 80
_BATCH = 200
_RATE = 0.01
_DROPOUT = 0.5


def cluster(task: Task, settings: BaselineSettings) -> Clustering:
    words = Words.of(task.texts, settings.drop_stop_words)
    known, table = embed_words(words, settings.word_vectors, task.seed)
    bits = torch.from_numpy(binary_codes(words, task.n_clusters, task.seed)).float()
    with seeded(task.seed, bits.device) as random:
        network = DCNN(table)
        train(network, known.sequences, bits, settings.epochs, random)
    with torch.no_grad():
        features = network(known.sequences).numpy()
    return read_out(features, task.n_clusters, settings.restarts, task.seed)


def binary_codes(words: Words, n_clusters: int, seed: int) -> np.ndarray:
    """Whether each text lies above the median, on two eigenmaps a cluster (texts × bits)."""
    n_bits = min(max(2 * n_clusters, _FEWEST_BITS), _MOST_BITS)
    coordinates = eigenmaps(neighbour_graph(tf_idf(words.counts), _NEIGHBOURS), n_bits, seed)
    return coordinates > np.median(coordinates, axis=0)


def train(
    network: DCNN,
    sequences: list[np.ndarray],
    bits: Tensor,
    epochs: int,
    random: np.random.Generator,
) -> None:
    """Teach the network the bits through logistic outputs, by Adagrad."""
    outputs = nn.Parameter(0.05 * torch.randn(network.n_features, bits.shape[1]))
    parameters = [*network.parameters(), outputs]
    for _ in track(range(epochs), "Training"):
        # As in the authors' code, Adagrad forgets its history with each epoch.
        histories = [torch.zeros_like(parameter) for parameter in parameters]
        for rows in shuffled_batches(np.arange(len(bits)), _BATCH, len(bits), 1, random):
            features = network([sequences[row] for row in rows])
            features = features * (torch.rand_like(features) >= _DROPOUT)
            loss = functional.binary_cross_entropy_with_logits(
                features @ outputs, bits[rows], reduction="sum"
            )
            gradients = torch.autograd.grad(loss, parameters)
            for weights, history, gradient in zip(parameters, histories, gradients, strict=True):
                adagrad(weights.data, history, gradient)


def adagrad(weights: Tensor, history: Tensor, gradient: Tensor) -> None:
    """One step in place. A sparse gradient touches its own rows alone."""
    rows: Tensor | slice = slice(None)
    if gradient.is_sparse:
        gradient = gradient.coalesce()
        rows, gradient = gradient.indices()[0], gradient.values()
    history[rows] += gradient.square()
    weights[rows] -= _RATE * gradient / (history[rows].sqrt() + 1e-10)
