"""A researcher's clusterer, named in the config and kept in their own folder."""

import pandas as pd
import pytest
import tiny
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score
from workshop import Workshop

from ceil import CEIL

SOURCE = """
from sklearn.cluster import AgglomerativeClustering

from .notes import REMARK


class Ward(AgglomerativeClustering):
    remark = REMARK
"""
CLUSTERERS = {"WARD": {"class": "mine.ward.Ward", "parameters": {"linkage": "ward"}}}


@pytest.fixture(scope="module")
def built(tiny_model, tmp_path_factory):
    config = {"clusterers": CLUSTERERS, "methods": ["WARD_CEIL", "WARD", "KMEANS"], "sweeps": "."}
    workshop = Workshop(tmp_path_factory.mktemp("own"), tiny_model, **config)
    (mine := workshop.folder / "mine").mkdir()
    (mine / "ward.py").write_text(SOURCE)
    (mine / "notes.py").write_text("REMARK = 1\n")
    (workshop.folder / "link.yaml").write_text("methods: [WARD]\ngrid: {WARD.linkage: [single]}")
    workshop.run("results/table3.csv", "results/sweeps/link.csv")
    return workshop


def labels_in(built, run):
    return built.table(f"runs/tiny/{run}/clusters.parquet")


def test_it_has_a_row_with_the_loop_and_one_without(built, tiny_model):
    table = pd.read_csv(built.folder / "results/table3.csv")
    assert table["method"].tolist() == ["KMEANS", "WARD", "WARD_CEIL"]
    assert built.table("scores.parquet").query("method == 'WARD_CEIL'")["iteration"].max() == 1
    model = CEIL(5, method=AgglomerativeClustering(), model=tiny_model).fit(tiny.TEXTS)
    found = labels_in(built, "WARD/base/seed0/iter0").sort_values("id")["cluster"]
    assert found.tolist() == model.labels_.tolist()


def test_a_sweep_varies_its_parameters(built):
    variant = pd.read_csv(built.folder / "results/sweeps/link.csv")["variant"].max()
    assert "WARD & single & " in (built.folder / "results/sweeps/link.tex").read_text()
    log = (built.folder / "results/logs/runs/tiny/WARD/base/seed0/iter0/cluster.log").read_text()
    (frozen,) = (p for p in built.folder.glob("results/frozen/*/*/v*") if p.parent.name in log)
    vectors = pd.read_parquet(frozen)["vector"].tolist()
    for name, linkage in {"base": "ward", variant: "single"}.items():
        expected = AgglomerativeClustering(5, linkage=linkage).fit_predict(vectors)
        found = labels_in(built, f"WARD/{name}/seed0/iter0")["cluster"]
        assert adjusted_rand_score(expected, found) == 1


def test_editing_a_file_that_it_imports_reruns_its_jobs_alone(built):
    (built.folder / "mine/notes.py").write_text("REMARK = 22\n")
    jobs = built.pending()
    assert (jobs["cluster"], jobs["classify"], jobs["embed"]) == (3, 1, 1)
