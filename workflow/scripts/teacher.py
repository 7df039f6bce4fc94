import numpy as np
import pandas as pd

from ceil.base.files import whole_file
from ceil.base.metrics import score_clusters
from ceil.experiments.job import job
from ceil.experiments.tables import read_about, read_table

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    rows, files = [], snakemake.input
    for run, path, truth in zip(
        snakemake.params.settings["runs"], files.runs, files.truth, strict=True
    ):
        clusters, about = read_table(path), read_about(path)
        classes = np.unique_inverse(read_table(truth)["label"].to_pylist()).inverse_indices
        row = run | {key: about[key] for key in ("teacher", "unrecorded")}
        for method in ("alone", "taught"):
            labels = clusters[method].to_numpy()
            scores = score_clusters(classes, labels, ["acc", "ami"])
            row |= {f"{key}_{method}": round(100 * own, 2) for key, own in scores.items()}
            row[f"k_{method}"] = len(np.unique(labels[labels >= 0]))
        rows.append(row)
    pd.DataFrame(rows).to_csv(draft, index=False)
