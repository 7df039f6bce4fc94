import re

import pandas as pd
import pytest
import yaml
from safetensors.numpy import load_file
from workshop import ROOT, Workshop

PAPER = yaml.safe_load((ROOT / "config/presets/paper.yaml").read_text("utf-8"))
pytestmark = pytest.mark.slow


def test_the_whole_grid_dry_runs(tmp_path):
    workshop = Workshop(tmp_path, None)
    workshop.config = PAPER
    jobs = workshop.pending()
    # 9 datasets and 5 seeds; 4 base rows, and 9 + 6 + 6 iterations of the CEIL rows.
    assert (jobs["cluster"], jobs["classify"], jobs["embed"]) == (45 * 25, 45 * 18, 45 * 8)
    assert (jobs["baseline"], jobs["encode"], jobs["frozen_vectors"]) == (45 * 6, 18, 18)


def test_a_cluster_gets_the_whole_grid_as_few_jobs(tmp_path):
    workshop = Workshop(tmp_path, None)
    workshop.config = PAPER
    planned = workshop.run("-n", "--profile", ROOT / "profiles/slurm")
    alone = [name for name in re.findall(r"(?m)^rule (\w+):", planned) if name != "download"]
    assert 45 * 5 < planned.count("Group job") + len(alone) <= 300


def test_every_layer_of_distilbert_is_tuned_on_a_small_sample(tmp_path):
    """Downloads the model: it has the architecture of the paper's checkpoint."""
    short = {"steps": 2, "batch_size": 8, "learning_rate": 1e-5}
    workshop = Workshop(tmp_path, None)
    workshop.config = PAPER | {
        "catalog": {"example": {"sample": 48}},
        "datasets": ["example"],
        "methods": ["CDCC_CEIL"],
        "seeds": [0],
        "iterations": 1,
        "encoder": PAPER["encoder"] | {"model": "distilbert/distilbert-base-uncased"},
        "per_dataset": {
            "example": PAPER["per_dataset"]["tweet"]
            | {"cdcc": short | {"views": "words"}, "classify": short}
        },
    }
    workshop.run()
    assert pd.read_parquet(tmp_path / "results/paper/scores.parquet")["n_clusters"].tolist() == [
        8,
        8,
    ]
    run = tmp_path / "results/paper/runs/example/CDCC_CEIL/base/seed0"
    files = "iter0/cluster", "iter0/classify", "iter1/cluster"
    for name in ("embeddings.LayerNorm.weight", "transformer.layer.0.ffn.lin1.weight"):
        assert (
            len(
                {load_file(run / f"{file}.safetensors")[f"body.{name}"].tobytes() for file in files}
            )
            == 3
        )
