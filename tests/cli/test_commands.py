import gzip
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import tiny
import yaml
from command import ceil
from workshop import ROOT, write_rows

from ceil import CEIL, CeilError
from ceil.base.runtime import track
from ceil.cli import terminal
from ceil.cli.results import Results
from ceil.encoding import embed

ROWS = list(zip(tiny.TEXTS, tiny.LABELS, strict=True))


@pytest.fixture
def cluster(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("in.csv", ROWS)

    def run(*more, file="in.csv", k=3, out="out", **keywords):
        options = "-k", k, "--out", out, "--model", tiny_model, "--threads", 1
        return ceil("cluster", file, *options, *more, **keywords)

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_cluster_writes_every_file_and_says_what_it_did(cluster, tmp_path):
    write_rows("in.csv", [("", "none"), *ROWS, *ROWS[20:25]])
    result = cluster()
    rows = pd.read_parquet("out/assignments.parquet")
    assert list(rows) == [
        *("text", "label", "cluster", "cluster_name", "confidence", "outlier"),
        *("theme", "theme_name", "subcluster", "subcluster_name"),
        *("second_cluster", "second_cluster_name"),
    ]
    assert rows["text"][1:61].tolist() == tiny.TEXTS
    assert rows.groupby("label")["cluster"].unique()[["none", "delivery"]].map(list).tolist() == [
        [-1],
        [0],
    ]
    assert pd.read_csv("out/assignments.csv")["cluster"].tolist() == rows["cluster"].tolist()
    clusters = pd.read_csv("out/clusters.csv")
    assert list(clusters)[:5] == ["cluster", "name", "size", "keywords", "typical_1"]
    assert clusters["size"].tolist() == [25, 20, 20]
    assert clusters["typical_1"][0] in tiny.TEXTS[20:40]
    assert clusters["name"][0] in result.stdout
    assert "report.html" in result.stdout
    assert (tmp_path / "out/report.html").stat().st_size
    assert result.stderr.splitlines() == [
        "Taking the texts from the column 'text'. --text chooses another.",
        "Warning: 1 row has no text (cluster -1).",
    ]


def test_every_form_of_a_file_gives_the_same_clusters(cluster, tmp_path):
    frame = pd.DataFrame(ROWS, columns=["text", "label"])
    frame.to_excel("in.xlsx", index=False)
    frame.to_parquet("in.parquet")
    frame.to_json("in.jsonl", orient="records", lines=True)
    frame.to_csv("in.txt", sep="\t", index=False, encoding="utf-16")
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress((tmp_path / "in.csv").read_bytes()))
    found = set()
    for file in ("in.csv", "in.xlsx", "in.parquet", "in.jsonl", "in.txt", "in.csv.gz", "-"):
        cluster(file=file, stdin="\n".join(tiny.TEXTS))
        found.add(tuple(pd.read_parquet("out/assignments.parquet")["confidence"]))
    assert len(found) == 1


def test_users_text_and_columns_stay_as_they_were(cluster):
    hostile = ["=1+1", "<script>alert(1)</script>", "{x} [MASK] [X]", "NA", "007"]
    write_rows("in.csv", [(text, "007") for text in hostile + tiny.TEXTS], ["text", "cluster"])
    cluster("--format", "xlsx")
    rows = pd.read_parquet("out/assignments.parquet")
    assert (rows["text"][:5].tolist(), set(rows["cluster_input"])) == (hostile, {"007"})
    cell = openpyxl.load_workbook("out/assignments.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_results_are_read_back_though_the_text_column_was_renamed(cluster, tmp_path):
    write_rows("in.csv", [(" ", "none"), *ROWS], ["cluster", "label"])
    cluster("--method", "kmeans")
    results, rows = (
        Results.read(tmp_path / "out", None, None),
        pd.read_parquet("out/assignments.parquet"),
    )
    assert results.texts == [None, *tiny.TEXTS]
    assert rows["cluster"].tolist() == [-1, *CEIL.load("out/model").predict(tiny.TEXTS)]


def test_changed_or_damaged_results_are_refused(cluster, tmp_path):
    cluster("--method", "kmeans")
    read_results = partial(Results.read, encoder=None, device=None)
    pd.read_parquet("out/assignments.parquet")[1:].to_parquet("out/assignments.parquet")
    with pytest.raises(CeilError, match="has been changed"):
        read_results(tmp_path / "out")
    unversioned = json.loads((tmp_path / "out/run.json").read_text())
    del unversioned["format"]
    for run, message in [
        ('{"format": 99}', "Upgrade"),
        ('{"format": 1}', "damaged"),
        (json.dumps(unversioned), "damaged"),
        ("", "damaged"),
    ]:
        (tmp_path / "out/run.json").write_text(run)
        with pytest.raises(CeilError, match=message):
            read_results(tmp_path / "out")
    with pytest.raises(CeilError, match="holds no run"):
        read_results(tmp_path)


def test_a_second_run_encodes_nothing_and_another_k_only_candidates_for_names(cluster, monkeypatch):
    cluster()
    calls, run = [], embed.run_layers
    monkeypatch.setattr(embed, "run_layers", lambda *a, **k: calls.append(a[0]) or run(*a, **k))
    cluster()
    assert not calls
    assert "in 4 clusters" in cluster(k=4).stdout
    assert not any(set(tiny.TEXTS) <= set(texts) for texts in calls)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", "body"], "has no column 'body'. Choose from its columns: 'text' and 'label'"),
        (["-k", 61], "61 clusters need at least 61 distinct texts, but there are only 60"),
        (["--method", "dec"], "unknown method 'DEC'"),
        (["--model", "./no/such/model"], "Cannot load the model './no/such/model'"),
    ],
)
def test_an_expected_error_is_one_message_and_writes_nothing(cluster, tmp_path, arguments, message):
    last = cluster(*arguments, status=1).stderr.splitlines()[-1]
    assert last.startswith("Error: ")
    assert message in last
    assert not (tmp_path / "out").exists()


