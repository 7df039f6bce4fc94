import pyarrow as pa

from ceil.experiments.job import job
from ceil.experiments.provenance import run_records
from ceil.experiments.tables import read_table, write_table

with job(snakemake):
    scores = pa.concat_tables(map(read_table, snakemake.input))
    named = zip(*snakemake.params.settings["runs"], strict=True)
    for column, names in zip(("method", "variant"), named, strict=True):
        scores = scores.set_column(scores.column_names.index(column), column, pa.array(names))
    runs = ["{dataset}/{method}/{variant}/seed{seed}".format(**row) for row in scores.to_pylist()]
    write_table(snakemake.output[0], scores, runs=run_records(runs, snakemake.input))
