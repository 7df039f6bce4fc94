"""Every table, figure and shipped sweep, on the bundled example with the real encoders."""

import hashlib
import json
import zipfile

import pandas as pd
import pytest
import yaml
from matplotlib.image import imread
from workshop import ROOT, Workshop

from ceil.cluster.methods import METHODS

pytestmark = pytest.mark.slow
DEMO = yaml.safe_load((ROOT / "config/presets/demo.yaml").read_text("utf-8"))
SWEEPS = sorted(path.stem for path in (ROOT / "config/sweeps").iterdir())
FIGURES = ["figure4", "figure5", "figure6", *(f"sweeps/{name}" for name in SWEEPS)]


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    workshop = Workshop(tmp_path_factory.mktemp("demo"), None)
    workshop.config = DEMO | {
        "results": "results",
        "methods": list(METHODS),
        "iterations": 1,
        # Tuning every layer would otherwise take most of the time.
        "classify": {"passes": 2},
        "pretrain": {"batch_size": 2, "head_steps": 10},
    }
    workshop.run("paper", "sweeps")
    return workshop


@pytest.fixture(scope="module")
def csv(workshop):
    return lambda name: pd.read_csv(workshop.folder / f"results/{name}.csv")


@pytest.fixture(scope="module")
def acc(csv):
    """Table 3's cells."""
    return csv("table3").set_index("method")["example_acc"]


def test_table_1_describes_the_example(csv):
    source, row = pd.read_csv(ROOT / "src/ceil/example.csv"), csv("table1").iloc[0]
    sizes = source["label"].value_counts()
    assert (row["texts"], row["classes"]) == (len(source), len(sizes))
    assert row["imbalance"] == round(sizes.max() / sizes.min(), 2)


def test_table_3_has_fifteen_full_rows_in_every_layout(workshop, csv, acc):
    assert list(acc.index) == list(METHODS)
    assert len(acc) == 15
    assert acc.between(22, 100).all()  # One cluster for all would score 21.9.
    assert acc["KMEANS":].between(50, 100).all()
    assert csv("table3")["example_nmi"].between(0, 100).all()
    markdown, latex = ((workshop.folder / f"results/table3.{x}").read_text() for x in ("md", "tex"))
    for method, value in acc.items():
        assert f"| {method} | {value:.1f} |" in markdown.replace("**", "")
        assert method.replace("_", r"\_") + " & " in latex
    versus = csv("table3_vs_paper")
    assert versus["acc"].tolist() == acc.tolist()
    assert versus["acc_published"].isna().all()


def test_table_4_and_figures_5_and_6_agree_with_table_3(csv, acc):
    table4 = csv("table4").set_index("method")["example_acc"]
    assert list(table4.index) == ["CDCC_f", "CDCC_p", "CDCC_CEIL_f", "CDCC_CEIL_p"]
    assert table4.between(50, 100).all()
    figure5 = csv("figure5").set_index("method")["acc"]
    figure6 = csv("figure6").set_index(["method", "iteration"])["acc"]
    assert figure6["CDCC_CEIL", 0] == table4["CDCC_f"] == acc["CDCC"]
    for method in ("GMM_CEIL", "CDCC_CEIL"):
        assert figure5[method] == figure6[method, 1] == acc[method]
        assert figure5[[f"{method}_rf", f"{method}_ra"]].between(50, 100).all()


def test_the_ablations_leave_out_their_stage(workshop):
    run = "runs/example/GMM_CEIL/{}/seed0/iter0/{}.parquet"
    assert workshop.table(run.format("rf", "filtered"))["kept"].all()
    assert not workshop.table(run.format("base", "filtered"))["kept"].all()
    # Under a threshold at which the aggregation does merge.
    files = {variant: f"merging/{run.format(variant, 'aggregated')}" for variant in ("base", "ra")}
    targets = [f"results/{file}" for file in files.values()]
    workshop.run(*targets, results="results/merging", aggregate={"closeness": 0.1})
    assert workshop.table(files["base"])["cluster"].max() < 7
    assert workshop.table(files["ra"])["cluster"].max() == 7


def test_figure_4_starts_alike_and_ends_at_table_3s_cells(csv, acc):
    curves = csv("figure4").groupby("method")
    assert curves["acc"].last().to_dict() == acc[["SCCL", "CDCC"]].to_dict()
    assert curves["distance"].first().nunique() == 1
    assert curves["distance"].last()["CDCC"] > curves["distance"].last()["SCCL"]


def test_templates_mark_one_choice_of_each_kind(csv):
    for _, rows in csv("templates").groupby("vector"):
        assert rows["template"].nunique() == 6
        assert rows.loc[rows["label_free_choice"], "score"].tolist() == [rows["score"].max()]
        assert rows.loc[rows["choice_with_labels"], "acc"].tolist() == [rows["acc"].max()]


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep_is_measured_against_table_3(csv, acc, name):
    rows = csv(f"sweeps/{name}").query("dataset == 'example'")
    assert rows["variant"].nunique() > 1
    expected = rows["acc"] - acc[rows["method"]].to_numpy()
    assert rows["acc_difference"].tolist() == pytest.approx(expected.tolist(), abs=0.02)


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_drawn_in_both_formats(workshop, name):
    assert (workshop.folder / f"results/{name}.pdf").read_bytes().startswith(b"%PDF")
    pixels = imread(workshop.folder / f"results/{name}.png")
    assert (pixels[..., 2] - pixels[..., 0] > 0.3).sum() > 100  # The first series' blue.


@pytest.mark.parametrize("name", ["table1", "table3", "table4", "templates", *FIGURES])
def test_provenance_lies_beside_each_table(workshop, name):
    facts = json.loads((workshop.folder / f"results/{name}.provenance.json").read_text())
    source = (ROOT / "src/ceil/example.csv").read_bytes()
    assert facts["data"] == {"example": hashlib.sha256(source).hexdigest()}
    assert facts["packages"]["pandas"] == pd.__version__
    assert facts["config"]["classify"]["passes"] == 2
    assert "cores" in facts["hardware"][0]
    commits = [model["revision"] for model in facts["models"] if "L6-v2" in model["name"]]
    assert (name == "table1") or 40 in map(len, commits)


def test_the_report_gathers_them_with_captions(workshop):
    workshop.run("--report", "report.zip")
    with zipfile.ZipFile(workshop.folder / "report.zip") as report:
        names = {name.rpartition("/")[2] for name in report.namelist()}
        page = report.read("report/report.html").decode()
    assert {"table1.csv", "table3.tex", "figure5.pdf", "beta.png", "templates.csv"} <= names
    assert "ACC after each classification update" in page
