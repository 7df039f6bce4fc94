from ceil.base.runtime import derive_seed
from ceil.base.settings import Settings
from ceil.cluster import Task
from ceil.cluster.methods import METHODS
from ceil.experiments.job import job
from ceil.experiments.steps import job_encoder
from ceil.experiments.tables import TextTables
from ceil.experiments.trials import trace_training

with job(snakemake):
    run, tables = snakemake.wildcards, TextTables(snakemake.input.texts)
    encoder, method = job_encoder(snakemake, tables), METHODS[run.method]
    k = int(tables.read(snakemake.input.clusters, "cluster").max()) + 1
    seed = derive_seed(int(run.seed), 0, "cluster")
    task = Task(tables.texts, encoder.embed(), tables.counts, k, seed, encoder=encoder)
    settings = Settings.trusting(snakemake.params.settings["sections"])
    trace = trace_training(method, task, getattr(settings, method.section))
    known = {"method": run.method, "dataset": run.dataset, "seed": int(run.seed)}
    tables.write(
        snakemake.output[0],
        {str(index): labels for index, (labels, _) in enumerate(trace.values())},
        trials=[known | {"step": step, "distance": far} for step, (_, far) in trace.items()],
    )
