import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import tiny
from workshop import ROOT, Workshop, copy_checkout, write_rows

from ceil import CEIL

LAST = "runs/tiny/CDCC_CEIL/base/seed0/iter1"
RECORD = {"provenance": 1, "table3": 1}
TABLES = {"scores": 1} | RECORD


@pytest.fixture(scope="module")
def built(tiny_model, tmp_path_factory):
    workshop = Workshop(tmp_path_factory.mktemp("built"), tiny_model)
    workshop.run("results/table3.csv", cores=2)
    return workshop


def test_files_have_the_documented_columns(built):
    first = "runs/tiny/CDCC_CEIL/base/seed0/iter0"
    columns = {
        "data/tiny/texts": "id text",
        "data/tiny/truth": "id label",
        f"{first}/clusters": "id cluster confidence",
        f"{first}/vectors": "id vector",
        "runs/tiny/KMEANS/base/seed0/iter0/clusters": "id cluster confidence",
        f"{first}/filtered": "id cluster kept",
        f"{first}/aggregated": "id cluster",
        f"{first}/verbalizer": "cluster rank word token_ids weight",
        "scores": "dataset method variant seed iteration acc nmi ari purity n_clusters "
        "accepted seconds ami",
    }
    assert {name: " ".join(built.table(f"{name}.parquet")) for name in columns} == columns
    scores = built.table("scores.parquet")
    assert scores["iteration"].tolist() == [0, 0, 1]
    assert (scores["purity"] > 0.9).all()


def test_row_order_cores_and_a_variant_beside_base_change_no_result(built, tiny_model, tmp_path):
    again = Workshop(tmp_path, tiny_model)
    order = np.random.default_rng(0).permutation(60)
    write_rows(tmp_path / "tiny.csv", [(tiny.TEXTS[i], tiny.LABELS[i]) for i in order])
    again.run("results/table3.csv", cores=1, variants={"once": {"kmeans": {"restarts": 1}}})
    scores = again.table("scores.parquet")
    assert scores["variant"].tolist() == ["base", "once", "base", "base", "once", "once"]
    assert scores["acc"][2:4].tolist() == scores["acc"][4:].tolist()
    tables = [(each.folder / "results/table3.csv").read_text() for each in (built, again)]
    assert tables[0] == tables[1]
    first, second = (each.table(f"{LAST}/clusters.parquet") for each in (built, again))
    pd.testing.assert_frame_equal(first, second.assign(id=order[second["id"] - 1] + 1))


@pytest.mark.slow
def test_a_run_that_keeps_only_its_targets_gives_the_same_table(built, tiny_model, tmp_path):
    lean = Workshop(tmp_path, tiny_model)
    targets = ["results/scores.parquet", "results/table3.csv", "results/table3.provenance.json"]
    lean.run(*targets, "--all-temp")
    files = [path.relative_to(tmp_path) for path in tmp_path.glob("results/**/*") if path.is_file()]
    assert sorted(str(path) for path in files if path.suffix != ".log") == targets
    assert (tmp_path / targets[1]).read_text() == (built.folder / targets[1]).read_text()


def test_clusters_are_made_without_the_truth(built):
    planned = built.run("-n", "--forceall", "--", f"results/{LAST}/clusters.parquet")
    assert "texts.parquet" in planned
    assert "truth.parquet" not in planned


@pytest.mark.parametrize(("method", "frozen"), [("GMM_CEIL", True), ("CDCC_CEIL", False)])
def test_a_filter_is_sent_the_neighbours_only_for_frozen_voters(built, method, frozen):
    target = f"results/runs/tiny/{method}/base/seed0/iter0/filtered.parquet"
    planned = built.run("-n", "--forceall", "--", target, methods=[method])
    (inputs,) = re.findall(r"rule filter:\n +input: (.*)", planned)
    assert ("/neighbours-10-" in inputs) == frozen


def test_the_estimator_gives_the_workflows_labels(built, tiny_model):
    model = CEIL(5, method="CDCC_CEIL", model=tiny_model, n_iterations=1).fit(tiny.TEXTS)
    clusters = built.table(f"{LAST}/clusters.parquet").sort_values("id")
    np.testing.assert_array_equal(model.labels_, clusters["cluster"])
    np.testing.assert_array_equal(model.confidence_, clusters["confidence"])


