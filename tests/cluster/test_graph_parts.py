"""GRAPH's parts, against hand-worked values and naive versions."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score

from ceil.base.neighbours import unit
from ceil.cluster.graph import classifier, linkage, network, partition
from ceil.cluster.views import count_words, latent_semantics, learn_words, tf_idf


def test_the_vocabulary_keeps_words_that_two_texts_share():
    vocabulary, counts = learn_words(["red red car", "Red bus", "lone lone"])
    assert len(vocabulary) == 1
    assert counts.toarray().tolist() == [[2], [1], [0]]


def test_new_texts_are_counted_in_the_learned_columns():
    vocabulary, counts = learn_words(["a b b", "b c", "c c c a"])
    recounted = count_words(["c a c unseen c", "b a b"], vocabulary)
    np.testing.assert_array_equal(recounted.toarray(), counts.toarray()[[2, 0]])


def test_tf_idf_matches_scikit_learn():
    counts = sparse.csr_array(np.array([[3, 0, 1], [0, 0, 0], [1, 2, 0], [1, 0, 0]], np.float32))
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    np.testing.assert_allclose(tf_idf(counts).toarray(), expected.toarray(), rtol=1e-5)


def test_latent_semantics_keeps_the_inner_products_of_a_low_rank_matrix():
    rng = np.random.default_rng(0)
    weights = (rng.standard_normal((50, 4)) @ rng.standard_normal((4, 60))).astype(np.float32)
    reduced = latent_semantics(sparse.csr_array(weights), 4)
    np.testing.assert_allclose(reduced @ reduced.T, weights @ weights.T, atol=0.01)


def test_edges_weigh_less_the_further_they_are_behind_the_nearest():
    vectors = np.array([[1, 0], [0.8, 0.6], [0, 1]], np.float32)
    # Cosines 0.8, 0.6 and 0: second neighbours trail by 0.8, 0.2 and 0.6, which average 1.6 / 3.
    far, near, middle = np.exp(-np.array([0.8, 0.2, 0.6]) * 3 / 1.6)
    expected = [[0, 2, far + middle], [2, 0, near + 1], [far + middle, near + 1, 0]]
    np.testing.assert_allclose(network.link_neighbours(vectors, 2, 1).toarray(), expected, 1e-5)


@pytest.mark.parametrize("size_power", [1.0, 0.3])
def test_merging_matches_a_naive_search_of_all_pairs(size_power):
    rng = np.random.default_rng(0)
    centroids, sizes = rng.standard_normal((20, 5)), rng.integers(1, 50, 20)

    def cost(pair):
        a, b = (sizes[group].sum() for group in pair)
        one, other = (np.average(centroids[group], 0, sizes[group]) for group in pair)
        return (a * b / (a + b)) ** size_power * np.square(one - other).sum()

    groups = [[piece] for piece in range(20)]
    while len(groups) > 4:
        one, other = min(combinations(groups, 2), key=cost)
        groups.remove(other)
        one += other
    clusters = linkage.apply_merges(linkage.merge_order(centroids, sizes, size_power, 4), 20)
    found = {frozenset(np.flatnonzero(clusters == cluster)) for cluster in range(4)}
    assert found == set(map(frozenset, groups))


def test_the_vote_outvotes_each_voter_s_own_mistake():
    truth = np.repeat([0, 1, 2], 6)
    voters = [(truth + shift + (np.arange(18) == 5 * shift)) % 3 for shift in range(3)]
    assert adjusted_rand_score(truth, linkage.vote(voters, 3)) == 1


def test_a_small_far_class_gets_a_micro_cluster_before_a_large_one_gets_two():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [50, 2, 3])
    vectors = unit(np.eye(8)[truth] + 0.1 * rng.standard_normal((55, 8)))
    coarse, fine = partition.micro_clusters(vectors, [3, 10])
    assert adjusted_rand_score(truth, coarse) == 1
    assert len(set(fine)) == 10


def test_explained_variance_is_one_less_the_mean_square_around_the_means():
    # Means (0.5, 0.5) and (1, 0): the squares around them are 0.5, 0.5 and 0.
    vectors = np.array([[1, 0], [0, 1], [1, 0]], np.float32)
    assert partition.explained(vectors, np.array([0, 0, 1])) == pytest.approx(1 - 1 / 3)


def test_unevenness_is_zero_for_equal_sizes_and_allows_for_chance():
    assert partition.unevenness(np.repeat([0, 1], 50)) == 0
    # log 2 − H(0.9, 0.1) − 1 / 200
    assert partition.unevenness(np.repeat([0, 1], [90, 10])) == pytest.approx(0.3631, abs=1e-4)


def test_an_empty_cluster_takes_the_worst_text_that_is_not_alone():
    labels = partition.fill_empty(np.array([0, 0, 0, 2]), np.array([0.9, 0.2, 0.5, 0.1]), 3)
    assert labels.tolist() == [0, 1, 0, 2]


def test_a_text_s_own_words_are_no_evidence_for_its_cluster():
    words = sparse.csr_array(np.array([[1, 0], [0, 1], [1, 0], [0, 1]], np.float32))
    odds = classifier.word_evidence(words, np.eye(2, dtype=np.float32)[[0, 0, 1, 1]])
    # Without the text, its cluster has the word 0 + 0.1 times; the other has it 1 + 0.1 times.
    assert odds[0, 1] - odds[0, 0] == pytest.approx(classifier.WORD_EVIDENCE * np.log(11), rel=1e-4)


def test_equalising_moves_the_least_sure_texts():
    first = np.array([0.99, 0.9, 0.7, 0.6], np.float32)
    shares = classifier.equalise(np.column_stack([first, 1 - first]))
    np.testing.assert_allclose(shares.sum(axis=0), 2, atol=0.01)
    assert shares.argmax(axis=1).tolist() == [0, 0, 1, 1]


def test_agreement_is_the_jaccard_overlap_of_a_text_s_clusters():
    found = partition.agreement(np.array([0, 0, 0, 1]), [np.array([1, 1, 0, 0])])
    np.testing.assert_allclose(found, [2 / 3, 2 / 3, 1 / 4, 1 / 2])


def two_cliques():
    """Texts 0 to 4 and 5 to 9, with one edge from 4 to 5."""
    edges = np.kron(np.eye(2), np.ones((5, 5))) - np.eye(10)
    edges[4, 5] = edges[5, 4] = 1
    walk = sparse.csr_array(edges / edges.sum(axis=1, keepdims=True))
    return network.Network(np.eye(10), sparse.csr_array(edges), walk, np.eye(10))


def test_modularity_is_the_share_of_steps_that_stay_less_chance():
    walk = two_cliques().walk
    assert partition.modularity(np.arange(10) // 5, walk) == pytest.approx((8 + 1.6) / 10 - 1 / 2)
    assert partition.modularity(np.zeros(10, int), walk) == pytest.approx(0)


def test_a_text_among_another_clusters_texts_follows_them():
    labels = classifier.follow_neighbours(two_cliques(), np.array([1, 0, 0, 0, 0, 1, 1, 1, 1, 1]))
    assert labels.tolist() == [0] * 5 + [1] * 5


def test_a_small_cluster_inside_a_neighbourhood_is_not_outvoted():
    labels = np.array([2, 0, 0, 0, 0, 1, 1, 1, 1, 1])
    assert classifier.follow_neighbours(two_cliques(), labels).tolist() == labels.tolist()
