"""Sweeps and comparisons through the real workflow, on the tiny model."""

import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy import stats
from workshop import Workshop

from ceil.experiments.tables import read_about, read_table

pytestmark = pytest.mark.slow

PAIR = "results/comparisons/GMM@round/KMEANS"


@pytest.fixture(scope="module")
def built(tmp_path_factory, tiny_model):
    catalog = {
        "tiny": {"path": "tiny.csv", "text": "text", "label": "label", "k": 5},
        "bare": {"path": "tiny.csv", "text": "text", "k": 3},
    }
    workshop = Workshop(
        tmp_path_factory.mktemp("compared"),
        tiny_model,
        catalog=catalog,
        datasets=["tiny", "bare"],
        methods=["KMEANS", "GMM"],
        seeds=[0, 1, 2],
        kmeans={"restarts": 1},
        variants={"round": {"gmm": {"covariance": "spherical"}}},
        sweeps=".",
    )
    (workshop.folder / "rows.yaml").write_text("{methods: [GMM, GMM@round], against: KMEANS}")
    workshop.run(f"{PAIR}.csv", "results/sweeps/rows.csv", "results/table3.csv")
    return workshop


def test_a_comparison_tests_the_scores_of_its_two_rows(built):
    scores = built.table("scores.parquet").dropna().set_index(["method", "variant"]).sort_index()
    table = pd.read_csv(built.folder / f"{PAIR}.csv")
    assert table["dataset"].tolist() == ["average", "average", "tiny", "tiny"]
    assert table["gmm.covariance"].tolist() == ["unused", "spherical"] * 2
    for metric in ("acc", "nmi", "ami"):
        own, other = (scores.loc[row, metric] for row in [("GMM", "round"), ("KMEANS", "base")])
        expected = [100 * (own.mean() - other.mean()), stats.ttest_rel(own, other).pvalue]
        found = table.loc[3, [f"{metric}_difference", f"{metric}_p_holm"]].tolist()
        assert found == pytest.approx(expected, abs=0.005)
    assert "GMM (round) against KMEANS" in (built.folder / f"{PAIR}.tex").read_text()
    assert (built.folder / f"{PAIR}.provenance.json").exists()


def test_a_sweep_of_rows_alone_gives_the_comparisons_differences(built):
    pair, sweep = (pd.read_csv(built.folder / f"{n}.csv") for n in (PAIR, "results/sweeps/rows"))
    assert sweep["against"].unique().tolist() == ["KMEANS"]
    assert (
        sweep.loc[sweep["variant"] == "round", "acc_low"].tolist() == pair["acc_low"][1::2].tolist()
    )


def test_a_sweep_of_an_unread_key_stops_before_any_job(built):
    (built.folder / "idle.yaml").write_text("{methods: [GMM_CEIL], grid: {filter.beta: [0.2]}}")
    said = built.run("results/sweeps/idle.csv", succeeds=False)
    assert "`fixed: {filter.method: search}`" in said
    assert "Traceback" not in said


def test_tables_say_which_rows_other_software_made(built):
    assert "software" not in pd.read_csv(built.folder / f"{PAIR}.csv")
    path = built.folder / "results/runs/tiny/KMEANS/base/seed1/iter0/scores.parquet"
    about = read_about(path)
    about["record"]["software"][0]["packages"]["numpy"] = "0.1"
    pq.write_table(read_table(path).replace_schema_metadata({"ceil": json.dumps(about)}), path)
    built.run(f"{PAIR}.csv", "results/table3.md", "--forcerun", "scores", "study_scores")
    for name in (PAIR, "results/table3"):
        software = pd.read_csv(built.folder / f"{name}.csv", index_col="method").iloc[:, -1]
        assert software.str.contains("numpy 0.1").groupby("method").all().to_dict() == {
            "KMEANS": True,
            "GMM": False,
        }
        assert "different software" in (built.folder / f"{name}.tex").read_text()
    assert "different software" in (built.folder / "results/table3.md").read_text()
