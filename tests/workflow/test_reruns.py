"""A table belongs to the data, settings and code that are there now, and nothing reruns in vain."""

import hashlib
import json
import os
import random
import shutil
import subprocess

import pandas as pd
import pytest
import tiny
from workshop import Workshop, copy_checkout, write_rows

SOURCE = """
import os

import numpy as np


class Thirds:
    def fit_predict(self, vectors, texts):
        return np.array([len(text) % ({} + ("MORE" in os.environ)) for text in texts])
"""
CONFIG = {
    "clusterers": {"MINE": {"class": "mine.Thirds"}},
    "methods": ["BOW", "KMEANS", "MINE"],
}
TABLES = {"scores": 1, "provenance": 1, "table3": 1}


@pytest.fixture(scope="module")
def original(tiny_model, tmp_path_factory):
    workshop = Workshop(tmp_path_factory.mktemp("original"), tiny_model, **CONFIG)
    (workshop.folder / "mine.py").write_text(SOURCE.format(3))
    workshop.run()
    return workshop


@pytest.fixture
def copy(original, tiny_model, tmp_path):
    """The results with new file times, and without Snakemake's notes."""
    workshop = Workshop(tmp_path, tiny_model, **CONFIG)
    shutil.copy(original.folder / "mine.py", tmp_path)
    shutil.copytree(original.folder / "results", tmp_path / "results", copy_function=shutil.copy)
    return workshop


def facts(workshop):
    return json.loads((workshop.folder / "results/table3.provenance.json").read_text())


def scores(workshop):
    return workshop.table("scores.parquet").drop(columns="seconds")


def test_a_copy_reruns_what_has_changed_and_no_more(copy):
    assert copy.pending() == {}
    assert copy.pending(kmeans={"restarts": 1}) == {"cluster": 1, "evaluate": 1} | TABLES
    assert copy.pending(seeds=[1]) == {"baseline": 1, "cluster": 2, "evaluate": 3} | TABLES


def test_the_device_reruns_only_what_ran_on_another(copy):
    assert copy.pending(compute={"device": "cpu"}) == {}
    jobs = copy.pending(compute={"device": "cuda"})
    assert (jobs["encode"], jobs["cluster"], jobs.get("baseline")) == (1, 2, None)


def test_an_older_file_in_a_datasets_place_is_read(copy):
    write_rows(source := copy.folder / "tiny.csv", zip(tiny.TEXTS[:40], "ab" * 20, strict=True))
    os.utime(source, (0, 0))
    assert "read_texts (inputs)" in copy.run(seeds=[0, 1])
    for seed in (0, 1):
        assert len(copy.table(f"runs/tiny/KMEANS/base/seed{seed}/iter0/clusters.parquet")) == 40
    assert facts(copy)["data"] == {"tiny": hashlib.sha256(source.read_bytes()).hexdigest()}


def test_an_edited_clusterer_reruns_alone_and_is_recorded(original, copy):
    (copy.folder / "mine.py").write_text(SOURCE.format(2))
    assert copy.pending() == {"cluster": 1, "evaluate": 1} | TABLES
    copy.run()
    assert scores(copy)["n_clusters"].tolist() == [5, 5, 2]
    before, after = (facts(each)["own_code"]["mine.Thirds"] for each in (original, copy))
    assert before != after


def test_a_run_that_stopped_halfway_leaves_nothing_stale(copy):
    """Its first stage is new, and what follows is old but has later file times."""
    (copy.folder / "mine.py").write_text(SOURCE.format(2))
    copy.run("results/runs/tiny/MINE/base/seed0/iter0/clusters.parquet")
    os.utime(copy.folder / "results/runs/tiny/MINE/base/seed0/iter0/clusters.parquet", (0, 0))
    shutil.rmtree(copy.folder / ".snakemake")
    assert copy.pending() == {"evaluate": 1} | TABLES


def test_a_file_that_is_made_again_reruns_no_other(copy):
    for folder in ("encoded", "frozen"):
        shutil.rmtree(copy.folder / "results" / folder)
    assert copy.pending() == {}
    again = {"encode": 1, "frozen_vectors": 1, "baseline": 1, "cluster": 2, "evaluate": 3}
    assert copy.pending(seeds=[0, 1]) == again | TABLES
    copy.run(seeds=[0, 1])
    assert copy.pending(seeds=[0, 1]) == {}


def test_a_forced_rule_reruns_all_that_follows(copy):
    assert copy.pending("--forcerun", "baseline") == {"baseline": 1, "evaluate": 1} | TABLES


