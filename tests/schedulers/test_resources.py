"""What jobs ask a cluster for, by a dry run."""

import logging
import re
from collections import Counter
from types import SimpleNamespace

import pytest
from snakemake_executor_plugin_slurm.partitions import get_best_partition, read_partition_file
from workshop import ROOT, Workshop

DOCS = (ROOT / "docs/workflow.md").read_text("utf-8")
SOURCE = "".join(path.read_text("utf-8") for path in (ROOT / "workflow/rules").glob("*.smk"))
RULES = dict(re.findall(r"(?m)^(?:rule|checkpoint) (\w+):\n((?: .*\n)+)", SOURCE))


@pytest.fixture(scope="module")
def planned(tiny_model, tmp_path_factory):
    """A dry run of the SLURM profile, for 1,000 texts in `one` and 3,000 in `three`."""
    folder, sizes = tmp_path_factory.mktemp("asking"), {"one": 1000, "three": 3000}
    for name, count in sizes.items():
        (folder / f"{name}.csv").write_text(("x" * 49 + "\n") * count)
    workshop = Workshop(
        folder,
        tiny_model,
        catalog={name: {"path": f"{name}.csv", "k": 5} for name in sizes},
        datasets=list(sizes),
        methods=["BOW", "KMEANS", "CDCC_CEIL"],
        seeds=[0, 1],
    )
    return workshop.run("-n", "--profile", ROOT / "profiles/slurm")


@pytest.fixture(scope="module")
def jobs(planned):
    """Each step's dataset, rule and resources."""
    found = re.findall(
        r"rule (\w+):\n(?: .*\n)*? +wildcards: dataset=(\w+).*\n(?: .*\n)*? +resources: (.*)",
        planned,
    )
    return [
        (dataset, rule, {key: int(n) for key, n in re.findall(r"(\w+)=(\d+)(?:,|$)", asked)})
        for rule, dataset, asked in found
    ]


def test_a_dry_run_shows_what_every_job_asks_for(planned, jobs):
    assert "TBD" not in planned
    assert all(asked["mem_mb"] and asked["runtime"] for _, _, asked in jobs)
    with_gpu = {rule for _, rule, asked in jobs if "gpu" in asked}
    assert with_gpu == {"encode", "cluster", "classify"}


def test_a_run_is_one_job_and_the_short_rows_go_in_a_pack(planned):
    groups = Counter(re.findall(r"Group job (\w+)", planned))
    assert groups == {"read": 1, "encode": 2, "run": 4, "light": 1}


def test_disk_follows_the_texts(jobs):
    disks = {dataset: asked["disk_mb"] for dataset, rule, asked in jobs if rule == "encode"}
    assert disks == {"one": 4110, "three": 4330}


def test_every_rule_with_encodings_asks_for_room():
    with_encodings = {name for name, body in RULES.items() if re.search("encoded=|gpu=", body)}
    assert with_encodings == {name for name, body in RULES.items() if "disk_mb=disk," in body}


def test_the_docs_partitions_take_jobs_by_whether_they_ask_for_a_gpu(jobs, tmp_path):
    (file := tmp_path / "partitions.yaml").write_text(
        re.search(r"yaml\n(partitions:[^`]+)", DOCS)[1]
    )
    partitions, chosen = read_partition_file(file), set()
    for _, rule, asked in jobs:
        job = SimpleNamespace(name=rule, resources=asked, threads=1)
        chosen.add(("gpu" in asked, get_best_partition(partitions, job, logging.getLogger())))
    assert chosen == {(True, "gpu"), (False, "short")}
