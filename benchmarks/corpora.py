"""Real and synthetic texts for the speed benchmarks, which need no Snakemake."""

import argparse
import csv
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from ceil.base.metrics import score_clusters
from ceil.experiments.config import Dataset
from ceil.experiments.datasets import fetch, load_dataset
from ceil.experiments.hardware import hardware

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    classes: np.ndarray
    #: Each class's.
    names: Sequence[str] = ()

    @classmethod
    def named(cls, name: str) -> "Labelled":
        """A public dataset of the catalog, in the order of its texts' hashes."""
        catalog = yaml.safe_load((ROOT / "config/datasets.yaml").read_text("utf-8"))["catalog"]
        entry = Dataset(**catalog[name])
        with tempfile.TemporaryDirectory() as folder:
            fetch(entry.url, entry.sha256, path := Path(folder, entry.file_name))
            table = load_dataset(path, entry).to_pydict()
        names, classes = np.unique_inverse(table["label"])
        return cls(table["text"], classes, names.tolist())

    @property
    def k(self) -> int:
        return len(np.unique(self.classes))

    def accuracy(self, labels: np.ndarray, answered: Sequence[int] = ()) -> float:
        """On the rows that were not `answered`."""
        scored = (np.delete(own, np.array(answered, int)) for own in (self.classes, labels))
        return 100 * score_clusters(*scored, ["acc"])["acc"]

    def pairs(self, count: int, seed: int = 0) -> np.ndarray:
        """Rows of two texts from one class (count × 2), which join into distinct texts."""
        random, order = np.random.default_rng(seed), np.argsort(self.classes, kind="stable")
        sizes = np.bincount(self.classes)
        starts, found = sizes.cumsum() - sizes, {}
        while len(found) < count:
            first = random.integers(len(order), size=count)
            own = self.classes[first]
            second = order[starts[own] + random.integers(sizes[own])]
            for pair in zip(first.tolist(), second.tolist(), strict=True):
                found.setdefault(f"{self.texts[pair[0]]} {self.texts[pair[1]]}", pair)
        return np.array(list(found.values())[:count])

    def joined(self, pairs: np.ndarray) -> "Labelled":
        """Synthetic texts: each is two real ones."""
        texts = [f"{self.texts[a]} {self.texts[b]}" for a, b in pairs.tolist()]
        return Labelled(texts, self.classes[pairs[:, 0]])

    def write(self, path: Path) -> None:
        """The texts alone."""
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["text"], *([text] for text in self.texts)])


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    return parser


def announce(arguments: argparse.Namespace) -> None:
    print(f"{hardware()}; {vars(arguments)}", flush=True)


def new_process(command: list[object], threads: int) -> tuple[float, float]:
    """The seconds and the peak gigabytes of a command."""
    pools = ["OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON"]
    environment = os.environ | {f"{pool}_NUM_THREADS": str(threads) for pool in pools}
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {command}")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9
