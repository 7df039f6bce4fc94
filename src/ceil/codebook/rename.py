"""Renames, merges and moves clusters. report/assets/edits.js does the same on the page."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from typing import TypeVar

import numpy as np

from ceil.base.errors import CeilError, quote
from ceil.codebook.state import Cluster, Codebook
from ceil.text.words import name_key

Item = TypeVar("Item")


def renamed(codebook: Codebook, names: Mapping[int, str], themes: Mapping[int, str]) -> Codebook:
    """Give clusters these names, and move them to the themes of those names.

    Clusters of equal name merge under the lowest number. Every other number stays.
    """
    alike = defaultdict(list)
    for number in codebook.live.tolist():
        alike[name_key(names.get(number, codebook.clusters[number].name))].append(number)
    edited, moves = codebook, dict[int, str]()
    for members in alike.values():
        if len(members) > 1 or members[0] in names:
            edited = _merged(edited, members, names.get(members[0], codebook.names[members[0]]))
        moves |= _move(codebook, members, themes)
    left = [members[0] for members in alike.values()]
    return _with_themes_following(_moved(edited, moves, left), codebook, left, moves)


def _merged(codebook: Codebook, members: list[int], name: str) -> Codebook:
    """These clusters, or just one, as the first of them under this name."""
    first, parts = members[0], [codebook.clusters[number] for number in members]
    is_part, clusters = np.isin(codebook.numbers, members), list(codebook.clusters)
    for number in np.flatnonzero(is_part):
        clusters[number] = replace(clusters[number], merged_into=first)
    clusters[first] = Cluster(
        name,
        parts[0].theme,
        _in_turn([each.keywords for each in parts]),
        _in_turn([each.typical for each in parts]),
        _joined([each.definition for each in parts]),
        [example for each in parts for example in each.examples],
        list(dict.fromkeys(word for each in parts for word in each.words)),
    )
    notes = {}
    for column, cells in codebook.notes.items():
        notes[column] = {number: cell for number, cell in cells.items() if number not in members}
        if cell := _joined([cells.get(number, "") for number in members]):
            notes[column][first] = cell
    below = list(codebook.subcluster_names)
    if len(own := np.flatnonzero(is_part[codebook.tree["parents"]])) == 1:  # It is the whole.
        below[own[0]] = name
    return replace(codebook, clusters=clusters, notes=notes, subcluster_names=below)


def _joined(cells: list[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, cells)))


def _in_turn(lists: list[list[Item]]) -> list[Item]:
    """Each list's first item, then each one's second: as many as the longest has."""
    items = (item for item in chain.from_iterable(zip_longest(*lists)) if item is not None)
    return list(dict.fromkeys(items))[: max(map(len, lists))]


def _move(codebook: Codebook, members: list[int], themes: Mapping[int, str]) -> dict[int, str]:
    """The theme that these merged clusters were sent to, by the first one's number."""
    changed = {
        name_key(themes[number]): number
        for number in reversed(members)
        if number in themes
        and themes[number] != codebook.theme_names[codebook.clusters[number].theme]
    }
    if len(changed) > 1:
        one, other = sorted(changed.values())[:2]
        raise CeilError(
            f"Clusters {one} and {other} have one name, and so merge, but go to the themes "
            f"{quote(themes[one])} and {quote(themes[other])}. Give them one theme, or two names."
        )
    return {members[0]: themes[min(changed.values())]} if changed else {}


def _moved(codebook: Codebook, moves: Mapping[int, str], left: list[int]) -> Codebook:
    """A renamed theme keeps its number."""
    names, changes = list(codebook.theme_names), {}
    staying = {codebook.clusters[number].theme for number in left if number not in moves}
    numbers = {name_key(names[theme]): theme for theme in staying}
    for number, name in sorted(moves.items()):
        if name_key(name) not in numbers:
            own = codebook.clusters[number].theme
            if own in numbers.values():
                own = len(names)
                names.append(name)
            names[own], numbers[name_key(name)] = name, own
        changes[number] = {"theme": numbers[name_key(name)]}
    return replace(codebook.with_changes(changes), theme_names=names)


def _with_themes_following(
    edited: Codebook, before: Codebook, left: list[int], moves: Mapping[int, str]
) -> Codebook:
    """A theme that is named after its only cluster takes its new name, unless another has that."""
    names, themes = list(edited.theme_names), [edited.clusters[number].theme for number in left]
    taken = {name_key(names[theme]) for theme in themes}
    for number, theme in zip(left, themes, strict=True):
        was, name = before.clusters[number].name, edited.clusters[number].name
        is_free = name_key(name) not in taken - {name_key(was)}
        if names[theme] == was and number not in moves and is_free and themes.count(theme) == 1:
            names[theme] = name
    return replace(edited, theme_names=names)
