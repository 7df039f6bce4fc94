from ceil.experiments.worker import hand_over

hand_over()

from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.settings import FilterSettings
from ceil.train.filter import filter_clusters

with job(snakemake) as clock:
    files = snakemake.input
    tables = TextTables(files.texts)
    labels = tables.read(files.clusters, "cluster")
    vectors = tables.read_vectors(files.clusters, files.embeddings)
    kept = filter_clusters(vectors, labels, FilterSettings(**snakemake.params.settings["own"]))
    tables.write(snakemake.output[0], {"cluster": labels, "kept": kept}, seconds=clock())
