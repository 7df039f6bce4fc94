import pandas as pd

from ceil.base.files import whole_file
from ceil.experiments.constrained import read_images
from ceil.experiments.constrained_tables import pair_distances
from ceil.experiments.job import job
from ceil.experiments.tables import TextTables

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    files, settings, parts = snakemake.input, snakemake.params.settings, {}
    for i, run in enumerate(settings["runs"]):
        tables, images = TextTables(files.texts[i]), read_images(files.images[i])
        labels, truth = (tables.read(paths[i], "label") for paths in (files.labels, files.truth))
        parts[run["dataset"], run["seed"], run["features"]] = pair_distances(
            tables.texts, images, labels, truth, run["seed"], settings["pairs"]
        )
    pd.concat(parts, names=["dataset", "seed", "features"]).droplevel(-1).to_csv(draft)
