"""Very wide vectors get fewer axes. With few texts, that must change nothing."""

import numpy as np
import pytest

from ceil.base.neighbours import unit
from ceil.cluster import views
from ceil.cluster.graph import assign, learn_state
from ceil.cluster.second import learn_second, second_clusters

WIDTH, CLASSES = 300, np.arange(60) % 4


def results(seed):
    random = np.random.default_rng(seed)
    means = random.normal(size=(4, WIDTH))
    vectors, new = (unit(means[CLASSES] + random.normal(0, 1.5, (60, WIDTH))) for _ in range(2))
    new = unit(new + 0.8 * np.roll(new, 1, axis=0) * (np.arange(60) % 3 == 0)[:, None])
    texts = [f"w{n % 4} x{n % 7} y{n % 5}" for n in range(60)]
    joined = views.join_views(vectors, views.learn_words(texts)[1], 0.7)
    state, _ = learn_state(texts, vectors, CLASSES, np.ones(60))
    arrays = learn_second(texts, vectors, CLASSES)[0] | {"least": np.array([1.0])}
    seconds = second_clusters(arrays, [f"{text} z z z" for text in texts], new, CLASSES)
    assert 0 < (seconds >= 0).sum() < 60
    return joined @ joined.T, state["weights"], *assign(state, texts, new), seconds


@pytest.mark.parametrize("seed", range(3))
def test_axes_within_the_texts_span_give_what_all_axes_give(seed, monkeypatch):
    expected = results(seed)
    monkeypatch.setattr(views, "_WIDEST", 100)
    for found, wanted in zip(results(seed), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=0.02, rtol=0.01)


def test_the_leading_axes_of_many_wide_rows_are_those_of_an_svd(monkeypatch):
    monkeypatch.setattr(views, "_WIDEST", 10)
    monkeypatch.setattr(views, "_MOST_AXES", 20)
    rows = np.random.default_rng(0).normal(size=(500, 60)) * 0.7 ** np.arange(60)
    variances, axes = views.principal_axes(rows)
    assert axes.shape == (60, 20)
    expected = np.linalg.svd(rows, compute_uv=False)[:5] ** 2
    np.testing.assert_allclose(variances[::-1][:5], expected, rtol=1e-4)
