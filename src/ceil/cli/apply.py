"""`ceil apply`: a person's edits to `clusters.csv` reach every result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ceil.base.errors import CeilError
from ceil.cli.counts import CountBy, print_findings
from ceil.cli.edits import read_edits
from ceil.cli.outputs import CLUSTERS, MAP, print_summary, read_map, write_results
from ceil.cli.results import read_rows, read_ungrouped_run
from ceil.cli.terminal import plural, say
from ceil.codebook.store import Stored, load_codebook
from ceil.counting import assignment_table
from ceil.io.columns import find_column
from ceil.io.folder import results_folder


def apply_edits(
    folder: Path, asked: CountBy, encoding: str | None, show: Sequence[str], columns: bool | None
) -> None:
    """As `CEIL.edit` would do it. scikit-learn's import takes longer than all of this."""
    run = read_ungrouped_run(folder)
    codebook, parameters = load_codebook(folder / "model")
    if not codebook.levels:
        raise CeilError(
            f"{folder} is from ceil 0.1.0, and lacks the themes and the map that its results "
            "would be rewritten from. Run `ceil cluster` again, into another folder."
        )
    source, corpus = read_rows(folder, run, codebook)
    run = run.showing(columns, [name and find_column(source, name) for name in show])
    count_by = asked.or_as_in(run)
    with results_folder(folder, inputs=[], expected=count_by.files, taken=[CLUSTERS]) as draft:
        counts, edits = (
            count_by.read(source),
            read_edits(folder / CLUSTERS, codebook, run, encoding),
        )
        edited = replace(edits.edited, sample=read_map(folder / MAP, len(corpus.rows)))
        edited = edited.with_non_answers(corpus)
        has_new_notes, run = edits.notes != run.notes, edits.noted_in(run)
        run.edited |= bool(edits.n_changed or edits.notes)
        model = Stored(edited, parameters)
        counts = write_results(draft, model, source, corpus, run, counts, earlier=folder)

    before, after = assignment_table(codebook), assignment_table(edited)
    if n_freed := int((before["cluster"] >= 0).sum() - (after["cluster"] >= 0).sum()):
        say(f"No longer in a cluster, as they hold no answer: {plural(n_freed, 'row')}.")
    if edits.n_changed:
        print_summary(edited, after)
        print_findings(counts)
        print(f"Rewrote {folder}: {edits.n_changed:,} rows have another cluster name or theme.")
    elif asked != CountBy([]):
        print_findings(counts)
        print(f"Rewrote {folder}, with {' and '.join(count_by.files) or 'no counts'}.")
    elif show or columns is not None:
        shown = ", ".join(map(repr, run.shown_columns(source, count_by.columns)))
        print(f"Rewrote {folder}. Beside each text, its report shows {shown or 'no column'}.")
    elif has_new_notes:
        print(f"Rewrote {folder}, with your own columns of {CLUSTERS}. No name or theme changed.")
    else:
        print(
            f"No `name` or `theme_name` is changed in {folder / CLUSTERS}. Edits count only in "
            "these two columns, and only in that file: save them there as CSV."
            + " Your earlier edits are applied already."
            * run.edited
        )
