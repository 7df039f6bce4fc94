"""Real use: ceil with no K beside other clusterers, on labelled files and the same vectors.

    python benchmarks/real.py DIR                    each .tsv and .csv with `label` and `text`
    python benchmarks/real.py agnews tweet           datasets of the catalog
    python benchmarks/real.py DIR --methods ceil     ceil's rows alone; the file keeps the others

BERTopic and EVoC (envs/peers.txt) have their defaults, and their outliers go to the nearest
centroid. k-means, Ward and spectral clustering get K = √(n/2). "true K" rows get the number of
classes, and `best_level` is the ACC of whichever level suits the labels best.
"""

import argparse
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT, Labelled
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score

from ceil import CEIL
from ceil.base.metrics import score_clusters
from ceil.base.neighbours import cluster_sums, unit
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


# A method takes texts, an encoder, a K and a seed. It gives its levels, the chosen one first.
def ceil(texts, encoder, k, seed):
    model = CEIL(k, model=encoder, random_state=seed, threads=encoder.threads).fit(texts)
    return [model.labels_, model.themes_, model.subclusters_]


def bertopic(texts, encoder, k, seed):
    from bertopic import BERTopic

    language = "multilingual" if needs_multilingual(texts) else "english"
    model, vectors = BERTopic(language=language), encoder.encode(texts)
    model.umap_model.random_state = seed
    return [with_outliers(model.fit_transform(texts, vectors)[0], vectors)]


def evoc(texts, encoder, k, seed):
    from evoc import EVoC

    model = EVoC(random_state=seed).fit(vectors := encoder.encode(texts))
    return [with_outliers(labels, vectors) for labels in [model.labels_, *model.cluster_layers_]]


def with_outliers(labels, vectors):
    labels = np.asarray(labels)
    centroids = unit(cluster_sums(vectors, labels, max(labels.max(), 0) + 1))
    return np.where(labels < 0, (vectors @ centroids.T).argmax(axis=1), labels)


def plain(make):
    def method(texts, encoder, k, seed):
        return [make(k or round((len(texts) / 2) ** 0.5), seed).fit_predict(encoder.encode(texts))]

    return method


METHODS = {
    "ceil": ceil,
    "bertopic": bertopic,
    "evoc": evoc,
    "kmeans": plain(lambda k, seed: KMeans(k, n_init=10, random_state=seed)),
    "ward": plain(lambda k, seed: AgglomerativeClustering(k)),
    "spectral": plain(
        lambda k, seed: SpectralClustering(k, affinity="nearest_neighbors", random_state=seed)
    ),
}
WITH_TRUE_K = ["ceil", "kmeans"]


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


def measure(method, data, encoder, k, seeds, leave_out):
    """Mean scores over the seeds, and the mean ARI between two seeds on the rows that both had."""
    scores, runs = [], []
    for seed in seeds:
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(data.texts)) >= leave_out)
        levels = method([data.texts[row] for row in rows], encoder, k, seed)
        truth = data.classes[rows]
        found = score_clusters(truth, levels[0], ["acc", "ami"])
        found["best_level"] = max(score_clusters(truth, each, ["acc"])["acc"] for each in levels)
        scores.append({"k": len(set(levels[0]))} | {key: 100 * found[key] for key in found})
        runs.append(pd.Series(levels[0], rows))
    aris = [adjusted_rand_score(*a.align(b, join="inner")) for a, b in combinations(runs, 2)]
    return {"seeds": len(seeds), **pd.DataFrame(scores).mean(), "seed_ari": pd.Series(aris).mean()}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--methods", nargs="*", default=list(METHODS), choices=METHODS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--leave-out", type=float, default=0, help="share of rows a seed drops")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    parser.add_argument("--out", type=Path, default=ROOT / "results/real.csv")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = pd.read_csv(arguments.out).to_dict("records") if arguments.out.exists() else []
    table, keys = pd.DataFrame(rows), ["group", "dataset", "method"]
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    for group, name, data in labelled_sets(arguments.sources):
        encoder = CachedEncoder(name, data.texts, arguments.cache, arguments.threads)
        for method in arguments.methods:
            for k in [None, data.k] if method in WITH_TRUE_K else [None]:
                row = dict(zip(keys, [group, name, method + ", true K" * bool(k)], strict=True))
                row |= measure(
                    METHODS[method], data, encoder, k, arguments.seeds, arguments.leave_out
                )
                rows.append(row)
                table = pd.DataFrame(rows).drop_duplicates(keys, keep="last").sort_values(keys)
                table.round(2).to_csv(arguments.out, index=False)
                print(f"{name:18}{row['method']:16} ACC {row['acc']:.1f}", flush=True)
    print(table.groupby(["group", "method"]).mean(numeric_only=True).round(2).to_string())


if __name__ == "__main__":
    main()
