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
include: "workflow/rules/studies.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/loop.smk"
include: "workflow/rules/divided.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/constrained.smk"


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
