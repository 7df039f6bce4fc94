"""A working folder in which tests run the real workflow on a tiny model."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import tiny
import yaml

ROOT = Path(__file__).parents[1]


def write_rows(path, rows, header=("text", "label")):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def shipped_config(*presets):
    values = {}
    for name in ("datasets", "config", *presets):
        values |= yaml.safe_load((ROOT / f"config/{name}.yaml").read_text("utf-8"))
    return values


def copy_checkout(folder, *more):
    """What the workflow needs, and `more` folders."""
    for part in ("workflow", "config", "envs", "profiles", *more):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy2(ROOT / "Snakefile", folder)


class Workshop:
    def __init__(self, folder, model, **config):
        self.folder, self.root = Path(folder), ROOT
        write_rows(self.folder / "tiny.csv", zip(tiny.TEXTS, tiny.LABELS, strict=True))
        self.config = {
            "catalog": {"tiny": {"path": "tiny.csv", "text": "text", "label": "label", "k": 5}},
            "datasets": ["tiny"],
            "methods": ["KMEANS", "CDCC_CEIL"],
            "seeds": [0],
            "iterations": 1,
            "encoder": {"model": model},
            **config,
        }

    def command(self, cores=2, **overrides):
        """Snakemake's command line, with `overrides` laid over the config."""
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config | overrides))
        command = [sys.executable, "-m", "snakemake", "--snakefile", self.root / "Snakefile"]
        return [*command, "--configfile", "config.yaml", "--cores", str(cores)]

    def run(self, *arguments, succeeds=True, **overrides):
        """Snakemake's output."""
        done = subprocess.run(
            [*self.command(**overrides), *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.root / "src")},
            capture_output=True,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def pending(self, *arguments, **overrides):
        """How many jobs of each rule a run would start."""
        planned = self.run("-n", *arguments, **overrides)
        counts = dict(re.findall(r"^(\w+) +(\d+)$", planned, re.MULTILINE))
        return {rule: int(n) for rule, n in counts.items() if rule not in {"total", "all"}}

    def table(self, path):
        return pd.read_parquet(self.folder / "results" / path)
