# Sweeps and comparisons.

from ceil.experiments.studies import sweep_points


def sweep_settings(wildcards):
    runs_of(f"sweeps/{wildcards.sweep}")  # A bad key fails there, with its message.
    return {"points": sweep_points(plan, wildcards.sweep), "averaged": AVERAGED}


rule sweep:
    input:
        scores="<results>/studies/sweeps/{sweep}.parquet",
        provenance="<results>/sweeps/{sweep}.provenance.json",
    output:
        figure=figure_files("<results>/sweeps/{sweep}", "sweep", "Sweeps"),
        latex=reported("<results>/sweeps/{sweep}.tex", "sweep", "Sweeps"),
    log:
        "<results>/logs/sweeps/{sweep}.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings=sweep_settings,
        code=code_of("sweep"),
    script:
        "../scripts/sweep.py"
