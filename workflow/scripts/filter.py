from ceil.data.tables import TextTables
from ceil.grid.job import job
from ceil.settings.stages import FilterSettings
from ceil.supervision.filter import filter_clusters

with job(snakemake) as clock:
    files = snakemake.input
    tables = TextTables(files.texts)
    labels = tables.read(files.clusters, "cluster")
    vectors = tables.read_vectors(files.clusters, files.embeddings)
    kept = filter_clusters(vectors, labels, FilterSettings(**snakemake.params.settings["own"]))
    tables.write(snakemake.output[0], {"cluster": labels, "kept": kept}, seconds=clock())
