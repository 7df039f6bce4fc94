"""Choosing keywords and a name from a cluster's phrases."""

import itertools
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from ceil.io.cells import fold
from ceil.naming.phrases import Phrase
from ceil.naming.tokens import UNSPACED, lower

_KEYWORDS = 10
_LONGEST_NAME = 40
_LONGEST_QUOTE = 24
_LONGEST_UNSPACED_QUOTE = 4


def choose_keywords(phrases: Sequence[Phrase]) -> list[str]:
    """The most salient phrases, each bringing a word that none before it has."""
    keywords: list[str] = []
    said: set[object] = set()
    for phrase in sorted(phrases, key=lambda p: (_is_filler(p), -p.salience, -p.length)):
        if phrase.parts <= said or (phrase.unspaced and phrase.parts & said):
            continue
        keywords.append(lower(phrase.text))
        said |= phrase.parts
        if len(keywords) == _KEYWORDS:
            break
    return keywords


def choose_names(
    phrases: Sequence[Sequence[Phrase]], examples: Sequence[str], given: Mapping[int, str]
) -> list[str]:
    """A different name for each cluster; the one that a name fits best gets it.

    `examples` has each cluster's most typical text, which names a cluster with no phrases.
    The clusters in `given` keep those names.
    """
    ranked = [sorted(found, key=lambda phrase: -phrase.fitness) for found in phrases]
    strength = [found[0].fitness if found else 0 for found in ranked]
    names = [given.get(cluster, "") for cluster in range(len(ranked))]
    taken: set[object] = set()
    # "Card arrival" beside the user's "card_arrival" would pass for the same class.
    reserved = {fold(name) for name in given.values()}
    unnamed = [cluster for cluster in range(len(ranked)) if cluster not in given]
    for cluster in sorted(unnamed, key=lambda cluster: -strength[cluster]):
        for name, meaning in _proposals(ranked[cluster], examples[cluster]):
            if name.casefold() not in taken and meaning not in taken and fold(name) not in reserved:
                names[cluster] = name
                taken |= {name.casefold(), meaning}
                break
    return names


def _is_filler(phrase: Phrase) -> bool:
    return phrase.vague and phrase.share < 0.2 and (phrase.length > 1 or phrase.precision < 0.5)


def _proposals(ranked: Sequence[Phrase], example: str) -> Iterator[tuple[str, object]]:
    """Names without end, best first, each with a key that its rewordings share."""
    if not ranked:
        name = _quote(example) or "Unnamed"
        yield name, name.casefold()
    else:
        chosen = _best_phrases(ranked)
        lead = chosen[0]
        name, meaning = _join(chosen)
        yield name, meaning
        for phrase in ranked[1:]:
            if lead.parts < phrase.parts and len(phrase.text) <= _LONGEST_NAME:
                yield _join([phrase])
            elif _fits(phrase, [lead]):
                yield _join([lead, phrase])
    for number in itertools.count(2):
        yield f"{name} ({number})", (name, number)


def _best_phrases(ranked: Sequence[Phrase]) -> list[Phrase]:
    """The fittest phrase, and up to two more where it cannot name the cluster alone."""
    lead = next((phrase for phrase in ranked if _fits(phrase, [])), ranked[0])
    if lead.leading > 0.7 and lead.share < 0.7:
        return _gather([], _kinds(ranked), 3) or [lead]
    if len(lead.parts) == 1:
        # "Phone was stolen" says more than "phone", if enough of the cluster says so.
        longer = (p for p in ranked if p.parts > lead.parts and p.share >= 0.2 * lead.share)
        fuller = next((p for p in longer if _fits(p, [])), lead)
        lead = fuller if fuller.fitness >= 0.75 * lead.fitness and lead.leading <= 0.7 else lead
    ambiguous = len(lead.parts) == 1 and lead.precision < 0.6
    least = lead.fitness * (0.25 if ambiguous else 0.5)
    worthy = [p for p in ranked if p.fitness >= least and p.share >= 0.2 * lead.share]
    return _gather([lead], worthy, 3 if len(lead.parts) == 1 and lead.share < 0.2 else 2)


def _kinds(ranked: Sequence[Phrase]) -> list[Phrase]:
    """What titles open with, commonest first: the kinds of thing, and not the details of one."""
    heads = [phrase for phrase in ranked if phrase.leading > 0.5]
    heads.sort(key=lambda phrase: -phrase.share * (1.6 if phrase.length == 2 else 1))
    return [phrase for phrase in heads if phrase.share >= 0.2 * heads[0].share]


def _gather(chosen: list[Phrase], candidates: Sequence[Phrase], most: int) -> list[Phrase]:
    for phrase in candidates:
        if len(chosen) < most and _fits(phrase, chosen):
            chosen = [*chosen, phrase]
    return chosen


def _fits(phrase: Phrase, chosen: Sequence[Phrase]) -> bool:
    """Whether the name stays short and says nothing twice with this phrase added."""
    if any(phrase.parts & other.parts or _roots(phrase) & _roots(other) for other in chosen):
        return False
    return sum(len(part.text) + 2 for part in chosen) + len(phrase.text) <= _LONGEST_NAME


def _roots(phrase: Phrase) -> set[str]:
    """Catches what a stemmer leaves apart, as it does "delivered" and "delivery"."""
    return {word.removesuffix("s")[:6] for word in lower(phrase.text).split() if len(word) > 3}


def _join(chosen: Sequence[Phrase]) -> tuple[str, object]:
    name = ", ".join(phrase.text for phrase in chosen)
    # "iPhone" keeps its own capitals.
    if name.split()[0].islower():
        name = name[0].title() + name[1:]
    return name, frozenset().union(*(phrase.parts for phrase in chosen))


def _quote(text: str) -> str:
    words = " ".join(text.split())
    printable = "".join(c for c in words if unicodedata.category(c) not in ("Cc", "Cs")).strip()
    longest = _LONGEST_UNSPACED_QUOTE if UNSPACED.search(printable) else _LONGEST_QUOTE
    if len(printable) <= longest:
        return printable
    return printable[:longest].rsplit(" ", 1)[0] + "…"
