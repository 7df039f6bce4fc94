"""CLINC150's JSON: one of its splits. The out-of-scope texts are splits of their own."""

import json
from pathlib import Path

from ceil.errors import CeilError
from ceil.experiments.config import Dataset
from ceil.text.corpus import tidy


def read_rows(path: Path, dataset: Dataset) -> list[tuple[str, str]]:
    splits, split = json.loads(path.read_bytes()), dataset.split or "train"
    if split not in splits:
        raise CeilError(
            f"{path} has no split {split!r}. Set the dataset's `split` to one of: "
            f"{', '.join(splits)}."
        )
    return [(tidy(text), label) for text, label in splits[split]]
