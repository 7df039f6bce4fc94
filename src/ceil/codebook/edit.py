"""A person's edits to a codebook. Each does just what it says, and nothing is encoded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ceil.base.errors import CeilError, quote
from ceil.codebook.assign import own_corpus, with_rules
from ceil.codebook.rename import renamed
from ceil.codebook.said import Aspect, Edit
from ceil.codebook.state import Codebook
from ceil.codebook.teaching import Answers, with_answers
from ceil.text.corpus import Corpus, tidy
from ceil.text.mentions import as_cell, check_terms, split_terms

_TYPICAL = 5


@dataclass(frozen=True)
class Edits:
    """New cells of `clusters.csv`, by cluster. An empty definition, `words` or note drops it."""

    names: Mapping[int, str] = field(default_factory=dict)
    themes: Mapping[int, str] = field(default_factory=dict)
    definitions: Mapping[int, str] = field(default_factory=dict)
    words: Mapping[int, Any] = field(default_factory=dict)
    #: The user's own columns, by their names.
    notes: Mapping[str, Mapping[int, str]] = field(default_factory=dict)
    #: By row, the name of its cluster after the other edits, or of a new one.
    recodes: Mapping[int, str] = field(default_factory=dict)
    #: The ids of the review's decisions that came before the recodes, and are not learnt yet.
    outranks: Sequence[str] = ()


def edit_codebook(codebook: Codebook, edits: Edits, given: Corpus | None = None) -> Codebook:
    """The codebook itself where nothing differs. New words and recodes need its `given` texts."""
    clusters, themes = codebook.clusters, codebook.theme_names
    terms = {number: _spelled(cell) for number, cell in edits.words.items()}
    new = _Changes(codebook)
    names = new.of("name", edits.names, [each.name for each in clusters])
    moves = new.of("theme", edits.themes, [themes[each.theme] for each in clusters])
    definitions = new.of("definition", edits.definitions, [each.definition for each in clusters])
    words = new.of("words", terms, ["; ".join(each.words) for each in clusters])
    notes = dict(codebook.notes)
    for column, given_cells in edits.notes.items():
        cells = notes.get(column, {})
        cells = cells | new.of(
            "note", given_cells, [cells.get(n, "") for n in range(len(clusters))]
        )
        notes[column] = {number: cell for number, cell in cells.items() if cell}

    edited = codebook
    if new.said:
        edited = edited.with_changes({n: {"definition": own} for n, own in definitions.items()})
        edited = edited.with_changes({n: {"words": split_terms(own)} for n, own in words.items()})
        edited = replace(edited, notes={column: own for column, own in notes.items() if own})
        edited = renamed(edited.told(*new.said), names, moves)
        check_terms({edited.clusters[n].name: edited.clusters[n].words for n in edited.live})
    if not (words or edits.recodes):
        return edited
    if given is None:
        raise CeilError("A saved model holds no texts, which this edit needs. Give `texts`.")
    corpus = own_corpus(codebook, given)
    return _recoded(with_rules(edited, corpus) if words else edited, corpus, edits)


@dataclass
class _Changes:
    """Checks cells, and logs those that differ."""

    codebook: Codebook
    said: list[Edit] = field(default_factory=list)

    def of(self, aspect: Aspect, cells: Mapping[int, str], present: list[str]) -> dict[int, str]:
        live, changed = set(self.codebook.live.tolist()), {}
        for number, cell in cells.items():
            if number not in live:
                raise CeilError(f"There is no cluster {quote(number)}. Give its number, from 0.")
            if not isinstance(cell, str) or (aspect in ("name", "theme") and not tidy(cell)):
                raise CeilError(
                    f"Cluster {number} needs a text as its {aspect}; not {quote(cell)}."
                )
            if tidy(cell) != present[number]:
                changed[int(number)] = tidy(cell)
        self.said += [Edit(number, aspect, present[number], now) for number, now in changed.items()]
        return changed


def _spelled(words: Any) -> Any:
    cell = as_cell(words)
    return "; ".join(split_terms(cell)) if isinstance(cell, str) else cell


def _recoded(codebook: Codebook, corpus: Corpus, edits: Edits) -> Codebook:
    for row, name in edits.recodes.items():
        if row not in range(len(corpus.rows)) or not isinstance(name, str) or not tidy(name):
            raise CeilError(
                f"Row {quote(row)} cannot be recoded as {quote(name)}. Give a position from 0 to "
                f"{len(corpus.rows) - 1}, and a cluster's name or a new one."
            )
    labels = {int(row): tidy(name) for row, name in edits.recodes.items()}
    recoded = with_answers(codebook, corpus, Answers("recoded", labels, outranks=edits.outranks))
    added = range(len(codebook.clusters), len(recoded.clusters))
    rows = {n: corpus.first_rows[np.flatnonzero(recoded.placement.labels == n)] for n in added}
    typical = {number: {"typical": own[:_TYPICAL].tolist()} for number, own in rows.items()}
    return recoded.with_changes(typical) if typical else recoded
