"""The assigned rows, their summary, breakdown and trends. docs/method.md gives the tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ceil.base.runtime import Arrays
from ceil.codebook.model import Model
from ceil.codebook.state import Placement
from ceil.counting.columns import Periods, Segments, Weights
from ceil.counting.onsets import onset
from ceil.counting.shares import LEVEL, Comparison, Findings, share
from ceil.text.cleaning import cleaned
from ceil.text.corpus import Corpus

#: Where the rows are cut into before and after, as a share of them by date, and each cut's part of
#: `LEVEL`. The middle is the best guess at a change; the late cuts find what is new.
_CUTS = {0.25: 0.1, 0.5: 0.55, 0.65: 0.1, 0.8: 0.15, 0.95: 0.1}
#: A change that does not show after this cut is over.
_RECENT = 0.8
#: A text's copies are a flood if this share of them has one value, or falls within `_BURST` of
#: the rows by date. People who give the same answer on their own are spread more widely.
_FLOOD, _BURST = 0.9, 0.2
#: By the sign of a finding; and then of one that a flood of copies made.
_VERDICTS = np.array(
    [["usual", "high", "low"], ["usual", "high through copies", "low through copies"]]
)
_TRENDS = np.array(
    [["steady", "rising", "falling"], ["steady", "rose through copies", "fell through copies"]]
)
_Compare = Callable[["Tally", np.ndarray], Comparison]


def assignment_table(
    model: Model, placement: Placement | None = None, index: pd.Index | None = None
) -> pd.DataFrame:
    """The columns that ceil adds to rows with this `placement`, or else to those of the fit."""

    def named(level: str, numbers: np.ndarray, names: list[str]) -> Arrays:
        return {level: numbers, f"{level}_name": np.array([*names, None], object)[numbers]}

    rows, names = placement or model.placement, [each.name for each in model.clusters]
    themes = np.array([*(each.theme for each in model.clusters), -1])[rows.labels]
    columns = named("cluster", rows.labels, names)
    columns |= {"confidence": rows.confidence, "outlier": rows.outlier}
    columns |= named("theme", themes, model.theme_names)
    columns |= named("subcluster", rows.subclusters, model.subcluster_names)
    table = pd.DataFrame(columns | named("second_cluster", rows.second, names), index)
    # A column with no name in it gets the type of the others.
    return table.astype({key: table["cluster_name"].dtype for key in table if "_name" in key})


def uncounted(model: Model, found: pd.DataFrame, corpus: Corpus | None = None) -> dict[str, int]:
    """How many rows have cluster −1, by the cause. Rows of unknown groups need their `corpus`."""
    unplaced, flagged = found["cluster"].to_numpy() < 0, found["outlier"].to_numpy()
    empty, rows = flagged.copy(), np.flatnonzero(unplaced & flagged)
    if corpus and len(rows):
        empty[rows] = model.non_answer_mask(corpus.take(rows))
    causes = {"with no text": ~flagged, "with no answer": empty}
    causes["of unknown groups"] = flagged & ~empty
    return {cause: n for cause, rows in causes.items() if (n := int((unplaced & rows).sum()))}


@dataclass(frozen=True)
class Tally:
    """Assigned rows, ready to be counted. Every row with a cluster counts, an outlier too."""

    model: Model
    #: Each row's cluster, whether it is an outlier, and a number that its copies share.
    labels: np.ndarray
    outliers: np.ndarray
    texts: np.ndarray
    #: After an update: each row's cluster by a rule that does not know which file it came in, and
    #: the p-value of the search that put it in a new cluster, or 0.
    blind_labels: np.ndarray | None = None
    search_p: np.ndarray | None = None
    #: Each row's, for shares and tests. Counts stay counts.
    weights: np.ndarray | None = None
    #: Whether these are the model's own rows.
    is_fitted: bool = False

    @classmethod
    def fitted(cls, model: Model) -> "Tally":
        rows = model.placement
        texts, blind, search_p = (
            np.full(model.n_rows, -1),
            rows.labels.copy(),
            np.zeros(model.n_rows),
        )
        for group in model.groups.values():
            codebook, seen = group.codebook, group.codebook.seen
            texts[group.rows], search_p[group.rows] = seen.rows, seen.search_p[seen.rows]
            blind[group.rows] = np.append(group.numbers, -1)[codebook.blind_labels[seen.rows]]
        differs = (blind != rows.labels)[rows.labels >= 0].any()
        own = rows.labels, rows.outlier, texts, blind if differs else None, search_p
        return cls(model, *own, is_fitted=True)

    @classmethod
    def assigned(cls, model: Model, corpus: Corpus, found: pd.DataFrame) -> "Tally":
        """From what `CEIL.assign` gave for the corpus."""
        texts = cleaned(corpus, model.cleaner).rows
        return cls(model, found["cluster"].to_numpy(), found["outlier"].to_numpy(), texts)

    def weighted(self, weights: Weights | None) -> "Tally":
        return replace(self, weights=weights.values if weights else None)

    def summary(self) -> pd.DataFrame:
        model, everywhere = self.model, np.zeros(len(self.labels), np.int64)
        sums, plain = self._crosstab(self._placed, everywhere[self._placed], 1), self._plain
        count = plain._crosstab(self._placed, everywhere[self._placed], 1)
        outliers = plain._crosstab(self._outliers, everywhere[self._outliers], 1)
        clusters, themes = [model.clusters[number] for number in model.live], model.theme_names
        columns = self._names() | {"theme_name": [themes[each.theme] for each in clusters]}
        columns |= {"count": count[0], "share": share(sums, self._totals(sums))[0]}
        keywords = [", ".join(each.keywords) for each in clusters]
        return pd.DataFrame(columns | {"outliers": outliers[0], "keywords": keywords})

    def breakdown(self, columns: Sequence[Segments]) -> pd.DataFrame:
        return pd.concat([self._breakdown(own, len(columns)) for own in columns], ignore_index=True)

    def _breakdown(self, segments: Segments, n_columns: int) -> pd.DataFrame:
        n_values, everywhere = len(segments.values), np.zeros(len(self.labels), np.int64)
        # In the order of their values, so that the copy that is kept does not depend on the file's.
        rows = self._placed[np.argsort(segments.codes[self._placed], kind="stable")]

        @_with_design
        def compare(tally: Tally, some: np.ndarray) -> Comparison:
            """A value's rows against those without it, each of which counts once."""
            places, values = segments.pairs(some)
            count = tally._crosstab(some[places], values, n_values)
            other = _less(tally._crosstab(some, everywhere[some], 1), count)
            return Comparison(count, self._totals(count), other, self._totals(other))

        every, copies = compare(self, rows), self._copies(rows)
        places, values = segments.pairs(rows)
        with_value = pd.Series(values).groupby([copies[places], values]).transform("size")
        concentrated = with_value.to_numpy() >= _FLOOD * np.bincount(copies)[copies[places]]
        flood = np.isin(np.arange(len(rows)), places[concentrated])
        # Bonferroni's correction, with weights: a value's part follows its rows, so that many rare
        # values cost the common ones little. Two values that exclude each other are one test.
        weight = np.nan_to_num(share(every.total, every.total.sum(0)))
        if not segments.combinations:
            weight[:, (every.total > 0).sum(0) <= 2] = 1
        weight = weight.clip(min=np.finfo(float).eps) / (n_columns * every.count.shape[1])
        once = compare(self, rows[_first_of_floods(copies, flood)])
        tested = self._test(compare, rows, every, once, weight)
        # A flood of another cluster in another value dilutes the rest, but lifts nothing here.
        by_copies = tested.made_by_copies & ((every.sign < 0) | (every.count > once.count))
        shares = share(every.count, every.total)
        overall = share(every.count + every.other, every.total + every.rest)
        side = every.sign * (tested.found | by_copies)
        cells = {
            "count": compare(self._plain, rows).count,
            "share": shares,
            "overall_share": overall,
            "difference": shares - overall,
            "verdict": _VERDICTS[by_copies.astype(int), side],
            "p_value": tested.p_values,
            "copies": tested.needs_copies,
            "outliers": compare(self._plain, self._outliers).count,
        }
        table = pd.DataFrame(
            {"column": segments.column, "value": np.repeat(segments.values, shares.shape[1])}
            | {name: list(own) * n_values for name, own in self._names().items()}
            | {name: own.ravel() for name, own in cells.items()}
        )
        # A value that a group lacks has no share there.
        return table[(every.total > 0).ravel()]

    def trends(self, periods: Periods) -> pd.DataFrame:
        rows = self._placed[periods.codes[self._placed] >= 0]
        # In the order of their dates, so that the copy that is kept does not depend on the file's.
        rows = rows[np.argsort(periods.days[rows], kind="stable")]
        days, copies = periods.days, self._copies(rows)
        # A text counts once a day here, so that a flood does not move the cuts.
        timeline = np.sort(days[rows][~pd.DataFrame({0: copies, 1: days[rows]}).duplicated()])
        starts, by_cut = np.unique_inverse(_cut_days(timeline))
        compare, middle = _before_and_after(days, starts), by_cut[list(_CUTS).index(0.5)]
        place = pd.Series(np.searchsorted(timeline, days[rows]) / len(timeline)).groupby(copies)
        early, late = (place.quantile(q, "nearest") for q in (0.5 - _FLOOD / 2, 0.5 + _FLOOD / 2))
        flood = ((late - early).to_numpy() <= _BURST)[copies]
        every = compare(self, rows)
        n_clusters = every.count.shape[1]
        weight = np.bincount(by_cut, list(_CUTS.values()))[:, None] / n_clusters
        unflooded = rows[_first_of_floods(copies, flood)]
        tested = self._test(compare, rows, every, compare(self, unflooded), weight)
        recent = np.maximum(np.arange(len(starts)), by_cut[list(_CUTS).index(_RECENT)])
        lasts = every.sign == every.sign[recent]
        found, flooded = tested.found & lasts, tested.made_by_copies
        by_copies = flooded.any(0) & ~found.any(0)
        # A flood that is over is told by its start, as its end is no fall.
        flooded = flooded & (every.sign == every.sign[flooded.argmax(0), np.arange(n_clusters)])
        found = np.where(by_copies, flooded, found)
        changed = found.any(0)
        clarity = np.where(by_copies, -np.abs(every.change), tested.p_values * weight)
        clearest = np.where(found, clarity, np.inf).argmin(0)
        chosen = np.where(changed, clearest, middle), np.arange(n_clusters)
        since, groups = starts[chosen[0]], self._groups
        for n in np.flatnonzero(changed & ~by_copies):
            cluster = self.model.live[n]
            among = unflooded[groups[self.labels[unflooded]] == groups[cluster]]
            since[n] = onset(days[among], self.labels[among] == cluster, starts, clearest[n])
        onsets, by_cluster = np.unique_inverse(since)
        compare, told = _before_and_after(days, onsets), (by_cluster, chosen[1])
        shown, counted = compare(self, rows), compare(self._plain, rows)
        low, high = shown.interval(LEVEL * weight[chosen[0]].T)
        return pd.DataFrame(
            self._names()
            | {
                "trend": _TRENDS[by_copies.astype(int), every.sign[chosen] * changed],
                "change": shown.change[told],
                "change_low": low[told],
                "change_high": high[told],
                "since": np.where(np.isnat(since), "", since.astype(str)),
                "share_before": share(shown.other, shown.rest)[told],
                "share_after": share(shown.count, shown.total)[told],
                "count_before": counted.other[told],
                "count_after": counted.count[told],
                "p_value": tested.p_values[chosen],
                "copies": by_copies | ((tested.needs_copies & lasts).any(0) & ~changed),
            }
        )

    def _test(
        self,
        compare: _Compare,
        rows: np.ndarray,
        every: Comparison,
        once: Comparison,
        weight: np.ndarray,
    ) -> Findings:
        """`every` is what `compare` gives for these `rows`, and `once` with floods counted once."""
        plain = every.p_values(weight)
        if self.blind_labels is not None:
            blind = compare(replace(self, labels=self.blind_labels), rows)
            plain = np.maximum(plain, blind.p_values_along(every, weight))
        if self.search_p is not None and self.search_p.any():
            least = pd.Series(self.search_p[rows]).groupby(self.labels[rows]).max()
            plain = np.maximum(plain, least.reindex(self.model.live, fill_value=0).to_numpy())
        return Findings.of(plain, every, once, weight)

    @property
    def _plain(self) -> "Tally":
        return replace(self, weights=None)

    @property
    def _groups(self) -> np.ndarray:
        """By a cluster's number, that of its group."""
        return np.unique_inverse(self.model.owners).inverse_indices

    @property
    def _placed(self) -> np.ndarray:
        return np.flatnonzero(self.labels >= 0)

    @property
    def _outliers(self) -> np.ndarray:
        return np.flatnonzero((self.labels >= 0) & self.outliers)

    def _names(self) -> dict[str, Any]:
        live, clusters = self.model.live, self.model.clusters
        names = {"cluster": live, "name": [clusters[i].name for i in live]}
        if self.model.column is not None:
            names["group"] = self.model.owners
        return names

    def _crosstab(self, rows: np.ndarray, codes: np.ndarray, n_codes: int) -> np.ndarray:
        """How many of these rows have each code and cluster (codes × clusters). Each has one."""
        live = self.model.live
        cells = codes.astype(np.int64) * len(live) + np.searchsorted(live, self.labels[rows])
        weights = None if self.weights is None else self.weights[rows]
        return np.bincount(cells, weights, n_codes * len(live)).reshape(n_codes, -1)

    def _totals(self, count: np.ndarray) -> np.ndarray:
        """For each cell, the sum of its row over the clusters of its group."""
        groups = self._groups[self.model.live]
        return np.array([np.bincount(groups, own) for own in count], count.dtype)[:, groups]

    def _copies(self, rows: np.ndarray) -> np.ndarray:
        """Numbers from 0 for these rows' texts. Each group numbers its own, so clusters count."""
        keys = self.texts[rows] * (self.model.live.max() + 1) + self.labels[rows]
        return np.unique_inverse(keys).inverse_indices


