# Sweeps, and comparisons of two rows. See docs/workflow.md.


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
        settings=rows_of("sweeps/{sweep}"),
        code=code_of("sweep"),
    script:
        "../scripts/sweep.py"


use rule sweep as comparison with:
    input:
        scores="<results>/studies/comparisons/{row}/{against}.parquet",
        provenance="<results>/comparisons/{row}/{against}.provenance.json",
    output:
        figure=figure_files(
            "<results>/comparisons/{row}/{against}", "comparison", "Comparisons"
        ),
        latex=reported(
            "<results>/comparisons/{row}/{against}.tex", "comparison", "Comparisons"
        ),
    log:
        "<results>/logs/comparisons/{row}/{against}.log",
    wildcard_constraints:
        row="[^/]+",
        against="[^/]+",
    params:
        settings=rows_of("comparisons/{row}/{against}"),
        code=code_of("sweep"),
