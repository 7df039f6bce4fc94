from pathlib import Path

from ceil.base.neighbours import unit
from ceil.experiments.constrained import map_features, word_counts, write_images
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.train.encodings import Encodings

with job(snakemake):
    files, tables = snakemake.input, TextTables(snakemake.input.texts)
    images, classified = map_features(
        unit(Encodings(Path(files.encoded)).mean) if files.encoded else word_counts(tables.texts),
        tables.read(files.labels, "label"),
        int(snakemake.wildcards.seed),
        **snakemake.params.settings["own"],
    )
    write_images(snakemake.output.images, images)
    tables.write(snakemake.output.classified, classified)
