"""The worker is started as the Snakefile starts it, and jobs as Snakemake starts scripts."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ceil.experiments import worker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs fork on Linux only")

STARTER = """
import json, os, sys
from ceil.experiments import worker
worker.start()
print(json.dumps(dict(os.environ)), flush=True)
sys.stdin.read()
"""


def wait_until(holds):
    for _ in range(2400):
        if holds():
            return
        time.sleep(0.05)
    raise AssertionError("It never came to hold.")


@pytest.fixture(scope="module")
def served():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", STARTER], **pipes) as starter:
        environment = json.loads(starter.stdout.readline())
        address = Path(environment["CEIL_WORKER"])
        wait_until(address.exists)
        assert address.parent.stat().st_mode & 0o077 == 0
        yield environment | {"OMP_NUM_THREADS": "1"}
        starter.kill()
    wait_until(lambda: not address.parent.exists())


def start(folder, code, environment):
    script = folder / "job.py"
    script.write_text(f"import os, sys, time, {worker.__name__} as w\nw.hand_over()\n{code}")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, script], cwd=folder, env=environment, **pipes)


def outcome(process):
    out, errors = process.communicate()
    return process.returncode, out.decode().strip(), errors.decode()


def test_a_job_has_torch_already_and_its_own_folder_and_variables(served, tmp_path):
    code = "print('torch' in sys.modules, os.getcwd(), os.environ['OWN'])"
    assert outcome(start(tmp_path, code, served | {"OWN": "é"}))[:2] == (0, f"True {tmp_path} é")


@pytest.mark.parametrize(
    "changes", [{"OMP_NUM_THREADS": "2"}, {"CEIL_WORKER": "gone"}, {"CEIL_WORKER_PYTHON": "/other"}]
)
def test_a_job_that_the_worker_cannot_serve_runs_by_itself(served, tmp_path, changes):
    job = start(tmp_path, "print('torch' in sys.modules)", served | changes)
    assert outcome(job)[:2] == (0, "False")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("sys.exit('gave up')", "gave up"),
        ("os.kill(os.getpid(), 9)", "killed"),
    ],
)
def test_a_job_that_fails_or_is_killed_fails_for_snakemake(served, tmp_path, code, message):
    code = f"print('torch' in sys.modules, flush=True); {code}"
    status, forked, errors = outcome(start(tmp_path, code, served))
    assert (status, forked) == (1, "True")
    assert message in errors


def test_killing_what_snakemake_started_ends_the_job(served, tmp_path):
    with start(
        tmp_path, "print(os.getpid(), flush=True); time.sleep(60); print(1)", served
    ) as client:
        job = int(client.stdout.readline())
        assert job not in {client.pid, os.getpid()}
        client.kill()
        assert client.stdout.read() == b""  # The job holds this pipe open while it lives.
