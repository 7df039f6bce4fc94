import numpy as np
from scipy import sparse

from ceil.base.neighbours import unit
from ceil.base.settings import GraphSettings
from ceil.cluster.graph.network import build_network
from ceil.cluster.graph.novelty import _Dendrogram, _scan, surplus_nearby
from ceil.cluster.views import learn_words


def network_of_noise(n_texts):
    vectors = unit(np.random.default_rng(0).normal(size=(n_texts, 8)).astype(np.float32))
    return build_network(vectors, learn_words([""] * n_texts)[1], 0, GraphSettings())


def test_the_surplus_nearby_leaves_the_text_itself_out():
    random = np.random.default_rng(0)
    walk = random.random((9, 9)) * (1 - np.eye(9))
    walk /= walk.sum(axis=1, keepdims=True)
    new, two_steps = np.arange(9) < 3, walk @ walk * (1 - np.eye(9))
    expected = two_steps @ (new - 1 / 3)
    np.testing.assert_allclose(surplus_nearby(sparse.csr_array(walk), new), expected)


def test_a_branch_scores_the_correlation_of_its_steps_with_the_new_texts():
    network = network_of_noise(60)
    tree, marks = _Dendrogram.of(network), 1.0 * (network.vectors[:, 0] > 0.1)
    scores = tree.scores(marks[:, None], np.ones(60, bool))[:, 0]
    for score, leaves in zip(scores, tree.branches.toarray(), strict=True):
        members = leaves[tree.leaves]
        expected = 60**0.5 * np.corrcoef(members @ network.walk, marks)[0, 1]
        has_few_old = np.average(1 - marks, weights=members) <= (1 - marks).mean() / 2
        np.testing.assert_allclose(score, expected if has_few_old else -np.inf, atol=1e-3)
    assert 0 < np.isfinite(scores).mean() < 1


def test_the_whole_search_finds_something_in_one_random_split_of_twenty():
    tree, random = _Dendrogram.of(network_of_noise(90)), np.random.default_rng(1)
    found = sum(_scan(tree, random.permutation(90) < 36).any() for _ in range(120))
    assert 1 <= found <= 13  # 6 are expected, and these bounds hold 99.5% of the binomial.
