from ceil.estimator import CEIL
from ceil.experiments.audits import taught
from ceil.experiments.job import job, note
from ceil.experiments.tables import read_table

with job(snakemake):
    settings = snakemake.params.settings
    model = CEIL(
        threads=settings["compute"]["threads"],
        settings=settings["sections"],
        cache_dir=snakemake.params.cache,
        random_state=int(snakemake.wildcards.seed),
    ).fit(read_table(snakemake.input.texts)["text"])
    note(models=[model.codebook_.encoder.identity])
    labels = read_table(snakemake.input.truth)["label"].to_pylist()
    taught(model, labels, settings["answers"]).save(snakemake.output[0])
