from ceil.experiments.worker import hand_over

hand_over()

from ceil.experiments.job import job
from ceil.experiments.steps import job_encoder
from ceil.experiments.tables import TextTables

with job(snakemake) as clock:
    tables = TextTables(snakemake.input.texts)
    vectors = job_encoder(snakemake, tables).embed()
    seconds = clock(snakemake.input.weights)
    tables.write(snakemake.output.vectors, {"vector": vectors}, seconds=seconds)
