# The CEIL grid: datasets, methods, variants, seeds and iterations. See docs/workflow.md.

import sys
from pathlib import Path

from snakemake.utils import min_version

from ceil.errors import CeilError
from ceil.experiments.plan import Plan

min_version("9.0")

# The workflow also runs from an installed package, so its own files are found beside it.
HERE = Path(workflow.basedir)


configfile: HERE / "config" / "datasets.yaml"
configfile: HERE / "config" / "config.yaml"


report: "workflow/report/workflow.rst"


try:
    # A remote job is given only its own inputs.
    plan = Plan(
        config, HERE / "config" / "sweeps", check_files=not workflow.remote_exec
    )
except CeilError as error:
    raise WorkflowError(f"Bad config. {error}") from None


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/parts.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/embed.smk"
include: "workflow/rules/cluster.smk"
include: "workflow/rules/filter.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/verbalize.smk"
include: "workflow/rules/classify.smk"
include: "workflow/rules/divided.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/provenance.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/constrained.smk"
include: "workflow/rules/discovery.smk"


rule all:
    default_target: True
    input:
        built(PAPER + SWEEPS) if "--report" in sys.argv else rules.table3.output,


rule paper:
    input:
        PAPER,


rule sweeps:
    input:
        SWEEPS,
