import numpy as np
import pytest

from ceil import neighbours
from ceil.neighbours import nearest_neighbours, unit


@pytest.mark.parametrize(("n", "k"), [(2, 1), (5, 9), (70, 3), (333, 10)])
def test_neighbours_equal_a_full_sort_whatever_the_blocks(n, k, monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 1000)
    vectors = unit(np.random.default_rng(n).normal(size=(n, 8)))
    similar = vectors @ vectors.T - 9 * np.eye(n)
    indices, cosines = nearest_neighbours(vectors, k)
    np.testing.assert_array_equal(indices, np.argsort(-similar, axis=1)[:, : min(k, n - 1)])
    np.testing.assert_allclose(cosines, np.take_along_axis(similar, indices, 1), atol=1e-6)


def test_a_query_may_find_its_equal_and_ties_go_to_the_first():
    vectors = unit(np.array([[0, 1], [1, 0], [1, 0], [1, 0]]))
    assert nearest_neighbours(vectors, 2, vectors[3:])[0].tolist() == [[1, 2]]
