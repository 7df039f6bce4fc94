"""What every workflow script does around its stage: log, fix the threads, keep time."""

import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ceil.errors import CeilError
from ceil.runtime import fixed_threads


@contextmanager
def job(snakemake: Any) -> Iterator[Callable[[], float]]:
    """Yield a clock of the seconds since the start. Warnings and errors also reach the terminal."""
    settings = snakemake.params.settings
    started = time.perf_counter()
    with Path(snakemake.log[0]).open("w", encoding="utf-8", buffering=1) as log:

        def say(message: object, *where: object) -> None:
            for stream in (log, sys.stderr):
                print(message, file=stream)

        print(f"{snakemake.rule}: {settings}", file=log)
        warnings.showwarning = say  # type: ignore[assignment]
        try:
            with fixed_threads(settings.get("compute", {}).get("threads", 1)):
                yield lambda: time.perf_counter() - started
        except CeilError as error:
            say(f"Error: {error}")
            raise SystemExit(1) from None
        except Exception:
            traceback.print_exc(file=log)
            raise
        print(f"Done in {time.perf_counter() - started:.2f} s.", file=log)
