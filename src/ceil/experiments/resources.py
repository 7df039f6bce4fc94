"""What a job asks a cluster for. It is known before any file is made, and grows with each retry."""

from functools import cache
from pathlib import Path

import pyarrow.parquet as pq

from ceil.base.settings import Settings
from ceil.encoding.cache import disk_budget
from ceil.experiments.plan import Plan

#: Stands for a dataset that is yet to be downloaded: the largest of the paper's.
_USUAL_TEXTS = 20_000
#: Of a short text in a plain file, and in a packed one.
_BYTES_A_TEXT, _PACKED_BYTES = 50, 15
#: Upper bounds for a text of a training batch at depth `all`; cached states take a twentieth.
_SECONDS_A_TEXT = {"gpu": 0.003, "cpu": 0.3}


def thousands_of_texts(plan: Plan, dataset: str) -> float:
    """Counted where the dataset has been read, and else reckoned from its file's size."""
    if (read := Path(plan.data(dataset, "texts"))).is_file():
        return _rows_in(read, read.stat().st_mtime_ns) / 1000
    count = _USUAL_TEXTS
    if (source := Path(plan.source(dataset))).is_file():
        packed = source.suffix.lower() in {".gz", ".zip", ".xlsx", ".parquet"}
        count = source.stat().st_size // (_PACKED_BYTES if packed else _BYTES_A_TEXT)
    return min(count, plan.config.catalog[dataset].sample or count) / 1000


@cache
def _rows_in(path: Path, written: int) -> int:
    """The scheduler asks again for each waiting job, whenever one ends."""
    return int(pq.read_metadata(path).num_rows)


def encodings_mb(thousands: float) -> float:
    """The budget covers token states; as much again is for vectors and weights."""
    return min(100 * thousands, 2 * disk_budget() / 1e6)


def training_minutes(settings: Settings, stage: str, on_gpu: bool) -> float:
    """A bound on the steps of `sccl`, `cdcc` or `classify`, under settled settings."""
    own = getattr(settings, stage)
    seconds = own.steps * own.batch_size * _SECONDS_A_TEXT["gpu" if on_gpu else "cpu"]
    return float(seconds / 60 / (20 if settings.encoder.depth == "stream" else 1))
