"""`CEIL`: scikit-learn's conventions over the codebook, which does the work."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import (
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)

from ceil.base.files import user_path
from ceil.cluster.methods import DEFAULT_METHOD
from ceil.codebook.ask import ask_texts
from ceil.codebook.edit import Edits, edit_codebook
from ceil.codebook.groups import fit_model
from ceil.codebook.options import Options, is_encoder, whole_number
from ceil.codebook.store import load_model, save_model
from ceil.codebook.teach import Classroom, learn_and_teach
from ceil.codebook.teaching import Answers, Teaching
from ceil.codebook.update import update_model
from ceil.estimator.counting import Counting
from ceil.estimator.fitted import Texts, question_table
from ceil.io.arguments import (
    given_corpus,
    given_groups,
    given_labels,
    given_pairs,
)
from ceil.io.categories import given_categories
from ceil.io.indexes import index_of, row_numbers
from ceil.text.corpus import Corpus

_Pairs = Iterable[Iterable[int | str]]


class CEIL(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Counting):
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
    question : str or None
        What to group the texts by, such as "Which hazard caused the recall?". It needs a teacher.
    teacher : str, object or None
        The URL of an OpenAI-compatible server, or any object with `propose` and `label`. It gets
        up to 400 texts in `fit`, and names what is new in `update`. A server's key comes from
        `CEIL_TEACHER_KEY`. A saved model has neither.
    teacher_model : str or None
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
    unclear_n_clusters_ : tuple or None
        Where GRAPH found no clear K, the least and the most that fit about as well.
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
    definitions_, words_ : list
        Each cluster's definition, and the words that put a text in it.
    moves_ : DataFrame
        The rows that the last `learn`, `edit` or `undo` moved, by where `from` and `to`.
    sources_ : ndarray or None
        After `update`, the name of the wave that each text came in.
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
        question: str | None = None,
        teacher: Any = None,
        teacher_model: str | None = None,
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
        self.question = question
        self.teacher = teacher
        self.teacher_model = teacher_model
        self.n_iterations = n_iterations
        self.device = device
        self.threads = threads
        self.settings = settings
        self.cache_dir = cache_dir
        self.random_state = random_state

    def fit(
        self,
        X: Texts,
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
            with `name`, `description`, `example` and `words`. Texts that fit none form new
            clusters, unless `n_clusters` is the number of names.
        vectors : array of shape (len(X), width) or None
            Your own vectors, in place of an encoder's.
        groups : iterable or None
            One entry a text. Each value's texts are clustered on their own, into `n_clusters` each.

        Returns
        -------
        CEIL
            The estimator, fitted.
        """
        corpus, index = given_corpus(X, vectors), index_of(X)
        teaching = _teaching(corpus, index, known_labels, must_link, cannot_link, categories)
        column = str(getattr(groups, "name", None) or "group")
        model = fit_model(
            corpus, self._options, teaching, given_groups(groups, corpus, index), column
        )
        return self._adopt(model, corpus, index)

    def fit_predict(self, X: Texts, y: None = None, **known: Any) -> np.ndarray:
        """`fit`, with its arguments. Returns `labels_`."""
        return self.fit(X, **known).labels_

    def fit_transform(self, X: Texts, y: None = None, **known: Any) -> np.ndarray:
        """`fit`, with its arguments. Returns what `transform` does."""
        texts = X if index_of(X) is not None else Corpus.of(X)  # X may be a generator.
        corpus, options = given_corpus(texts, known.get("vectors")), self._options
        return self.fit(texts, **known).codebook_.transform(corpus, options.parsed(), options.cache)

    def predict(
        self, X: Texts, *, vectors: ArrayLike | None = None, groups: Iterable[Any] | None = None
    ) -> np.ndarray:
        """Each text's cluster, numbered as in `labels_`. The parameters are `assign`'s."""
        return self.assign(X, vectors=vectors, groups=groups)["cluster"].to_numpy(copy=True)

    def transform(self, X: Texts, *, vectors: ArrayLike | None = None) -> np.ndarray:
        """The texts' vectors (texts × width), from the tuned encoder if the method tunes it.

        A missing or blank text gets zeros.
        """
        model, corpus, options = self._model, given_corpus(X, vectors), self._options
        corpus.warn_if_blank("a vector of zeros")
        return model.transform(corpus, options.parsed(), options.cache)

    def learn(
        self,
        X: Texts | None = None,
        *,
        known_labels: Iterable[Any] | Mapping[int, Any] | None = None,
        must_link: _Pairs | None = None,
        cannot_link: _Pairs | None = None,
        categories: Any = None,
        vectors: ArrayLike | None = None,
        question: str | None = None,
        teacher: Any = None,
        teacher_model: str | None = None,
    ) -> Self:
        """Refine the clusters from these and all that was said before. Numbers and edits stay.

        Parameters
        ----------
        X : iterable of str or None
            The texts that the model was fitted on. Only a loaded model needs them.
        known_labels, must_link, cannot_link, categories, vectors
            As in `fit`, but only what is new. `known_labels` may also be a dict by position.
        question, teacher, teacher_model
            As the estimator's, for this round. With no question, the last one stands.

        Returns
        -------
        CEIL
            The estimator, with what moved in `moves_`.
        """
        model, (corpus, index) = self._model, self._own_texts(X, vectors)
        options = replace(
            self._options, question=question, teacher=teacher, teacher_model=teacher_model
        )
        teaching = _teaching(corpus, index, known_labels, must_link, cannot_link, categories)
        codebook = learn_and_teach(model.codebook, corpus, teaching, options)
        return self._adopt(model.after("learn", codebook), corpus, index, model)

    def edit(
        self,
        names: Mapping[int, str] | None = None,
        themes: Mapping[int, str] | None = None,
        *,
        definitions: Mapping[int, str] | None = None,
        words: Mapping[int, str | list[str]] | None = None,
        notes: Mapping[str, Mapping[int, str]] | None = None,
        recodes: Mapping[int, str] | None = None,
        texts: Texts | None = None,
    ) -> Self:
        """What `ceil apply` does. Nothing is encoded, and a bad edit changes nothing.

        Parameters
        ----------
        names : dict or None
            New names by cluster number. Clusters of equal name merge under the lowest number. All
            others keep theirs, so `names_` keeps an entry for a number that is no longer used.
        themes : dict or None
            By cluster number, the name of the theme to move it to, which may be a new one.
        definitions, words : dict or None
            By cluster number, its definition, and the words that put a text in it.
        notes : dict or None
            Columns of your own for `summary`, each a dict by cluster number.
        recodes : dict or None
            By a text's position, the name of its cluster, which may be a new one.
        texts : iterable of str or None
            Those that the model was fitted on. A loaded model needs them for the last and `words`.

        Returns
        -------
        CEIL
            The estimator, edited.
        """
        model, given = self._model, (names, themes, definitions, words, notes, recodes)
        cells: list[Any] = [own or {} for own in given]
        corpus = self._texts if texts is None else given_corpus(texts, None)
        codebook = edit_codebook(model.codebook, Edits(*cells), corpus)
        return self._adopt(model.after("apply", codebook), corpus, self._index, model)

    def undo(self) -> Self:
        """Take back the last `learn` or `edit` since the fit or the last `update`. Returns self."""
        return self._adopt(self._model.undone(), self._texts, self._index, self._model)

    def update(
        self,
        X: Texts,
        *,
        vectors: ArrayLike | None = None,
        revised: Iterable[int] = (),
        source: str | None = None,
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
        source : str or None
            A name for the wave of new texts; else "wave 2", and so on.

        Returns
        -------
        CEIL
            The estimator, as if it had been fitted on `X`.
        """
        model, corpus, options = self._model, given_corpus(X, vectors), self._options
        corpus.warn_if_blank("cluster -1")
        classroom = Classroom.of(options, model.codebook.taught)
        model = update_model(
            model,
            corpus,
            options.parsed(),
            options.cache,
            list(revised),
            (None, source and str(source)),
        )
        if classroom:
            model = model.holding(classroom.with_new_named(model.codebook, corpus))
        return self._adopt(model, corpus, index_of(X))

    def suggest(
        self,
        X: Texts | None = None,
        n: int = 50,
        *,
        known_labels: Iterable[Any] | None = None,
        vectors: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """The texts whose labels would help most. Give these to `learn` as `known_labels`.

        Parameters
        ----------
        X : iterable of str or None
            The texts that the model was fitted on. Only a loaded model needs them.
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
        codebook, options = self._model.codebook, self._options
        (corpus, index), count = self._own_texts(X, vectors), whole_number("n", n, least=1) or 0
        answered = given_labels(known_labels, corpus, index)
        rows, clusters = ask_texts(
            codebook, corpus, count, options.parsed(), options.cache, answered
        )
        names = [self.names_[cluster] for cluster in clusters]
        return question_table(corpus, index, rows, cluster_name=names)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model into the folder `path`, as JSON and safetensors."""
        model, index = self._model, row_numbers(self._index)
        parameters = self._options.stored(model.method)
        save_model(user_path(path), replace(model, parameters=parameters, index=index))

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
        if model is not None and not is_encoder(model):
            model = str(user_path(model).resolve())
        stored = load_model(user_path(path), model)
        options = Options.restored(stored.parameters, model, trust=trust_remote_code)
        index = pd.Index(stored.index) if stored.index else None
        return cls(**vars(options))._adopt(stored, None, index)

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


def _teaching(
    corpus: Corpus, index: pd.Index | None, labels: Any, must: Any, cannot: Any, categories: Any
) -> Teaching:
    answers = Answers("answers", given_labels(labels, corpus, index))
    pairs = given_pairs(must, "must_link", corpus) + given_pairs(cannot, "cannot_link", corpus)
    return Teaching([answers] * bool(answers.labels), pairs, given_categories(categories))
