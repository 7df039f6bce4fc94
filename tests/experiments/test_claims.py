import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from workshop import ROOT, shipped_config

from ceil.experiments.claims import Claim, final_acc, judge, published_acc
from ceil.experiments.claims_page import claims_page, default_scores, steps_table
from ceil.experiments.config import laid_over
from ceil.experiments.plan import Plan
from ceil.experiments.score_file import COLUMNS, ScoreFile

EIGHT = list(published_acc().columns)
REFERENCE = ROOT / "results/reference"
LOOP = Claim("The loop helps", "GMM_CEIL", "GMM")


def scores_of(*rows):
    return pd.DataFrame(rows, columns=COLUMNS[:6])


def with_gains(gains):
    return final_acc(
        scores_of(
            *((name, "GMM", "base", 0, 0, 50) for name in EIGHT),
            *(
                (name, "GMM_CEIL", "base", 0, 8, 50 + gain)
                for name, gain in zip(EIGHT, gains, strict=False)
            ),
        ),
        "base",
    )


def test_a_run_counts_by_its_last_iteration_and_only_beside_its_pair():
    scores = scores_of(
        ("tweet", "GMM", "base", 0, 0, 50),
        ("tweet", "GMM_CEIL", "base", 0, 1, 90),
        ("tweet", "GMM_CEIL", "base", 0, 2, 60),
        ("tweet", "GMM_CEIL", "base", 1, 2, 99),
        ("agnews", "GMM", "base", 0, 0, 10),
        ("mercadona", "GMM", "base", 0, 0, 10),
        ("mercadona", "GMM_CEIL", "base", 0, 2, 99),
    )
    line = judge(final_acc(scores, "base"), [LOOP]).iloc[0]
    assert (line["mean"], line["datasets"], line["most_seeds"]) == (10, 1, 1)
    assert line["published_mean"] == pytest.approx(87.8 - 52.8)
    assert line["verdict"] == "Not shown"


def test_the_test_is_scipys_paired_one():
    gains = np.random.default_rng(0).normal(3, 4, 8)
    line = judge(with_gains(gains), [LOOP]).iloc[0]
    expected = ttest_rel(gains, np.zeros(8))
    assert line["p_holm"] == pytest.approx(expected.pvalue)
    assert (line["low"], line["high"]) == pytest.approx(expected.confidence_interval())


@pytest.mark.parametrize(
    ("gains", "claims", "verdict"),
    [
        ([20, 30] * 4, 1, "Yes"),
        ([2, 3] * 4, 1, "Yes; less than published"),
        ([-2, -3] * 4, 1, "No"),
        ([0, 40] * 4, 1, "Yes"),
        ([0, 40] * 4, 5, "Probably"),
        ([-30, 40] * 4, 1, "Not shown"),
        ([], 1, "Not run"),
    ],
)
def test_a_verdict_says_no_more_than_the_corrected_test(gains, claims, verdict):
    assert judge(with_gains(gains), [LOOP] * claims)["verdict"][0] == verdict


def test_a_row_on_the_prompt_is_its_loops_first_iteration():
    scores = scores_of(
        *(("tweet", "CDCC_CEIL", "p", 0, *end) for end in [(0, 1), (5, 2)]),
        ("tweet", "CDCC_CEIL", "base", 0, 5, 3),
        *(("tweet", "GMM_CEIL", "base", 0, *end) for end in [(0, 4), (8, 5)]),
    )
    assert final_acc(scores, "p").iloc[0].to_dict() == {
        "CDCC_p": 1,
        "CDCC_CEIL_p": 2,
        "CDCC_CEIL": 3,
        "GMM_p": 4,
        "GMM_CEIL": 5,
    }


def test_steps_count_the_classifiers_too(tmp_path):
    file = ScoreFile(tmp_path / "scores.csv")
    for method, iterations, read in [
        ("KMEANS", 1, {}),
        ("CDCC", 1, {"cdcc.steps": 10}),
        ("CDCC_CEIL", 3, {"cdcc.steps": 10, "classify.steps": 4}),
    ]:
        rows = [
            ["tweet", method, "base", 0, n, 50, 50, 2, None, None, 1, ""] for n in range(iterations)
        ]
        file.add(rows, read, {})
    assert steps_table(file.path)["steps"].tolist() == [0, 10, 10, 24, 38]


def test_the_committed_page_is_that_of_the_committed_scores():
    own = [REFERENCE / "scores.parquet", *sorted(REFERENCE.glob("studies/*.parquet"))]
    page = claims_page(ScoreFile(REFERENCE / "paper/scores.csv").read(), default_scores(own))
    made = (REFERENCE / "claims.md").read_text("utf-8")
    assert made == page, "Run `snakemake --cores 1 results/reference/claims.md`."


def test_the_committed_paper_scores_have_the_presets_settings():
    plan = Plan(
        laid_over(
            shipped_config("presets/paper"),
            {"variants": shipped_config("presets/longer")["variants"]},
        )
    )
    file = ScoreFile(REFERENCE / "paper/scores.csv")
    for row in {run[:3] for run in file.runs()}:
        assert file.settings(*row)
        file.check(plan, *row)
