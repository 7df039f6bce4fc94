from ceil.experiments.worker import hand_over

hand_over()

from pathlib import Path

from ceil.experiments.job import job
from ceil.experiments.tables import TextTables
from ceil.settings import FilterSettings
from ceil.train.encodings import Encodings
from ceil.train.filter import filter_clusters
from ceil.train.frozen import frozen_neighbours

with job(snakemake) as clock:
    files = snakemake.input
    tables = TextTables(files.texts)
    labels = tables.read(files.clusters, "cluster")
    vectors = tables.read_vectors(files.clusters, files.embeddings)
    own, voters = FilterSettings(**snakemake.params.settings["own"]), None
    if own.frozen:
        voters, _ = frozen_neighbours(tables.texts, Encodings(Path(files.encoded)), own.neighbours)
    kept = filter_clusters(vectors, labels, own, voters=voters)
    tables.write(snakemake.output[0], {"cluster": labels, "kept": kept}, seconds=clock())
