import json

from ceil.experiments.job import job
from ceil.experiments.provenance import provenance
from ceil.io.files import whole_file

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    files, config = snakemake.input, snakemake.params.settings["config"]
    sources = dict(zip(config["datasets"], files.sources, strict=True))
    sources |= {path: path for path in files.word_vectors}
    facts = provenance(config, sources, files.encoded, files.made)
    draft.write_text(json.dumps(facts, indent=1) + "\n", "utf-8")
