from ceil.experiments.constrained import cluster_images, read_images
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables

with job(snakemake) as clock:
    files, tables = snakemake.input, TextTables(snakemake.input.texts)
    found = cluster_images(
        read_images(files.images),
        tables.read(files.labels, "label"),
        int(snakemake.wildcards.seed),
        **snakemake.params.settings["own"],
    )
    tables.write(snakemake.output[0], found, seconds=clock())
