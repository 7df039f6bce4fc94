"""STCC (Xu et al., 2017): k-means on a network that learnt binary codes of the texts.

The codes come from Laplacian eigenmaps.

The authors' code (jacoxu/STC2) has pretrained word vectors, 20 to 70 bits and 10 or 15 epochs by
dataset, small weight penalties, and the mean score of 10 single k-means starts. Here there are 2K
bits, held between 20 and 80, 15 epochs, no penalty, and the best of 5 starts. 1% of the mean degree
is spread over all pairs, which joins the graph's islands.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from torch import Tensor, nn
from torch.nn import functional

from ceil.base.neighbours import row_blocks
from ceil.base.runtime import Arrays, track
from ceil.base.settings import BaselineSettings
from ceil.cluster import Clustering, Task
from ceil.experiments.baselines.word_vectors import embed_words, word_vectors
from ceil.experiments.baselines.words import Words, read_out, tf_idf
from ceil.train.training import seeded, shuffled_batches

_NEIGHBOURS = 15
_FEWEST_BITS, _MOST_BITS = 20, 80
_BATCH = 200
_RATE = 0.01
_DROPOUT = 0.5


def stcc(task: Task, settings: BaselineSettings, vectors: Arrays | None = None) -> Clustering:
    words = Words.of(task.texts, settings.drop_stop_words)
    known, table = embed_words(words, word_vectors(task, settings) if vectors is None else vectors)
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
    network: "DCNN",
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


#: Every text spreads this share of a mean degree evenly over all texts. Without it each small
#: island of the graph would take an eigenvector, and the solver would stall on their equal values.
_REGULARISATION = 0.01


def neighbour_graph(vectors: sparse.csr_array, neighbours: int) -> sparse.csr_array:
    """Symmetric heat-kernel weights exp(−d²/2) from unit rows to their nearest other rows.

    Rows that have no column in common are never joined.
    """
    n_texts = vectors.shape[0]
    transposed = vectors.T.tocsr()
    sources, targets, weights = [], [], []
    for block in row_blocks(n_texts, n_texts):
        cosines = vectors[block] @ transposed
        for row, text in enumerate(range(block.start, block.stop)):
            entries = slice(*cosines.indptr[row : row + 2])
            others = cosines.indices[entries] != text
            found, values = cosines.indices[entries][others], cosines.data[entries][others]
            best = (
                np.argpartition(-values, neighbours)[:neighbours]
                if len(found) > neighbours
                else ...
            )
            targets.append(found[best])
            weights.append(np.exp(values[best] - 1))
            sources.append(np.full(len(targets[-1]), text))
    pairs = np.concatenate(sources), np.concatenate(targets)
    graph = sparse.csr_array((np.concatenate(weights), pairs), (n_texts, n_texts))
    return graph.maximum(graph.T)


def eigenmaps(graph: sparse.csr_array, dimensions: int, seed: int) -> np.ndarray:
    """The smoothest solutions of Ly = λDy but the constant one (texts × `dimensions`)."""
    n_texts = graph.shape[0]
    spread = _REGULARISATION * max(float(graph.sum()) / n_texts, 1)
    scale = 1 / np.sqrt(graph.sum(axis=1, dtype=np.float64) + spread)
    scaled = (graph * scale * scale[:, None]).tocsr()
    even = scale * np.sqrt(spread / n_texts)
    if n_texts < 10 * dimensions or not graph.nnz:
        vectors = np.linalg.eigh(scaled.toarray() + np.outer(even, even))[1]
    else:
        operator = LinearOperator(
            graph.shape, lambda y: scaled @ y + even * (even @ y), dtype=float
        )
        vectors = eigsh(operator, dimensions + 1, which="LA", tol=1e-4, rng=seed)[1]
    return scale[:, None] * vectors[:, ::-1][:, 1 : dimensions + 1]


_MAPS = 12, 8
_WIDTH = 3
_TOP = 5
#: Texts of like length that are padded together.
_CHUNK = 50


class DCNN(nn.Module):
    """The dynamic convolutional network (Kalchbrenner et al., 2014), in STCC's shape.

    Each of its two layers is a wide convolution of every row by itself, a folding that adds the
    rows' two halves, k-max pooling and tanh.
    """

    def __init__(self, table: np.ndarray) -> None:
        """`table` holds the word vectors, which are tuned too."""
        super().__init__()
        # One more row pads texts, and two foldings need a multiple of four columns.
        self.padding = len(table)
        table = np.pad(table, [(0, 1), (0, -table.shape[1] % 4)])
        self.table = nn.Parameter(torch.from_numpy(table))
        half, quarter = table.shape[1] // 2, table.shape[1] // 4
        # Folding is part of each product: folded rows × maps out × (2 halves × maps in × width).
        self.first = nn.Parameter(0.05 * torch.randn(half, _MAPS[0], 2 * _WIDTH))
        self.second = nn.Parameter(0.05 * torch.randn(quarter, _MAPS[1], 2 * _MAPS[0] * _WIDTH))
        self.first_bias = nn.Parameter(torch.zeros(half, _MAPS[0], 1, 1))
        self.second_bias = nn.Parameter(torch.zeros(quarter, _MAPS[1], 1, 1))
        self.n_features = quarter * _MAPS[1] * _TOP

    def forward(self, sequences: Sequence[np.ndarray]) -> Tensor:
        """Features (texts × `n_features`) of texts given as rows of the table."""
        order = np.argsort([len(sequence) for sequence in sequences], kind="stable")
        chunks = [
            self._chunk([sequences[i] for i in order[start : start + _CHUNK]])
            for start in range(0, len(order), _CHUNK)
        ]
        return torch.cat(chunks)[np.argsort(order)]

    def _chunk(self, sequences: list[np.ndarray]) -> Tensor:
        lengths = np.array([max(len(sequence), _TOP - _WIDTH + 1) for sequence in sequences])
        words = np.full((len(sequences), lengths.max()), self.padding)
        for row, sequence in zip(words, sequences, strict=True):
            row[: len(sequence)] = sequence
        maps = functional.embedding(torch.from_numpy(words), self.table, self.padding, sparse=True)
        maps = maps.permute(2, 0, 1)[:, None]

        kept = np.maximum(-(-lengths // 2), _TOP)
        maps = k_max(_convolve(maps, self.first), lengths + _WIDTH - 1, kept)
        real = torch.from_numpy(np.arange(kept.max()) < kept[:, None])
        maps = (maps + self.first_bias).tanh() * real.float()

        maps = k_max(_convolve(maps, self.second), kept + _WIDTH - 1, np.full_like(kept, _TOP))
        return (maps + self.second_bias).tanh().permute(2, 0, 1, 3).flatten(1)


def k_max(values: Tensor, lengths: np.ndarray, kept: np.ndarray) -> Tensor:
    """Of each text's first `lengths` values (… × texts × places), the `kept` largest, in order.

    A text that keeps fewer than the most is filled up from the places after its end.
    """
    n_places, most = values.shape[-1], int(kept.max())
    places = np.arange(n_places, dtype=np.int32)
    # NumPy sorts short rows many times faster than torch ranks them. So that no two values tie,
    # each becomes an integer of the same order, with its place in the lowest bits.
    bits = values.detach().contiguous().numpy().view(np.int32)
    place_bits = (1 << (n_places - 1).bit_length()) - 1
    keys = (bits >> 31) & 0x7FFFFFFF
    keys ^= bits
    real = places < lengths[:, None]
    filling = places < (lengths + most - kept)[:, None]
    limits = np.iinfo(np.int32)
    beyond = np.where(filling, limits.max & ~place_bits, limits.min)
    keys &= np.where(real, ~place_bits, 0).astype(np.int32)
    keys |= (np.where(real, 0, beyond) | places).astype(np.int32)
    least = np.sort(keys)[..., -most].repeat(n_places)
    chosen = torch.from_numpy(np.flatnonzero(keys.ravel() >= least))
    return values.flatten().gather(0, chosen).view(*values.shape[:-1], most)


def _convolve(maps: Tensor, weights: Tensor) -> Tensor:
    """Convolve widely and fold: rows × maps × texts × places, with half the rows out."""
    n_rows, _, n_texts, n_places = maps.shape
    n_out = n_places + _WIDTH - 1
    halves = functional.pad(maps.unflatten(0, (2, -1)).transpose(0, 1), (_WIDTH - 1, _WIDTH - 1))
    windows = torch.stack([halves[..., shift : shift + n_out] for shift in range(_WIDTH)], dim=3)
    return (weights @ windows.view(n_rows // 2, -1, n_texts * n_out)).unflatten(2, (n_texts, n_out))
