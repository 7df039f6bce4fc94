"""How many texts do the clusters' names alone put in the right cluster?

    python benchmarks/names.py A.tsv B.tsv --show

Each file has a column `text`. Its texts are cut into 25 clusters. Another encoder embeds texts and
names, and a text counts as placed if the nearest name is its own cluster's. The run fails if a name
has over 8 words, or if two differ only in case, hyphens or plurals. A heap of keywords would score
well too, so read the names, which --show prints.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT
from real import CachedEncoder

from ceil import CEIL
from ceil.base.settings import EncoderSettings

JUDGE = EncoderSettings(model="sentence-transformers/all-mpnet-base-v2", revision="main")


def faults(names):
    """The names that are too long, or alike."""
    keys = [re.sub(r"[eisy]+\b|\W", "", name.casefold()) for name in names]
    times = Counter(keys)
    return [
        name
        for name, key in zip(names, keys, strict=True)
        if len(name.split()) > 8 or times[key] > 1
    ]


def measure(path, seed, arguments):
    texts = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)["text"].tolist()
    cache, threads = arguments.cache, arguments.threads
    own = {"model": CachedEncoder(path.stem, texts, cache, threads)} if arguments.own else {}
    model = CEIL(25, random_state=seed, threads=threads, cache_dir=cache, **own).fit(texts)
    judge = CachedEncoder(path.stem, texts, cache, threads, JUDGE)
    nearest = (judge.encode(texts) @ judge.encode(model.names_).T).argmax(axis=1)
    if arguments.show:
        print(*model.names_, sep=" | ", flush=True)
    return {
        "dataset": path.stem,
        "placed": 100 * np.mean(nearest == model.labels_),
        "words": np.mean([len(name.split()) for name in model.names_]),
        "faults": faults(model.names_),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--own", action="store_true", help="pass the encoder as a user's object")
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    arguments = parser.parse_args()
    rows = [measure(path, seed, arguments) for path in arguments.files for seed in arguments.seeds]
    table = pd.DataFrame(rows).groupby("dataset", sort=False).mean(numeric_only=True)
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())
    if faulty := [name for row in rows for name in row["faults"]]:
        sys.exit(f"Too long, or alike: {faulty}")


if __name__ == "__main__":
    main()
