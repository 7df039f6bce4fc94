import numpy as np
import pytest

from ceil.base.settings import FilterSettings, Settings
from ceil.cluster.methods import METHODS
from ceil.train.filter import filter_clusters


def drawn(edges, n):
    """Vectors whose cosine is 0.1 along the edges, and 0 elsewhere."""
    gram = np.eye(n)
    for a, b in edges:
        gram[a, b] = gram[b, a] = 0.1
    return np.linalg.cholesky(gram)


def searched(vectors, mode):
    settings = FilterSettings(method="search", beta=0.05, mode=mode)
    return np.flatnonzero(filter_clusters(vectors, np.zeros(len(vectors), int), settings)).tolist()


def test_the_search_on_a_drawn_graph():
    #   5 - 1 - 2          Arrows leave the centre 0 and its neighbours 1 to 4.
    #        \ / \         In-degrees: 0 has 4; 1, 2 and 6 have 2; 3, 4, 5 and 7 have 1, the mode.
    #         0   6 - 8    8 is three steps away and 9 has no edge: neither is reached.
    #        / \ /
    #   7 - 4   3     9
    edges = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 5), (2, 6), (3, 6), (4, 7), (6, 8)]
    assert searched(drawn(edges, 10), "above") == [0, 1, 2, 6]
    assert searched(drawn(edges, 10), "at_least") == [0, 1, 2, 3, 4, 5, 6, 7]


def test_the_smallest_mode_wins_a_tie():
    # In-degrees: 0 has 4; 1 and 2 have 2; 3 and 4 have 1.
    assert searched(drawn([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2)], 5), "above") == [0, 1, 2]


def test_a_clique_is_kept_although_nothing_is_above_its_mode():
    assert searched(drawn([(0, 1), (0, 2), (1, 2)], 3), "above") == [0, 1, 2]


def test_a_text_among_another_clusters_texts_is_dropped():
    angles = np.radians([0, 1, 2, 3, 6, 90, 91, 92, 93])
    vectors = np.c_[np.cos(angles), np.sin(angles)]
    labels = np.array([0, 0, 0, 0, 1, 1, 1, 1, 1])
    kept = filter_clusters(vectors, labels, FilterSettings(neighbours=2, agreement=1))
    assert np.flatnonzero(~kept).tolist() == [4]


def test_given_voters_take_the_place_of_the_nearest():
    labels = np.array([0, 0, 0, 1, 1, 1])
    voters = np.array([[1, 2], [0, 2], [0, 3], [4, 5], [0, 1], [3, 4]])
    kept = filter_clusters(np.eye(2)[labels], labels, FilterSettings(neighbours=2), voters=voters)
    assert np.flatnonzero(~kept).tolist() == [2, 4]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["GMM_CEIL"]),
        ({"frozen": True}, ["GMM_CEIL", "SCCL_CEIL", "CDCC_CEIL", "GRAPH_CEIL"]),
        ({"frozen": False}, []),
        ({"method": "search"}, []),
    ],
)
def test_whose_voters_are_frozen(settings, expected):
    loops = {name: method for name, method in METHODS.items() if method.iterations}
    own = Settings(filter=FilterSettings(**settings))
    frozen = [name for name, each in loops.items() if each.settled(own).filter.frozen]
    assert frozen == expected


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "settings",
    [
        FilterSettings(agreement=1, least=0),
        FilterSettings(method="search", beta=0.99, mode="above"),
        FilterSettings(method="search", beta=0),
    ],
)
def test_filter_never_empties_a_cluster(seed, settings):
    random = np.random.default_rng(seed)
    labels = np.r_[np.arange(8), random.integers(4, size=random.integers(40))]
    kept = filter_clusters(random.normal(size=(len(labels), 6)), labels, settings)
    assert set(labels[kept]) == set(range(8))


def test_the_search_compares_a_huge_cluster_with_a_sample_and_keeps_its_core(monkeypatch):
    from ceil.train import filter as module

    random = np.random.default_rng(0)
    stray = random.random(3000) < 0.1
    vectors = random.normal(size=(3000, 16)) + 8 * np.eye(16)[0] * ~stray[:, None]
    compared, blocks = [], module.row_blocks
    monkeypatch.setattr(module, "_MOST_SOURCES", 200)
    monkeypatch.setattr(module, "row_blocks", lambda n, m: compared.append(n * m) or blocks(n, m))
    settings = FilterSettings(method="search", beta=0.6, mode="at_least")
    kept = filter_clusters(vectors, np.zeros(3000, int), settings)
    assert 0 < sum(compared) <= 401 * 3000
    assert kept.sum() > 300
    assert stray[kept].mean() < 0.01


def test_the_sample_of_a_huge_tight_cluster_is_kept_like_the_rest(monkeypatch):
    monkeypatch.setattr("ceil.train.filter._MOST_SOURCES", 50)
    settings = FilterSettings(method="search", beta=0.9, mode="above")
    assert filter_clusters(np.ones((51, 4)), np.zeros(51, int), settings).all()
