"""profiles/kubernetes, with the real executor and storage plugins and a stand-in for the API."""

import runpy
import shutil
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from workshop import ROOT, Workshop, copy_checkout

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("rsync"), reason="The storage plugin needs rsync."),
]
TINY = {"path": "tiny.csv", "text": "text", "label": "label", "k": 5}
CONFIG = {
    "catalog": {"tiny": TINY, "streamed": TINY | {"streamed": True}},
    "datasets": ["tiny", "streamed"],
    "methods": ["GMM_CEIL"],
    "scale": {"sample": 40},
}


@pytest.fixture
def pods(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    with runpy.run_path(Path(__file__).with_name("pods.py"))["Pods"](tmp_path / "pods") as server:
        server.write_config(tmp_path / "kubeconfig")
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def in_pods(checkout, model):
    copy_checkout(checkout)
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=checkout, check=True)
    (checkout / "src").symlink_to(ROOT / "src")
    remote = Workshop(checkout, model, **CONFIG)
    remote.root = checkout
    return partial(
        remote.run,
        *("--profile", "profiles/kubernetes", "--default-storage-prefix", checkout),
        *("--seconds-between-status-checks", "1"),
    )


def test_a_failed_pod_ends_the_run_and_the_next_run_goes_on(pods, tiny_model, tmp_path):
    """The docs state this limit of the plugin's."""
    pods.crashes, target = 1, "results/data/tiny/texts.parquet"
    run = in_pods(checkout := tmp_path / "shared", tiny_model)
    run(target, succeeds=False)
    assert len(pods.jobs) == 1
    run(target)
    assert (checkout / target).is_file()
    containers = [job["spec"]["template"]["spec"]["containers"][0] for job in pods.jobs.values()]
    assert {each["resources"]["requests"]["ephemeral-storage"] for each in containers} == {"1000M"}


def test_pods_that_share_only_the_volume_make_the_local_table(pods, tiny_model, tmp_path):
    (tmp_path / "local").mkdir()
    Workshop(tmp_path / "local", tiny_model, **CONFIG).run()

    in_pods(checkout := tmp_path / "shared", tiny_model)("--retries", "0")
    tables = [
        pd.read_csv(folder / "results/table3.csv") for folder in (tmp_path / "local", checkout)
    ]
    pd.testing.assert_frame_equal(*tables)

    specs = [job["spec"]["template"]["spec"] for job in pods.jobs.values()]
    with_gpu = set()
    for spec in specs:
        (container,) = spec["containers"]
        assert container["image"] == "ceil:latest"
        assert {"name": "ceil", "mountPath": "/shared"} in container["volumeMounts"]
        asked, limits = (container["resources"][key] for key in ("requests", "limits"))
        assert asked.get("nvidia.com/gpu") == limits.get("nvidia.com/gpu")
        if "nvidia.com/gpu" in asked:
            with_gpu |= set(
                container["args"][1].split("--allowed-rules ")[1].split(" --")[0].split()
            )
    # An encoding shares its pod with what is drawn from it, and a run is one pod.
    assert {rule.strip("'") for rule in with_gpu} == {
        *("encode", "frozen_vectors", "frozen_neighbours", "fit_group", "assign_shard"),
        *("embed", "cluster", "filter", "aggregate", "verbalize", "classify", "evaluate"),
    }
