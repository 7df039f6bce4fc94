"""Killed runs, full disks, damaged files and shared caches: the right result, or a clear error."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import pytest
import tiny
from workshop import Workshop, write_rows

pytestmark = pytest.mark.slow
KILLS = 20
LAST = "runs/tiny/CDCC_CEIL/base/seed0/iter1/clusters.parquet"

#: Runs `ceil` once for each line of arguments, each time in a fork, and prints the fork's id and
#: then its status. Imports would otherwise take most of the time, and most of the kills.
FORKING = """
import os, sys, warnings
import ceil.cli.cluster, ceil.train.encoder, ceil.train.classify
from transformers import BertForMaskedLM, PreTrainedTokenizerFast
warnings.simplefilter("ignore")
for line in sys.stdin:
    if not (child := os.fork()):
        os.dup2(2, 1)
        ceil.cli.app(line.split("\\t")[:-1])
    print(child, flush=True)
    print(os.waitpid(child, 0)[1], flush=True)
"""


def cluster_arguments(model, out, *more):
    return ["cluster", "in.csv", "-k", "3", "--threads", "1", "--model", model, "--out", out, *more]


def results(folder):
    """Each file's bytes, but only the presence of those that hold timings or their checksums."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    timed = {"report.html", "model.json", ".ceil-results.json"}
    return {str(p.relative_to(folder)): p.name in timed or p.read_bytes() for p in files}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CEIL_CACHE", str(tmp_path / "cache"))
    write_rows("in.csv", zip(tiny.TEXTS, tiny.LABELS, strict=True))
    return tmp_path


