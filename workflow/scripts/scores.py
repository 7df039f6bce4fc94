import pyarrow as pa

from ceil.experiments.job import job
from ceil.experiments.tables import made_with, read_table, write_table

with job(snakemake):
    scores = pa.concat_tables(map(read_table, snakemake.input))
    variants = pa.array(snakemake.params.settings["variants"])
    scores = scores.set_column(scores.column_names.index("variant"), "variant", variants)
    write_table(snakemake.output[0], scores, **made_with(snakemake.input))
