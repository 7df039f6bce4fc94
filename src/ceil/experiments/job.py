"""What every workflow script does around its stage: log, fix the threads, keep time and record."""

import atexit
import gc
import json
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ceil.base.errors import CeilError, explained
from ceil.base.files import checksum
from ceil.base.runtime import fixed_threads
from ceil.experiments import records
from ceil.experiments.clusterers import use_working_folder
from ceil.experiments.code import own_code_hash
from ceil.experiments.hardware import hardware, own_gpu, used_gpu
from ceil.experiments.software import software

#: The record of the job that this process runs.
_record: records.Record = {}


@contextmanager
def job(snakemake: Any) -> Iterator[Callable[..., float]]:
    """Yield a clock: the seconds since the start, plus those of the earlier files it is given.

    Warnings and errors also reach the terminal.
    """
    # Importing torch makes millions of lasting objects, which the collector need not walk.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    use_working_folder()
    settings = snakemake.params.settings
    gpu = own_gpu() if snakemake.resources.get("gpu") else nullcontext()
    with Path(snakemake.log[0]).open("w", encoding="utf-8", buffering=1) as log:

        def say(message: object, *where: object) -> None:
            for stream in (sys.stderr, log):
                print(message, file=stream)

        print(f"{snakemake.rule}: {settings}", file=log)
        warnings.showwarning = say  # type: ignore[assignment]
        try:
            _begin_record(snakemake)
            with gpu, fixed_threads(settings.get("compute", {}).get("threads", 1)):
                started = time.perf_counter()
                yield lambda *earlier: time.perf_counter() - started + _seconds(earlier)
            for folder in filter(Path.is_dir, map(Path, snakemake.output)):
                record = job_record() | {"contents": records.folder_contents(folder)}
                (folder / records.IN_FOLDER).write_text(json.dumps(record), "utf-8")
        except (CeilError, OSError) as error:
            say(f"Error: {explained(error)}")
            raise SystemExit(1) from None
        except Exception:
            traceback.print_exc(file=log)
            raise
        seconds = time.perf_counter() - started
        print(f"Done in {seconds:.2f} s, and {time.process_time():.2f} s of CPU.", file=log)
        brief = {key: _record[key] for key in ("recipe", "read", "devices", "models")}
        print(records.IN_LOG + json.dumps(brief), file=log)


def job_record() -> records.Record:
    """As it stands: the job may have taken up a GPU since it began. Empty outside a job."""
    if _record:
        note(hardware=[hardware()], devices=["cuda"] * used_gpu())
    return _record


def note(**facts: Any) -> None:
    """Add to what the job's outputs pass on."""
    _record.update(records.joined([_record, facts]))


def _seconds(paths: Iterable[str]) -> float:
    return float(sum(records.stored_about(path).get("seconds", 0) for path in paths if path))


def _begin_record(snakemake: Any) -> None:
    files, params = snakemake.input, snakemake.params
    given = {path: checksum(Path(path)) for path in records.given_inputs(snakemake)}
    _record.clear()
    _record.update(records.joined(records.read_record(path) for path in files if path not in given))
    _record["recipe"] = records.recipe(
        snakemake, lambda path, _: given.get(path) or records.stored_identity(path, False)
    )
    _record["read"] = [records.contents(path) for path in files if path not in given]
    own_code = {path: hashed for path, hashed in params.code.items() if path != "ceil"}
    for path, hashed in own_code.items():
        if own_code_hash(path) != hashed:
            raise CeilError(f"{path} was edited while the workflow ran. Start it again.")
    names = {files.get("source"): snakemake.wildcards.get("dataset")}
    device = params.settings.get("compute", {}).get("device", "auto")
    note(
        software=[software()],
        devices=[device] * (device not in {"auto", "cpu"}),
        data={names.get(path, path): sha256 for path, sha256 in given.items()},
        own_code=own_code,
    )
