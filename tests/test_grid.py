"""benchmarks/grid.py: the order of its runs, its saves, and the file that it keeps."""

import importlib
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
import tiny
import yaml
from workshop import ROOT, write_rows

from ceil.base.errors import CeilError
from ceil.experiments.score_file import COLUMNS, ScoreFile
from ceil.train import progress

SHORT = {"steps": 3, "batch_size": 8}


@pytest.fixture
def grid(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("grid")


@pytest.fixture
def configured(tmp_path, tiny_model):
    write_rows(tmp_path / "tiny.csv", zip(tiny.TEXTS, tiny.LABELS, strict=True))
    entry = {"path": str(tmp_path / "tiny.csv"), "text": "text", "label": "label", "k": 5}

    def files(name="config", depth="all", **more):
        vector = "mask" if depth == "all" else "residual"
        config = {"catalog": {"tiny": entry}, "datasets": ["tiny"], "iterations": 2}
        config |= {"encoder": {"model": tiny_model, "depth": depth, "vector": vector}}
        config |= {"cdcc": SHORT, "classify": SHORT} | more
        (path := tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(config))
        return (path,)

    return files


@pytest.mark.parametrize(
    ("method", "depth", "n_steps"),
    [("CDCC_CEIL", "all", 15), ("CDCC_CEIL", "stream", 15), ("GMM_CEIL", "all", 6)],
)
def test_a_run_that_is_cut_off_at_every_other_step_repeats_none_and_ends_alike(
    grid, configured, tmp_path, monkeypatch, method, depth, n_steps
):
    files, run = configured(depth=depth), grid.Run("tiny", method, "base", 0)
    count_step, weights, cut = progress.Progress.count_step, [], False

    def counted(self):
        count_step(self)
        weights.append(b"".join(each.detach().numpy().tobytes() for each in self._tensors))
        if cut and len(weights) % 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(progress.Progress, "count_step", counted)
    grid.finish(files, run, tmp_path / "whole.csv", tmp_path, 0)
    whole, cut, starts = [weights.pop(0) for _ in range(n_steps)], True, 0
    while not (tmp_path / "cut.csv").exists() and starts < 20:
        starts += 1
        with suppress(KeyboardInterrupt):
            grid.finish(files, run, tmp_path / "cut.csv", tmp_path, 0)
    assert (weights, starts) == (whole, (n_steps + 1) // 2 + 1)
    tables = (
        pd.read_csv(tmp_path / f"{name}.csv").drop(columns="seconds") for name in ("whole", "cut")
    )
    pd.testing.assert_frame_equal(*tables)
    assert not list(tmp_path.glob("runs/*/"))


def test_the_missing_runs_come_cheapest_first(grid, configured, tmp_path):
    files, scores = configured(), ScoreFile(tmp_path / "scores.csv")
    grid.finish(files, grid.Run("tiny", "GMM", "base", 1), scores.path, tmp_path, 60)
    missing = grid.missing_runs(files, scores, ["CDCC_CEIL", "GMM_CEIL", "GMM"], None, [0, 1])
    assert [(run.method, run.seed) for run in missing] == [
        ("GMM", 0),
        *((method, seed) for method in ("GMM_CEIL", "CDCC_CEIL") for seed in (0, 1)),
    ]
    assert list(scores.read()) == COLUMNS


def test_rows_of_other_settings_are_refused_unless_the_row_never_read_them(
    grid, configured, tmp_path
):
    scores = ScoreFile(tmp_path / "scores.csv")
    grid.finish(configured(), grid.Run("tiny", "GMM", "base", 0), scores.path, tmp_path, 60)
    unread = configured("unread", cdcc={"steps": 9}, compute={"threads": 2})
    assert grid.missing_runs(unread, scores, ["GMM"], None, [0]) == []
    with pytest.raises(
        CeilError, match=r"GMM on tiny with gmm\.restarts 3, and the config now has 1"
    ):
        grid.missing_runs(configured("read", gmm={"restarts": 1}), scores, ["GMM"], None, [1])


def test_a_file_of_the_last_release_is_added_to(grid, configured, tmp_path):
    old = ",".join(COLUMNS) + '\ntiny,GMM_CEIL,merged,0,1,58.41,79.15,5,36,5,221.3,"A CPU, Linux"\n'
    (path := tmp_path / "scores.csv").write_text(old)
    grid.finish(configured(), grid.Run("tiny", "KMEANS", "base", 0), path, tmp_path, 60)
    assert path.read_text().startswith(old)
    assert len(ScoreFile(path).runs()) == 2


def test_no_seed_joins_a_row_whose_settings_are_unknown(grid, configured, tmp_path):
    (path := tmp_path / "scores.csv").write_text(
        ",".join(COLUMNS) + "\ntiny,GMM,base,0,0,1,1,5,,,1,"
    )
    assert grid.missing_runs(configured(), ScoreFile(path), ["GMM"], None, [0]) == []
    with pytest.raises(CeilError, match="does not say which settings GMM had on tiny"):
        grid.missing_runs(configured(), ScoreFile(path), ["GMM"], None, [0, 1])


@pytest.mark.parametrize(
    ("rows", "datasets", "message"),
    [
        (["GMN"], None, "unknown method 'GMN'"),
        (["GMM"], ["tinny"], "unknown dataset 'tinny'"),
        (["GMM_CEIL/ra/x"], None, "unknown variant 'ra/x'"),
        (["GMM/ra"], None, "ra changes no setting that GMM reads"),
    ],
)
def test_a_bad_row_is_refused_by_name(grid, configured, tmp_path, rows, datasets, message):
    with pytest.raises(CeilError, match=message):
        grid.missing_runs(configured(), ScoreFile(tmp_path / "scores.csv"), rows, datasets, [0])


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_grid_leaves_no_worker_and_a_narrower_one_keeps_its_saves(
    configured, tmp_path, sent
):
    endless = configured(cdcc={"steps": 10**4, "passes": 10**4, "batch_size": 60}, iterations=0)
    command = [sys.executable, ROOT / "benchmarks/grid.py", tmp_path / "scores.csv"]
    command += ["--configfile", *endless, "--save-every", "0", "--rows"]
    process = subprocess.Popen([*command, "CDCC"], stdout=subprocess.PIPE)
    saves = partial(tmp_path.glob, ".scores.work/runs/*/*/training-*")
    while not any(saves()) and process.poll() is None:
        time.sleep(0.1)
    process.send_signal(sent)
    process.communicate(timeout=60)  # The pipe stays open for as long as a worker lives.
    assert not (tmp_path / "scores.csv").exists()
    subprocess.run([*command, "KMEANS", "--seeds", "0"], check=True, capture_output=True)
    assert any(saves())