def test_an_unlabelled_dataset_with_no_k_runs_through_the_gate_as_in_the_estimator(
    tiny_model, tmp_path
):
    config = {"catalog": {"tiny": {"path": "tiny.csv"}}, "methods": ["GRAPH_CEIL"], "iterations": 2}
    workshop = Workshop(tmp_path, tiny_model, **config)
    workshop.run()
    model = CEIL(method="GRAPH_CEIL", model=tiny_model, n_iterations=2).fit(tiny.TEXTS)
    clusters = workshop.table("runs/tiny/GRAPH_CEIL/base/seed0/iter2/clusters.parquet")
    np.testing.assert_array_equal(model.labels_, clusters.sort_values("id")["cluster"])
    scores = workshop.table("scores.parquet")
    accepted = [entry["accepted"] for entry in model.history_]
    assert scores["accepted"].tolist() == [*accepted, False][:3]
    assert scores["acc"].isna().all()


@pytest.mark.slow
def test_the_next_iteration_may_ask_for_the_merged_count_as_in_the_estimator(tiny_model, tmp_path):
    settings = {"aggregate": {"method": "delta", "delta": -1, "next_k": "merged"}}
    workshop = Workshop(tmp_path, tiny_model, methods=["CDCC_CEIL"], **settings)
    workshop.run()
    assert workshop.table("scores.parquet")["n_clusters"].tolist() == [5, 2]
    model = CEIL(5, method="CDCC_CEIL", model=tiny_model, n_iterations=1, settings=settings)
    clusters = workshop.table(f"{LAST}/clusters.parquet").sort_values("id")
    np.testing.assert_array_equal(model.fit(tiny.TEXTS).labels_, clusters["cluster"])


@pytest.mark.slow
def test_frozen_voters_keep_the_same_texts_in_the_workflow_and_in_memory(tiny_model, tmp_path):
    variants = {"tuned": {"filter": {"frozen": False}}}
    workshop = Workshop(tmp_path, tiny_model, methods=["GMM_CEIL"], variants=variants)
    workshop.config["filter"] = {"neighbours": 4}
    workshop.config["catalog"]["tiny"]["k"] = 7  # Classes are split, so that voters disagree.
    workshop.run()
    frozen, tuned = (
        workshop.table(f"runs/tiny/GMM_CEIL/{name}/seed0/iter0/filtered.parquet")["kept"]
        for name in ("base", "tuned")
    )
    assert not frozen.equals(tuned)
    command = [sys.executable, ROOT / "benchmarks/grid.py", "grid.csv"]
    subprocess.run([*command, "--configfile", "config.yaml"], cwd=tmp_path, check=True)
    found = pd.read_csv(tmp_path / "grid.csv").query("iteration == 1").set_index("variant")
    assert found["kept"].to_dict() == {"base": frozen.sum(), "tuned": tuned.sum()}


@pytest.mark.slow
def test_the_grid_script_has_the_workflows_scores_and_skips_what_is_done(
    built, tmp_path, monkeypatch
):
    built.command()  # Writes the config.
    command = [sys.executable, ROOT / "benchmarks/grid.py", tmp_path / "grid.csv"]
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"))
    for more in (["--rows", "KMEANS"], []):
        subprocess.run(
            [*command, "--configfile", "config.yaml", *more], cwd=built.folder, check=True
        )
    found, expected = pd.read_csv(tmp_path / "grid.csv"), built.table("scores.parquet")
    expected = expected.sort_values(["method", "iteration"])
    assert found["method"].tolist() == expected["method"].tolist()
    np.testing.assert_allclose(found[["acc", "nmi"]], 100 * expected[["acc", "nmi"]], atol=0.01)


@pytest.mark.slow
def test_shared_work_gives_the_scores_of_rows_that_run_alone(tiny_model, tmp_path):
    methods = ["STCC", "HAC_SD", "HAC_SD_IC", "CDCC", "CDCC_CEIL", "GMM_CEIL"]
    workshop = Workshop(tmp_path, tiny_model, methods=methods)
    jobs = workshop.pending()
    assert [jobs[rule] for rule in ("word_vectors", "frozen_vectors", "cluster")] == [1, 2, 4]
    workshop.run()
    command = [sys.executable, ROOT / "benchmarks/grid.py", "grid.csv"]
    subprocess.run([*command, "--configfile", "config.yaml"], cwd=tmp_path, check=True)
    found, expected = pd.read_csv(tmp_path / "grid.csv"), workshop.table("scores.parquet")
    expected = expected.sort_values(["method", "iteration"])
    assert found["method"].tolist() == expected["method"].tolist()
    np.testing.assert_allclose(found[["acc", "nmi"]], 100 * expected[["acc", "nmi"]], atol=0.01)


