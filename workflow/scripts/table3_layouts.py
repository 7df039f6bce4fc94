import pandas as pd

from ceil.base.files import whole_file
from ceil.experiments.job import job
from ceil.experiments.paper_tables import as_latex, as_markdown, versus_paper

with job(snakemake):
    table, output = pd.read_csv(snakemake.input[0]), snakemake.output
    texts = {
        output.markdown: as_markdown(table),
        output.latex: as_latex(table),
        output.versus: versus_paper(table).to_csv(index=False),
    }
    for path, text in texts.items():
        with whole_file(path) as draft:
            draft.write_text(text, "utf-8")
