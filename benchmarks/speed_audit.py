"""`ceil audit` on many rows: a draw of 200, and reading it back with a segment and weights.

    python benchmarks/speed_audit.py tweet

Each text is two of the dataset's, joined. Made-up vectors spare the encoding, which no audit needs.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import Labelled
from speed_apply import ceil


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dataset")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    data, n_rows = Labelled.named(arguments.dataset), arguments.rows
    data = data.joined(data.pairs(n_rows))
    rows = pd.DataFrame({"text": data.texts, "weight": random.lognormal(0, 0.5, n_rows).round(3)})
    rows["channel"] = random.choice(["email", "chat", "phone", "app"], n_rows)
    vectors = random.normal(size=(data.k, 16))[data.classes] + random.normal(0, 0.5, (n_rows, 16))
    with tempfile.TemporaryDirectory() as folder:
        file, saved, out, drawn = (Path(folder, n) for n in ("in.csv", "v.npy", "out", "a.csv"))
        rows.to_csv(file, index=False)
        np.save(saved, vectors.astype(np.float32))
        counted = "--by", "channel", "--weight", "weight", "--sample", 3000
        ceil("cluster", file, "--vectors", saved, *counted, "--out", out)
        print("Drawing: {:.1f} s, {:.1f} s of CPU".format(*ceil("audit", out, "--out", drawn)))
        table = pd.read_csv(drawn)
        names = pd.read_parquet(out / "assignments.parquet")["cluster_name"].to_numpy()
        table.assign(label=names[table["row"] - 1]).to_csv(drawn, index=False)
        print("Reading: {:.1f} s, {:.1f} s of CPU".format(*ceil("audit", out, "--answers", drawn)))


if __name__ == "__main__":
    main()
