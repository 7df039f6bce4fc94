from ceil.experiments.worker import hand_over

hand_over()

import numpy as np

from ceil.base.runtime import derive_seed
from ceil.base.settings import BaselineSettings
from ceil.cluster import Task
from ceil.experiments.baselines.word_vectors import word_vectors
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables, write_words

with job(snakemake) as clock:
    tables = TextTables(snakemake.input.texts)
    seed = derive_seed(int(snakemake.wildcards.seed), 0, "cluster")
    task = Task(tables.texts, np.empty(0), tables.counts, 0, seed)
    vectors = word_vectors(task, BaselineSettings(**snakemake.params.settings["own"]))
    write_words(snakemake.output[0], vectors, seconds=clock())
