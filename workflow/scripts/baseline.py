from ceil.experiments.worker import hand_over

hand_over()

import numpy as np

from ceil.base.settings import Settings
from ceil.cluster import Task
from ceil.cluster.step import cluster_step
from ceil.experiments.clusterers import job_method
from ceil.experiments.clusters import read_clustering, write_clusters
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables, read_words

# Outside the job, as imports are no part of the stage's time.
method = job_method(snakemake.wildcards.method, snakemake.params.settings)

with job(snakemake) as clock:
    files, settings = snakemake.input, snakemake.params.settings
    tables = TextTables(files.texts)
    vectors = tables.read(files.vectors, "vector") if files.vectors else np.empty(0)
    shared = {"vectors": read_words(files.words)} if files.words else {}
    if files.start:
        shared["start"] = read_clustering(tables, files.start, as_found=True)
    step = cluster_step(
        method,
        Settings.trusting(settings["sections"] | {"compute": settings["compute"]}),
        Task(
            tables.texts, vectors, tables.counts, settings["k"] or 0, int(snakemake.wildcards.seed)
        ),
        **shared,
    )
    write_clusters(tables, step, snakemake.output.clusters, clock(files.words, files.start))
