"""A later export's columns under the earlier ones, and its rows in place of those they revise."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa

from ceil.io.cells import as_text, free_name, to_column
from ceil.io.marks import HIDDEN, QUESTION, REPEATED, marked, marks, with_cells
from ceil.io.tables import UserTable
from ceil.text.words import fold


def same_columns(
    names: Sequence[str], questions: Mapping[str, str], later: UserTable
) -> dict[str, str]:
    """For each of the earlier `names` that `later` has, its name there.

    A survey tool renumbers its questions, so where both have a wording, that decides.
    """
    before, now = _by_wording(questions), _by_wording(later.questions)
    partners: dict[str, str] = {}
    for wording, asking in before.items():
        if len(asking) == len(now[wording]):  # Several "Why?" keep their order.
            partners |= zip(asking, now[wording], strict=True)
    for spelling in (str, fold):
        taken = set(partners.values())
        free = {spelling(name): name for name in later.table.column_names if name not in taken}
        for name in names:
            if name not in partners and (partner := free.get(spelling(name))) is not None:
                wordings = questions.get(name), later.questions.get(partner)
                if len({_plain(wording) for wording in wordings if wording}) < 2:
                    partners[name] = free.pop(spelling(name))
    return partners


def renamed_id(
    old: pa.Table, later: pa.Table, partners: Mapping[str, str], text: str
) -> dict[str, str]:
    """A column that has only changed its name, if its values show that: they keep their texts."""

    def texts_by_value(table: pa.Table, name: str, text: str) -> dict[str, str]:
        values, texts = (list(map(as_text, table[own].to_pylist())) for own in (name, text))
        # Neither a status nor "n/a" tells a row.
        n_values, n_texts = Counter(values), Counter(texts)
        rows = zip(values, texts, strict=True)
        return {value: own for value, own in rows if value and n_values[value] == n_texts[own] == 1}

    unmet = [name for name in later.column_names if name not in partners.values()]
    now = {name: texts_by_value(later, name, partners[text]) for name in unmet}
    for name in (name for name in old.column_names if now and name not in partners):
        before = texts_by_value(old, name, text)
        for partner, texts in now.items():
            kept = [before[value] == texts[value] for value in before.keys() & texts.keys()]
            if 2 * sum(kept) > len(kept):
                return {name: partner}
    return {}


def renamed(later: pa.Table, names: Sequence[str], partners: Mapping[str, str]) -> pa.Table:
    """With the earlier `names` of its columns. One that is new gets a name that is free."""
    earlier = {partner: name for name, partner in partners.items()}
    taken = {*names, *later.column_names}
    for name in later.column_names:
        if name not in earlier:
            earlier[name] = free_name(name, taken) if name in names else name
            taken.add(earlier[name])
    return later.rename_columns([earlier[name] for name in later.column_names])


def stacked(old: pa.Table, new: pa.Table) -> pa.Table:
    """Columns meet by name. One whose two types differ becomes text, unless both are numbers."""
    for name in set(new.column_names) & set(old.column_names):
        kinds = {table[name].type for table in (old, new)} - {pa.null()}
        if len(kinds) > 1:
            cells = _of_one_type([*old[name].to_pylist(), *new[name].to_pylist()])
            old = with_cells(old, name, cells[: len(old)])
            new = with_cells(new, name, cells[len(old) :])
    table = pa.concat_tables([old, new], promote_options="default")
    for kind in (HIDDEN, QUESTION):
        table = marked(table, kind, marks(new, kind) | marks(old, kind))
    before, now = marks(old, REPEATED), marks(new, REPEATED)
    spellings = {given: before[name] for name, given in now.items() if name in before}
    repeats = {name: spellings.get(given, given) for name, given in now.items()}
    return marked(table, REPEATED, repeats | before)


def revised(
    table: pa.Table,
    sources: np.ndarray,
    n_old: int,
    columns: Collection[str],
    kept: Collection[str],
) -> pa.Table:
    """Row `sources[i]` of the stacked `table` as row i. The first `n_old` were the old ones.

    Those take only the cells in the new file's `columns`, and of the `kept` ones only filled cells.
    """
    own = np.append(np.arange(n_old), sources[n_old:])
    repeats = marks(table, REPEATED)
    # An export has only as many columns of one name as its fullest row needs.
    given = {repeats[name] for name in columns if name in repeats}
    cells = []
    for name in table.column_names:
        rows = sources if name in columns or repeats.get(name) in given else own
        if name in kept:
            filled = np.array([bool(as_text(cell).strip()) for cell in table[name].to_pylist()])
            rows = np.where(filled[rows], rows, own)
        cells.append(table[name].take(rows))
    return pa.table(cells, schema=table.schema)


def _of_one_type(cells: list[object]) -> pa.Array:
    """A rating of 5.0 in one file is the 5 of the other."""
    return to_column(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]
    )


def _by_wording(questions: Mapping[str, str]) -> defaultdict[str, list[str]]:
    asking = defaultdict(list)
    for name, wording in questions.items():
        asking[_plain(wording)].append(name)
    return asking


def _plain(wording: str) -> str:
    return re.sub(r"\W", "", fold(wording))
