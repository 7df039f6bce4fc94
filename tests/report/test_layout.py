import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ceil.report import layout
from ceil.report.layout import assign_colours, lay_out


def blobs(sizes):
    """Clusters in two families: the even ones and the odd ones."""
    random = np.random.default_rng(0)
    labels = np.repeat(range(len(sizes)), sizes)
    centres = random.normal(size=(len(sizes), 24)) * 0.3
    centres[::2, 0] += 3
    centres[1::2, 1] += 3
    vectors = centres[labels] + random.normal(size=(len(labels), 24)) * 0.1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels


@pytest.mark.parametrize("sizes", [[2], [1, 1], [2, 1], [1] * 14, [900, 30, 3], [300] + [5] * 40])
def test_texts_lie_on_their_own_island_and_islands_do_not_overlap(sizes):
    vectors, labels = blobs(sizes)
    placed = lay_out(vectors, labels, len(sizes), seed=0)
    assert ((placed.points >= 0) & (placed.points <= 1)).all()
    from_centre = np.linalg.norm(placed.points - placed.centres[labels], axis=1)
    assert (from_centre <= 1.1 * placed.radii[labels]).all()
    gaps = cdist(placed.centres, placed.centres) - placed.radii - placed.radii[:, None]
    assert (gaps[~np.eye(len(sizes), dtype=bool)] > 0).all()


@pytest.mark.parametrize("landmarks", [300, 14])
def test_similar_clusters_lie_together(landmarks, monkeypatch):
    monkeypatch.setattr(layout, "_LANDMARKS", landmarks)
    centres = lay_out(*blobs([10] * 30), 30, seed=0).centres
    nearest = np.argsort(cdist(centres, centres), axis=1)[:, 1]
    assert (nearest % 2 == np.arange(30) % 2).mean() > 0.8


def test_texts_with_equal_vectors_do_not_hide_each_other():
    points = lay_out(np.full((20, 4), 0.5), np.arange(20) % 2, 2, seed=0).points
    assert len(np.unique(points.round(3), axis=0)) == 20


def test_the_same_seed_gives_the_same_map():
    first, second = (lay_out(*blobs([30] * 15), 15, seed=3).points for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_neighbouring_islands_differ_in_colour():
    centres = np.array([(x, y) for x in range(6) for y in range(6)], dtype=float)
    colours = np.array(assign_colours(centres, 12))
    first, second = np.nonzero(cdist(centres, centres) == 1)
    assert (colours[first] != colours[second]).all()
