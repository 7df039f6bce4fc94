"""Sharing local GPUs. The devices are only names here: nothing runs on them."""

import os
import subprocess
import sys

import pytest
from workshop import Workshop

from ceil.experiments.hardware import SHARED

JOB = """
import os, sys
from ceil.experiments.hardware import own_gpu
print("waiting", flush=True)
with own_gpu():
    print(os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
    sys.stdin.read()
"""


def test_jobs_spread_over_the_gpus_and_wait_for_a_free_one(tmp_path):
    environment = os.environ | {SHARED: "GPU-a,GPU-b", "TMPDIR": str(tmp_path)}

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        job = subprocess.Popen([sys.executable, "-c", JOB], env=environment, **pipes)
        assert job.stdout.readline() == b"waiting\n"
        return job

    with start() as first:
        assert first.stdout.readline() == b"GPU-a\n"
        with start() as second:
            assert second.stdout.readline() == b"GPU-b\n"
            third = start()
        with third:
            assert third.stdout.readline() == b"GPU-b\n"


@pytest.mark.parametrize("visible", ["7", ""])
def test_local_jobs_ask_for_a_gpu_only_where_there_is_one(
    tiny_model, tmp_path, monkeypatch, visible
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    said = Workshop(tmp_path, tiny_model).run("-n")
    assert (", gpu=1" in said) == bool(visible)
