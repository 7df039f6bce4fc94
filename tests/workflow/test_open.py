"""What a researcher brings: stages, vectors, other tools' clusters, and a project of their own."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tiny
import yaml
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score
from workshop import ROOT, Workshop


def test_the_example_sweeps_a_filter_and_a_loss_against_the_papers(tiny_model, tmp_path):
    shutil.copytree(ROOT / "examples/own_stages", tmp_path, dirs_exist_ok=True)
    config = yaml.safe_load((tmp_path / "config.yaml").read_text("utf-8"))
    workshop = Workshop(tmp_path, tiny_model, **config | {"seeds": [0]})
    workshop.run("results/sweeps/ideas.csv")
    table = pd.read_csv(tmp_path / "results/sweeps/ideas.csv").query("dataset == 'example'")
    assert len(table) == 4
    run = "runs/example/CDCC_CEIL/{}/seed0/iter0/{}.parquet"
    shares = pd.to_numeric(table["filter.parameters.share"], errors="coerce").dropna()
    assert shares.tolist() == [0.3, 0.7]
    for variant, share in zip(table["variant"][shares.index], shares, strict=True):
        kept = workshop.table(run.format(variant, "filtered"))["kept"]
        assert kept.mean() == pytest.approx(share, abs=0.03)
    (variant,) = table["variant"][table["cdcc.loss"] == "ideas.aligned_views"]
    base, own = (workshop.table(run.format(name, "clusters")) for name in ("base", variant))
    assert not base["confidence"].equals(own["confidence"])

    with (tmp_path / "ideas.py").open("a") as source:
        print("EDITED = True", file=source)
    assert workshop.pending("results/sweeps/ideas.csv")["filter"] == 3
    assert workshop.pending("results/runs/example/CDCC_CEIL/base/seed0/iter1/scores.parquet") == {}


def test_own_vectors_and_another_tools_clusters_need_no_encoder(tmp_path):
    ward = {"class": "sklearn.cluster.AgglomerativeClustering"}
    workshop = Workshop(
        tmp_path,
        "no such model",
        methods=["WARD", "TOOL"],
        clusterers={"WARD": ward},
        assignments={"TOOL": {"path": "tool-{dataset}-{seed}.csv", "column": "topic"}},
    )
    workshop.config["catalog"]["tiny"]["vectors"] = "vectors.npy"
    vectors = np.random.default_rng(0).normal(size=(60, 4))
    np.save(tmp_path / "vectors.npy", vectors)
    topics = pd.DataFrame({"text": tiny.TEXTS, "topic": ["wrong"] * 6 + list(tiny.LABELS[6:])})
    topics[::-1].to_csv(tmp_path / "tool-tiny-0.csv", index=False)
    workshop.run()

    found = workshop.table("runs/tiny/WARD/base/seed0/iter0/clusters.parquet").sort_values("id")
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert adjusted_rand_score(AgglomerativeClustering(5).fit_predict(unit), found["cluster"]) == 1
    assert pd.read_csv(tmp_path / "results/table3.csv", index_col=0)["tiny_acc"]["TOOL"] == 90

    np.save(tmp_path / "vectors.npy", -vectors)
    topics.assign(topic=1).to_csv(tmp_path / "tool-tiny-0.csv", index=False)
    assert {"read_vectors", "cluster", "read_assignments"} <= set(workshop.pending())


PROJECT = """
module ceil:
    snakefile: {snakefile!r}
    config: config["ceil"]

use rule * from ceil as ceil_*

onstart:
    ceil.onstart()

rule best:
    default_target: True
    input: "grid/table3.csv"
    output: "best.csv"
    shell: "cp {{input}} {{output}}"

rule texts:
    input: "tiny.csv"
    output: "made.csv"
    params: rows=config["rows"]
    shell: "head -n {{params.rows}} {{input}} > {{output}}"
"""


def test_another_project_imports_the_workflow_between_rules_of_its_own(tiny_model, tmp_path):
    entry = {"path": "made.csv", "text": "text", "label": "label", "k": 2}
    own = {"results": "grid", "methods": ["KMEANS"], "catalog": {"tiny": entry}}
    ours = Workshop(tmp_path, tiny_model, **own).config
    (tmp_path / "Snakefile").write_text(PROJECT.format(snakefile=str(ROOT / "workflow/Snakefile")))

    def run(rows):
        (tmp_path / "config.yaml").write_text(yaml.safe_dump({"ceil": ours, "rows": rows}))
        command = [sys.executable, "-m", "snakemake", "--configfile", "config.yaml", "-c", "2"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    for rows in (41, 31):
        run(rows)
        clusters = pd.read_parquet(
            tmp_path / "grid/runs/tiny/KMEANS/base/seed0/iter0/clusters.parquet"
        )
        assert len(clusters) == rows - 1
        assert (tmp_path / "best.csv").read_text() == (tmp_path / "grid/table3.csv").read_text()
    assert "Nothing to be done" in run(31)
