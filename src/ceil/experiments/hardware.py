"""The machine that a job runs on: its description, and a local GPU of the job's own.

On a cluster, the scheduler hands out the GPUs.
"""

import getpass
import hashlib
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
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


def hardware() -> str:
    """The processor, its cores and the system; and the GPU, where this job has used one.

    The widest vector instructions are named too: they change how sums round, and virtual
    machines give one name to processors that differ in them.
    """
    processor = platform.machine()
    with suppress(OSError, IndexError), Path("/proc/cpuinfo").open(encoding="utf-8") as facts:
        processor = re.findall(r"model name\s*: (.+)", facts.read(2000))[0]
    vectors = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    parts = [processor, *vectors[-1:], f"{os.cpu_count()} cores", platform.system()]
    if used_gpu():
        parts.append(sys.modules["torch"].cuda.get_device_name())
    return ", ".join(parts)


def used_gpu() -> bool:
    return bool((torch := sys.modules.get("torch")) and torch.cuda.is_initialized())
