"""A person's edits to `clusters.csv`."""

import re
from pathlib import Path

from ceil.base.errors import CeilError, quote, warn_of
from ceil.cli.inputs import read_aloud
from ceil.cli.outputs import CLUSTER_COLUMNS
from ceil.cli.terminal import say
from ceil.codebook.edit import Edits
from ceil.codebook.model import Model
from ceil.counting import Tally
from ceil.io.columns import column_texts
from ceil.io.grid import Layout
from ceil.io.tables import UserTable
from ceil.io.writers import unescaped
from ceil.text.words import fold

_NUMBER = re.compile(r"([0-9]{1,9})([.,]0*)?")


def read_edits(path: Path, model: Model, encoding: str | None = None) -> Edits:
    """Every cell that may be edited. A column that the file lacks stays as it is."""
    table, clusters = read_aloud(path, Layout(encoding, hidden=True)), model.clusters
    numbers = _numbers(table, model.live.tolist())
    _check_same_run(table, numbers, model)

    def cells(column: str, present: list[str]) -> dict[int, str]:
        if fold(column) not in map(fold, table.table.column_names):
            return {}
        given = zip(numbers, column_texts(table, column), strict=True)
        return _with_lost_letters({n: str(unescaped(cell or "")) for n, cell in given}, present)

    ours, notes = set(map(fold, CLUSTER_COLUMNS)), {}
    for column in (name for name in table.table.column_names if fold(name) not in ours):
        earlier = model.notes.get(column, {})
        notes[column] = cells(column, [earlier.get(n, "") for n in range(len(clusters))])
    return Edits(
        cells("name", [each.name for each in clusters]),
        cells("theme_name", [model.theme_names[each.theme] for each in clusters]),
        cells("definition", [each.definition for each in clusters]),
        cells("words", ["; ".join(each.words) for each in clusters]),
        _without_renamed(notes, model, table.name),
    )


def cluster_number(cell: str | None) -> int | None:
    return int(match[1]) if (match := _NUMBER.fullmatch(cell or "")) else None


def has_lost_letters(saved: str, was: str) -> bool:
    """Excel's plain CSV has "?" for each letter that its code page lacks, which is no edit."""
    if saved == was or len(saved) != len(was):
        return False
    return all(a == b or (a == "?" and b > "\x7f") for a, b in zip(saved, was, strict=True))


def _check_same_run(table: UserTable, numbers: list[int], model: Model) -> None:
    """Another run's file may have the same numbers. A spreadsheet may garble either column."""
    if not {"size", "keywords"} <= set(map(fold, table.table.column_names)):
        return
    ours = Tally.fitted(model).summary().set_index("cluster")
    sizes = ours["count"]
    cells = zip(numbers, column_texts(table, "size"), column_texts(table, "keywords"), strict=True)
    fitting = [
        size == str(sizes[number]) or fold(keywords) == fold(ours["keywords"][number])
        for number, size, keywords in cells
        if size and keywords
    ]
    if 2 * sum(fitting) < len(fitting):
        raise CeilError(
            f"{table.name} is from another run or step: most of its `size` and `keywords` are not "
            "these clusters'. Edit this run's own file, which the report can download, or delete "
            "those two columns to apply the names by number anyway. Nothing was changed."
        )


def _without_renamed(
    notes: dict[str, dict[int, str]], model: Model, file: str
) -> dict[str, dict[int, str]]:
    """With an earlier column emptied if the file has its cells under another name."""
    filled = [{number: cell for number, cell in own.items() if cell} for own in notes.values()]
    for column, earlier in model.notes.items():
        if column not in notes and (earlier in filled or fold(column) in map(fold, notes)):
            notes = notes | {column: dict.fromkeys(earlier, "")}
        elif column not in notes:
            say(f"{file} lacks your column {column!r}, which is kept. Empty it to drop it.")
    return notes


def _with_lost_letters(cells: dict[int, str], old: list[str]) -> dict[int, str]:
    lost = {n: old[n] for n, cell in cells.items() if has_lost_letters(cell, old[n])}
    fault = 'Names whose letters were saved as "?" stay as they were (save as CSV UTF-8)'
    warn_of(fault, list(map(quote, dict.fromkeys(lost.values()))), 3)
    return cells | lost


def _numbers(table: UserTable, live: list[int]) -> list[int]:
    """Each row's cluster. Every cluster has one row, with a name and a theme."""
    has_themes = "themename" in map(fold, table.table.column_names)  # Those of 0.1.0 have none.
    wanted = "cluster", "name", "theme_name" if has_themes else "name"
    columns = [column_texts(table, name) for name in wanted]
    rows, known = dict[int, int](), set(live)
    for row, (cell, name, theme) in enumerate(zip(*columns, strict=True), start=2):
        place, number = f"{table.name}, row {row}", cluster_number(cell)
        if number is None or number not in known:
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
        rows[number] = row
    if missing := [number for number in live if number not in rows]:
        raise CeilError(
            f"{table.name} has no row for cluster {missing[0]}. Put it back: to merge it away, "
            "give it another cluster's name. Nothing was changed."
        )
    return list(rows)
