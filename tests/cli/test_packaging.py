"""The installed package, outside the checkout."""

import os
import site
import subprocess
import sys
import venv
from pathlib import Path

import pandas as pd
import pytest
import tiny
from workshop import ROOT, write_rows


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_cluster_and_run_work_from_a_new_environment(source, tiny_model, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    python, ceil = tmp_path / "env/bin/python", tmp_path / "env/bin/ceil"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command, cwd=tmp_path):
        return subprocess.check_output(command, cwd=cwd, env=environment, text=True).strip()

    pip = sys.executable, "-m", "pip"
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", ROOT)
        target = next(tmp_path.glob("*.whl"))
    run(*pip, "--python", python, "install", "--no-deps", target)
    # Lend it this environment's dependencies, which take minutes to install.
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])"))
    (packages / "lent.pth").write_text(site.getsitepackages()[0])
    assert run(python, "-c", "import ceil; print(ceil.__file__)").startswith(str(packages))

    write_rows(tmp_path / "in.csv", zip(tiny.TEXTS, tiny.LABELS, strict=True))
    run(ceil, "cluster", "in.csv", "-k", "3", "--out", "groups", "--model", tiny_model)
    assert "<canvas" in (tmp_path / "groups/report.html").read_text("utf-8")
    run(ceil, "init", "study")
    own = "datasets=[own]", "catalog={own: {path: ../in.csv, label: label, k: 3}}"
    config = *own, "methods=[KMEANS]", f"encoder={{model: {tiny_model}}}"
    run(ceil, "run", "--config", *config, cwd=tmp_path / "study")
    assert pd.read_csv(tmp_path / "study/results/table3.csv")["own_acc"].item() > 90
