"""Corrected shares against plain samples, and against the truth of made-up surveys."""

import numpy as np
import pytest
from scipy.stats import binomtest

from ceil.counting.correction import Correction, Guesses

SHARES, N = np.array([0.45, 0.3, 0.14, 0.01, 0.1]), 4000


def survey(seed, right):
    """The last class is no answer. Wrong guesses lean to class 1."""
    random = np.random.default_rng(seed)
    truth, confidence = random.choice(5, N, p=SHARES), random.random(N)
    wrong = random.choice(5, N, p=[0.1, 0.6, 0.1, 0.1, 0.1])
    return truth, np.where(random.random(N) < right, truth, wrong), confidence


def estimate(truth, guessed, confidence, rows, weights=None, inside=None, strata=None):
    weights, inside = (
        np.ones(N, kind) if own is None else own for own, kind in [(weights, float), (inside, bool)]
    )
    strata = np.zeros(N, int) if strata is None else strata
    guesses = Guesses(guessed, confidence, weights, strata, np.zeros(N, bool))
    return Correction(guesses, rows, truth[rows], 5).estimate(inside)


def true_shares(truth, weights=None):
    sums = np.bincount(truth, weights, 5)[:4]
    return sums / sums.sum()


@pytest.mark.parametrize("right", [0, 0.6, 0.97])
@pytest.mark.parametrize("n", [15, 200])
@pytest.mark.parametrize("kind", ["plain", "weighted", "segment", "waves"])
def test_shares_are_unbiased_and_their_intervals_hold(right, n, kind):
    (truth, *guesses), random = survey(0, right), np.random.default_rng(1)
    how, chances, counted = {}, None, np.ones(N)
    if kind == "weighted":
        how["weights"] = counted = random.lognormal(0, 0.4, N) * (1 + (truth == 2))
    if kind == "segment":
        how["inside"] = counted = random.random(N) < 0.3 + 0.3 * (truth == 0)
    if kind == "waves":
        how["strata"] = (random.random(N) < 0.2 + 0.5 * (truth == 0)).astype(int)
        chances = (1 + 2 * how["strata"]) / (1 + 2 * how["strata"]).sum()
    draws = (random.choice(N, n, replace=False, p=chances) for _ in range(150))
    found, expected = (
        [estimate(truth, *guesses, own, **how) for own in draws],
        true_shares(truth, counted),
    )
    low, high = np.array([own.interval(1.96) for own in found]).transpose(1, 0, 2)
    assert ((low <= expected) & (expected <= high)).mean() > 0.93
    if n == 200:
        assert np.mean([own.share for own in found], axis=0) == pytest.approx(expected, abs=0.015)


def test_useless_guesses_give_the_samples_interval_and_good_ones_a_narrower_one():
    truth, guessed, confidence = survey(0, 0.95)
    truth, rows = truth.clip(max=3), np.arange(200)
    plain = binomtest(int((truth[rows] == 0).sum()), 200).proportion_ci(method="wilson")
    useless = estimate(truth, np.zeros(N, int), confidence, rows).interval(1.96)
    assert [own[0] for own in useless] == pytest.approx(plain, abs=0.005)
    low, high = estimate(truth, guessed, confidence, rows).interval(1.96)
    assert high[0] - low[0] < 0.5 * (plain.high - plain.low)


def test_an_audit_of_every_row_gives_the_truth():
    truth, *guesses = survey(0, 0.5)
    assert estimate(truth, *guesses, np.arange(N)).share == pytest.approx(true_shares(truth))


@pytest.mark.parametrize(("n_inside", "least_width"), [(0, 1), (1, 0.7), (3, 0.4)])
def test_few_audited_rows_give_a_wide_interval_however_right_they_are(n_inside, least_width):
    truth, _, confidence = survey(0, 1)
    truth, inside = truth.clip(max=3), np.arange(N) >= 200 - n_inside
    low, high = estimate(truth, truth, confidence, np.arange(200), inside=inside).interval(1.96)
    assert (high - low).min() >= least_width
