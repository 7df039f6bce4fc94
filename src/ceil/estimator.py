"""`CEIL`, the scikit-learn estimator. It is the only way in, for the command line too."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ceil.base.errors import CeilError, CeilWarning, quote
from ceil.base.files import user_path
from ceil.base.settings import Settings
from ceil.base.validation import check_choice, parse_settings
from ceil.cluster.methods import DEFAULT_METHOD, METHODS, MODEL_METHODS, Method
from ceil.codebook.ask import suggest_texts
from ceil.codebook.edit import edit_codebook
from ceil.codebook.encoder import Encoder
from ceil.codebook.fit import Recipe, are_codes, fit_codebook
from ceil.codebook.groups import GroupedCodebook, fit_groups
from ceil.codebook.state import Codebook, removals
from ceil.codebook.store import MODEL, Stored, check_trusted, distrusted, load_index, load_model
from ceil.codebook.update import update_codebook
from ceil.counting import Counts, Tally, assignment_table, given_periods, given_segments
from ceil.io.arguments import as_matrix, given_groups, given_labels, given_pairs
from ceil.io.categories import given_categories
from ceil.io.indexes import aligned, index_of, row_numbers
from ceil.naming.server import Namer
from ceil.report import Contents, Report, given_columns
from ceil.text.cleaning import Cleaner
from ceil.text.corpus import Corpus
from ceil.text.removals import Removal

#: The first texts are a random sample, and enough to tell the languages, and codes from answers.
_SAMPLE = 2000
_Texts = Iterable[str | None] | Corpus
_Pairs = Iterable[Iterable[int | str]]


class CEIL(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Groups short texts into named clusters, with themes above them and subclusters below.

    Parameters
    ----------
    n_clusters : int or None
        K, or None to choose it from the texts.
    method : str or clusterer
        GRAPH, KMEANS, GMM, SCCL or CDCC; with `_CEIL`, all but KMEANS run the paper's loop. Or any
        scikit-learn clusterer, which gets the texts' vectors.
    model : str, path, object or None
        The encoder: a Hugging Face name, a folder, or any object whose `encode` turns a list of
        texts into vectors. None takes an English or a multilingual one, as the texts need.
    raw : bool
        Take the texts as they are: remove no markup, signatures or the like, and fit on every
        near-duplicate and non-answer. Texts that come with `vectors` are never cleaned.
    namer : str or None
        The URL of an OpenAI-compatible server, which then writes the names of themes and clusters
        from a few texts of each. Its key comes from `CEIL_NAMER_KEY`. A saved model has neither.
    namer_model : str or None
        The model to ask that server for.
    n_iterations : int or None
        The most classification updates of a `_CEIL` method; None for its own number.
    device : {"auto", "cpu", "cuda", "mps"}
        Where the encoder runs.
    threads : int
        CPU threads. Results are equal for equal threads.
    settings : dict or None
        Overrides by stage, as in a config file: `{"encoder": {"max_length": 256}}`.
    cache_dir : path or None
        A folder that keeps encodings between fits; None keeps nothing.
    random_state : int, RandomState or None
        The seed. None or a RandomState draws one.

    Attributes
    ----------
    labels_ : ndarray
        Each text's cluster, from 0, largest first; −1 for a missing or blank text, and for a
        non-answer such as "n/a".
    confidence_ : ndarray
        From 0 to 1, higher where the cluster is more likely right; NaN for cluster −1.
    themes_, subclusters_ : ndarray
        Each text's theme and subcluster. The three levels are strictly nested.
    outliers_ : ndarray
        Whether each text is a non-answer, or is far from every cluster and has its nearest.
    assignments_ : DataFrame
        What `assign` gives for the texts that were fitted on, with their index if they have one.
    n_clusters_ : int
        K, as given or as chosen.
    names_, keywords_ : list
        Each cluster's name (a known class keeps yours), and its list of keywords.
    theme_names_, subcluster_names_ : list
        The names at the other two levels.
    cleaning_ : str
        One line on what was removed from the texts, or "".
    removed_ : DataFrame
        Each `passage` that was removed, with its `kind` and its number of `rows`. It is not saved.
    typical_ : list
        For each cluster, the positions of its most typical texts in the input.
    history_ : list
        One dict for each iteration that ran.
    codebook_ : object
        All that was learned, for ceil's own commands. Its parts may change between releases.

    Examples
    --------
    >>> texts = ["Reset my password", "I forgot my password", "Late parcel", "Where is my parcel?"]
    >>> model = CEIL(n_clusters=2).fit(texts)
    >>> model.assign(["The parcel never came"])["cluster_name"].tolist()
    ['Parcel']
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: Any = DEFAULT_METHOD,
        model: Any = None,
        raw: bool = False,
        namer: str | None = None,
        namer_model: str | None = None,
        n_iterations: int | None = None,
        device: str = "auto",
        threads: int = 1,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        cache_dir: str | PathLike[str] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.model = model
        self.raw = raw
        self.namer = namer
        self.namer_model = namer_model
        self.n_iterations = n_iterations
        self.device = device
        self.threads = threads
        self.settings = settings
        self.cache_dir = cache_dir
        self.random_state = random_state

    def fit(
        self,
        X: _Texts,
        y: None = None,
        *,
        known_labels: Iterable[Any] | None = None,
        must_link: _Pairs | None = None,
        cannot_link: _Pairs | None = None,
        categories: Any = None,
        vectors: ArrayLike | None = None,
        groups: Iterable[Any] | None = None,
    ) -> Self:
        """Cluster the texts.

        Parameters
        ----------
        X : iterable of str
            The texts. Missing and blank ones get cluster −1, as do unlabelled non-answers.
            If they have a pandas index, other pandas arguments are matched to them by its labels.
        y : None
            Ignored, so that a Pipeline never leaks its targets into the clusters.
        known_labels : iterable or None
            One entry a text: its class, or None, NaN, a blank or (among integers) −1 where that is
            unknown. Each class gets a cluster of its own, under its name.
        must_link, cannot_link : iterable of pairs or None
            Texts that belong together, or apart. Each end is a position in `X`, from 0, or the
            text itself. Contradictions, and pairs that cannot be met, come as a CeilWarning.
        categories : list, dict, DataFrame or None
            Names to sort the texts into: a list of them, a dict with their descriptions, or a table
            with `name`, `description` and `example`. Texts that fit none form new clusters, unless
            `n_clusters` is the number of names.
        vectors : array of shape (len(X), width) or None
            Your own vectors, in place of an encoder's.
        groups : iterable or None
            One entry a text. Each value's texts are clustered on their own, into `n_clusters` each.

        Returns
        -------
        CEIL
            The estimator, fitted.
        """
        corpus, index = _corpus(X, vectors), index_of(X)
        labels = given_labels(aligned(known_labels, index, "known_labels", gaps=True), corpus)
        pairs = given_pairs(must_link, "must_link", corpus)
        pairs += given_pairs(cannot_link, "cannot_link", corpus)
        recipe = replace(self._recipe(corpus), categories=given_categories(categories))
        unmet = {
            "GRAPH or GRAPH_CEIL, and no other method": recipe.method.clusterer != "graph",
            "an encoder for their names, in place of your own vectors": corpus.vectors is not None,
            "one model for all rows, with no groups (--group-by)": groups is not None,
        }
        if recipe.categories and (need := next(filter(unmet.get, unmet), None)):
            raise CeilError(f"Categories need {need}. Leave out the one or the other.")
        corpus.warn_if_blank("cluster -1")
        if groups is None:
            return self._adopt(fit_codebook(corpus, recipe, labels, pairs), corpus, index)
        names = given_groups(aligned(groups, index, "groups"), corpus)
        column = str(getattr(groups, "name", None) or "group")
        return self._adopt(fit_groups(corpus, recipe, labels, pairs, names, column), corpus, index)

    def fit_predict(self, X: _Texts, y: None = None, **known: Any) -> np.ndarray:
        """`fit`, with its arguments. Returns `labels_`."""
        return self.fit(X, **known).labels_

    def fit_transform(self, X: _Texts, y: None = None, **known: Any) -> np.ndarray:
        """`fit`, with its arguments. Returns what `transform` does."""
        texts = X if index_of(X) is not None else Corpus.of(X)  # X may be a generator.
        corpus = _corpus(texts, known.get("vectors"))
        return self.fit(texts, **known).codebook_.transform(corpus, self._settings(), self._cache())

    def predict(
        self, X: _Texts, *, vectors: ArrayLike | None = None, groups: Iterable[Any] | None = None
    ) -> np.ndarray:
        """Each text's cluster, numbered as in `labels_`. The parameters are `assign`'s."""
        return self.assign(X, vectors=vectors, groups=groups)["cluster"].to_numpy(copy=True)

    def assign(
        self, X: _Texts, *, vectors: ArrayLike | None = None, groups: Iterable[Any] | None = None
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
            `second_cluster_name`. A model of release 0.1.0 has the
            first four.
        """
        check_is_fitted(self)
        corpus, codebook = _corpus(X, vectors), self.codebook_
        corpus.warn_if_blank("cluster -1")
        if isinstance(codebook, GroupedCodebook) != (groups is not None):
            raise CeilError(
                "This model was fitted on groups. Give each text's group."
                if groups is None
                else "This model was fitted with no groups. Leave them out."
            )
        if isinstance(codebook, GroupedCodebook):
            names = given_groups(aligned(groups, index_of(X), "groups"), corpus)
            found = codebook.assign(corpus, self._settings(), names)
        else:
            found = codebook.assign(corpus, self._settings())
        return assignment_table(codebook, found, index_of(X))

    def transform(self, X: _Texts, *, vectors: ArrayLike | None = None) -> np.ndarray:
        """The texts' vectors (texts × width), from the tuned encoder if the method tunes it.

        A missing or blank text gets zeros.
        """
        check_is_fitted(self)
        corpus = _corpus(X, vectors)
        corpus.warn_if_blank("a vector of zeros")
        return self.codebook_.transform(corpus, self._settings(), self._cache())

    def edit(
        self, names: Mapping[int, str] | None = None, themes: Mapping[int, str] | None = None
    ) -> Self:
        """Rename, merge and move clusters. Nothing is encoded, and a bad edit changes nothing.

        Parameters
        ----------
        names : dict or None
            New names by cluster number. Clusters of equal name merge under the lowest number. All
            others keep theirs, so `names_` keeps an entry for a number that is no longer used.
        themes : dict or None
            By cluster number, the name of the theme to move it to, which may be a new one.

        Returns
        -------
        CEIL
            The estimator, edited.
        """
        check_is_fitted(self)
        edited = edit_codebook(self._ungrouped(), names or {}, themes or {})
        return self._adopt(edited, self._texts, self._index)

    def update(
        self, X: _Texts, *, vectors: ArrayLike | None = None, revised: Iterable[int] = ()
    ) -> Self:
        """Take in more texts. Old texts, numbers and names stay, and new subjects become clusters.

        Parameters
        ----------
        X : iterable of str
            The texts that the model was fitted on, in their order, and then the new ones.
        vectors : array or None
            As in `fit`, for a model that was fitted with them.
        revised : iterable of int
            The positions of old texts that may have changed. Those that have are placed again.

        Returns
        -------
        CEIL
            The estimator, as if it had been fitted on `X`.
        """
        check_is_fitted(self)
        corpus, settings = _corpus(X, vectors), self._settings()
        corpus.warn_if_blank("cluster -1")
        codebook = self._ungrouped().with_non_answers(corpus)
        updated = update_codebook(codebook, corpus, settings, self._cache(), list(revised))
        return self._adopt(updated, corpus, index_of(X))

    def suggest(
        self,
        X: _Texts,
        n: int = 50,
        *,
        known_labels: Iterable[Any] | None = None,
        vectors: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """The texts whose labels would help most. Fit again with them as `known_labels`.

        Parameters
        ----------
        X : iterable of str
            The texts that the model was fitted on.
        n : int
            How many, at most.
        known_labels, vectors
            As in `fit`. No labelled text is asked about again.

        Returns
        -------
        DataFrame
            `text` and `cluster_name`, best first, indexed by the text's position in `X`. Where `X`
            is pandas', its own index takes that place, and `position` is a column.
        """
        check_is_fitted(self)
        corpus, count = _corpus(X, vectors), _whole("n", n, least=1) or 0
        index, settings = index_of(X), self._settings()
        labels = given_labels(aligned(known_labels, index, "known_labels", gaps=True), corpus)
        rows, clusters = suggest_texts(
            self._ungrouped(), corpus, labels, count, settings, self._cache()
        )
        names = [self.names_[cluster] for cluster in clusters]
        columns = {"text": corpus.texts_at(corpus.rows[rows]), "cluster_name": names}
        if index is None:
            return pd.DataFrame(columns, rows)
        return pd.DataFrame(columns | {"position": rows}, index[rows])

    def summary(self) -> pd.DataFrame:
        """A row for each cluster: its names, its `count` and `share`, and the `outliers` in it."""
        check_is_fitted(self)
        return Tally.fitted(self.codebook_).summary()

    def breakdown(self, by: Any) -> pd.DataFrame:
        """Count the clusters in each segment, and test where their shares are high or low.

        Parameters
        ----------
        by : iterable, DataFrame or dict
            One value for each text that the model was fitted on, or several such columns.

        Returns
        -------
        DataFrame
            A row for each value and cluster, as in `breakdown.csv`.
        """
        check_is_fitted(self)
        segments = given_segments(aligned(by, self._index, "by"), len(self.labels_))
        return Tally.fitted(self.codebook_).breakdown(segments)

    def trends(self, dates: Iterable[Any], date_format: str | None = None) -> pd.DataFrame:
        """Test which clusters' shares are rising or falling.

        Parameters
        ----------
        dates : iterable
            One for each text that the model was fitted on: a date, its text or number, or None.
        date_format : str or None
            "dmy", "mdy", "ymd" or a `strptime` pattern, where the dates leave a doubt.

        Returns
        -------
        DataFrame
            A row for each cluster, as in `trends.csv`.
        """
        check_is_fitted(self)
        periods = given_periods(
            aligned(dates, self._index, "dates"), date_format, len(self.labels_)
        )
        return Tally.fitted(self.codebook_).trends(periods)

    def report(
        self,
        path: str | PathLike[str] | None = None,
        *,
        by: Any = None,
        dates: Iterable[Any] | None = None,
        date_format: str | None = None,
        columns: Any = None,
        title: str = "Clusters",
        texts: _Texts | None = None,
        **known: Any,
    ) -> Report:
        """The page that `ceil cluster` writes as `report.html`. It holds the texts.

        Parameters
        ----------
        path : path or None
            The file to write it to.
        by, dates, date_format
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
        check_is_fitted(self)
        if texts is not None:
            corpus, index = _corpus(texts, None), index_of(texts)
            found = self.assign(corpus if index is None else texts, **known)
        elif known:
            raise CeilError(f"report takes no {next(iter(known))} for the texts of the fit.")
        elif self._texts:
            corpus, found, index = self._texts, self.assignments_, self._index
        else:
            raise CeilError("A saved model holds no texts. Give them: report(texts=...).")
        codebook, n_rows, fitted = self.codebook_, len(found), texts is None
        given = {"by": by, "dates": dates, "columns": columns}
        by, dates, columns = (aligned(own, index, name) for name, own in given.items())
        counts = Counts.of(
            Tally.fitted(codebook) if fitted else Tally.assigned(codebook, corpus, found),
            [] if by is None else given_segments(by, n_rows),
            None if dates is None else given_periods(dates, date_format, n_rows),
        )
        others, seed = given_columns(columns, n_rows), self.random_state
        contents = Contents(title, codebook, corpus, found, counts, others, fitted, seed=seed)
        report = Report(replace(contents, removed=removals(codebook.cleaner, corpus)))
        if path is not None:
            report.save(path)
        return report

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model into the folder `path`, as JSON and safetensors."""
        stored(self).save(user_path(path))

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, model: Any = None, trust_remote_code: bool = False
    ) -> Self:
        """Open a saved model.

        Parameters
        ----------
        path : path
            The folder that `save` wrote.
        model : path, object or None
            The pretrained encoder's folder, where that has moved; or your own object with
            `encode`, where the model was fitted with one.
        trust_remote_code : bool
            Let the encoder run code of its own, if it has any, and a new fit import the functions
            that the saved settings name. Nothing but a fit needs those.

        Returns
        -------
        CEIL
            A fitted estimator.
        """
        if model is not None and not _is_encoder(model):
            model = str(user_path(model).resolve())
        codebook, parameters = load_model(user_path(path), model)
        # A stored file must not choose where texts are sent.
        parameters |= {"namer": None, "namer_model": None}
        if unknown := sorted(parameters.keys() - cls().get_params().keys()):
            raise CeilError(
                f"{Path(path, MODEL)} has the unknown parameter {unknown[0]!r}. "
                "Copy the whole model folder again."
            )
        loaded = cls(**parameters | ({"model": model} if _is_encoder(model) else {}))
        if loaded.settings and not trust_remote_code:
            loaded.settings = distrusted(loaded.settings)
        settings = dict(loaded.settings or {})
        own = settings.get("encoder", {})
        if trust_remote_code or "trust_remote_code" in own:
            loaded.settings = settings | {
                "encoder": {**own, "trust_remote_code": trust_remote_code}
            }
        return loaded._adopt(codebook, index=load_index(user_path(path)))

    @property
    def assignments_(self) -> pd.DataFrame:
        return assignment_table(self.codebook_, index=self._index)

    @property
    def removed_(self) -> pd.DataFrame:
        check_is_fitted(self)
        if not self._texts:
            raise AttributeError("A saved model holds no texts, nor what was removed from them.")
        return pd.DataFrame(removals(self.codebook_.cleaner, self._texts), columns=Removal._fields)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _repr_html_inner(self) -> str:
        """scikit-learn's diagram, until there is a report to show."""
        if getattr(self, "_texts", None):
            return self.report()._repr_html_()
        return super()._repr_html_inner()

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        html = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self), **html}

    def _ungrouped(self) -> Codebook:
        if isinstance(self.codebook_, GroupedCodebook):
            raise CeilError("This takes one group's model at a time. Load that group's folder.")
        return self.codebook_

    def _recipe(self, corpus: Corpus) -> Recipe:
        (name, method), settings = self._method(), self._settings()
        if method.tunes:  # No other method has a stage that could be one's own.
            check_trusted(self.settings or {})
        n_clusters = _whole("n_clusters", self.n_clusters, least=1)
        iterations = _whole("n_iterations", self.n_iterations)
        if iterations and name == DEFAULT_METHOD:
            _warn(f"{name} has no loop, so n_iterations does nothing. {name}_CEIL has one.")
        if iterations is None or not method.iterations:
            iterations = method.iterations
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)

        asked = self.namer is not None or self.namer_model is not None
        namer = Namer(self.namer, self.namer_model, n_clusters) if asked else None
        cleaner = None if self.raw or corpus.vectors is not None else Cleaner.learn(corpus.texts)
        texts = cleaner.clean(corpus.texts[:_SAMPLE]) if cleaner else corpus.texts[:_SAMPLE]
        if corpus.vectors is None and not _is_encoder(self.model):
            named = self.model is not None or "model" in (self.settings or {}).get("encoder", {})
            encoder = Encoder.pretrained(texts, method, settings, self._cache(), named=named)
        elif method.tunes:
            raise CeilError(
                f"{name} tunes the encoder, so it takes neither vectors nor an object as `model`. "
                "Name the model, or choose GRAPH, KMEANS or GMM."
            )
        else:
            own = self.model if _is_encoder(self.model) else None
            encoder = Encoder(own=own, normalize=settings.encoder.normalize)
        numbers = n_clusters, iterations, int(seed)
        recipe = Recipe(name, method, encoder, settings, *numbers, self._cache(), cleaner)
        return replace(recipe, namer=namer, flags_non_answers=not (self.raw or are_codes(texts)))

    def _method(self) -> tuple[str, Method]:
        if isinstance(self.method, str):
            check_choice("method", self.method, MODEL_METHODS, "method")
            return self.method, METHODS[self.method]
        if isinstance(self.method, type) or not hasattr(self.method, "fit_predict"):
            raise CeilError(
                f"method is {quote(self.method)}. Give one of {', '.join(MODEL_METHODS)}, or a "
                "clusterer with fit_predict, such as AgglomerativeClustering()."
            )
        return type(self.method).__name__, Method.wrapping(self.method)

    def _settings(self) -> Settings:
        compute, encoder = {"compute": {"device": self.device, "threads": self.threads}}, {}
        if isinstance(self.model, str | PathLike):
            name = str(self.model)
            encoder = {"encoder": {"model": str(user_path(name)) if name[:1] == "~" else name}}
        elif self.model is not None and not _is_encoder(self.model):
            raise CeilError(
                f"model is {quote(self.model)}. Give a name, a folder, or an object with `encode`."
            )
        settings = parse_settings(compute, self.settings or {}, encoder)
        if settings.pretrain.steps:
            raise CeilError(
                "pretrain.steps is for the workflow, which saves a whole model under "
                "results/pretrained/. Run that, and give its folder as `model`."
            )
        return settings

    def _cache(self) -> Path | None:
        return None if self.cache_dir is None else user_path(self.cache_dir)

    def _adopt(
        self,
        codebook: Codebook | GroupedCodebook,
        texts: Corpus | None = None,
        index: pd.Index | None = None,
    ) -> Self:
        self._index = index
        self._texts = texts and replace(texts, vectors=None)  # For the report; `save` omits them.
        self.codebook_, rows, clusters = codebook, codebook.fitted_rows(), codebook.clusters
        self.labels_, self.confidence_ = rows["labels"], rows["confidence"]
        self.outliers_ = rows["outlier"]
        self.cleaning_ = codebook.cleaner.summary if codebook.cleaner else ""
        if levels := codebook.levels:
            self.themes_ = np.append(levels.themes, -1)[self.labels_]
            self.subclusters_ = rows["subclusters"]
            self.theme_names_, self.subcluster_names_ = levels.theme_names, levels.subcluster_names
        self.n_clusters_ = len(codebook.live)
        self.names_ = [each.name for each in clusters]
        self.keywords_ = [each.keywords for each in clusters]
        self.typical_ = [each.typical for each in clusters]
        self.history_ = codebook.history
        self._n_features_out = codebook.encoder.width
        return self


