"""How many of the clusters' names would a reader show on a slide, unedited?

    python benchmarks/names.py A.tsv tweet --sheet DIR [--against OLD/key.json]
    python benchmarks/names.py --sheet DIR --verdicts VERDICTS.json

A source is a tab-separated file with a column `text`, or a dataset of the catalog. DIR/items.txt
gets eight random texts and the name of each of its 12 largest clusters, and DIR/key.json says whose
each name is. --against mixes in, as "old", the names of another version's sheet of the same
clusters. A reader's verdicts are a JSON object of id → true or false, and --verdicts prints the
share that is true.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT, Labelled

from ceil import CEIL

CLUSTERS_READ, TEXTS_READ = 12, 8


def read_texts(path):
    if not path.exists():
        return Labelled.named(path.name).texts
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)["text"].tolist()


def largest_clusters(path, arguments):
    """Some random texts of each, and its name."""
    texts, random = read_texts(path), np.random.default_rng(0)
    model = CEIL(random_state=0, threads=arguments.threads, cache_dir=arguments.cache).fit(texts)
    for cluster, _ in Counter(model.labels_.tolist()).most_common(CLUSTERS_READ):
        rows = random.permutation(np.flatnonzero(model.labels_ == cluster))[:TEXTS_READ]
        some = [" ".join(texts[row].split()) for row in rows]
        yield {"dataset": path.stem, "texts": some, "names": {"new": model.names_[cluster]}}


def write_sheet(arguments):
    key = [each for path in arguments.files for each in largest_clusters(path, arguments)]
    if arguments.against:
        for cluster, old in zip(key, json.loads(arguments.against.read_bytes()), strict=True):
            if cluster["texts"] != old["texts"]:
                sys.exit(f"{arguments.against} has other clusters of {cluster['dataset']}.")
            cluster["names"]["old"] = old["names"]["new"]
    random, lines = np.random.default_rng(0), []
    numbers = iter(1000 + random.permutation(9000))
    for place, cluster in enumerate(key, 1):
        names = random.permutation(sorted(set(cluster["names"].values()))).tolist()
        ids = {name: f"n{next(numbers)}" for name in names}
        cluster["ids"] = {version: ids[name] for version, name in cluster["names"].items()}
        lines += [f"Cluster {place}", *(f"  - {text}" for text in cluster["texts"])]
        lines += [*(f"  NAME {number}: {name}" for name, number in ids.items()), ""]
    arguments.sheet.mkdir(parents=True, exist_ok=True)
    (arguments.sheet / "items.txt").write_text("\n".join(lines), "utf-8")
    (arguments.sheet / "key.json").write_text(json.dumps(key, indent=1))


def shares_accepted(key, verdicts):
    """In percent, for each dataset and version."""
    rows = [{version: verdicts[number] for version, number in each["ids"].items()} for each in key]
    table = 100 * pd.DataFrame(rows, [each["dataset"] for each in key], dtype=float)
    shares = table.groupby(level=0, sort=False).mean()
    shares.loc["all"] = table.mean()
    return shares.round(1)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--sheet", type=Path, default=ROOT / "results/names", help="a folder")
    parser.add_argument("--against", type=Path, help="the key of another version's sheet")
    parser.add_argument("--verdicts", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    arguments = parser.parse_args()
    if arguments.verdicts:
        paths = arguments.sheet / "key.json", arguments.verdicts
        print(shares_accepted(*(json.loads(path.read_bytes()) for path in paths)).to_string())
    elif arguments.files:
        write_sheet(arguments)
    else:
        parser.error("give some files, or --verdicts")


if __name__ == "__main__":
    main()
