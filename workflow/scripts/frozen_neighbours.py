from ceil.experiments.worker import hand_over

hand_over()

from pathlib import Path

from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.train.encodings import Encodings
from ceil.train.frozen import frozen_neighbours

with job(snakemake):
    tables, encodings = TextTables(snakemake.input.texts), Encodings(Path(snakemake.input.encoded))
    asked = int(snakemake.wildcards.nearest), float(snakemake.wildcards.weight)
    nearest, cosines = frozen_neighbours(tables.texts, encodings, *asked)
    tables.write(snakemake.output[0], {"nearest": nearest, "cosine": cosines}, asked=asked)
