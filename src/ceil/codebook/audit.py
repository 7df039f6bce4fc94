"""Draws random rows for a person to label blind, and keeps their labels apart from the log."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from ceil.base.errors import CeilError, quote, warn_of
from ceil.codebook.state import Audited, Codebook, Guessed
from ceil.text.words import fold

NO_ANSWER = "No answer"
MOST_AUDITED = 10_000
_NO_ANSWERS = {"noanswer", "n/a", "#n/a", "na"}
_SKIPS = "-", "?"
#: Rows that ceil did not draw are refused if random ones would be so uneven less often than this.
_LEAST_P = 0.001
_LISTED = 10


def draw_rows(codebook: Codebook, count: int, seed: int = 0) -> tuple[Codebook, list[int]]:
    """More rows to label, from 0 and in random order, so that any first part is random too.

    Every row with a text is as likely as any other of its wave. Waves with no audited row come
    first. Rows that were drawn and not reached come again once no others are left.
    """
    drawn, waves = {own.row: own for own in codebook.audit}, codebook.wave_of_rows
    if len(drawn) + count > MOST_AUDITED:
        raise CeilError(f"An audit has at most {MOST_AUDITED:,} rows. Ask for fewer.")
    rows = np.random.default_rng([seed, len(drawn)]).permutation(len(waves))
    rows = rows[codebook.seen.rows[rows] >= 0]
    sizes = np.bincount(waves[rows])
    done = np.bincount(waves[[r for r, own in drawn.items() if own.label]], minlength=len(sizes))
    rows = rows[~np.isin(rows, list(drawn))]
    if (unaudited := done[waves[rows]] == 0).any():
        rows = rows[unaudited]
    rates = np.empty(len(rows))  # The part of its wave that is audited once each row is.
    for wave in np.unique(waves[rows]):
        own = waves[rows] == wave
        rates[own] = (done[wave] + 0.5 + np.arange(own.sum())) / sizes[wave]
    new = rows[np.argsort(rates, kind="stable")[:count]].tolist()
    again = [row for row, own in drawn.items() if own.label is None][: count - len(new)]
    return with_drawn(codebook, new), new + again


def with_audit_labels(
    codebook: Codebook, labels: Mapping[int, str | None], all_reached: bool = False
) -> Codebook:
    """By row. One that was drawn before a labelled one of its batch, and has none, was skipped.

    With `all_reached`, every blank was. A later label replaces an earlier one, and a blank none.
    """
    codebook, labels = _with_foreign_rows(codebook, labels)
    audit, live = list(codebook.audit), {fold(codebook.names[n]): int(n) for n in codebook.live}
    lasts = {own.batch: place for place, own in enumerate(audit) if labels.get(own.row)}
    says_nothing = codebook.placement.non_answer[codebook.seen.rows]
    is_revised = any(
        own.label and labels.get(own.row) not in (None, "", own.label) for own in audit
    )
    for place, own in enumerate(codebook.audit):
        is_passed = own.row in labels if all_reached else place < lasts.get(own.batch, -1)
        if (label := labels.get(own.row)) in _SKIPS:
            audit[place] = replace(own, label="", clusters=[], n_codes=0)
        elif label and (label != own.label or _cluster(codebook, own) is None):
            number = codebook.cluster_named(label)
            number = live.get(fold(label)) if number is None else number
            parts = [] if number is None else np.flatnonzero(codebook.numbers == number).tolist()
            audit[place] = replace(own, label=label, clusters=parts, n_codes=len(codebook.clusters))
        elif label and is_revised:
            audit[place] = replace(own, n_codes=len(codebook.clusters))
        elif own.label is None and is_passed:
            audit[place] = replace(own, label=NO_ANSWER if says_nothing[own.row] else "")
    emptied = [own.row for own in codebook.audit if own.n_codes and labels.get(own.row) == ""]
    warn_of(
        "These rows are blank now, and keep their earlier labels. Write - to take one back",
        [f"row {row + 1}" for row in emptied if not all_reached],
        _LISTED,
    )
    return codebook if audit == codebook.audit else replace(codebook, audit=audit)


def audited_classes(codebook: Codebook) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The labelled rows and their classes, and the labels that name no cluster, commonest first.

    The classes are the live clusters, then those labels; −1 is no answer.
    """
    labelled, places = [own for own in codebook.audit if own.label], codebook.live.tolist()
    numbers = [_cluster(codebook, own) for own in labelled]
    names = [own.label or "" for own in labelled]
    others = [name for name, number in zip(names, numbers, strict=True) if number is None]
    spellings = {fold(name): name for name, _ in Counter(others).most_common()[::-1]}
    keys = [key for key, _ in Counter(map(fold, others)).most_common() if key not in _NO_ANSWERS]
    classes = {key: place for place, key in enumerate([*places, *keys])}
    found = [
        classes.get(fold(name) if number is None else number, -1)
        for name, number in zip(names, numbers, strict=True)
    ]
    rows = np.array([own.row for own in labelled], np.int64)
    taken = {fold(codebook.names[number]) for number in places}
    names = [spellings[key] + " (as merged)" * (key in taken) for key in keys]
    return rows, np.array(found, np.int64), names


