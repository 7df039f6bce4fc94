"""What every workflow script does around its stage: log, fix the threads, keep time."""

import atexit
import gc
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ceil.errors import CeilError, explained
from ceil.experiments.hardware import own_gpu
from ceil.runtime import fixed_threads


@contextmanager
def job(snakemake: Any) -> Iterator[Callable[[], float]]:
    """Yield a clock of the seconds since the start. Warnings and errors also reach the terminal."""
    # Importing torch makes millions of lasting objects, which the collector need not walk.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    settings = snakemake.params.settings
    gpu = own_gpu() if snakemake.resources.get("gpu") else nullcontext()
    with Path(snakemake.log[0]).open("w", encoding="utf-8", buffering=1) as log:

        def say(message: object, *where: object) -> None:
            for stream in (sys.stderr, log):
                print(message, file=stream)

        print(f"{snakemake.rule}: {settings}", file=log)
        warnings.showwarning = say  # type: ignore[assignment]
        try:
            with gpu, fixed_threads(settings.get("compute", {}).get("threads", 1)):
                started = time.perf_counter()
                yield lambda: time.perf_counter() - started
        except (CeilError, OSError) as error:
            say(f"Error: {explained(error)}")
            raise SystemExit(1) from None
        except Exception:
            traceback.print_exc(file=log)
            raise
        print(f"Done in {time.perf_counter() - started:.2f} s.", file=log)
