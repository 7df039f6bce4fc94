"""What a fitted estimator holds, and how it places texts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ceil.base.errors import CeilError
from ceil.codebook.model import Model
from ceil.codebook.options import Options
from ceil.counting import assignment_table
from ceil.counting.moves import moves_table
from ceil.io.arguments import given_corpus, given_groups
from ceil.io.indexes import aligned, index_of
from ceil.text.cleaning import removals
from ceil.text.corpus import Corpus
from ceil.text.removals import Removal

Texts = Iterable[str | None] | Corpus


class Fitted(BaseEstimator):
    codebook_: Model
    _texts: Corpus | None
    _index: pd.Index | None

    def assign(
        self, X: Texts, *, vectors: ArrayLike | None = None, groups: Iterable[Any] | None = None
    ) -> pd.DataFrame:
        """Place texts in the fitted clusters. A training text keeps its own.

        Parameters
        ----------
        X : iterable of str
            The texts.
        vectors, groups
            As in `fit`, for a model that was fitted with them.

        Returns
        -------
        DataFrame
            A row for each text: `cluster`, `cluster_name`, `confidence`, `outlier`, `theme`,
            `theme_name`, `subcluster`, `subcluster_name`, `second_cluster` and
            `second_cluster_name`.
        """
        model, corpus, index = self._model, given_corpus(X, vectors), index_of(X)
        corpus.warn_if_blank("cluster -1")
        placement = model.assign(
            corpus, self._options.parsed(), given_groups(groups, corpus, index)
        )
        return assignment_table(model, placement, index)

    @property
    def assignments_(self) -> pd.DataFrame:
        return assignment_table(self.codebook_, index=self._index)

    @property
    def removed_(self) -> pd.DataFrame:
        check_is_fitted(self)
        if not self._texts:
            raise AttributeError("A saved model holds no texts, nor what was removed from them.")
        return pd.DataFrame(removals(self._texts, self.codebook_.cleaner), columns=Removal._fields)

    @property
    def _options(self) -> Options:
        return Options(**self.get_params(deep=False))

    @property
    def _model(self) -> Model:
        check_is_fitted(self)
        return self.codebook_

    def _own_texts(
        self, texts: Texts | None, vectors: ArrayLike | None
    ) -> tuple[Corpus, pd.Index | None]:
        if texts is not None:
            return given_corpus(texts, vectors), index_of(texts)
        if not self._texts:
            raise CeilError("A saved model holds no texts. Give those that it was fitted on.")
        return given_corpus(self._texts, aligned(vectors, self._index, "vectors")), self._index

    def _adopt(
        self,
        model: Model,
        texts: Corpus | None,
        index: pd.Index | None,
        before: Model | None = None,
    ) -> Self:
        self._index = index
        self._texts = texts and replace(texts, vectors=None)  # `save` omits them.
        self.codebook_, rows, clusters = model, model.placement, model.clusters
        self.labels_, self.confidence_ = rows.labels.copy(), rows.confidence.copy()
        self.outliers_, self.subclusters_ = rows.outlier.copy(), rows.subclusters.copy()
        self.themes_ = np.array([*(each.theme for each in clusters), -1])[rows.labels]
        self.theme_names_, self.subcluster_names_ = model.theme_names, model.subcluster_names
        self.n_clusters_, self.history_ = len(model.live), model.history
        self.cleaning_ = model.cleaner.summary if model.cleaner else ""
        self.names_ = [each.name for each in clusters]
        self.keywords_ = [each.keywords for each in clusters]
        self.typical_ = [each.typical for each in clusters]
        self.definitions_ = [each.definition for each in clusters]
        self.words_ = [each.words for each in clusters]
        self.unclear_n_clusters_ = model.unclear_counts
        self.sources_ = model.sources
        self.moves_ = moves_table(before or model, model)
        self._n_features_out = model.encoder.width
        return self


def question_table(
    corpus: Corpus, index: pd.Index | None, rows: Sequence[int] | np.ndarray, **more: Any
) -> pd.DataFrame:
    """These rows' texts, by their positions; or by a pandas index, with `position` as a column."""
    columns = {"text": corpus.texts_at(corpus.rows[rows]), **more}
    if index is None:
        return pd.DataFrame(columns, rows)
    return pd.DataFrame(columns | {"position": rows}, index[rows])
