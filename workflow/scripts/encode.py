from ceil.experiments.worker import hand_over

hand_over()

from pathlib import Path

from ceil.base.settings import ComputeSettings
from ceil.encoding.embed import warn_if_not_covered
from ceil.encoding.spec import EncodingSpec
from ceil.experiments.job import job, note
from ceil.experiments.tables import TextTables
from ceil.train.encoder import encode

with job(snakemake):
    settings = snakemake.params.settings
    spec, compute = EncodingSpec(**settings["spec"]), ComputeSettings(**settings["compute"])
    texts = TextTables(snakemake.input.texts).texts
    encodings = encode(texts, spec, compute, Path(snakemake.output[0]))
    note(models=[[spec.model, encodings.about["commit"], encodings.about["fingerprint"]]])
    warn_if_not_covered(texts, encodings.embeddings, "Set the dataset's `language` in the catalog.")
