import numpy as np
import pytest

from ceil.base import neighbours
from ceil.base.neighbours import nearest_neighbours, unit
from ceil.base.runtime import fixed_threads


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
    assert neighbours.exact_neighbours(vectors, 2, vectors[3:])[0].tolist() == [[1, 2]]


def blobs(n, seed=0):
    random = np.random.default_rng(seed)
    return unit(
        random.normal(size=(40, 16))[random.integers(40, size=n)] + random.normal(0, 0.5, (n, 16))
    )


def test_past_the_limit_neighbours_are_nearly_the_exact_ones_at_any_threads(monkeypatch):
    vectors = blobs(5000)
    exact = nearest_neighbours(vectors, 10)[0]
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO", 100)
    monkeypatch.setattr(neighbours, "_SPILL", 3)
    indices, cosines = nearest_neighbours(vectors, 10)
    assert 0.9 < (indices[:, :, None] == exact[:, None]).any(axis=2).mean() < 1
    np.testing.assert_allclose(
        cosines, (vectors[:, None] * vectors[indices]).sum(axis=2), atol=1e-5
    )
    with fixed_threads(2):
        np.testing.assert_array_equal(nearest_neighbours(vectors, 10)[0], indices)


@pytest.mark.parametrize("vectors", [blobs(50), unit(np.ones((50, 4)))], ids=["sparse", "equal"])
def test_every_vector_gets_k_others_where_cells_are_too_small_or_vectors_equal(
    vectors, monkeypatch
):
    monkeypatch.setattr(neighbours, "_SPILL", 1)
    indices, _ = neighbours.approximate_neighbours(vectors, 20)
    assert all(len(set(row) - {own, -1}) == 20 for own, row in enumerate(indices.tolist()))


@pytest.mark.parametrize("copies", [1, 3, 200])
def test_comparing_each_pair_once_finds_the_nearest_even_among_equal_vectors(copies, monkeypatch):
    monkeypatch.setattr(neighbours, "_TILE", 40)
    monkeypatch.setattr(neighbours, "_WIDE", 2)
    random = np.random.default_rng(copies)
    vectors = random.permutation(blobs(600 // copies).repeat(copies, axis=0))
    similar = vectors @ vectors.T - 9 * np.eye(600)
    indices, cosines = nearest_neighbours(vectors, 6)
    assert all(len(set(row)) == 6 for row in indices.tolist())
    np.testing.assert_allclose(cosines, -np.sort(-similar)[:, :6], atol=1e-6)
    np.testing.assert_allclose(cosines, np.take_along_axis(similar, indices, 1), atol=1e-6)