def test_an_interrupted_run_leaves_earlier_results_whole(cluster, tmp_path, monkeypatch):
    cluster()
    (tmp_path / "out/mine.txt").write_text("mine")
    before = contents(tmp_path / "out")

    def interrupt(*arguments, **keywords):
        raise KeyboardInterrupt

    monkeypatch.setattr("ceil.report.Report.save", interrupt)
    assert "Stopped" in cluster(k=4, status=130).stderr
    assert contents(tmp_path / "out") == before


def test_predict_keeps_the_ids_and_flags_non_answers(cluster):
    cluster()
    write_rows("new.csv", [*ROWS[::-1], ("my invoice refund charge is lost", ""), ("n/a", "")])
    assert "1 row with no answer" in ceil("predict", "out/model", "new.csv", "--out", "new").stdout
    old, new = (pd.read_parquet(f"{folder}/assignments.parquet") for folder in ("out", "new"))
    assert new["cluster"][:61].tolist() == [*old["cluster"][::-1], old["cluster"][0]]
    assert new["outlier"].tolist() == [False] * 61 + [True]
    assert (
        "Did you mean out/model" in ceil("predict", "out", "new.csv", "--out", "x", status=1).stderr
    )


@pytest.mark.parametrize("names", [["cluster_input"], ["cluster_input", "cluster", "confidence"]])
def test_the_input_comes_back_under_its_own_names(cluster, tmp_path, names):
    write_rows("in.csv", [(text, *names) for text in tiny.TEXTS], ["text", *names])
    cluster("--method", "kmeans", "--text", "text")
    table = Results.read(tmp_path / "out", None, None).source.table
    assert table.to_pylist()[0] == {"text": tiny.TEXTS[0]} | {name: name for name in names}


def test_predictions_never_replace_a_fitted_model(cluster, tmp_path):
    cluster("--method", "kmeans")
    cluster("--method", "kmeans", out="other")
    before = contents(tmp_path / "other")
    refusal = ceil("predict", "out/model", "in.csv", "--out", "other", status=1).stderr
    assert "results of `ceil cluster`" in refusal
    assert contents(tmp_path / "other") == before


def test_a_tilde_means_the_home_folder_everywhere(cluster, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "encoder").symlink_to(tiny_model)
    cluster("--method", "kmeans", "--model=~/encoder", out="~/home")
    assert CEIL.load("~/home/model", model="~/encoder").predict(["my parcel"]).shape == (1,)
    assert "is an input" in cluster(file="~/home/assignments.csv", out="home", status=1).stderr
    ceil("predict", "~/home/model", "~/in.csv", "--out=~/new")
    ceil("suggest", "~/home", "--out=~/pairs.csv")
    ceil("init", "~/own")
    assert "ACC" in ceil("evaluate", "~/new", "--labels", "label").stdout
    made = {path.name for path in tmp_path.iterdir()}
    assert made == {"in.csv", "encoder", "home", "new", "own", "pairs.csv"}


def test_a_name_may_start_with_a_tilde(cluster, tmp_path):
    write_rows("~export.csv", ROWS)
    cluster("--method", "kmeans", file="~export.csv", out="~groups")
    assert (tmp_path / "~groups/report.html").is_file()


def test_the_seed_and_int8_reach_the_model(cluster):
    def fitted(*options):
        cluster("--method", "kmeans", *options, k=12)
        return CEIL.load("out/model")

    first, again, other = fitted(), fitted("--seed", 0), fitted("--seed", 1)
    assert first.labels_.tolist() == again.labels_.tolist() != other.labels_.tolist()
    change = abs(fitted("--int8").transform(tiny.TEXTS) - first.transform(tiny.TEXTS)).max()
    assert 1e-5 < change < 0.1


