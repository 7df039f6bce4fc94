from ceil.experiments.worker import hand_over

hand_over()

from pathlib import Path

from ceil.base.neighbours import unit
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.train.encodings import Encodings

with job(snakemake):
    vectors = Encodings(Path(snakemake.input.encoded)).mean
    scaled = unit(vectors) if snakemake.wildcards.scale == "unit" else vectors
    TextTables(snakemake.input.texts).write(snakemake.output[0], {"vector": scaled})
