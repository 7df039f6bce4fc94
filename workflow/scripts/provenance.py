import json

from ceil.experiments.job import job
from ceil.experiments.provenance import provenance
from ceil.io.files import whole_file

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    facts = provenance(snakemake.params.settings["config"], snakemake.input.made)
    draft.write_text(json.dumps(facts, indent=1) + "\n", "utf-8")
