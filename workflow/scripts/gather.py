from ceil.experiments.divided import gather
from ceil.experiments.job import job
from ceil.experiments.tables import read_about, read_table, write_table

with job(snakemake):
    files = snakemake.input
    tables, abouts = map(read_table, files.shards), list(map(read_about, files.shards))
    groups = {
        name: [next(tables) for _ in range(last + 1)]
        for name, last in read_about(files.parts)["last_shards"].items()
    }
    write_table(
        snakemake.output[0],
        gather(read_table(files.parts, ["id"])["id"], groups),
        accepted=any(about["accepted"] for about in abouts),
        seconds=sum(about["seconds"] for about in abouts),
    )
