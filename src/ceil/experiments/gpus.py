"""Gives each local GPU one job at a time. On a cluster, the scheduler does that."""

import getpass
import hashlib
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path

from filelock import FileLock, Timeout

#: Holds the GPUs that the jobs of a local run take turns on.
SHARED = "CEIL_LOCAL_GPUS"
_VISIBLE = "CUDA_VISIBLE_DEVICES"
_PAUSE_SECONDS = 0.05


@cache
def local_gpus() -> list[str]:
    """This machine's CUDA devices, as `CUDA_VISIBLE_DEVICES` names them."""
    if _VISIBLE in os.environ:
        return [name for name in os.environ[_VISIBLE].split(",") if name not in {"", "-1"}]
    command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    except (OSError, subprocess.CalledProcessError):
        return []


@contextmanager
def own_gpu() -> Iterator[None]:
    """Wait for a free one of the shared GPUs, and show CUDA that one alone.

    The system frees its lock however the job ends, and your other workflows respect it too.
    """
    for name in cycle(filter(None, os.environ.get(SHARED, "").split(","))):
        key = hashlib.sha256(f"{getpass.getuser()}/{name}".encode()).hexdigest()[:16]
        lock = FileLock(Path(tempfile.gettempdir()) / f"ceil-gpu-{key}.lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            time.sleep(_PAUSE_SECONDS)
            continue
        with held:
            os.environ[_VISIBLE] = name
            yield
        return
    yield
