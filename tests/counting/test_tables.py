from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import fisher_exact, hypergeom

from ceil.codebook.state import Cluster
from ceil.counting import Periods, Segments, Tally
from ceil.counting.shares import Comparison

pytestmark = pytest.mark.filterwarnings("error")

LABELS = np.arange(3000) // 100
OWN = LABELS == 0


def tally(labels=LABELS, texts=None):
    live = np.unique(labels)
    clusters = [Cluster(str(n), 0) for n in live]
    codebook = SimpleNamespace(live=live, clusters=clusters, column=None, owners=[""] * len(live))
    texts = np.arange(len(labels)) if texts is None else texts
    return Tally(codebook, labels, np.zeros(len(labels), bool), texts)


def periods(days):
    days = np.datetime64("2024-01-01") + np.asarray(days, int)
    return Periods("when", np.zeros(len(days), int), ["2024-01"], "month", days, False)


def segments(codes):
    return Segments("by", np.asarray(codes, int), list(map(str, range(int(max(codes)) + 1))))


@pytest.mark.parametrize(("least", "most"), [(0, 30), (900, 1100), (200_000, 203_000)])
def test_p_values_are_the_mid_p_of_scipys_fisher_test(least, most):
    cells = np.random.default_rng(0).integers(least, most, (4, 30))
    found = Comparison(cells[0], cells[0] + cells[1], cells[2], cells[2] + cells[3]).p_values(0.2)
    for table, p_value in zip(cells.T.reshape(-1, 2, 2), found, strict=True):
        tails = [fisher_exact(table, side).pvalue for side in ("less", "greater")]
        seen = hypergeom.pmf(table[0, 0], table.sum(), table[0].sum(), table[:, 0].sum())
        assert p_value == pytest.approx(min(1, (2 * min(tails) - seen) / 0.2), rel=1e-6, abs=0)


def test_the_interval_is_that_of_newcombes_own_example():
    interval = Comparison(*map(np.array, (56, 70, 48, 80))).interval(np.array(0.05))
    assert interval == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize("copies", [1, 4])
def test_at_most_one_run_in_ten_finds_anything_in_random_columns(copies):
    """With `copies`, each row was exported that many times."""
    random, found = np.random.default_rng(0), 0
    labels = np.unique_inverse(random.zipf(1.3, 1500).clip(max=40)).inverse_indices
    rows = tally(labels.repeat(copies), np.arange(1500).repeat(copies))
    for _ in range(60):
        columns = [segments(random.integers(0, n, 1500).repeat(copies)) for n in (2, 4, 12)]
        trends = rows.trends(periods(random.triangular(0, 150, 180, 1500).repeat(copies)))
        verdicts = {*rows.breakdown(columns)["verdict"], *trends["trend"]}
        found += verdicts != {"usual", "steady"}
    assert found <= 6


