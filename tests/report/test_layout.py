import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ceil.report.layout import place_dots


@pytest.mark.parametrize("width", [1, 2, 24])
@pytest.mark.parametrize("islands", [[], [3], [0, 0, 2], [1] * 900 + [0] * 30 + [5] * 3])
def test_dots_lie_within_their_island_with_or_without_a_vector(islands, width):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(50, width)).astype(np.float32)
    offsets = place_dots(np.array(islands, int), vectors, random.integers(-1, 50, len(islands)))
    assert offsets.shape == (len(islands), 2)
    assert (np.linalg.norm(offsets, axis=1) <= 1).all()


def test_similar_texts_lie_together():
    kinds = np.arange(90) % 3
    vectors = np.eye(24)[kinds] + np.random.default_rng(0).normal(0, 0.05, (90, 24))
    offsets = place_dots(np.zeros(90, int), vectors, np.arange(90))
    assert (kinds[np.argsort(cdist(offsets, offsets), axis=1)[:, 1]] == kinds).mean() > 0.95


def test_texts_with_equal_vectors_do_not_hide_each_other():
    offsets = place_dots(np.zeros(20, int), np.full((20, 4), 0.5), np.arange(20))
    assert len(np.unique(offsets.round(3), axis=0)) == 20
