from ceil.experiments.worker import hand_over

hand_over()

from ceil.experiments.job import job
from ceil.experiments.scores import score_row
from ceil.experiments.tables import read_about, read_table, write_table

with job(snakemake):
    files, run = snakemake.input, dict(snakemake.wildcards.items())
    row = score_row(
        read_table(files.clusters, ["id", "cluster"]),
        read_table(files.truth) if files.truth else None,
        **run | {"seed": int(run["seed"]), "iteration": int(run["iteration"])},
        **{key: read_about(files.clusters)[key] for key in ("accepted", "seconds")},
    )
    write_table(snakemake.output[0], row)
