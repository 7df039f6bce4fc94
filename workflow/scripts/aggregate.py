from ceil.experiments.worker import hand_over

hand_over()

from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.settings import AggregateSettings
from ceil.train.aggregate import aggregate_clusters

with job(snakemake) as clock:
    files = snakemake.input
    tables = TextTables(files.texts)
    classes = aggregate_clusters(
        tables.read_vectors(files.clusters, files.embeddings),
        tables.read(files.filtered, "cluster"),
        tables.read(files.filtered, "kept"),
        AggregateSettings(**snakemake.params.settings["own"]),
    )
    tables.write(snakemake.output[0], {"cluster": classes}, seconds=clock())
