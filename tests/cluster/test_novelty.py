import numpy as np
from scipy import sparse

from ceil.cluster.graph.novelty import surplus_nearby


def test_the_surplus_nearby_leaves_the_text_itself_out():
    random = np.random.default_rng(0)
    walk = random.random((9, 9)) * (1 - np.eye(9))
    walk /= walk.sum(axis=1, keepdims=True)
    new, two_steps = np.arange(9) < 3, walk @ walk * (1 - np.eye(9))
    expected = two_steps @ (new - 1 / 3)
    np.testing.assert_allclose(surplus_nearby(sparse.csr_array(walk), new), expected)