def _with_design(compare: _Compare) -> _Compare:
    def weighted(tally: Tally, some: np.ndarray) -> Comparison:
        if tally.weights is None:
            return compare(tally, some)
        squares = compare(replace(tally, weights=np.square(tally.weights)), some)
        return compare(tally, some).with_design(squares)

    return weighted


def _before_and_after(days: np.ndarray, starts: np.ndarray) -> _Compare:
    """For each of the sorted `starts`, the rows from that day on against the earlier ones."""
    stretches = np.searchsorted(starts, days, "right")

    @_with_design
    def compare(tally: Tally, some: np.ndarray) -> Comparison:
        count = tally._crosstab(some, stretches[some], len(starts) + 1)
        before = count.cumsum(0)[:-1]
        after = _less(count.sum(0), before)
        return Comparison(after, tally._totals(after), before, tally._totals(before))

    return compare


def _less(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
    """Without the dust that sums of weights leave."""
    return (whole - part) * ~np.isclose(whole, part, 1e-12, 0)


def _cut_days(days: np.ndarray) -> np.ndarray:
    """For each cut, the first day after it; or NaT where there are not two days to tell apart."""
    distinct, sizes = np.unique_counts(days)
    if len(distinct) < 2:
        return np.full(len(_CUTS), "NaT", "datetime64[D]")
    before = sizes.cumsum()[:-1] / len(days)
    return distinct[[1 + np.abs(before - cut).argmin() for cut in _CUTS]]


def _first_of_floods(copies: np.ndarray, flood: np.ndarray) -> np.ndarray:
    """Which rows count when a flood counts once."""
    return ~(flood & pd.Series(2 * copies + flood).duplicated().to_numpy())
