"""Every command that writes, killed at every rename.

A kill leaves what is on the disk at that moment, so one run, copied at each rename, stands for all
its kills. tests/io/test_moves.py kills real processes.
"""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from command import ceil
from exports import cluster, edit, files, rows, save, text, tickets

from ceil import CEIL
from ceil.review.journal import Journal, Label

pytestmark = pytest.mark.filterwarnings("ignore::ceil.base.errors.CeilWarning")
WEEK1, WEEK2, WEEK3 = ([f"w{n}.csv", "--vectors", f"w{n}.csv.npy"] for n in (1, 2, 3))
#: Each with the folder that it writes.
COMMANDS = {
    "cluster": (["cluster", *WEEK2, "-k", 2, "--method", "KMEANS", "--out", "plain"], "plain"),
    "predict": (["predict", "g/model", *WEEK3, "--out", "p"], "p"),
    "update": (["update", "g", *WEEK3, "--out", "g2"], "g2"),
    "apply": (["apply", "g"], "g"),
    "suggest": (["suggest", "g", "-n", 2], "g"),
    "export": (["review", "g", "--export", "g/labelled.csv"], "g"),
}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("prepared"))
        for week in (1, 2, 3):
            save(f"w{week}.csv", tickets(range(15 * week)))
        cluster(WEEK1)
        cluster(WEEK1, out="plain")
        ceil("predict", "g/model", *WEEK2, "--out", "p")
        ceil("update", "g", *WEEK2, "--out", "g2")
        edit("g", name=["Mine", "Both", "Both"], theme_name="All", Owner="Ann")
        Journal(folder / "g/review.jsonl").add(
            [Label(id="1", do="label", label="A", texts=[text(0)])]
        )
    return folder


@pytest.fixture
def kills(prepared, tmp_path, monkeypatch):
    """Runs `work` in a copy of the prepared files, and returns what each kill would have left."""
    monkeypatch.chdir(here := shutil.copytree(prepared, tmp_path / "here"))

    def run(work):
        left, replace = [], os.replace

        def copying(*paths):
            left.append(shutil.copytree(here, tmp_path / f"{len(left)}"))
            replace(*paths)
            if ".ceil-draft-" not in str(paths[1]):
                left.append(shutil.copytree(here, tmp_path / f"{len(left)}"))

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", copying)
            work()
        assert len(left) >= 2
        return left

    return run


def results(folder):
    """The review's file only grows, and is not moved."""
    return {name: own for name, own in files(Path(folder)).items() if name != "review.jsonl"}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_next_reader_finds_the_old_results_or_the_new(kills, prepared, monkeypatch, name):
    arguments, out = COMMANDS[name]
    left = kills(lambda: ceil(*arguments))
    whole = [results(prepared / out), results(out)]
    for folder in left:
        monkeypatch.chdir(folder)
        ceil("evaluate", out, "--labels", "status")
        assert results(out) in whole
    assert results(out) == whole[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cluster", "predict", "update", "apply", "suggest"])
def test_the_killed_command_can_be_repeated(kills, monkeypatch, name):
    arguments, out = COMMANDS[name]
    left = kills(lambda: ceil(*arguments))
    calm = rows(out)
    for folder in left:
        monkeypatch.chdir(folder)
        ceil(*arguments)
        assert rows(out).equals(calm)
        assert not [path for path in Path(out).glob(".*") if path.is_dir()]


def test_after_a_killed_apply_the_model_loads_and_nothing_replaces_the_edits(kills, monkeypatch):
    for number, folder in enumerate(kills(lambda: ceil("apply", "g"))):
        monkeypatch.chdir(folder)
        if number % 2:
            assert CEIL.load("g/model").n_clusters_ in (2, 3)
        cluster(WEEK1, status=1)
        assert b"Mine" in Path("g/clusters.csv").read_bytes()


@pytest.mark.parametrize("groups", [None, np.arange(30) % 2])
def test_a_model_that_is_saved_over_another_is_the_one_or_the_other(kills, groups):
    texts, vectors = list(map(text, range(30))), np.load("w2.csv.npy")
    models = [CEIL(k, method="KMEANS").fit(texts, vectors=vectors, groups=groups) for k in (2, 3)]
    models[0].save("saved")
    for folder in kills(lambda: models[1].save("saved")):
        labels = CEIL.load(folder / "saved").predict(texts, vectors=vectors, groups=groups)
        assert labels.tolist() in [model.labels_.tolist() for model in models]