@pytest.fixture
def cluster(folder, tiny_model):
    """Runs `ceil cluster`, kills it after `seconds` if given, and returns its status."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    with (
        (folder / "said.txt").open("a") as said,
        subprocess.Popen(
            [sys.executable, "-c", FORKING], env=os.environ | threads, stderr=said, **pipes
        ) as server,
    ):

        def run(out, *more, seconds=None):
            print(
                *cluster_arguments(tiny_model, out, *more),
                "",
                sep="\t",
                file=server.stdin,
                flush=True,
            )
            child, started = int(server.stdout.readline()), time.monotonic()
            if seconds is not None:
                time.sleep(seconds)
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
            status = int(server.stdout.readline())
            run.seconds = time.monotonic() - started
            return status

        yield run


def test_ceil_cluster_killed_at_any_moment_reruns_to_the_same_result(cluster, folder):
    assert cluster("calm") == 0
    length, moments, kills = cluster.seconds, random.Random(0), 0
    for _ in range(5 * KILLS):
        shutil.rmtree("cache")
        if kills % 2:  # Over another run's results.
            assert cluster("out", "--method", "KMEANS", "-k", "2", "--no-cache") == 0
        kills += cluster("out", seconds=moments.uniform(0, length)) == signal.SIGKILL
        assert cluster("out") == 0
        assert results(folder / "out") == results(folder / "calm")
        assert not [path for path in (folder / "cache").glob(".*") if path.is_dir()]
        if kills == KILLS:
            break
    assert kills == KILLS


def test_runs_that_share_a_cache_too_small_for_both_get_their_own_results(
    cluster, folder, tiny_model
):
    methods = ["GRAPH_CEIL", "GRAPH_CEIL", "GMM_CEIL"]
    runs = [
        subprocess.Popen(
            [
                sys.executable,
                "-m",
                "ceil",
                *cluster_arguments(tiny_model, f"out{n}", "--method", method),
            ],
            env=os.environ | {"CEIL_CACHE_GB": "0.00005"},
        )
        for n, method in enumerate(methods)
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    entries = list((folder / "cache").iterdir())  # The candidates for names make small ones.
    assert all(entry.name.startswith("encoded-") for entry in entries)
    size = sum(file.stat().st_size for entry in entries for file in entry.iterdir())
    assert len(entries) == 1 or 0 < size <= 50_000
    for n, method in enumerate(methods):
        shutil.rmtree("cache")
        assert cluster("calm", "--method", method) == 0
        assert results(folder / f"out{n}") == results(folder / "calm")


@pytest.mark.parametrize("full", ["cache", "out"])
def test_a_full_disk_is_a_clear_error_and_spares_earlier_results(cluster, folder, full):
    assert cluster("calm") == 0
    shutil.rmtree("cache")
    (folder / full).mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", full]).returncode:
        pytest.skip("Mounting a small disk needs root.")
    try:
        assert cluster("out", "-k", "2", "--no-cache") == 0
        before, outcomes = results(folder / "out"), []
        ballast = folder / full / "ballast"
        for free in range(0, 400_000, 20_000):
            ballast.write_bytes(b"")
            ballast.write_bytes(bytes(shutil.disk_usage(full).free - free))
            (folder / "said.txt").write_text("")
            outcomes.append(cluster("out"))
            ballast.unlink()
            if not outcomes[-1]:
                break
            said = (folder / "said.txt").read_text()
            assert "Traceback" not in said
            assert any(cause in said for cause in ("No space left", "Make room"))
            assert results(folder / "out") == before
        # Vectors that the cache cannot take only cost the next run time.
        assert outcomes == [0] if full == "cache" else len(outcomes) > 2
        assert results(folder / "out") == results(folder / "calm")
    finally:
        subprocess.run(["umount", full], check=True)


@pytest.fixture(scope="module")
def calm(tiny_model, tmp_path_factory):
    workshop = Workshop(tmp_path_factory.mktemp("calm"), tiny_model, seeds=[0, 1, 2])
    workshop.run()
    return workshop


def assert_same_results(workshop, calm):
    tables = [(each.folder / "results/table3.csv").read_text() for each in (workshop, calm)]
    assert tables[0] == tables[1]
    pd.testing.assert_frame_equal(workshop.table(LAST), calm.table(LAST))


def test_the_workflow_killed_at_any_moment_reruns_to_the_same_result(calm, tiny_model, tmp_path):
    workshop, moments, kills = Workshop(tmp_path, tiny_model, seeds=[0, 1, 2]), random.Random(0), 0
    while kills < KILLS:
        with subprocess.Popen(
            workshop.command(),
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as run:
            # Some finished jobs and part of a second: a moment on a machine of any speed.
            jobs, said = moments.randint(1, 5), []
            for line in run.stderr:
                said.append(line)
                if not (jobs := jobs - line.startswith("Finished job")):
                    time.sleep(moments.uniform(0, 0.7))
                    break
            if not jobs and run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
        if run.returncode == -signal.SIGKILL:
            kills += 1
            workshop.run("--unlock")
            continue
        assert run.returncode == 0, "".join(said)
        assert re.search("Finished job|Nothing to be done", "".join(said))
        assert_same_results(workshop, calm)
        shutil.rmtree(tmp_path / "results")
    workshop.run()
    assert_same_results(workshop, calm)


def cut(content):
    return content[:-20]


def flip(content):
    place = 2000  # Among the vectors, which come before the record.
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


@pytest.fixture
def copy(calm, tiny_model, tmp_path):
    shutil.copytree(calm.folder, tmp_path, dirs_exist_ok=True)
    return Workshop(tmp_path, tiny_model, seeds=[0, 1, 2])


FIRST = "results/runs/tiny/CDCC_CEIL/base/seed0/iter0"


@pytest.mark.parametrize("name", ["classify.safetensors", "filtered.parquet"])
def test_a_cut_off_file_is_made_again_as_it_was(calm, copy, name):
    file = copy.folder / FIRST / name
    file.write_bytes(cut(file.read_bytes()))
    assert sum(copy.pending().values()) == 1
    copy.run()
    assert copy.pending() == {}
    assert_same_results(copy, calm)


def test_a_damaged_table_is_named_and_deleting_it_mends_the_run(calm, copy):
    file, later = copy.folder / FIRST / "vectors.parquet", f"{FIRST}/filtered.parquet"
    file.write_bytes(flip(file.read_bytes()))
    (copy.folder / later).unlink()
    said = copy.run(later, succeeds=False)
    assert "vectors.parquet is damaged" in said
    assert "Delete it and run again" in said
    file.unlink()
    copy.run("results/table3.csv", later)
    assert_same_results(copy, calm)
