from ceil.experiments.worker import hand_over

hand_over()

from ceil.base.settings import AggregateSettings
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables, read_about
from ceil.train.aggregate import aggregate_clusters

with job(snakemake) as clock:
    files = snakemake.input
    tables = TextTables(files.texts)
    classes = tables.read(files.filtered, "cluster")
    if read_about(files.filtered)["accepted"]:
        classes = aggregate_clusters(
            tables.read(files.vectors, "vector"),
            classes,
            tables.read(files.filtered, "kept"),
            AggregateSettings(**snakemake.params.settings["own"]),
            texts=tables.texts,
        )
    tables.write(snakemake.output[0], {"cluster": classes}, seconds=clock(files.filtered))
