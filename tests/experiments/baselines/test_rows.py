"""What all six rows promise."""

import csv
import os
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import tiny

from ceil.base.metrics import score_clusters
from ceil.base.settings import BaselineSettings
from ceil.cluster import Task
from ceil.cluster.methods import METHODS
from ceil.experiments.baselines import hac, self_train, stcc
from ceil.experiments.baselines.word_vectors import word_vectors
from ceil.text.corpus import Corpus

ROWS = [name for name, method in METHODS.items() if method.baseline]
QUICK = {"epochs": 2, "rounds": 2, "restarts": 3}


def run(row, texts, n_clusters, **settings):
    task = Task(texts, None, None, n_clusters, seed=0)
    found = METHODS[row].load().cluster(task, BaselineSettings(**settings))
    assert sorted(set(found.labels)) == list(range(n_clusters))
    assert found.labels.shape == found.confidence.shape == (len(texts),)
    assert ((found.confidence >= 0) & (found.confidence <= 1)).all()
    assert found.state == {}
    return found


def accuracy(row, texts, labels, **settings):
    corpus = Corpus.of(texts)
    found = run(row, corpus.texts, len(set(labels)), **settings)
    return score_clusters(labels, found.labels[corpus.rows])["acc"]


@pytest.mark.parametrize("row", ROWS)
def test_plain_subjects_are_found_among_texts_with_no_known_word(row):
    texts = [*tiny.TEXTS, "?!", "the of and", "zyzzyva"]
    found = run(row, texts, 3, **QUICK | {"epochs": 15, "restarts": 10})
    assert score_clusters(tiny.LABELS, found.labels[:60])["acc"] > 0.9


@pytest.mark.parametrize("row", ROWS)
@pytest.mark.parametrize(
    ("texts", "n_clusters"),
    [
        (["?", "!", "...", "🙂", "the"], 3),
        (["uno", "dos", "tres", "cuatro"], 2),
        (["red hat", "Red hat", "red hat!", "blue sky"], 4),
        (["red hat", "red sky", "blue sky"], 1),
        (["alone"], 1),
    ],
)
def test_texts_that_cannot_be_told_apart_still_fill_every_cluster(row, texts, n_clusters):
    run(row, texts, n_clusters, **QUICK)


@pytest.mark.parametrize("row", ["STCC", "Self-Train", "HAC_SD", "HAC_SD_IC"])
def test_a_file_of_word_vectors_joins_texts_that_share_no_word(row, tmp_path):
    random = np.random.default_rng(0)
    labels = np.arange(30) % 3
    # Six columns, which STCC must pad to fold twice.
    table = 1 + np.tile(np.eye(3), 2)[labels] + 0.02 * random.standard_normal((30, 6))
    lines = [f"w{i} {' '.join(map(str, vector))}\n" for i, vector in enumerate(table)]
    (path := tmp_path / "vectors.txt").write_text("".join(lines))
    texts = [f"w{i}" for i in range(30)]
    assert accuracy(row, texts, labels, word_vectors=str(path), **QUICK) == 1


@pytest.mark.slow
@pytest.mark.parametrize("row", ROWS)
def test_the_example_is_clustered_better_than_by_chance(row):
    with files("ceil").joinpath("example.csv").open(encoding="utf-8") as file:
        texts, labels, *_ = zip(*list(csv.reader(file))[1:], strict=True)
    chance = score_clusters(labels, np.random.default_rng(0).integers(8, size=len(labels)))["acc"]
    assert accuracy(row, texts, labels) > chance + 0.04


@pytest.mark.slow
def test_processes_agree_whatever_their_hash_seed():
    script = f"""
import tiny
from experiments.baselines.test_rows import run
for row in {ROWS}:
    found = run(row, tiny.TEXTS, 7, **{QUICK})
    print(found.labels.tolist(), found.confidence.tolist())
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(tiny.__file__).parent,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert len(first.splitlines()) == 6
    assert first == second


@pytest.mark.parametrize("row", [stcc.stcc, self_train.self_train, hac.hac_sd])
def test_a_row_reads_the_word_vectors_that_it_is_given(row):
    task, settings = Task(tiny.TEXTS, None, None, 5, seed=0), BaselineSettings(**QUICK)
    same, other = (word_vectors(replace(task, seed=seed), settings) for seed in (0, 1))
    alone = row(task, settings).confidence
    assert np.array_equal(row(task, settings, same).confidence, alone)
    assert not np.array_equal(row(task, settings, other).confidence, alone)


def test_reclassification_starts_from_the_clusters_that_it_is_given():
    task, settings = Task(tiny.TEXTS, None, None, 5, seed=0), BaselineSettings(**QUICK)
    same, fewer = (hac.hac_sd(replace(task, n_clusters=k), settings) for k in (5, 2))
    alone = hac.hac_sd_ic(task, settings).labels
    assert np.array_equal(hac.hac_sd_ic(task, settings, same).labels, alone)
    assert set(hac.hac_sd_ic(task, settings, fewer).labels) == {0, 1}
