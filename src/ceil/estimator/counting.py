"""The estimator's counts: summaries, tests, the audit and the report."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from ceil.base.errors import CeilError, warn_of
from ceil.codebook.assign import own_corpus
from ceil.codebook.audit import draw_rows, warn_of_other_labels, with_audit_labels
from ceil.codebook.options import whole_number
from ceil.counting import (
    Audit,
    Counts,
    Tally,
    check_scales,
    given_periods,
    given_segments,
    given_weights,
    with_waves,
)
from ceil.counting.remarks import unaudited_waves
from ceil.estimator.fitted import Fitted, Texts, question_table
from ceil.io.arguments import given_audit_labels, given_corpus
from ceil.io.indexes import aligned, index_of
from ceil.report import Contents, Report, given_columns
from ceil.text.cleaning import removals


class Counting(Fitted):
    def summary(self, *, weights: Any = None) -> pd.DataFrame:
        """A row for each cluster: its names, its `count` and `share`, and the `outliers` in it.

        An audit adds its `precision` and `recall`. `weights` are as in `breakdown`.
        """
        model = self._model
        notes = {name: [own.get(n, "") for n in model.live] for name, own in model.notes.items()}
        tally = self._tally(weights)
        audited = Audit.of(model, [], tally.weights)
        quality = audited.quality.drop(columns="cluster") if audited else None
        return pd.concat([tally.summary(), quality, pd.DataFrame(notes)], axis=1)

    def breakdown(self, by: Any, *, weights: Any = None) -> pd.DataFrame:
        """Count the clusters in each segment, and test where their shares are high or low.

        Parameters
        ----------
        by : iterable, DataFrame or dict
            One value for each text that the model was fitted on, or several such columns.
        weights : iterable or None
            A survey weight for each text, which every share and test then heeds.

        Returns
        -------
        DataFrame
            A row for each value and cluster, as in `breakdown.csv`.
        """
        model, tally = self._model, self._tally(weights)
        segments = given_segments(aligned(by, self._index, "by"), model.n_rows)
        table = tally.breakdown(segments)
        audited = Audit.of(model, segments, tally.weights)
        return table.assign(audit=audited.verdicts(table)) if audited else table

    def trends(
        self, dates: Iterable[Any], date_format: str | None = None, *, weights: Any = None
    ) -> pd.DataFrame:
        """Test which clusters' shares are rising or falling.

        Parameters
        ----------
        dates : iterable
            One for each text that the model was fitted on: a date, its text or number, or None.
        date_format : str or None
            "dmy", "mdy", "ymd" or a `strptime` pattern, where the dates leave a doubt.
        weights
            As in `breakdown`.

        Returns
        -------
        DataFrame
            A row for each cluster, as in `trends.csv`.
        """
        tally, dates = self._tally(weights), aligned(dates, self._index, "dates")
        return tally.trends(given_periods(dates, date_format, self._model.n_rows))

    def audit(
        self,
        n: int = 200,
        *,
        answers: pd.DataFrame | Mapping[int, Any] | None = None,
        texts: Texts | None = None,
        random_state: int = 0,
    ) -> pd.DataFrame:
        """Draw random rows to label blind; or, with `answers`, take their labels in.

        Parameters
        ----------
        n : int
            How many more rows to draw.
        answers : DataFrame, dict or None
            The table that a draw gave, with its `label` filled in from the top; or labels by
            position. They never teach, and they outlast `learn`, `edit` and `update`.
        texts : iterable of str or None
            Those that the model was fitted on. A loaded model needs them for a draw.
        random_state : int
            The seed of the draw.

        Returns
        -------
        DataFrame
            For a draw, `text` and an empty `label`, indexed as `suggest`'s table is. With
            `answers`, what `shares` gives.
        """
        model = self._model
        if answers is not None:
            codebook = with_audit_labels(model.codebook, given_audit_labels(answers, model.n_rows))
            warn_of_other_labels(codebook)
            self.codebook_ = model.holding(codebook)
            return self.shares()
        corpus, index = self._own_texts(texts, None)
        own_corpus(model.codebook, corpus)
        count, seed = whole_number("n", n, least=1), whole_number("random_state", random_state, 0)
        codebook, rows = draw_rows(model.codebook, count or 0, seed or 0)
        self.codebook_ = model.holding(codebook)
        return question_table(corpus, index, rows, label=None)

    def shares(self, by: Any = None, *, weights: Any = None, themes: bool = False) -> pd.DataFrame:
        """The shares as the audit corrects them, with 95% intervals.

        Parameters
        ----------
        by, weights
            As in `breakdown`. The waves of `update` are always a column, `source`.
        themes : bool
            Give the themes' shares, in place of the clusters'.

        Returns
        -------
        DataFrame
            As in `shares.csv`, or `theme_shares.csv`.
        """
        audited = self._audited(by, weights)
        return audited.theme_shares if themes else audited.shares

    def differences(self, by: Any = None, *, weights: Any = None) -> pd.DataFrame:
        """The corrected differences between two segments or waves, as in `differences.csv`.

        The parameters are those of `shares`.
        """
        return self._audited(by, weights).differences

    def report(
        self,
        path: str | PathLike[str] | None = None,
        *,
        by: Any = None,
        dates: Iterable[Any] | None = None,
        date_format: str | None = None,
        weights: Any = None,
        columns: Any = None,
        title: str = "Clusters",
        texts: Texts | None = None,
        **known: Any,
    ) -> Report:
        """The page that `ceil cluster` writes as `report.html`. It holds the texts.

        Parameters
        ----------
        path : path or None
            The file to write it to.
        by, dates, date_format, weights
            As in `breakdown` and `trends`.
        columns : DataFrame, dict or None
            Other columns to show with each text, such as its ticket number.
        title : str
            The page's heading.
        texts : iterable of str or None
            Texts to assign and report on, in place of those that were fitted on. A loaded model
            needs them. `known` are then `assign`'s `vectors` and `groups`.

        Returns
        -------
        Report
            The page, which a notebook shows.
        """
        model = self._model
        if texts is not None:
            corpus, index = given_corpus(texts, None), index_of(texts)
            found = self.assign(corpus if index is None else texts, **known)
        elif known:
            raise CeilError(f"report takes no {next(iter(known))} for the texts of the fit.")
        elif self._texts:
            corpus, found, index = self._texts, self.assignments_, self._index
        else:
            raise CeilError("A saved model holds no texts. Give them: report(texts=...).")
        n_rows, fitted = len(found), texts is None
        given = {"by": by, "dates": dates, "columns": columns, "weights": weights}
        by, dates, columns, weights = (aligned(own, index, name) for name, own in given.items())
        counts = Counts.of(
            Tally.fitted(model) if fitted else Tally.assigned(model, corpus, found),
            [] if by is None else given_segments(by, n_rows),
            None if dates is None else given_periods(dates, date_format, n_rows),
            given_weights(weights, n_rows),
        )
        others, seed = given_columns(columns, n_rows), self.random_state
        contents = Contents(title, model, corpus, found, counts, others, fitted, seed=seed)
        report = Report(replace(contents, removed=removals(corpus, model.cleaner)))
        if path is not None:
            report.save(path)
        return report

    def _tally(self, weights: Any) -> Tally:
        weights, model = aligned(weights, self._index, "weights"), self._model
        check_scales(model, own := given_weights(weights, model.n_rows))
        return Tally.fitted(model).weighted(own)

    def _audited(self, by: Any, weights: Any) -> Audit:
        model, by = self._model, aligned(by, self._index, "by")
        segments = with_waves(model, [] if by is None else given_segments(by, model.n_rows))
        if not (audited := Audit.of(model, segments, self._tally(weights).weights)):
            raise CeilError(
                "No row is audited yet. Label those of `audit(200)`, and give them to "
                "`audit(answers=...)`."
            )
        warn_of("These waves need a draw of their own", unaudited_waves(model.codebook))
        return audited
