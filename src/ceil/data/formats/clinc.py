"""CLINC150's JSON: its training split, without the out-of-scope texts."""

import json
from pathlib import Path

from ceil.data.tidy import tidy
from ceil.settings.dataset import Dataset


def read_rows(path: Path, dataset: Dataset) -> list[tuple[str, str]]:
    return [(tidy(text), label) for text, label in json.loads(path.read_bytes())["train"]]
