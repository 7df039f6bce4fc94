from ceil.data.tables import TextTables
from ceil.grid.job import job
from ceil.settings.stages import AggregateSettings
from ceil.supervision.aggregate import aggregate_clusters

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
