"""`ceil apply`: a person's edits to `clusters.csv` reach every result."""

import re
from dataclasses import replace
from pathlib import Path

from ceil.cli.counts import CountBy, print_findings
from ceil.cli.inputs import read_aloud
from ceil.cli.outputs import CLUSTERS, MAP, print_summary, read_map, write_results
from ceil.cli.results import read_rows, read_ungrouped_run
from ceil.counting import assignment_table
from ceil.editing import edit_codebook
from ceil.errors import CeilError, quote, warn_of
from ceil.io import Layout, UserTable, column_texts
from ceil.io.folder import results_folder
from ceil.io.writers import unescaped
from ceil.storage import Stored, load_codebook

_NUMBER = re.compile(r"([0-9]{1,9})([.,]0*)?")


def apply_edits(folder: Path, asked: CountBy, encoding: str | None) -> None:
    """As `CEIL.edit` would do it. scikit-learn's import takes longer than all of this."""
    run = read_ungrouped_run(folder)
    codebook, parameters = load_codebook(folder / "model")
    if not codebook.levels:
        raise CeilError(
            f"{folder} is from ceil 0.1.0, and lacks the themes and the map that its results "
            "would be rewritten from. Run `ceil cluster` again, into another folder."
        )
    source, corpus = read_rows(folder, run, codebook)
    sheet = "xlsx" if (folder / "assignments.xlsx").exists() else "csv"
    count_by = asked.or_as_in(run)
    with results_folder(folder, inputs=[], expected=count_by.files, taken=[CLUSTERS]) as draft:
        counts, table = count_by.read(source), read_aloud(folder / CLUSTERS, Layout(encoding))
        names, themes = _read_edits(table, codebook.live.tolist())
        old_themes = [codebook.levels.theme_names[theme] for theme in codebook.levels.themes]
        names = _with_lost_letters(names, [each.name for each in codebook.clusters])
        edited = edit_codebook(codebook, names, _with_lost_letters(themes, old_themes))
        edited = replace(edited, sample=read_map(folder / MAP, len(corpus.rows)))
        model = Stored(edited, parameters)
        counts = write_results(draft, model, source, corpus, run, counts, sheet)

    before, after = assignment_table(codebook), assignment_table(edited)
    changed = (before != after)[["cluster_name", "theme_name"]].any(axis=1) & (corpus.rows >= 0)
    if changed.any():
        print_summary(edited, after)
        print_findings(counts)
        print(f"Rewrote {folder}: {changed.sum():,} rows have another cluster name or theme.")
    elif asked != CountBy([]):
        print_findings(counts)
        print(f"Rewrote {folder}, with {' and '.join(count_by.files) or 'no counts'}.")
    else:
        print(
            f"No `name` or `theme_name` is changed in {Path(table.name)}. No other column is read."
        )


def _with_lost_letters(names: dict[int, str], old: list[str]) -> dict[int, str]:
    """Excel's plain CSV has "?" for each letter that its code page lacks, which is no edit."""
    lost = {
        number: old[number]
        for number, name in names.items()
        if name != old[number]
        and len(name) == len(old[number])
        and all(a == b or (a == "?" and b > "\x7f") for a, b in zip(name, old[number], strict=True))
    }
    fault = 'Names whose letters were saved as "?" stay as they were (save as CSV UTF-8)'
    warn_of(fault, list(map(quote, dict.fromkeys(lost.values()))), 3)
    return names | lost


def _read_edits(table: UserTable, live: list[int]) -> tuple[dict[int, str], dict[int, str]]:
    """Each cluster's name and theme, as the file has them."""
    columns = [column_texts(table, name) for name in ("cluster", "name", "theme_name")]
    names, themes, rows, known = {}, {}, dict[int, int](), set(live)
    for row, (cell, name, theme) in enumerate(zip(*columns, strict=True), start=2):
        place, match = f"{table.name}, row {row}", _NUMBER.fullmatch(cell or "")
        if not match or (number := int(match[1])) not in known:
            raise CeilError(
                f"{place}: there is no cluster {quote(cell or '')}. Put its number back, or "
                "delete the row if you added it. Nothing was changed."
            )
        if number in rows:
            raise CeilError(
                f"{place}: cluster {number} is in row {rows[number]} too. To merge two clusters, "
                "keep their numbers and give them one name. Nothing was changed."
            )
        if not name or not theme:
            raise CeilError(
                f"{place}: cluster {number} has no {'theme_name' if name else 'name'}. "
                "Fill it in. Nothing was changed."
            )
        rows[number], names[number], themes[number] = (
            row,
            str(unescaped(name)),
            str(unescaped(theme)),
        )
    if missing := [number for number in live if number not in rows]:
        raise CeilError(
            f"{table.name} has no row for cluster {missing[0]}. Put it back: to merge it away, "
            "give it another cluster's name. Nothing was changed."
        )
    return names, themes
