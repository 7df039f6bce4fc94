from ceil.experiments.worker import hand_over

hand_over()

from ceil.base.runtime import derive_seed
from ceil.base.settings import ClassifySettings
from ceil.experiments.job import job
from ceil.experiments.steps import job_encoder
from ceil.experiments.tables import TextTables, read_about, read_table, write_weights
from ceil.train.classify import classify
from ceil.train.verbalize import LabelWord

with job(snakemake) as clock:
    files = snakemake.input
    tables = TextTables(files.texts)
    encoder = job_encoder(snakemake, tables)
    weights = encoder.weights
    if read_about(files.weights)["accepted"]:
        weights = classify(
            encoder,
            tables.read(files.aggregated, "cluster"),
            [LabelWord(**row) for row in read_table(files.verbalizer).to_pylist()],
            ClassifySettings(**snakemake.params.settings["own"]),
            derive_seed(int(snakemake.wildcards.seed), encoder.iteration, "classify"),
        )
    write_weights(snakemake.output[0], weights, seconds=clock(files.verbalizer))