def stored(model: CEIL) -> Stored:
    """What `save` writes, and all that the results are written from."""
    check_is_fitted(model)
    # Where it ran is no part of a model: one from a GPU must load on a CPU.
    parameters = model.get_params(deep=False) | {"device": "auto", "cache_dir": None}
    parameters["settings"] = model.settings and {
        stage: dict(values) for stage, values in model.settings.items() if stage != "compute"
    }
    del parameters["namer"], parameters["namer_model"]
    # Objects are not stored, as that would take a pickle.
    parameters["method"] = model.codebook_.method
    if _is_encoder(model.model):
        parameters["model"] = None
    if not isinstance(model.random_state, Integral):
        parameters["random_state"] = None
    return Stored(model.codebook_, parameters, row_numbers(model._index))


def _corpus(texts: _Texts, vectors: ArrayLike | None) -> Corpus:
    corpus = Corpus.of(texts)
    index = index_of(texts)
    # Warnings and the report then give a row's label. A named index is a column, and stays out.
    numbers = row_numbers(index) if index is not None and index.name is None else None
    if numbers and max(map(abs, numbers)) < 2**53:  # As JavaScript needs.
        corpus = replace(corpus, numbers=np.array(numbers))
    if vectors is None:
        return corpus
    return corpus.with_vectors(as_matrix(aligned(vectors, index, "vectors"), "The vectors"))


def _is_encoder(model: Any) -> bool:
    return hasattr(model, "encode") and not isinstance(model, str)


def _whole(name: str, value: Any, least: int = 0) -> int | None:
    if value is None:
        return None
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise CeilError(f"{name} must be a whole number from {least} up, or None; not {value!r}.")
    return int(value)


def _warn(message: str) -> None:
    warnings.warn(message, CeilWarning, stacklevel=4)
