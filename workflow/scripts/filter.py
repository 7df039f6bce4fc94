from ceil.experiments.worker import hand_over

hand_over()

import numpy as np

from ceil.base.settings import FilterSettings
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables, read_about
from ceil.train.filter import filter_clusters

with job(snakemake) as clock:
    files = snakemake.input
    tables = TextTables(files.texts)
    labels = tables.read(files.clusters, "cluster")
    # After the gate has ended the loop, its remaining jobs only pass the clusters on.
    kept, accepted = np.ones(len(labels), bool), read_about(files.clusters)["accepted"]
    if accepted:
        kept = filter_clusters(
            tables.read(files.vectors, "vector"),
            labels,
            FilterSettings(**snakemake.params.settings["own"]),
            voters=tables.read(files.neighbours, "nearest") if files.neighbours else None,
            texts=tables.texts,
        )
    columns = {"cluster": labels, "kept": kept}
    tables.write(snakemake.output[0], columns, accepted=accepted, seconds=clock())