@pytest.mark.slow
def test_a_run_over_many_datasets_keeps_only_the_weights_to_go_on_from(tiny_model, tmp_path):
    entry = {"path": "tiny.csv", "text": "text", "label": "label", "k": 5}
    config = {"catalog": dict.fromkeys("abc", entry), "datasets": list("abc"), "iterations": 3}
    workshop = Workshop(tmp_path, tiny_model, methods=["CDCC_CEIL"], **config)
    workshop.run()
    assert not list(tmp_path.glob("results/encoded/*/*"))
    run = tmp_path / "results/runs/a/CDCC_CEIL/base/seed0"
    large = [*run.glob("*/*.safetensors"), *run.glob("*/vectors.*"), *run.glob("*/embeddings.*")]
    assert sorted(str(path.relative_to(run)) for path in large) == [
        "iter0/cluster.safetensors",
        "iter2/classify.safetensors",
        "iter3/cluster.safetensors",
    ]
    assert workshop.pending() == {}
    # The last iteration's vectors are made again, and no earlier iteration's.
    jobs = workshop.pending(iterations=4)
    assert [jobs[rule] for rule in ("encode", "cluster", "classify", "evaluate")] == [3, 6, 3, 3]


def test_a_second_run_does_nothing(built):
    assert "Nothing to be done" in built.run()


ONE_ITERATION = dict.fromkeys(
    ["filter", "aggregate", "verbalize", "classify", "cluster", "evaluate"], 1
)
FROM_VERBALIZE = dict.fromkeys(list(ONE_ITERATION)[2:], 1)


@pytest.mark.parametrize(
    ("overrides", "jobs"),
    [
        ({"iterations": 2}, ONE_ITERATION | TABLES),
        ({"seeds": [0, 1]}, ONE_ITERATION | {"cluster": 3, "evaluate": 3} | TABLES),
        ({"verbalize": {"n_words": 2}}, FROM_VERBALIZE | TABLES),
        ({"variants": {"few": {"verbalize": {"n_words": 2}}}}, FROM_VERBALIZE | TABLES),
        ({"kmeans": {"restarts": 2}}, {"cluster": 1, "evaluate": 1} | TABLES),
        ({"gmm": {"restarts": 2}}, RECORD),
        ({"filter": {"beta": 0.1}}, RECORD),
        ({"methods": ["KMEANS", "CDCC_CEIL", "BOW"]}, {"baseline": 1, "evaluate": 1} | TABLES),
        (
            {"catalog": {"tiny": {"path": "tiny.csv", "text": "text", "label": "LABEL", "k": 5}}},
            {"read_truth": 1, "evaluate": 3} | TABLES,
        ),
    ],
)
def test_a_changed_config_reruns_only_what_depends_on_it(built, overrides, jobs):
    assert built.pending(**overrides) == jobs


@pytest.mark.parametrize(
    ("file", "addition", "jobs"),
    [
        ("src/ceil/train/verbalize.py", "EDITED = True", FROM_VERBALIZE | TABLES),
        ("src/ceil/train/verbalize.py", "# A comment.", {}),
        ("workflow/scripts/cluster.py", "# A comment.", {}),
        ("src/ceil/cluster/gmm.py", "EDITED = True", {}),
        ("src/ceil/cluster/graph/partition.py", "EDITED = True", {}),
        (
            "src/ceil/train/cdcc.py",
            "EDITED = True",
            ONE_ITERATION | {"cluster": 2, "evaluate": 2} | TABLES,
        ),
    ],
)
def test_changed_code_reruns_only_what_depends_on_it(
    built, tmp_path, monkeypatch, file, addition, jobs
):
    copy_checkout(tmp_path, "src")
    with (tmp_path / file).open("a") as source:
        print(addition, file=source)
    monkeypatch.setattr(built, "root", tmp_path)
    assert built.pending() == jobs


@pytest.mark.parametrize(
    ("gpus", "expected"),
    [(0, []), (1, ["classify", "cluster", "cluster", "encode"])],
)
def test_only_jobs_that_run_the_encoder_ask_for_a_gpu(built, gpus, expected):
    jobs = re.findall(
        r"rule (\w+):\n(?: .*\n)*? +resources: (.*)", built.run("-n", "-F", gpus=gpus)
    )
    assert len(jobs) > 13
    assert sorted(rule for rule, resources in jobs if ", gpu=" in resources) == expected


def test_a_bad_config_fails_before_any_job(tiny_model, tmp_path):
    output = Workshop(tmp_path, tiny_model).run("--config", "methods=[GMN]", succeeds=False)
    assert "methods: unknown method 'GMN'. Did you mean 'GMM'?" in output
    assert not (tmp_path / "results").exists()
