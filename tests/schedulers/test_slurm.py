"""The demo through profiles/slurm, on a real SLURM with one node."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from workshop import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("slurmctld") and os.geteuid() == 0),
        reason="Needs root and SLURM: see tests/schedulers/with_slurm.sh.",
    ),
]
ENCODER = re.compile(r"rule_(encode|run)_")
DEMO = [
    *(sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"),
    *("--configfile", ROOT / "config/presets/demo.yaml"),
]


def run(folder, *command, **environment):
    folder.mkdir()
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return (folder / "results/demo/table3.csv").read_text()


def test_the_table_equals_the_local_one_and_only_encoder_jobs_ask_for_a_gpu(tmp_path):
    local = run(tmp_path / "local", *DEMO, "--cores", "2")  # It also downloads the encoder.
    remote = run(
        tmp_path / "slurm",
        *(ROOT / "tests/schedulers/with_slurm.sh", tmp_path / "jobs.txt", *DEMO),
        *("--profile", ROOT / "profiles/slurm", "--slurm-status-command", "squeue"),
        *("--slurm-no-account", "--slurm-init-seconds-before-status-checks", "2"),
        *("--seconds-between-status-checks", "2"),
        HF_HUB_OFFLINE="1",
    )
    assert remote == local

    lines = (tmp_path / "jobs.txt").read_text().splitlines()
    assert all("JobState=COMPLETED" in line for line in lines)
    jobs = [(re.search(r"Comment=(\S+)", line)[1], "gres:gpu" in line) for line in lines]
    assert len(jobs) < 15
    assert set(re.findall(r"gres:gpu\S*", "\n".join(lines))) == {"gres:gpu:1"}
    assert [name for name, gpu in jobs if gpu] == [name for name, _ in jobs if ENCODER.match(name)]
    assert 0 < sum(gpu for _, gpu in jobs) < len(jobs)
