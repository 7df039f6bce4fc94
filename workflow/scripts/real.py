from ceil.base.files import whole_file
from ceil.experiments.job import job
from ceil.experiments.real import real_table, score_run
from ceil.experiments.records import read_record

with job(snakemake), whole_file(snakemake.output[0]) as draft:
    settings, files, rows = snakemake.params.settings, snakemake.input, []
    for run, path, truth in zip(settings["runs"], files.runs, files.truth, strict=True):
        name, sample = run["dataset"], "file"
        if name in settings["prepared"]:
            same = read_record(path)["data"][name] == settings["prepared"][name]
            sample = "prepared" if same else "upstream"
        row = {"dataset": name, "sample": sample, "method": run["tool"]}
        rows.append(row | score_run(path, truth))
    real_table(rows).to_csv(draft, index=False)