def test_another_outcome_of_one_recipe_reruns_what_was_made_from_the_first(copy, monkeypatch):
    monkeypatch.setenv("MORE", "1")
    clusters = "results/runs/tiny/MINE/base/seed0/iter0/clusters.parquet"
    copy.run(clusters, "--forcerun", "cluster")
    assert copy.pending() == {"evaluate": 1} | TABLES


def test_an_edit_during_a_run_stops_it(copy):
    """As the clusterer is imported for the config's check, it overwrites a module of its own."""
    (copy.folder / "notes.py").write_text("")
    edit = "\nimport notes\nprint('A = 1', file=open('notes.py', 'a'), flush=True)\n"
    (copy.folder / "mine.py").write_text(SOURCE.format(3) + edit)
    assert "mine.Thirds was edited while the workflow ran" in copy.run(succeeds=False)


def test_a_table_that_is_left_alone_is_still_judged(copy):
    for path in (copy.folder / "results").iterdir():
        if path.name not in {"table3.csv", "logs"}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert copy.pending() == {}
    assert copy.pending(kmeans={"restarts": 1})["table3"] == 1


def test_a_file_with_no_record_is_made_again_as_it_was(copy):
    path = copy.folder / "results/runs/tiny/BOW/base/seed0/iter0/clusters.parquet"
    pd.read_parquet(path).to_parquet(path)
    assert copy.pending() == {"baseline": 1}


def test_cached_runs_keep_their_commit_and_the_table_says_so(original, copy):
    copy.root = checkout = copy.folder / "checkout"
    copy_checkout(checkout, "src")
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Later"]):
        subprocess.run([*git, *command], check=True)
    later = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()

    said = copy.run(methods=[*CONFIG["methods"], "TF-IDF"])
    assert "made with different software" in said
    earlier, recorded = facts(original)["code"]["commit"], facts(copy)
    assert recorded["code"]["commit"] is None
    commits = {
        run.split("/")[1]: {own.get("code", {}).get("commit") for own in entry["software"]}
        for entry in recorded["made_with"]
        for run in entry["runs"]
    }
    # The new row's texts were read by the earlier commit.
    assert commits == {key: {earlier} for key in CONFIG["methods"]} | {"TF-IDF": {earlier, later}}
    table = pd.read_csv(copy.folder / "results/table3.csv", index_col="method")
    assert table["software"].fillna("").str.contains(later[:8]).to_dict() == {
        method: method == "TF-IDF" for method in table.index
    }


CHANGES = [
    {"seeds": [1]},
    {"iterations": 2},
    {"encoder": {"max_length": 6}},
    {"encoder": {"normalize": False}},
    {"encoder": {"template": "[X] is [MASK] ."}},
    {"gmm": {"floor": 5}},
    {"cdcc": {"neighbours": 3}},
    {"cdcc": {"learning_rate": 0.02}},
    {"filter": {"neighbours": 3}},
    {"filter": {"method": "search", "beta": 0.9}},
    {"aggregate": {"closeness": 0.1, "next_k": "merged"}},
    {"verbalize": {"n_words": 1}},
    {"classify": {"learning_rate": 0.05}},
    {"baselines": {"drop_stop_words": False}},
    {"catalog": {"tiny": {"path": "tiny.csv", "text": "text", "label": "label", "k": 4}}},
    {"catalog": {"tiny": {"path": "tiny.csv", "text": "text", "label": "label", "sample": 50}}},
]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_after_random_changes_the_results_equal_a_fresh_build(seed, tiny_model, tmp_path):
    drawn = random.Random(seed)
    methods = ["HAC_SD_IC", "GMM_CEIL", "CDCC", "CDCC_CEIL"] if seed else ["GMM_CEIL", "CDCC"]
    (tmp_path / "used").mkdir()
    (tmp_path / "fresh").mkdir()
    used = Workshop(tmp_path / "used", tiny_model, methods=methods)
    used.run()
    for change in drawn.sample(CHANGES, 3 if seed else 1):
        for key, value in change.items():
            old = used.config.get(key)
            used.config[key] = old | value if isinstance(old, dict) else value
        if drawn.random() < 0.5:
            shutil.rmtree(used.folder / ".snakemake")
        used.run()
    fresh = Workshop(tmp_path / "fresh", tiny_model, **used.config)
    fresh.run()
    pd.testing.assert_frame_equal(scores(used), scores(fresh))
    assert facts(used) == facts(fresh)
    # Confidences tell runs apart whose scores are alike.
    for path in (fresh.folder / "results").glob("runs/**/clusters.parquet"):
        name = path.relative_to(fresh.folder / "results")
        pd.testing.assert_frame_equal(used.table(name), fresh.table(name), check_exact=True)
