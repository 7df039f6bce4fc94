import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tiny
from command import ceil
from workshop import write_rows

from ceil import CEIL
from ceil.encoding import embed
from ceil.text.corpus import Corpus

NAMES = ["=money that we owe to people", "007", "people who cannot get in at all"]


@pytest.fixture
def cluster(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = dict(zip((0, 20, 40), NAMES, strict=True))
    rows = [(text, known.get(row, "")) for row, text in enumerate(tiny.TEXTS)]
    write_rows("in.csv", [*rows, ("", "007")], ["message", "Known class"])

    def run(*more, file="in.csv", out="out", **keywords):
        options = "-k", 3, "--method", "kmeans", "--out", out, "--model", tiny_model, "--threads", 1
        return ceil("cluster", file, *options, *more, **keywords)

    return run


@pytest.fixture
def asked(monkeypatch):
    """Records what `suggest_pairs` gets, and has it pair the first text with each other in turn."""
    calls = []

    def suggest(vectors, labels, known, count, seed):
        calls.append((vectors, labels, known))
        settled = known.bound if known and known.pairs else np.zeros(60, bool)
        return np.array([[0, other] for other in range(1, 60) if not settled[other]][:count])

    monkeypatch.setattr(import_module("ceil.codebook.ask"), "suggest_pairs", suggest)
    return calls


def sheet(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_labels_name_their_clusters_in_every_result(cluster):
    said = cluster("--labels", "known_class").stderr
    assert "texts from the column 'message'" in said
    assert "no text are left out: row 61 ('007')" in said
    assert pd.read_parquet("out/assignments.parquet")["cluster_name"][:60:20].tolist() == NAMES
    assert set(sheet("out/clusters.csv")["name"]) == {f"'{NAMES[0]}", *NAMES[1:]}
    assert NAMES[2] in Path("out/report.html").read_text("utf-8")


def test_earlier_assignments_serve_as_labels(cluster):
    cluster("--labels", "Known class")
    sheet("out/assignments.csv").drop(columns="Known class").to_csv("again.csv", index=False)
    cluster("--labels", "cluster_name", file="again.csv")
    assert sorted(CEIL.load("out/model").names_) == sorted(NAMES)
    assert json.loads(Path("out/run.json").read_text())["labels"] == "cluster_name"
    assert "60 of 61 rows" in cluster("--labels", "cluster", file="again.csv").stderr
    assert sorted(CEIL.load("out/model").names_) == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--labels", "intent"], "has no column 'intent'"),
        (["--labels", "message", "--text", "Message"], "both the texts and the labels"),
        (["--labels", "Known class", "-k", 2], "3 classes"),
        (["--text", "message", "--pairs", "none.csv"], "none.csv does not exist"),
    ],
)
def test_a_fault_in_the_steering_is_one_error_and_writes_nothing(cluster, arguments, message):
    assert message in cluster(*arguments, status=1).stderr.splitlines()[-1]
    assert not Path("out").exists()


def test_contradictory_pairs_are_reported_by_row_and_the_run_goes_on(cluster):
    Path("p.csv").write_text("a,b,link\n1,2,must\n5,6,\n3,4,must\n")
    Path("q.csv").write_text(f"a,b,link\n{tiny.TEXTS[1]},1,cannot\n")
    said = cluster("--text", "message", "--pairs", "p.csv", "--pairs", "q.csv").stderr
    assert "p.csv: 2 must, 0 cannot; skipped 1 with no answer" in said
    assert "rows 1 and 2 (p.csv, pair 1); rows 2 and 1 (q.csv, pair 1)" in said


def test_suggest_gets_the_runs_frozen_vectors_from_the_cache(
    cluster, asked, encoder_for, monkeypatch
):
    corpus = Corpus.of(tiny.TEXTS)
    mean = encoder_for(corpus.texts, prompted=False).encodings.mean
    cluster("--labels", "Known class", "--device", "cpu")
    monkeypatch.delattr(embed, "run_layers")
    ceil("suggest", "out", "-n", 4)
    ((vectors, labels, known),) = asked
    np.testing.assert_allclose(vectors, mean / np.linalg.norm(mean, axis=1)[:, None], atol=1e-5)
    assert labels[corpus.rows].tolist() == CEIL.load("out/model").labels_[:60].tolist()
    assert np.flatnonzero(known.classes[corpus.rows] >= 0).tolist() == [0, 20, 40]
    written = sheet("out/pairs.csv")
    assert written["text_b"].tolist() == corpus.texts[1:5]
    assert [tiny.TEXTS[int(row) - 1] for row in written["b"]] == corpus.texts[1:5]
    assert set(written["link"]) == {""}


def test_suggest_caches_nothing_after_a_run_that_cached_nothing(cluster, monkeypatch):
    monkeypatch.setenv("CEIL_CACHE", "cache")
    cluster("--text", "message", "--no-cache")
    ceil("suggest", "out", "-n", 3, "--out", "ask.xlsx")
    assert len(pd.read_excel("ask.xlsx")) == 3
    assert not Path("cache").exists()


def test_answers_carry_on_and_are_never_overwritten(cluster, asked):
    cluster("--text", "message")
    ceil("suggest", "out", "-n", 9)
    ceil("suggest", "out", "-n", 3)
    first = sheet("out/pairs.csv").assign(link=["must", "cannot", "must"])
    first = pd.concat([first, first[2:].assign(link="cannot")], ignore_index=True)
    first.to_csv("out/pairs.csv", index=False)
    assert "pairs.csv holds answers that this run was not given" in ceil("suggest", "out").stderr
    cluster("--text", "message", "--pairs", "out/pairs.csv")

    for taken in ("out/pairs.csv", "in.csv"):
        assert "another --out" in ceil("suggest", "out", "--out", taken, status=1).stderr
    assert ".csv or .xlsx" in ceil("suggest", "out", "--out", "p.json", status=1).stderr
    assert not ceil("suggest", "out", "-n", 2).stderr
    assert (asked[-1][2].of_text[:3].tolist(), asked[-1][2].apart.tolist()) == ([0, 0, 1], [[0, 1]])
    second = sheet("out/pairs_2.csv")
    assert second["text_b"][:2].tolist() == Corpus.of(tiny.TEXTS).texts[4:6]
    assert second[2:].to_numpy().tolist() == first.to_numpy().tolist()
    assert sheet("out/pairs.csv").equals(first)
