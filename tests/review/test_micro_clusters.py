import numpy as np
import pytest

from ceil.review.micro_clusters import (
    MicroCluster,
    cut,
    in_asking_order,
    regroup,
    share_out,
    usual_count,
)


@pytest.mark.parametrize(
    ("texts", "clusters", "groups"),
    [(20_000, 20, 400), (20_000, 300, 300), (20_000, 900, 900), (320, 6, 40), (5, 2, 2)],
)
def test_the_usual_count(texts, clusters, groups):
    assert usual_count(texts, clusters) == groups


def test_larger_clusters_get_more_groups():
    # In turn, groups of 100, 50, 40 and 33 texts are the largest.
    assert share_out([40, 100, 1], 7) == [2, 4, 1]


@pytest.mark.parametrize("seed", range(25))
def test_groups_hold_each_text_once_and_never_span_clusters(seed):
    rng = np.random.default_rng(seed)
    n_texts = int(rng.integers(2, 40))
    clusters = 3 * rng.integers(0, rng.integers(1, 6), n_texts)
    count = int(rng.integers(len(set(clusters)), n_texts + 1))
    vectors = rng.normal(size=(3, 8))[rng.integers(0, 1 + seed % 3, n_texts)]  # Many are equal.
    groups = cut([f"w{i}" for i in range(n_texts)], vectors, clusters, count)
    assert len(groups) == count
    assert sorted(text for group in groups for text in group.texts) == list(range(n_texts))
    for place, group in enumerate(groups):
        assert set(clusters[group.texts]) == {group.cluster}
        assert sorted([place, *group.near]) == list(range(count))


def test_groups_are_pure_and_in_order_with_the_odd_text_first():
    rng = np.random.default_rng(0)
    # Two clusters of four topics. Topics 0 and 1 are alike, as are 2 and 3, and so on.
    topics = rng.permutation(np.repeat(np.arange(8), [20, 21, 22, 23, 27, 26, 25, 24]))
    vectors = np.hstack([np.eye(8)[topics], np.eye(4)[topics // 2], np.zeros((len(topics), 1))])
    vectors += rng.normal(0, 0.01, vectors.shape)
    vectors[0, -1] = 0.15
    groups = cut([f"w{i}" for i in range(len(topics))], vectors, topics // 4, 8)
    order = [4, 5, 6, 7, 3, 2, 1, 0]
    assert [set(topics[group.texts]) for group in groups] == [{topic} for topic in order]
    assert [order[group.near[0]] for group in groups] == [topic ^ 1 for topic in order]
    assert groups[order.index(topics[0])].texts[0] == 0


def test_a_text_joins_the_nearest_group_of_its_new_cluster_or_a_new_one():
    angles = np.radians([0, 5, 80, 10, 90, 95, 180, 185, 270, 275])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    members = {"East": [0, 1, 2, 3], "North": [4, 5], "West": [6, 7], "Done": [9, 8]}
    groups = [MicroCluster(0, name, [], texts, []) for name, texts in members.items()]
    clusters = np.array([0, 0, 1, 2, 1, 1, 1, 1, 1, 2])
    found = regroup(groups, [3], vectors, clusters, [("", []), ("", []), ("New", ["new"])])
    assert [(group.name, group.cluster, sorted(group.texts)) for group in found] == [
        ("Done", 1, [8, 9]),
        ("East", 0, [0, 1]),
        ("North", 1, [2, 4, 5]),
        ("West", 1, [6, 7]),
        ("New", 2, [3]),
    ]
    assert (found[0].texts, found[2].texts[0]) == ([9, 8], 2)


@pytest.mark.parametrize("seed", range(25))
def test_regrouping_and_ordering_keep_every_text_and_neighbour(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 8))
    labels = rng.permutation(np.arange(20) % count)
    groups = [
        MicroCluster(0, str(n), [], np.flatnonzero(labels == n).tolist(), []) for n in range(count)
    ]
    fixed, clusters = rng.permutation(count)[: seed % 3].tolist(), rng.integers(0, 4, 20)
    moved = regroup(groups, fixed, rng.normal(size=(20, 4)), clusters, [(n, []) for n in "abcd"])
    found = in_asking_order(moved, rng.permutation(20)[:4].tolist(), len(fixed))
    assert sorted(text for group in found for text in group.texts) == list(range(20))
    assert [group.texts for group in found[: len(fixed)]] == [groups[n].texts for n in fixed]
    assert all(set(clusters[group.texts]) == {group.cluster} for group in found[len(fixed) :])
    before, after = (
        {group.name: [own[n].name for n in group.near] for group in own} for own in (moved, found)
    )
    assert before == after
