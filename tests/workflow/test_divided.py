"""Grouped and streamed datasets."""

import shutil

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from workshop import Workshop, write_rows

RUN = "runs/shops/GRAPH_CEIL/base/seed0/iter5"
SHOPS = {"path": "shops.csv", "text": "text", "label": "label", "group_by": "shop", "k": 2}


@pytest.fixture(scope="module")
def built(tiny_model, tmp_path_factory):
    workshop = Workshop(
        tmp_path_factory.mktemp("divided"),
        tiny_model,
        catalog={"shops": SHOPS},
        datasets=["shops"],
        methods=["GRAPH_CEIL"],
        iterations=None,
        scale={"sample": 26, "shard": 10},
    )
    rows = [
        *((row, "north") for row in [*range(40), 3, 3]),
        *((row, "../s") for row in range(35, 60)),
    ]
    cells = [(tiny.TEXTS[row], tiny.LABELS[row], shop) for row, shop in rows]
    write_rows(workshop.folder / "shops.csv", cells, ["text", "label", "shop"])
    workshop.said = workshop.run("results/table3.csv")
    return workshop


def test_each_group_and_each_shard_is_a_job(built):
    assert [built.said.count(f"rule {name}:") for name in ("fit_group", "assign_shard")] == [2, 2]
    assert pd.read_csv(built.folder / "results/table3.csv")["shops_acc"][0] == 100
    assert "Nothing to be done" in built.run("results/table3.csv")


def test_a_changed_setting_is_seen_behind_the_division_and_without_snakemakes_notes(built):
    shutil.rmtree(built.folder / ".snakemake")
    assert built.pending() == {}
    assert built.pending(graph={"smoothing": 1})["fit_group"] == 2


def test_the_command_gives_the_workflows_clusters(built, tiny_model, tmp_path):
    options = ["--group-by", "shop", "-k", 2, "--sample", 26, "--threads", 1, "--model", tiny_model]
    options += ["--text", "text"]
    ceil("cluster", built.folder / "shops.csv", "--out", tmp_path, *options)
    ours = pd.read_parquet(tmp_path / "assignments.parquet")
    theirs = built.table(f"{RUN}/clusters.parquet").sort_values("id")
    assert theirs["group"].tolist() == ours["shop"].tolist()
    for column in ("cluster", "cluster_name"):
        assert theirs[column].tolist() == ours[column].tolist()
    np.testing.assert_allclose(theirs["confidence"], ours["confidence"], atol=1e-4)


def test_a_figure_of_iterations_says_that_it_cannot_be_made(built):
    assert "shops is grouped or streamed" in built.run("-n", "results/figure6.csv", succeeds=False)