def _cluster(codebook: Codebook, audited: Audited) -> int | None:
    """None for the name of a merge that was undone, as for one that is no cluster's."""
    if not audited.clusters:
        number = codebook.cluster_named(audited.label or "")
        return None if number is None else _heir(codebook, number)
    numbers = {_heir(codebook, number) for number in codebook.numbers[audited.clusters]}
    return numbers.pop() if len(numbers) == 1 else None


def _heir(codebook: Codebook, number: int) -> int | None:
    """The cluster itself; or if learning has emptied it, the one that took most of its texts."""
    if number in codebook.live:
        return int(number)
    now = codebook.placement.labels[codebook.numbers[codebook.seen.draft] == number]
    sizes = np.bincount(now[now >= 0], minlength=1)
    return int(sizes.argmax()) if 3 * sizes.max() > 2 * sizes.sum() else None


def with_drawn(codebook: Codebook, rows: list[int]) -> Codebook:
    if not rows:
        return codebook
    texts, batch = codebook.seen.rows[rows], len(codebook.audit)
    cells = zip(rows, (codebook.is_taught & ~codebook.held_out)[texts].tolist(), strict=True)
    new = [Audited(row, was_taught, batch=batch) for row, was_taught in cells]
    return replace(codebook, audit=[*codebook.audit, *new], guessed=guesses(codebook))


def guesses(codebook: Codebook) -> Guessed:
    """As they were where a wave has labelled rows, and else as they are."""
    texts, waves = codebook.seen.rows, codebook.wave_of_rows
    placed, is_taught = codebook.unaided.take(texts), codebook.is_taught & ~codebook.held_out
    found = Guessed(placed.labels, placed.confidence, is_taught[texts])
    if earlier := codebook.guessed:
        begun = waves[[own.row for own in codebook.audit if own.label]]
        rows = np.flatnonzero(np.isin(waves[: len(earlier.labels)], begun))
        for own, kept in zip(vars(found).values(), vars(earlier).values(), strict=True):
            own[rows] = kept[rows]
    return found


def _with_foreign_rows(
    codebook: Codebook, labels: Mapping[int, str | None]
) -> tuple[Codebook, Mapping[int, str | None]]:
    """Rows that were added to a draw are left out. A sample of the user's own must look random."""
    texts, drawn = codebook.seen.rows, {own.row for own in codebook.audit}
    waiting = {texts[own.row]: own.row for own in codebook.audit if own.row not in labels}
    labels = {
        row if row in drawn else waiting.get(texts[row], row): label
        for row, label in labels.items()
    }
    foreign = [row for row, label in labels.items() if label and row not in drawn]
    if 2 * len(foreign) <= sum(map(bool, labels.values())):
        fault = "Rows that were not drawn would bias the audit, and are left out"
        warn_of(fault, [f"row {row + 1}" for row in foreign], _LISTED)
        return codebook, labels
    foreign = [row for row in foreign if texts[row] >= 0]
    if len(drawn) + len(foreign) > MOST_AUDITED:
        raise CeilError(f"An audit has at most {MOST_AUDITED:,} rows. Give fewer.")
    if aspect := _uneven_in(codebook, foreign):
        raise CeilError(
            f"These rows were not drawn for an audit, and by their {aspect} they are no random "
            "sample, so they would bias the shares. Label the rows that ceil draws."
        )
    told = with_drawn(codebook, foreign)
    own = [replace(each, is_foreign=True) for each in told.audit[len(drawn) :]]
    return replace(told, audit=[*codebook.audit, *own]), labels


def _uneven_in(codebook: Codebook, rows: list[int]) -> str | None:
    """By Pearson's test, within the waves that they come from."""
    waves, placed = codebook.wave_of_rows, codebook.placement.take(codebook.seen.rows)
    among = np.flatnonzero(np.isin(waves, waves[rows]) & (codebook.seen.rows >= 0))
    aspects = {
        "places in the file": np.arange(len(waves)),
        "clusters": placed.labels,
        "confidence": np.nan_to_num(placed.confidence),
    }
    n_bins = int(np.clip(len(rows) // 10, 2, 20))
    for aspect, values in aspects.items():
        edges = np.quantile(values[among], np.arange(1, n_bins) / n_bins)
        bins = np.searchsorted(edges, values)
        seen, sizes = (np.bincount(bins[own], minlength=n_bins) for own in (rows, among))
        seen, expected = seen[sizes > 0], len(rows) * sizes[sizes > 0] / len(among)
        if chdtrc(len(seen) - 1, (np.square(seen - expected) / expected).sum()) < _LEAST_P:
            return aspect
    return None


def warn_of_other_labels(codebook: Codebook) -> None:
    _, classes, others = audited_classes(codebook)
    sizes = Counter(classes.tolist())
    warn_of(
        "These labels name no cluster, and each is counted as its own. Mend any that is mistyped, "
        "and read the file in again",
        [f"{quote(name)} ({sizes[n]:,})" for n, name in enumerate(others, len(codebook.live))],
        _LISTED,
    )
