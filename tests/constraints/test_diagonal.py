from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cosine

from ceil import CeilError
from ceil.constraints import DiagonalMap
from ceil.constraints.diagonal import PairCosines, count_pairs, pairs_of_classes


def cosines(X, pairs):
    return [1 - cosine(X[i], X[j]) for i, j in pairs]


def equation_8(X, weights, must, cannot):
    return sum(cosines(X * weights, must)) - sum(cosines(X * weights, cannot))


def pairs_in(classes):
    pairs = list(combinations(np.flatnonzero(classes >= 0).tolist(), 2))
    must = [(i, j) for i, j in pairs if classes[i] == classes[j]]
    return must, [pair for pair in pairs if pair not in must]


def counts_and_pairs(seed):
    random = np.random.default_rng(seed)
    X = random.poisson(0.7, (20, 8)) + np.eye(8)[random.integers(8, size=20)]
    return X, random.integers(20, size=(15, 2)), random.integers(20, size=(25, 2))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_objective_is_equation_8_and_rises_at_every_step(seed, form):
    X, must, cannot = counts_and_pairs(seed)
    fitted = DiagonalMap(penalty=0, balanced=False).fit(form(X), must_link=must, cannot_link=cannot)
    before, after = (equation_8(X, weights, must, cannot) for weights in (1, fitted.weights_))
    np.testing.assert_allclose(40 * fitted.objective_[[0, -1]], [before, after], atol=1e-3)
    assert after > before + 1
    assert (np.diff(fitted.objective_) >= 0).all()
    assert (fitted.weights_ > 0).all()
    image = fitted.transform(form(X))
    assert sparse.issparse(image) == sparse.issparse(form(X))
    np.testing.assert_allclose(sparse.csr_array(image).toarray(), X * fitted.weights_, rtol=1e-5)


def test_by_default_both_kinds_weigh_the_same_and_negative_cosines_earn_nothing():
    X, must, cannot = counts_and_pairs(0)
    X = X - 0.9
    fitted = DiagonalMap(penalty=0.01).fit(X, must_link=must, cannot_link=cannot)
    together, apart = (cosines(X * fitted.weights_, pairs) for pairs in (must, cannot))
    assert min(apart) < -0.1
    cost = 0.01 * (np.log(fitted.weights_) ** 2).sum()
    expected = (np.mean(together) - np.clip(apart, 0, None).mean()) / 2 - cost
    assert fitted.objective_[-1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("shift", [0, 0.9])
def test_the_gradient_is_that_of_finite_differences(shift):
    X, must, cannot = counts_and_pairs(1)
    weights = np.repeat([1 / 15, -1 / 25], [15, 25])
    objective = PairCosines(X - shift, np.concatenate([must, cannot]), weights).objective
    at = np.random.default_rng(0).normal(0, 0.3, 8)
    slopes = [(objective(at + h)[0] - objective(at - h)[0]) / 2e-3 for h in 1e-3 * np.eye(8)]
    np.testing.assert_allclose(objective(at)[1], slopes, atol=1e-4)


def test_labels_teach_what_their_pairs_teach():
    X, classes = counts_and_pairs(2)[0], np.arange(20) % 4 - 1
    must, cannot = pairs_in(classes)
    from_pairs = DiagonalMap().fit(X, must_link=must, cannot_link=cannot)
    np.testing.assert_allclose(DiagonalMap().fit(X, classes).weights_, from_pairs.weights_, 0.02)


def test_a_sample_of_pairs_stands_for_them_all():
    # Each class is one text repeated, so all pairs of a kind have one cosine: 1, or 1/2.
    classes = np.arange(30) % 3
    fitted = DiagonalMap(balanced=False, max_pairs=7).fit((1 - np.eye(3))[classes], classes)
    assert fitted.objective_[0] == pytest.approx((135 - 300 / 2) / 435, abs=1e-6)


def test_cannot_links_alone_turn_down_the_word_that_they_share():
    X = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    weights = DiagonalMap().fit(X, cannot_link=[(0, 1), (0, 3)]).weights_
    assert cosines(X * weights, [(0, 1)])[0] < 0.05
    assert weights[3] == 1


def test_the_papers_contradictory_pairs_are_weighed_against_each_other():
    # "open new account", "account information", "cancel account".
    X = np.array([[1, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 1, 0, 1]])
    must, cannot = [(0, 1), (1, 2)], [(0, 2)]
    weights = DiagonalMap().fit(X, must_link=must, cannot_link=cannot).weights_
    assert equation_8(X, weights, must, cannot) > equation_8(X, 1, must, cannot) + 0.2
    both_ways = DiagonalMap().fit(X, must_link=cannot, cannot_link=cannot)
    np.testing.assert_allclose(both_ways.weights_, 1, atol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_pairs_of_classes_are_all_pairs_or_a_sample_without_repeats(seed):
    random = np.random.default_rng(seed)
    classes = random.integers(-1, 4, size=25)
    expected = pairs_in(classes)
    assert count_pairs(classes) == tuple(map(len, expected))
    for most in (10, 1000):
        for found, every in zip(pairs_of_classes(classes, most, random), expected, strict=True):
            distinct = {tuple(sorted(pair)) for pair in found.tolist()}
            assert len(found) == len(distinct) == min(most, len(every))
            assert distinct <= set(every)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "no pair to learn from"),
        ({"y": [0, -1, -1]}, "no pair to learn from"),
        ({"y": [0, 1]}, "there are 3 texts"),
        ({"y": ["a", 1, -1]}, "mixes strings and numbers"),
        ({"must_link": [(0, 1), (1, 3)]}, r"must_link\[1\] is \[1, 3\].*from 0 to 2"),
        ({"cannot_link": [(-1, 0)]}, r"cannot_link\[0\]"),
        ({"must_link": [0, 1]}, "pairs of row numbers"),
        ({"must_link": [(0, 1.5)]}, "pairs of row numbers"),
    ],
)
def test_bad_constraints_are_named(given, message):
    with pytest.raises(CeilError, match=message):
        DiagonalMap().fit(np.eye(3), **given)
