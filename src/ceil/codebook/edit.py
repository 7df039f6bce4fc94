"""A person's edits to a codebook: renaming, merging and moving clusters."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from typing import TypeVar

import numpy as np

from ceil.base.errors import CeilError, quote
from ceil.cluster.step import NUMBERS
from ceil.codebook.state import Codebook, Levels
from ceil.naming import Description
from ceil.text.corpus import tidy

Item = TypeVar("Item")


def edit_codebook(
    codebook: Codebook, names: Mapping[int, str], themes: Mapping[int, str]
) -> Codebook:
    """Give clusters these names, and move them to the themes of those names.

    Clusters of equal name merge under the lowest number. Every other number stays. A theme that is
    named after its only cluster takes that one's new name, unless another theme has it.
    """
    levels, live = codebook.require_levels(), codebook.live.tolist()
    names, themes = _checked(names, live, "name"), _checked(themes, live, "theme")
    alike = defaultdict(list)
    for number in live:
        alike[_key(names.get(number, codebook.clusters[number].name))].append(number)

    clusters, target = list(codebook.clusters), np.arange(len(codebook.clusters))
    moves: dict[int, str] = {}
    subcluster_names, parents = list(levels.subcluster_names), levels.arrays["parents"]
    for members in alike.values():
        first, name = members[0], names.get(members[0], clusters[members[0]].name)
        target[members] = first
        if len(own := np.flatnonzero(np.isin(parents, members))) == 1:  # It is the whole cluster.
            subcluster_names[own[0]] = name
        clusters[first] = _merged(name, [clusters[number] for number in members])
        for number in members[1:]:
            clusters[number] = Description(name, [], [])
        moves |= _move(members, themes, levels)

    left = np.unique(target[live])
    theme_of, theme_names = _moved(levels, moves, left)
    sizes = np.bincount(theme_of[left])
    taken = {_key(theme_names[theme]) for theme in theme_of[left]}
    for number in set(left.tolist()) - set(moves):
        theme, was, name = theme_of[number], codebook.clusters[number].name, clusters[number].name
        free = _key(name) not in taken - {_key(was)}
        if sizes[theme] == 1 and theme_names[theme] == was and free:
            theme_names[theme] = name
    numbered = codebook.seen.keys() & {"labels", "second", "blind_labels"}
    seen = codebook.seen | {name: np.append(target, -1)[codebook.seen[name]] for name in numbered}
    return replace(
        codebook,
        clusters=clusters,
        state=codebook.state | {NUMBERS: target[codebook.state[NUMBERS]]},
        seen=seen | {"second": np.where(seen["second"] == seen["labels"], -1, seen["second"])},
        second=codebook.second | {"numbers": target[codebook.second["numbers"]]},
        levels=Levels(
            theme_of, theme_names, subcluster_names, levels.arrays | {"parents": target[parents]}
        ),
    )


def _checked(given: Mapping[int, str], live: list[int], what: str) -> dict[int, str]:
    known = set(live)
    for number, name in given.items():
        if number not in known:
            raise CeilError(f"There is no cluster {quote(number)}. Give its number, from 0.")
        if not isinstance(name, str) or not tidy(name):
            raise CeilError(f"Cluster {number} needs a text as its {what}; not {quote(name)}.")
    return {int(number): tidy(name) for number, name in given.items()}


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def _merged(name: str, parts: list[Description]) -> Description:
    keywords, typical = [each.keywords for each in parts], [each.typical for each in parts]
    return Description(name, _in_turn(keywords), _in_turn(typical))


def _in_turn(lists: list[list[Item]]) -> list[Item]:
    """Each list's first item, then each one's second: as many as the longest has."""
    items = (item for item in chain.from_iterable(zip_longest(*lists)) if item is not None)
    return list(dict.fromkeys(items))[: max(map(len, lists))]


def _move(members: list[int], themes: Mapping[int, str], levels: Levels) -> dict[int, str]:
    """The theme that these merged clusters were sent to, by the first one's number."""
    changed = {
        _key(themes[number]): number
        for number in reversed(members)
        if number in themes and themes[number] != levels.theme_names[levels.themes[number]]
    }
    if len(changed) > 1:
        one, other = sorted(changed.values())[:2]
        raise CeilError(
            f"Clusters {one} and {other} have one name, and so merge, but go to the themes "
            f"{quote(themes[one])} and {quote(themes[other])}. Give them one theme, or two names."
        )
    return {members[0]: themes[min(changed.values())]} if changed else {}


def _moved(
    levels: Levels, moves: Mapping[int, str], live: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Each cluster's theme, and the themes' names. A renamed theme keeps its number."""
    theme_of, names = levels.themes.copy(), list(levels.theme_names)
    staying = {int(theme_of[number]) for number in live.tolist() if number not in moves}
    numbers = {_key(names[theme]): theme for theme in staying}
    for number, name in sorted(moves.items()):
        if _key(name) not in numbers:
            own = int(levels.themes[number])
            if own in numbers.values():
                own = len(names)
                names.append(name)
            names[own], numbers[_key(name)] = name, own
        theme_of[number] = numbers[_key(name)]
    return theme_of, names
