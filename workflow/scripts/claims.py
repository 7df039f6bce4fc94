from pathlib import Path

from ceil.base.files import whole_file
from ceil.experiments.claims_page import claims_page, default_scores, draw_steps, steps_table
from ceil.experiments.figures import save_figure
from ceil.experiments.job import job
from ceil.experiments.score_file import ScoreFile

with job(snakemake), whole_file(snakemake.output.page) as draft:
    paper, _, *own = snakemake.input.committed
    draft.write_text(claims_page(ScoreFile(Path(paper)).read(), default_scores(own)), "utf-8")
    steps = steps_table(Path(paper))
    save_figure(steps, draw_steps(steps), [snakemake.output.figure])
