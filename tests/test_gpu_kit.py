"""The folder of `make gpu-kit`, as far as a machine with no GPU can try it."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from workshop import ROOT

pytestmark = pytest.mark.slow


def python(*arguments, folder, **variables):
    environment = os.environ | {"PYTHONPATH": str(folder / "src"), **variables}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    done = python("benchmarks/gpu.py", "kit", folder, "--half", "--datasets", folder=ROOT)
    assert done.returncode == 0, done.stderr
    return folder


def test_a_small_kit_clusters_with_no_network(kit):
    assert sum(path.stat().st_size for path in kit.rglob("*")) < 55e6
    run = ["scores.csv", "--rows", "KMEANS", "--datasets", "example", "--seeds", "0"]
    offline = {"HF_HUB_CACHE": str(kit / "models"), "HF_HUB_OFFLINE": "1"}
    done = python("benchmarks/grid.py", *run, folder=kit, **offline)
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(kit / "scores.csv")["acc"].item() > 50


def test_with_no_gpu_the_check_fails_rather_than_skips(kit):
    done = python("benchmarks/gpu.py", "check", folder=kit, CUDA_VISIBLE_DEVICES="")
    assert (done.returncode, done.stderr) == (1, "There is no GPU to check ceil on.\n")
