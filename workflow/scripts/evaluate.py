from ceil.experiments.worker import hand_over

hand_over()

from ceil.experiments.job import job
from ceil.experiments.scores import score_row
from ceil.experiments.tables import made_with, read_about, read_table, write_table

with job(snakemake):
    files, run = snakemake.input, dict(snakemake.wildcards.items())
    row = score_row(
        read_table(files.clusters, ["id", "cluster"]),
        read_table(files.truth) if files.truth else None,
        **run | {"seed": int(run["seed"]), "iteration": int(run["iteration"])},
        accepted=read_about(files.clusters)["accepted"],
        seconds=sum(read_about(path)["seconds"] for path in [*files.timed, files.clusters]),
    )
    write_table(snakemake.output[0], row, **made_with([files.clusters]))
