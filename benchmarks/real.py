"""How stable the clusters are with no K: each seed's ACC, and the mean ARI of two seeds.

    python benchmarks/real.py results/real/samples --leave-out 0.04

A source is a folder of .tsv and .csv files with `label` and `text`, one such file, or a download of
the catalog. The workflow's preset `real` leaves its ten sets in results/real/samples.
"""

import argparse
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT, Labelled
from sklearn.metrics import adjusted_rand_score

from ceil import CEIL
from ceil.base.metrics import score_clusters
from ceil.base.neighbours import unit
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding.embed import embed_texts
from ceil.encoding.spec import EncodingSpec
from ceil.text.corpus import text_hashes
from ceil.text.language import needs_multilingual


class CachedEncoder:
    """ceil's default encoder for a set's language, or another, which encodes no text twice."""

    def __init__(self, name, texts, folder, threads, settings=None):
        english = not needs_multilingual(texts)
        self.spec = EncodingSpec.of(settings or EncoderSettings(), prompted=False, english=english)
        self.path, self.threads = folder / f"{name}-{Path(self.spec.model).name}.npz", threads
        self.known = {}
        if self.path.exists():
            with np.load(self.path) as saved:
                self.known = dict(zip(saved["hashes"].tolist(), saved["vectors"], strict=True))

    def encode(self, texts):
        hashes = text_hashes(texts).tolist()
        new = {key: text for key, text in zip(hashes, texts, strict=True) if key not in self.known}
        if new:
            found = embed_texts([*new.values()], self.spec, ComputeSettings(threads=self.threads))
            self.known |= zip(new, unit(found.vectors), strict=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            keys = np.array([*self.known], np.uint64)
            np.savez(self.path, hashes=keys, vectors=np.stack([*self.known.values()]))
        return np.stack([self.known[key] for key in hashes])


def labelled_sets(sources):
    """Each set's group (its folder, or "catalog"), name and rows."""
    for source in map(Path, sources):
        if not source.exists():
            yield "catalog", source.name, Labelled.named(source.name)
            continue
        for path in sorted(source.glob("*.[ct]sv")) if source.is_dir() else [source]:
            separator = "\t" if path.suffix == ".tsv" else ","
            table = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
            if {"label", "text"} <= set(table):
                classes, names = pd.factorize(table["label"])
                data = Labelled(table["text"].tolist(), classes, names.tolist())
                yield path.resolve().parent.name, path.stem, data


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--leave-out", type=float, default=0, help="share of rows a seed drops")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for _, name, data in labelled_sets(arguments.sources):
        encoder, runs = CachedEncoder(name, data.texts, arguments.cache, arguments.threads), []
        for seed in arguments.seeds:
            chance = np.random.default_rng(seed).random(len(data.texts))
            rows = np.flatnonzero(chance >= arguments.leave_out)
            model = CEIL(model=encoder, random_state=seed, threads=arguments.threads)
            runs.append(pd.Series(model.fit_predict([data.texts[row] for row in rows]), rows))
        aris = [adjusted_rand_score(*a.align(b, join="inner")) for a, b in combinations(runs, 2)]
        scores = [score_clusters(data.classes[run.index], run, ["acc"])["acc"] for run in runs]
        print(f"{name:18}ACC {np.round(scores, 3) * 100}, ARI {np.mean(aris):.2f}", flush=True)


if __name__ == "__main__":
    main()
