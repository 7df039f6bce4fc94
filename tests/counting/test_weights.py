"""Survey weights in shares and tests."""

import numpy as np
import pandas as pd
import pytest
import tiny
from words import Words, survey

from ceil import CEIL, CeilError, CeilWarning
from ceil.counting import Weights


@pytest.fixture(scope="module")
def model():
    return CEIL(3, model=Words()).fit(survey(0, **dict.fromkeys(tiny.SUBJECTS, 200)))


def test_shares_are_weighted_and_counts_are_not(model):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"value": random.choice(["a", "b"], 600), "w": random.random(600)})
    rows["cluster"], found = model.labels_, model.breakdown(rows["value"], weights=rows["w"])
    cells, found = rows.groupby(["value", "cluster"])["w"], found.sort_values(["value", "cluster"])
    assert found["count"].tolist() == cells.size().tolist()
    expected = cells.sum() / rows.groupby("value")["w"].sum()
    assert found["share"].tolist() == pytest.approx(expected.tolist())
    overall = (rows.groupby("cluster")["w"].sum() / rows["w"].sum()).tolist()
    assert model.summary(weights=rows["w"])["share"].tolist() == pytest.approx(overall)


def test_equal_weights_of_any_size_change_nothing(model):
    order = np.argsort(np.argsort(model.labels_ + np.random.default_rng(0).normal(0, 4, 600)))
    days, weights = np.datetime64("2024-01-01") + order // 10, np.full(600, 1e6 / 3)
    pd.testing.assert_frame_equal(model.trends(days, weights=weights), model.trends(days))
    pd.testing.assert_frame_equal(
        model.breakdown(order // 200, weights=weights), model.breakdown(order // 200)
    )


def test_uneven_weights_invent_no_findings(model):
    random, n_false = np.random.default_rng(0), 0
    for _ in range(100):
        weights = random.lognormal(0, 1, 600) * (1 + 4 * (model.labels_ == 0))
        found = model.breakdown(random.integers(3, size=600), weights=weights)
        n_false += (found["verdict"] != "usual").any()
    assert n_false <= 8


@pytest.mark.parametrize("cells", [[0.5, 1.5], ["0,5", " 1,5"], ["1e3", 3000], ["0,500", "1,500"]])
def test_weights_are_read_as_they_are_saved(cells):
    assert Weights.of(cells, "w").values.tolist() == pytest.approx([0.5, 1.5])


@pytest.mark.parametrize("cells", [[1, -1], [1, "x"], [1, np.inf], [950, "1,250"], [0.5, "1,2"]])
def test_a_bad_weight_is_refused_with_its_row(cells):
    with pytest.raises(CeilError, match="in row 1"):
        Weights.of(cells, "w")


def test_a_blank_weight_counts_nowhere_and_is_told_of():
    with pytest.warns(CeilWarning, match="no weight.*row 0; row 2"):
        assert Weights.of([None, 2, "NA"], "w").values.tolist() == [0, 3, 0]