def test_evaluate_reads_labels_as_cluster_does_and_warns_of_those_that_steered(cluster):
    write_rows("scored.csv", zip(["A", "a", "b"], "001", strict=True), ["truth", "cluster"])
    assert "ACC    100.0" in ceil("evaluate", "scored.csv", "--labels", "truth").stdout
    cluster("--method", "kmeans")
    assert "steered" not in ceil("evaluate", "out", "--labels", "label").stderr
    cluster("--method", "kmeans", "--labels", "label")
    assert "steered" in ceil("evaluate", "out", "--labels", "label").stderr


def test_evaluate_scores_the_rows_that_have_both(tmp_path):
    rows = [*zip("aaaabb", "001120", strict=True), ("", "1"), ("a", "-1")]
    write_rows(tmp_path / "in.csv", rows, ["truth", "cluster"])
    result = ceil("evaluate", tmp_path / "in.csv", "--labels", "truth")
    assert {"ACC     50.0", "Purity  83.3"} <= set(result.stdout.splitlines())
    assert "Left out 2 rows" in result.stderr
    assert (
        "both name" in ceil("evaluate", tmp_path / "in.csv", "--labels", "Cluster", status=1).stderr
    )


def test_evaluate_holds_a_text_that_was_taken_for_no_answer_against_the_run(tmp_path):
    rows = zip("aabbb", [0, 0, 1, -1, -1], [False, False, False, True, False], strict=True)
    write_rows(tmp_path / "in.csv", rows, ["truth", "cluster", "outlier"])
    assert "ACC     75.0" in ceil("evaluate", tmp_path / "in.csv", "--labels", "truth").stdout


def test_a_cache_that_cannot_be_written_is_only_a_warning(cluster, monkeypatch):
    monkeypatch.setenv("CEIL_CACHE", "in.csv/cache")
    assert "nothing is cached" in cluster().stderr


def test_a_new_process_with_another_hash_seed_gives_the_same_files(cluster, tiny_model, tmp_path):
    found = []
    for seed in "12":
        options = ["-k", "7", "--out", seed, "--model", tiny_model, "--no-cache"]
        command = [sys.executable, "-m", "ceil", "cluster", "in.csv", *options]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        found.append(
            [
                (tmp_path / seed / name).read_text("utf-8")
                for name in ("assignments.csv", "clusters.csv")
            ]
        )
    assert found[0] == found[1]


def test_help_imports_nothing_heavy():
    code = (
        "import ceil.cli, sys; ceil.cli.app(['cluster', '--help'], standalone_mode=False);"
        "print(*sys.modules)"
    )
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"--group-by", "typer"} <= set(words)
    assert {"numpy", "torch", "sklearn", "pyarrow", "snakemake"}.isdisjoint(words)


def test_version_names_the_release():
    cited = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"]
    assert ceil("--version").stdout == f"ceil {cited}\n"


def test_progress_shows_the_time_left_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with terminal.talking():
        assert list(track([1, 2], "Encoding")) == [1, 2]
    output = capsys.readouterr()
    assert ("Encoding" in output.err, "left" in output.err, output.out) == (True, True, "")


def test_init_writes_a_config_that_run_accepts_and_never_overwrites(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    assert "ceil init" in ceil("run", status=1).stderr
    ceil("init", ".")
    assert "already there" in ceil("init", ".", status=1).stderr
    ceil("run", "results/table3.csv", "--dry-run", "--cores", 1)
    assert "runs/example/GRAPH_CEIL/base/seed0/iter2/clusters.parquet" in capfd.readouterr().out


def test_the_default_path_imports_nothing_heavy_and_keeps_no_token_states(cluster, tiny_model):
    code = (
        "import sys; from ceil.cli import app;"
        f"app(['cluster', 'in.csv', '--out=out', '--model={tiny_model}'], standalone_mode=False);"
        "open('new.txt', 'w').write('my parcel is here');"
        "app(['predict', 'out/model', 'new.txt', '--out=new'], standalone_mode=False);"
        "print(*sys.modules)"
    )
    environment = os.environ | {"CEIL_CACHE": "own"}
    words = subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=environment
    ).split()
    assert "onnxruntime" in words
    assert {"torch", "transformers", "snakemake", "matplotlib"}.isdisjoint(words)
    assert {path.name for path in Path("own").glob("*/[!.]*")} == {"vectors.safetensors"}


def test_a_named_encoding_overrides_the_guess(cluster):
    Path("in.csv").write_text("text\n" + "\n".join(["Ð¡ my parcel", *tiny.TEXTS]), "cp1252")
    cluster("--encoding", "cp1252")
    assert pd.read_parquet("out/assignments.parquet")["text"][0] == "Ð¡ my parcel"
