import numpy as np
import torch
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from torch.nn import functional

from ceil.experiments.baselines.self_train import perceptron, sharpen, sif
from ceil.train.losses import soft_assignment
from ceil.train.training import seeded

CPU = torch.device("cpu")


def test_sif_weighs_down_common_words_and_removes_the_first_component():
    table = np.random.default_rng(0).random((3, 4))
    counts = sparse.csr_array(np.array([[3.0, 1, 0], [2, 0, 1], [1, 2, 0], [0, 0, 0]]))
    # The words' shares are 0.6, 0.3 and 0.1.
    a, b, c = table[0] / 7, table[1] / 4, table[2] / 2
    means = np.array([(3 * a + b) / 4, (2 * a + c) / 3, (a + 2 * b) / 3, 0 * a])
    first = TruncatedSVD(1, random_state=0).fit(means).components_
    np.testing.assert_allclose(sif(counts, table), means - means @ first.T @ first, atol=1e-9)


def test_the_perceptron_has_the_values_and_gradients_of_torchs_layers():
    with seeded(0, CPU):
        network, inputs = perceptron([3, 5, 2]), torch.randn(4, 3)
    parameters = list(network.parameters())
    hidden = functional.leaky_relu(functional.linear(inputs, *parameters[:2]), 0.2)
    found, expected = network(inputs), functional.linear(hidden, *parameters[2:])
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(values.square().sum(), parameters) for values in (found, expected))
    )


def test_self_training_makes_assignments_surer():
    with seeded(0, CPU) as random:
        sides = torch.arange(1024) % 2
        inputs = torch.eye(4)[sides] + 0.1 * torch.randn(1024, 4)
        encoder = perceptron([4, 16, 3])
    centres = encoder(torch.eye(4)[:2]).detach()
    before = soft_assignment(encoder(inputs), centres, 1)[range(1024), sides].mean()
    after = sharpen(encoder, inputs, centres, random)[range(1024), sides].mean()
    assert after > before + 0.1
