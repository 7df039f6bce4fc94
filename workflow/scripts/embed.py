from ceil.data.tables import TextTables
from ceil.grid.encoder import job_encoder
from ceil.grid.job import job

with job(snakemake) as clock:
    tables = TextTables(snakemake.input.texts)
    vectors = job_encoder(snakemake, tables.texts).embed()
    tables.write(snakemake.output[0], {"vector": vectors}, seconds=clock())
