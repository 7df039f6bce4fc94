"""The machine that a job runs on, in words."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ceil.experiments.tables import FilePath, read_about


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
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        parts.append(torch.cuda.get_device_name())
    return ", ".join(parts)


def made_with(tables: Iterable[FilePath]) -> dict[str, list[Any]]:
    """The `hardware` and the `models` that these tables name, for a table made from them."""
    abouts = list(map(read_about, tables))
    return {
        "hardware": sorted({name for about in abouts for name in about["hardware"]}),
        "models": sorted({tuple(model) for about in abouts for model in about.get("models", [])}),
    }
