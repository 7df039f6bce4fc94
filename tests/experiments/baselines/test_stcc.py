import numpy as np
import pytest
import scipy.linalg
import torch
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from ceil.base.neighbours import unit
from ceil.experiments.baselines.stcc import DCNN, adagrad, eigenmaps, k_max, neighbour_graph, train
from ceil.train.training import seeded

CPU = torch.device("cpu")


def largest_in_order(row, k):
    return row[np.sort(np.argsort(-row)[:k])]


def naive_layer(maps, weights, bias, k):
    """rows × maps × places, one convolution at a time."""
    half, n_out = weights.shape[:2]
    kernels = weights.detach().numpy().reshape(half, n_out, 2, -1, 3)
    out = np.zeros((half, n_out, k))
    for row, target in np.ndindex(half, n_out):
        folded = sum(
            np.correlate(
                maps[row + side * half, source], kernels[row, target, side, source], "full"
            )
            for side, source in np.ndindex(2, maps.shape[1])
        )
        out[row, target] = np.tanh(largest_in_order(folded, k) + bias[row, target].item())
    return out


def test_a_padded_batch_gives_each_text_the_features_of_a_naive_network():
    with seeded(0, CPU) as random:
        table = random.standard_normal((20, 8), np.float32)
        network = DCNN(table)
        for bias in (network.first_bias, network.second_bias):
            torch.nn.init.normal_(bias)
    sequences = [random.integers(20, size=length) for length in (17, 3, 12, 8)]
    for sequence, found in zip(sequences, network(sequences).detach(), strict=True):
        k = max(int(np.ceil(len(sequence) / 2)), 5)
        maps = naive_layer(table[sequence].T[:, None], network.first, network.first_bias, k)
        expected = naive_layer(maps, network.second, network.second_bias, 5)
        np.testing.assert_allclose(found, expected.ravel(), atol=1e-5)


def test_48_dimensions_give_480_features():
    assert DCNN(np.ones((2, 48), np.float32))([np.array([], int)]).shape == (1, 480)


def test_k_max_keeps_order_through_ties_and_signs_and_ignores_padding():
    values = torch.tensor([[-3.0, -1, -2, -1, 9], [2, 7, 2, 2, -8]])
    found = k_max(values, lengths=np.array([4, 5]), kept=np.array([2, 3]))
    assert found[0, :2].tolist() == [-1, -1]
    assert found[1].tolist() == [7, 2, 2]


@pytest.mark.parametrize("is_sparse", [False, True])
def test_adagrad_is_that_of_torch(is_sparse):
    from torch.optim.adagrad import adagrad as reference

    ours, theirs, history, sums = (torch.zeros(4, 2) for _ in range(4))
    for gradient in torch.linspace(-1, 2, 24).view(3, 4, 2):
        gradient[1] = 0
        adagrad(ours, history, gradient.to_sparse(1) if is_sparse else gradient)
        reference(
            *([theirs], [gradient], [sums], [torch.zeros(())]),
            **{"lr": 0.01, "weight_decay": 0, "lr_decay": 0, "eps": 1e-10, "maximize": False},
        )
    torch.testing.assert_close(ours, theirs)


def test_training_sorts_texts_by_their_bits():
    with seeded(0, CPU) as random:
        network = DCNN(0.1 * random.standard_normal((20, 8), np.float32))
        sides = np.arange(40) % 2
        sequences = [random.integers(10, size=5) + 10 * side for side in sides]
        train(network, sequences, torch.eye(2)[sides], 40, random)
    features = network(sequences).detach().numpy()
    first = np.linalg.svd(features - features.mean(axis=0))[0][:, 0]
    assert abs(np.corrcoef(first, sides)[0, 1]) > 0.9


def test_the_graph_is_the_heat_kernel_on_scikit_learns_neighbours():
    vectors = unit(np.random.default_rng(0).random((40, 6)))
    expected = kneighbors_graph(vectors, 4, mode="distance")
    expected.data = np.exp(-(expected.data**2) / 2)
    found = neighbour_graph(sparse.csr_array(vectors), 4)
    np.testing.assert_allclose(found.toarray(), expected.maximum(expected.T).toarray(), atol=1e-5)


@pytest.mark.parametrize("n_texts", [25, 120])
def test_eigenmaps_solve_the_generalised_problem(n_texts):
    vectors = unit(np.random.default_rng(0).random((n_texts, 3)))
    graph = neighbour_graph(sparse.csr_array(vectors), 6)
    weights = graph.toarray() + 0.01 * graph.sum() / n_texts**2
    degrees = np.diag(weights.sum(axis=1))
    expected = scipy.linalg.eigh(degrees - weights, degrees)[1][:, 1:4]
    np.testing.assert_allclose(abs(eigenmaps(graph, 3, seed=0)), abs(expected), atol=2e-3)
