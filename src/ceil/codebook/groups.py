"""Rows in groups, each clustered on its own: `--group-by`, and a dataset's `group_by`."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ceil.base.errors import CeilError, CeilWarning, quote, warn_of
from ceil.base.runtime import Arrays, track
from ceil.base.settings import ScaleSettings, Settings
from ceil.cluster.guidance import Guidance, Pair, report_pairs
from ceil.cluster.step import largest_first
from ceil.codebook.encoder import Encoder
from ceil.codebook.fit import Recipe, fit_codebook
from ceil.codebook.state import BLANK, Codebook, Levels, Sample, cleaned
from ceil.io.spellings import spelling, usual_spellings, value_key
from ceil.naming import Description
from ceil.text.cleaning import Cleaner
from ceil.text.corpus import Corpus
from ceil.text.non_answers import non_answers

_LISTED = 10


@dataclass(frozen=True)
class Group:
    codebook: Codebook
    #: The numbers of its clusters among all, and of its rows in the input.
    numbers: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True)
class GroupedCodebook:
    """A codebook for each group, with the clusters of all numbered as one."""

    #: The column that named each row's group.
    column: str
    groups: dict[str, Group]
    n_rows: int
    #: The rows of groups that hold nothing but non-answers, and so have no codebook.
    non_answer_rows: Sequence[int] = ()

    @property
    def method(self) -> str:
        return self._first.method

    @property
    def encoder(self) -> Encoder:
        """All groups start from one pretrained encoder."""
        return self._first.encoder

    @property
    def history(self) -> list[dict[str, Any]]:
        """Each group has its own."""
        return []

    @property
    def clusters(self) -> list[Description]:
        found = {
            number: replace(each, typical=group.rows[each.typical].tolist())
            for group in self.groups.values()
            for number, each in zip(group.numbers.tolist(), group.codebook.clusters, strict=True)
        }
        return [found[number] for number in sorted(found)]

    @property
    def live(self) -> np.ndarray:
        return np.arange(len(self.owners))

    @property
    def owners(self) -> list[str]:
        """Each cluster's group."""
        found = {n: name for name, group in self.groups.items() for n in group.numbers.tolist()}
        return [found[number] for number in sorted(found)]

    @property
    def cleaner(self) -> Cleaner | None:
        """All groups share one, as the whole file shows its wrappers best."""
        return next(filter(None, (g.codebook.cleaner for g in self.groups.values())), None)

    @cached_property
    def levels(self) -> Levels | None:
        """Themes and subclusters are numbered group by group."""
        themes = np.empty(len(self.owners), np.int64)
        theme_names, subcluster_names = list[str](), list[str]()
        for group in self.groups.values():
            if not (own := group.codebook.levels):
                return None
            themes[group.numbers] = len(theme_names) + own.themes
            theme_names += own.theme_names
            subcluster_names += own.subcluster_names
        return Levels(themes, theme_names, subcluster_names, {})

    @property
    def sample(self) -> Sample | None:
        """The groups' samples as one. Each group's vectors are in a space of their own."""
        samples = [(g, g.codebook.sample) for g in self.groups.values() if g.codebook.sample]
        if not samples:
            return None
        width = max(own.vectors.shape[1] for _, own in samples)  # GRAPH's depends on the texts.
        parts = []
        for group, own in samples:
            vectors = np.pad(own.vectors, ((0, 0), (0, width - own.vectors.shape[1])))
            parts.append((group.rows[own.rows], vectors))
        return Sample(*map(np.concatenate, zip(*parts, strict=True)))

    def fitted_rows(self) -> Arrays:
        parts = {name: (own.rows, own.codebook.fitted_rows()) for name, own in self.groups.items()}
        found, rows = self._joined(self.n_rows, parts), list(self.non_answer_rows)
        found["outlier"][rows] = found["non_answer"][rows] = True
        return found

    def assign(self, corpus: Corpus, settings: Settings, names: Sequence[str]) -> Arrays:
        """Each row by its own group's codebook. A row of an unknown group is an outlier."""
        known = {value_key(spelling(name)): name for name in reversed(self.groups)}
        meant = {name: known.get(value_key(spelling(name)), name) for name in set(names)}
        meant |= {name: name for name in self.groups}  # A model of 0.2.0 may have two spellings.
        by_group, parts = _rows_with_text(corpus, [meant[name] for name in names]), {}
        for name in track([name for name in by_group if name in self.groups], "Groups"):
            group, rows = self.groups[name], by_group.pop(name)
            with _about_group(name):
                parts[name] = rows, group.codebook.assign(corpus.take(rows), settings)
        empty = self.non_answer_mask(corpus) if by_group else np.zeros(0, bool)
        unknown = [quote(name) for name, rows in by_group.items() if not empty[rows].all()]
        warn_of("Rows of groups that the model does not know get cluster -1", unknown, _LISTED)
        found = self._joined(len(corpus.rows), parts)
        found["outlier"] |= (found["labels"] < 0) & (corpus.rows >= 0)
        return found

    def non_answer_mask(self, corpus: Corpus) -> np.ndarray:
        """Whether each row says nothing, whatever its group."""
        corpus = cleaned(corpus, self.cleaner)
        return corpus.by_row(self._first.non_answers(corpus.texts), False)

    def transform(self, corpus: Corpus, settings: Settings, cache: Path | None) -> np.ndarray:
        if any(group.codebook.encoder.weights for group in self.groups.values()):
            raise CeilError("Each group has tuned its own encoder. Load one group's folder.")
        return self._first.transform(corpus, settings, cache)

    @property
    def _first(self) -> Codebook:
        return next(iter(self.groups.values())).codebook

    def _joined(self, n_rows: int, parts: dict[str, tuple[np.ndarray, Arrays]]) -> Arrays:
        """From some groups' rows and their assignments."""
        kinds, n_before = self._first.seen, 0
        joined = {name: np.full(n_rows, blank, kinds[name].dtype) for name, blank in BLANK.items()}
        for name, group in self.groups.items():
            if name in parts:
                rows, found = parts[name]
                for level in ("labels", "second"):
                    found[level] = np.append(group.numbers, -1)[found[level]]
                found["subclusters"][found["subclusters"] >= 0] += n_before
                for key, values in found.items():
                    joined[key][rows] = values
            if levels := group.codebook.levels:
                n_before += len(levels.subcluster_names)
        return joined


