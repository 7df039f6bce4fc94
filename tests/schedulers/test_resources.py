"""What jobs ask a cluster for, by a dry run."""

import logging
import os
import re
from types import SimpleNamespace

import pytest
from snakemake_executor_plugin_slurm.partitions import get_best_partition, read_partition_file
from workshop import ROOT, Workshop

DOCS = (ROOT / "docs/workflow.md").read_text("utf-8")
SOURCE = "".join(path.read_text("utf-8") for path in (ROOT / "workflow/rules").glob("*.smk"))
RULES = dict(re.findall(r"(?m)^(?:rule|checkpoint) (\w+):\n((?: .*\n)+)", SOURCE))


@pytest.fixture(scope="module")
def jobs(tiny_model, tmp_path_factory):
    """Each job's dataset, rule and resources. The texts take 1 MB in `one` and 3 MB in `three`."""
    entry = {"path": "tiny.csv", "text": "text", "k": 5}
    workshop = Workshop(
        tmp_path_factory.mktemp("asking"),
        tiny_model,
        catalog={"one": entry, "three": entry},
        datasets=["one", "three"],
        gpus=1,
    )
    for name, megabytes in (("one", 1), ("three", 3)):
        (texts := workshop.folder / f"results/data/{name}/texts.parquet").parent.mkdir(parents=True)
        texts.touch()
        os.truncate(texts, megabytes << 20)
    found = re.findall(
        r"rule (\w+):\n(?: .*\n)*? +wildcards: dataset=(\w+).*\n(?: .*\n)*? +resources: (.*)",
        workshop.run("-n"),
    )
    return [
        (dataset, rule, {key: int(n) for key, n in re.findall(r"(\w+)=(\d+)(?:,|$)", asked)})
        for rule, dataset, asked in found
    ]


def test_disk_follows_the_texts(jobs):
    disks = {dataset: asked["disk_mb"] for dataset, rule, asked in jobs if rule == "encode"}
    assert disks == {"one": 4000 + 2 + 2000, "three": 4000 + 6 + 6000}


def test_every_rule_with_encodings_asks_for_room():
    with_encodings = {name for name, body in RULES.items() if re.search("encoded=|gpu=", body)}
    assert with_encodings == {name for name, body in RULES.items() if "disk_mb=disk," in body}


def test_the_docs_name_every_rule_that_asks_for_a_gpu():
    named = re.findall(r"`(\w+)`", re.search(r"(?m)^\| `gpu` \|(.*)", DOCS)[1])
    assert set(named) == {name for name, body in RULES.items() if " gpu=" in body}


def test_the_docs_partitions_take_jobs_by_whether_they_ask_for_a_gpu(jobs, tmp_path):
    (file := tmp_path / "partitions.yaml").write_text(
        re.search(r"yaml\n(partitions:[^`]+)", DOCS)[1]
    )
    partitions, chosen = read_partition_file(file), set()
    for _, rule, asked in jobs:
        job = SimpleNamespace(name=rule, resources=asked, threads=1)
        chosen.add(("gpu" in asked, get_best_partition(partitions, job, logging.getLogger())))
    assert chosen == {(True, "gpu"), (False, "short")}
