"""`ceil cluster` against BERTopic: a new process each, from a CSV file to labels, with the true K.

BERTopic is given K in both of its ways: k-means in place of HDBSCAN; and HDBSCAN's topics merged
down to K, with its outliers assigned. It writes only labels, where ceil writes all its files.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from corpora import Labelled, announce, new_process, parser_for

from ceil.base.settings import EncoderSettings

BERTOPIC = """
import sys
import pandas as pd
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans

source, target, name, device, way, k = sys.argv[1:]
texts = pd.read_csv(source, keep_default_na=False, dtype=str)["text"].tolist()
encoder = SentenceTransformer(name, device=device)
vectors = encoder.encode(texts)
given = {"hdbscan_model": KMeans(int(k))} if way == "k-means" else {"nr_topics": int(k) + 1}
model = BERTopic(embedding_model=encoder, **given)
topics, _ = model.fit_transform(texts, vectors)
if -1 in topics:
    topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
pd.DataFrame({"cluster": topics}).to_csv(target)
"""
WAYS = ["k-means", "HDBSCAN"]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--datasets", nargs="+", default=["tweet", "stackoverflow", "googlenews_t"])
    parser.add_argument("--ways", nargs="*", default=WAYS, choices=WAYS)
    announce(arguments := parser.parse_args())
    for name in arguments.datasets:
        data = Labelled.named(name)
        with tempfile.TemporaryDirectory() as folder:
            data.write(source := Path(folder, "texts.csv"))
            ours = [
                "-m",
                "ceil",
                "cluster",
                source,
                "--text",
                "text",
                "--out",
                folder,
                "-k",
                data.k,
            ]
            ours += ["--no-cache", "--threads", arguments.threads, "--device", arguments.device]
            target = Path(folder, "assignments.csv")
            theirs = ["-c", BERTOPIC, source, target, EncoderSettings().model, arguments.device]
            commands = {"ceil": ours} | {
                f"BERTopic, {way}": [*theirs, way, data.k] for way in arguments.ways
            }
            for who, command in commands.items():
                seconds, memory = new_process([sys.executable, *command], arguments.threads)
                accuracy = data.accuracy(pd.read_csv(target)["cluster"].to_numpy())
                print(
                    f"{name:14} {who:18} {seconds:6.1f} s {memory:4.1f} GB  ACC {accuracy:.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