def fit_groups(
    corpus: Corpus,
    recipe: Recipe,
    labels: Sequence[str | None],
    pairs: Sequence[Pair],
    names: Sequence[str],
    column: str,
) -> GroupedCodebook:
    """Fit each group's rows as if they were alone, but on one encoder."""
    spelled = list(map(spelling, names))
    usual = usual_spellings(spelled, column)
    by_group = _rows_with_text(corpus, [usual[name] for name in spelled])
    if not by_group:
        raise CeilError("No row has a text. Check the column of texts.")
    known = _known_by_group(corpus, labels, pairs, by_group, recipe.n_clusters)
    unanswered = []
    if recipe.flags_non_answers:
        own = cleaned(corpus, recipe.cleaner)
        empty = own.by_row(non_answers(own.texts), False)
        for name, (own_labels, own_pairs) in known.items():
            if empty[by_group[name]].all() and not any(own_labels) and not own_pairs:
                unanswered += by_group.pop(name).tolist()
    share, codebooks = ScaleSettings().sample / len(corpus.rows), {}
    for name, rows in track(list(by_group.items()), "Groups"):
        with _about_group(name):
            found = fit_codebook(corpus.take(rows), replace(recipe, or_fewer=True), *known[name])
        codebooks[name] = _thinned(found, int(share * len(rows)))
    wanted = recipe.n_clusters or 0
    small = [quote(name) for name, own in codebooks.items() if len(own.clusters) < wanted]
    warn_of(f"Groups with too few distinct texts for {wanted} clusters get fewer", small, _LISTED)

    numbers = number_clusters([own.fitted_rows()["labels"] for own in codebooks.values()])
    groups = map(Group, codebooks.values(), numbers, by_group.values())
    named = dict(zip(by_group, groups, strict=True))
    return GroupedCodebook(column, named, len(corpus.rows), unanswered)


def rows_by_group(names: Iterable[str | None]) -> dict[str, np.ndarray]:
    """Each group's rows, in the order of the names. Rows with no name are the group ""."""
    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[name or ""].append(row)
    return {name: np.array(rows[name]) for name in sorted(rows)}


def number_clusters(labels: Sequence[np.ndarray]) -> list[np.ndarray]:
    """From each group's rows' clusters, the numbers of its clusters among all, largest first."""
    sizes = [np.bincount(own[own >= 0]) for own in labels]
    return np.split(largest_first(np.concatenate(sizes)), np.cumsum(list(map(len, sizes)))[:-1])


def _rows_with_text(corpus: Corpus, names: Sequence[str]) -> dict[str, np.ndarray]:
    rows = np.flatnonzero(corpus.rows >= 0)
    by_group = rows_by_group(names[row] for row in rows.tolist())
    return {name: rows[own] for name, own in by_group.items()}


def _known_by_group(
    corpus: Corpus,
    labels: Sequence[str | None],
    pairs: Sequence[Pair],
    by_group: dict[str, np.ndarray],
    n_clusters: int | None,
) -> dict[str, tuple[list[str | None], list[Pair]]]:
    """Each group's labels, and the pairs whose two texts it holds.

    A K too small for any group's classes fails here, before any fit.
    """
    known = {}
    for name, rows in by_group.items():
        own_labels, own_pairs = [labels[row] for row in rows.tolist()] if labels else [], []
        by_row = {row: index for index, row in enumerate(rows.tolist())} if pairs else {}
        by_text = {corpus.rows[row]: index for row, index in reversed(by_row.items())}
        for pair in pairs:
            first, second = (by_row.get(row, by_text.get(corpus.rows[row])) for row in pair)
            if first is not None and second is not None:
                own_pairs.append(replace(pair, rows=(first, second)))
        known[name] = own_labels, own_pairs
        if n_clusters and any(own_labels):
            # The fit gives these warnings.
            with _about_group(name), warnings.catch_warnings(action="ignore", category=CeilWarning):
                if guidance := Guidance.of(corpus.take(rows), own_labels, own_pairs):
                    guidance.check_count(min(n_clusters, guidance.n_groups))
    held = {pair.place for _, own in known.values() for pair in own}
    lost = [pair for pair in pairs if pair.must and pair.place not in held]
    report_pairs(corpus, "Must-links whose texts share no group are left out", lost)
    return known


def _thinned(codebook: Codebook, size: int) -> Codebook:
    """With only `size` texts on the map, and the typical ones."""
    assert codebook.sample
    kept = np.isin(codebook.sample.rows, [r for each in codebook.clusters for r in each.typical])
    kept[:size] = True
    return replace(codebook, sample=codebook.sample.take(np.flatnonzero(kept)))


@contextmanager
def _about_group(name: str) -> Iterator[None]:
    try:
        yield
    except CeilError as error:
        raise CeilError(f"In the group {quote(name)}: {error}") from error
