from ceil.experiments.worker import hand_over

hand_over()

from ceil.base.settings import Settings
from ceil.cluster import Task
from ceil.cluster.step import cluster_step
from ceil.experiments.clusterers import job_method
from ceil.experiments.clusters import read_step, write_clusters
from ceil.experiments.job import job
from ceil.experiments.steps import job_encoder
from ceil.experiments.tables import TextTables, write_weights

# Outside the job, as imports are no part of the stage's time.
method = job_method(snakemake.wildcards.method, snakemake.params.settings)

with job(snakemake) as clock:
    files, output, settings = snakemake.input, snakemake.output, snakemake.params.settings
    tables = TextTables(files.texts)
    encoder = job_encoder(snakemake, tables) if files.encoded else None
    k, seed = settings["k"] or 0, int(snakemake.wildcards.seed)
    if files.last_classes:
        k = int(tables.read(files.last_classes, "cluster").max()) + 1
    vectors = tables.read(files.vectors, "vector")
    step = cluster_step(
        method,
        Settings.trusting(settings["sections"] | {"compute": settings["compute"]}),
        Task(tables.texts, vectors, tables.counts, k, seed, encoder=encoder),
        read_step(tables, files.last_clusters, files.last_weights) if files.last_clusters else None,
    )
    seconds = clock(files.weights if method.trains else files.vectors)
    write_clusters(tables, step, output.clusters, seconds)
    write_weights(output.weights, step.weights, accepted=step.accepted)
    tables.write(output.vectors, {"vector": step.clustering.vectors})
