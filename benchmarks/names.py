"""How many texts do the clusters' names alone put in the right cluster?

    python benchmarks/names.py A.tsv B.tsv --seeds 0 1 2

Each file has a column `text`. Its texts are cut into 25 clusters. Another encoder embeds texts and
names, and a text counts as placed if the nearest name is its own cluster's. A heap of keywords
would score well too, so read the names, which --show prints.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from ceil import CEIL
from ceil.cli.inputs import cache_folder
from ceil.encoding.embed import embed_texts
from ceil.encoding.spec import EncodingSpec
from ceil.neighbours import unit
from ceil.settings import ComputeSettings, EncoderSettings
from ceil.text.corpus import Corpus

JUDGE = EncoderSettings(model="sentence-transformers/all-mpnet-base-v2", revision="main")


def embed(texts: list[str], encoder: EncoderSettings) -> np.ndarray:
    spec = EncodingSpec.of(encoder, prompted=False, english=True)
    return unit(embed_texts(texts, spec, ComputeSettings(), cache_folder()).vectors)


def placed(path: Path, arguments: argparse.Namespace) -> float:
    column = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)["text"]
    texts = list(Corpus.of(column).texts)  # Distinct, and in a random order.
    vectors, judged = embed(texts, EncoderSettings()), embed(texts[: arguments.judged], JUDGE)
    scores = []
    for seed in arguments.seeds:
        model = CEIL(25, random_state=seed).fit(texts, vectors=vectors)
        nearest = (judged @ embed(model.names_, JUDGE).T).argmax(axis=1)
        scores.append(100 * np.mean(nearest == model.labels_[: len(judged)]))
        if arguments.show:
            print(*model.names_, sep=" | ")
    print(f"{path.stem}: {np.mean(scores):.1f}", flush=True)
    return float(np.mean(scores))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--judged", type=int, help="Score this many random texts of each file.")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    print(f"Mean: {np.mean([placed(path, arguments) for path in arguments.files]):.1f}")
