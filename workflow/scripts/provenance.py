import json

from ceil.base.files import whole_file
from ceil.experiments.job import job
from ceil.experiments.provenance import provenance

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    facts = provenance(snakemake.params.settings["config"], snakemake.input.made)
    draft.write_text(json.dumps(facts, indent=1) + "\n", "utf-8")
