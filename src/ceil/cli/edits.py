"""A person's edits to `clusters.csv`."""

import re
from dataclasses import dataclass
from pathlib import Path

from ceil.base.errors import CeilError, quote, warn_of
from ceil.cli.inputs import read_aloud
from ceil.cli.outputs import CLUSTER_COLUMNS
from ceil.cli.results import Run
from ceil.cli.terminal import say
from ceil.codebook.edit import edit_codebook
from ceil.codebook.state import Codebook
from ceil.counting import Tally, assignment_table
from ceil.io.columns import column_texts
from ceil.io.grid import Layout
from ceil.io.tables import UserTable
from ceil.io.writers import unescaped
from ceil.text.words import fold

_NUMBER = re.compile(r"([0-9]{1,9})([.,]0*)?")


@dataclass(frozen=True)
class Edits:
    #: By cluster, as `CEIL.edit` takes them.
    names: dict[int, str]
    themes: dict[int, str]
    edited: Codebook
    #: The rows that get another cluster name or theme.
    n_changed: int
    #: The user's own columns, each with its cells by cluster.
    notes: dict[str, dict[int, str]]
    #: Each earlier name, in lower case, and the name that its cluster has now.
    renamed: dict[str, str]

    def noted_in(self, run: Run) -> Run:
        """Answers and categories follow their clusters, so the next round has one class each."""

        def now(name: str | None) -> str:
            return self.renamed.get((name or "").casefold(), name or "")

        answers = [(row, now(label)) for row, label in run.answers]
        categories = run.categories and [own | {"name": now(own["name"])} for own in run.categories]
        return run.model_copy(
            update={"answers": answers, "categories": categories, "notes": self.notes}
        )


def read_edits(path: Path, codebook: Codebook, run: Run, encoding: str | None = None) -> Edits:
    table, levels = read_aloud(path, Layout(encoding, hidden=True)), codebook.require_levels()
    names, themes = _names_and_themes(table, codebook.live.tolist())
    _check_same_run(table, list(names), codebook)
    names = _with_lost_letters(names, [each.name for each in codebook.clusters])
    themes = _with_lost_letters(themes, [levels.theme_names[theme] for theme in levels.themes])
    edited = edit_codebook(codebook, names, themes)
    before, after = assignment_table(codebook), assignment_table(edited)
    changed = (before != after)[["cluster_name", "theme_name"]].any(axis=1) & (
        after["cluster"] >= 0
    )
    became = _successors(codebook, edited)
    renamed = {
        codebook.clusters[old].name.casefold(): edited.clusters[new].name
        for old, new in became.items()
    }
    own = _own_columns(table, list(names), run)
    notes = {name: _merged(cells, became) for name, cells in own.items()}
    return Edits(names, themes, edited, int(changed.sum()), notes, renamed)


def _check_same_run(table: UserTable, numbers: list[int], codebook: Codebook) -> None:
    """Another run's file may have the same numbers. A spreadsheet may garble either column."""
    if not {"size", "keywords"} <= set(map(fold, table.table.column_names)):
        return
    ours = Tally.fitted(codebook).summary().set_index("cluster")
    sizes = ours["count"]
    cells = zip(numbers, column_texts(table, "size"), column_texts(table, "keywords"), strict=True)
    fitting = [
        size == str(sizes[number]) or fold(keywords) == fold(ours["keywords"][number])
        for number, size, keywords in cells
        if size and keywords
    ]
    if 2 * sum(fitting) < len(fitting):
        raise CeilError(
            f"{table.name} is from another run: most of its `size` and `keywords` are not these "
            "clusters'. Edit this run's own file, which the report can download, or delete those "
            "two columns to apply the names by number anyway. Nothing was changed."
        )


def _successors(codebook: Codebook, edited: Codebook) -> dict[int, int]:
    """The cluster that each has become. Every cluster has subclusters, and those stay."""
    parents = (e.levels.arrays["parents"].tolist() for e in (codebook, edited) if e.levels)
    return dict(zip(*parents, strict=True))


def _own_columns(table: UserTable, clusters: list[int], run: Run) -> dict[str, dict[int, str]]:
    """The user's own columns, new or earlier, by cluster. `clusters` has each row's."""
    ours, columns = set(map(fold, CLUSTER_COLUMNS)), {}
    for name in table.table.column_names:
        if fold(name) not in ours and any(cells := column_texts(table, name)):
            rows = zip(clusters, cells, strict=True)
            columns[name] = {number: str(unescaped(cell)) for number, cell in rows if cell}
    given = set(map(fold, table.table.column_names))
    for name, earlier in run.notes.items():
        if fold(name) not in given and earlier not in columns.values():  # Or it was renamed.
            say(f"{table.name} lacks your column {name!r}, which is kept. Empty it to drop it.")
            columns[name] = earlier
    return columns


def _merged(cells: dict[int, str], became: dict[int, int]) -> dict[int, str]:
    parts: dict[int, dict[str, None]] = {}
    for number, cell in cells.items():
        parts.setdefault(became[number], {})[cell] = None
    return {number: "; ".join(own) for number, own in parts.items()}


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


def _names_and_themes(table: UserTable, live: list[int]) -> tuple[dict[int, str], dict[int, str]]:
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