@pytest.mark.parametrize("n_texts", [3000, 300])
def test_a_share_that_triples_is_found_nine_times_in_ten(n_texts):
    """With 300 distinct texts, many people give the same answer."""
    random, rising, high = np.random.default_rng(0), 0, 0
    rows = tally(texts=np.arange(3000) * n_texts // 3000)
    for _ in range(60):
        days, codes = random.integers(0, 180, 3000), random.integers(0, 3, 3000)
        days[OWN] = random.choice(180, 100, p=np.repeat([1, 3], 90) / 360)
        codes[OWN] = random.choice(3, 100, p=[0.6, 0.2, 0.2])
        rising += rows.trends(periods(days))["trend"][0] == "rising"
        high += rows.breakdown([segments(codes)])["verdict"][0] == "high"
    assert min(rising, high) >= 54


def test_new_and_ended_subjects_are_told_from_a_spike_that_is_over():
    days = np.arange(3000) % 100
    days[OWN], days[LABELS == 1], days[LABELS == 2] = 97, np.arange(100) % 20, 55
    found = tally().trends(periods(days))
    assert found["trend"][:2].tolist() == ["rising", "falling"]
    assert (found["count_before"][0], found["count_after"][1]) == (0, 0)
    assert found["change_low"][0] > 0 > found["change_high"][1]
    assert found["trend"][2] != "rising"
    assert set(found["trend"][3:]) == {"steady"}


def test_a_quiet_last_period_or_a_single_day_is_no_trend():
    days = np.minimum(np.arange(3000) % 100 // 14, 7) * 7
    assert set(tally().trends(periods(days))["trend"]) == {"steady"}
    found = tally().trends(periods(np.zeros(3000)))
    assert (set(found["trend"]), set(found["since"])) == ({"steady"}, {""})


def test_a_flood_of_copies_is_counted_and_its_verdict_says_so():
    labels, codes = np.append(LABELS, [0] * 2000), np.append(np.arange(3000) % 3, [1] * 2000)
    days = np.append(np.arange(3000) % 100, 97 + np.arange(2000) % 3)
    flooded, distinct = tally(labels, np.arange(5000).clip(max=3000)), tally(labels)
    trends, breakdown = flooded.trends(periods(days)), flooded.breakdown([segments(codes)])
    assert trends["trend"][0] == "rose through copies"
    assert set(trends["trend"][1:]) == {"fell through copies"}
    assert breakdown["verdict"][[0, 30]].tolist() == ["low through copies", "high through copies"]
    assert breakdown["verdict"][[1, 31]].tolist() == ["usual", "low through copies"]
    assert trends["copies"][0]
    assert breakdown.loc[30, ["count", "copies"]].tolist() == [2033, True]
    assert distinct.trends(periods(days))["trend"][0] == "rising"
    assert distinct.breakdown([segments(codes)])["verdict"][30] == "high"


@pytest.mark.parametrize(
    ("day", "trend"), [(0, "fell"), (11, "rose"), (17, "rose"), (22, "rose"), (29, "rose")]
)
def test_eighty_copies_are_never_called_steady_whenever_they_came(day, trend):
    labels, days = (
        np.append(np.arange(120) % 4, [0] * 80),
        np.append(np.arange(120) // 4, [day] * 80),
    )
    row = tally(labels, np.arange(200).clip(max=120)).trends(periods(days)).iloc[0]
    assert row["trend"] == f"{trend} through copies"
    late = periods(days).days >= np.datetime64(row["since"])
    assert row["change"] == pytest.approx((labels == 0)[late].mean() - (labels == 0)[~late].mean())


def test_a_week_of_nothing_but_a_flood_rose_through_copies():
    labels, late = np.append(np.arange(120) % 4, [0] * 100), np.arange(220) >= 120
    rows = tally(labels, np.arange(220).clip(max=120))
    assert rows.trends(periods(7 * late))["trend"].tolist() == [
        "rose through copies",
        *["fell through copies"] * 3,
    ]
    assert rows.breakdown([segments(late)])["verdict"][4] == "high through copies"


def test_after_an_update_a_finding_needs_the_blind_labels_and_has_the_searchs_p_value():
    days = np.where(OWN, 97, np.arange(3000) % 100)
    searched = replace(tally(), blind_labels=LABELS, search_p=0.004 * OWN)
    assert searched.trends(periods(days)).loc[0, ["trend", "p_value"]].tolist() == ["rising", 0.004]
    blind = replace(searched, blind_labels=np.random.default_rng(0).permutation(LABELS))
    assert blind.trends(periods(days))["trend"][0] == "steady"
    assert set(blind.breakdown([segments(days > 90)])["verdict"]) == {"usual"}


def test_a_value_among_several_is_tested_against_the_rows_without_it():
    random = np.random.default_rng(0)
    labels, has = np.arange(300) % 3, random.random((300, 4)) < 0.4
    has[:, 0] |= (labels == 0) & (random.random(300) < 0.6)
    has[:, 3] |= ~has.any(axis=1)
    column = Segments.of([";".join(np.array([*"abcd"])[own]) for own in has], "by")
    for row in tally(labels).breakdown([column]).itertuples():
        ticked, own = has[:, "abcd".index(row.value)], labels == row.cluster
        assert (row.count, row.overall_share) == ((ticked & own).sum(), pytest.approx(1 / 3))
        assert row.share == pytest.approx(own[ticked].mean())
        table = [[(a & b).sum() for b in (own, ~own)] for a in (ticked, ~ticked)]
        tail = min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
        mid_p = 2 * tail - hypergeom.pmf(row.count, 300, 100, ticked.sum())
        assert row.p_value == pytest.approx(min(1, 3 * mid_p * has.sum() / ticked.sum()))
        assert (row.verdict == "high") == ((row.value, row.cluster) == ("a", 0))


def test_three_rows_or_a_trifling_difference_are_no_finding():
    codes = np.arange(3000) % 2
    codes[:2] = 2
    assert set(tally().breakdown([segments(codes)])["verdict"]) == {"usual"}
    labels, codes = np.repeat([0, 1, 0, 1], [51_000, 49_000, 49_000, 51_000]), np.arange(200_000)
    found = tally(labels).breakdown([segments(codes // 100_000)])
    assert found["p_value"].max() < 1e-9
    assert set(found["verdict"]) == {"usual"}


@pytest.mark.parametrize("start", [37, 58, 88, 91])
def test_a_new_subject_is_dated_from_its_own_first_day_and_not_from_a_tested_cut(start):
    days = np.arange(3000) // 30
    labels = np.where((days >= start) & (np.arange(3000) % 5 == 0), 7, np.arange(3000) % 7)
    trend = tally(labels).trends(periods(days)).iloc[7]
    assert (trend["trend"], trend["since"]) == ("rising", str(np.datetime64("2024-01-01") + start))
    assert (trend["share_before"], trend["share_after"]) == (0, 0.2)
    assert (trend["count_before"], trend["count_after"]) == (0, 6 * (100 - start))
    assert trend["change_low"] < 0.2 < trend["change_high"]


def test_a_change_at_a_tested_cut_is_seldom_moved_to_a_luckier_day():
    days, random, found = np.arange(3000) // 30, np.random.default_rng(0), []
    for _ in range(40):
        labels = (random.random(3000) < np.where(days < 50, 0.03, 0.1)).astype(int)
        found.append(tally(labels).trends(periods(days))["since"][1])
    assert found.count("2024-02-20") >= 34
