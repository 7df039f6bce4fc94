from pathlib import Path

from ceil.codebook.store import save_model
from ceil.experiments.clusterers import job_method
from ceil.experiments.divided import assign_part, check_can_assign, fit_group, part_of
from ceil.experiments.job import job, note
from ceil.experiments.tables import read_about, read_table, write_table

with job(snakemake) as clock:
    run, settings = snakemake.wildcards, snakemake.params.settings
    check_can_assign(run.method, read_about(snakemake.input.parts)["last_shards"])
    sample = part_of(read_table(snakemake.input.parts), int(run.part), 0)
    cache = Path(snakemake.params.cache)
    fitted = fit_group(sample, job_method(run.method, settings), run, settings, cache)
    note(models=[fitted.encoder.identity])
    save_model(Path(snakemake.output.model), fitted)
    write_table(
        snakemake.output.sample,
        assign_part(fitted.codebook, sample, settings),
        accepted=fitted.encoder.iteration == int(run.iteration),
        seconds=clock(),
    )
