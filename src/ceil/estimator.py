"""The scikit-learn estimator: the workflow's stages, in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ceil.cluster.step import check_enough_texts
from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilError
from ceil.fitting import Sample, choose_encoder, fit_model
from ceil.guidance import Hints, check_count, hints_of, reconcile
from ceil.io.files import user_path
from ceil.methods import DEFAULT_METHOD, METHODS, MODEL_METHODS
from ceil.model import Fitted
from ceil.settings import Settings
from ceil.storage import load_model, save_model
from ceil.text.corpus import UserTexts, warn_if_blank
from ceil.validation import check_choice, parse_settings

_Pairs = Iterable[Iterable[int | str]]


class CEIL(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Clusters short texts, and tunes an encoder on its own clusters.

    Parameters
    ----------
    n_clusters : K, or None to choose it from the texts.
    method : KMEANS, GMM, SCCL, CDCC or GRAPH; the last four with `_CEIL` for the loop.
    model : A Hugging Face name or a folder. None takes an English or a multilingual encoder,
        as the texts need.
    n_iterations : The most classification updates; None for the method's own number.
    device : "auto", "cpu", "cuda" or "mps".
    threads : CPU threads. Results are equal for equal threads.
    settings : Overrides by stage, as in a config file: `{"filter": {"agreement": 0.9}}`.
    cache_dir : A folder that keeps encodings between fits; None keeps nothing.
    random_state : The seed. None or a RandomState draws one.

    Attributes
    ----------
    labels_ : Each text's cluster, from 0, largest first; −1 for a missing or blank text.
    confidence_ : From 0 to 1, higher where the cluster is more likely right; NaN for no text.
    n_clusters_ : K, as given or as chosen.
    names_, keywords_ : Each cluster's name (a known class keeps yours), and its list of keywords.
    typical_ : For each cluster, the positions of its most typical texts in the input.
    history_ : One dict for each iteration that ran.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = DEFAULT_METHOD,
        model: str | PathLike[str] | None = None,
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
        self.n_iterations = n_iterations
        self.device = device
        self.threads = threads
        self.settings = settings
        self.cache_dir = cache_dir
        self.random_state = random_state

    def fit(
        self,
        X: Iterable[str | None],
        y: None = None,
        *,
        known_labels: Iterable[Any] | None = None,
        must_link: _Pairs | None = None,
        cannot_link: _Pairs | None = None,
    ) -> Self:
        """Cluster the texts `X`. `y` is ignored.

        Parameters
        ----------
        known_labels : One entry a text: its class, or None, NaN, a blank or (among integers) −1
            where that is unknown. Each class gets a cluster of its own, under its name.
        must_link, cannot_link : Pairs that belong together, or apart. Each end is a position in
            `X`, from 0, or the text itself.

        Contradictions, and whatever the clusters do not honour, are reported in a CeilWarning.
        """
        given = UserTexts.of(X)
        fit_estimator(self, given, hints_of(given, known_labels, must_link, cannot_link))
        return self

    def fit_predict(
        self,
        X: Iterable[str | None],
        y: None = None,
        *,
        known_labels: Iterable[Any] | None = None,
        must_link: _Pairs | None = None,
        cannot_link: _Pairs | None = None,
    ) -> np.ndarray:
        """`fit`, then `labels_`."""
        self.fit(X, known_labels=known_labels, must_link=must_link, cannot_link=cannot_link)
        return self.labels_

    def fit_transform(
        self,
        X: Iterable[str | None],
        y: None = None,
        *,
        known_labels: Iterable[Any] | None = None,
        must_link: _Pairs | None = None,
        cannot_link: _Pairs | None = None,
    ) -> np.ndarray:
        """`fit`, then `transform`."""
        given = UserTexts.of(X)  # Once only: X may be a generator.
        fit_estimator(self, given, hints_of(given, known_labels, must_link, cannot_link))
        return self._transform(given)

    def predict(self, X: Iterable[str | None]) -> np.ndarray:
        """Each text's cluster, numbered as in `labels_`."""
        return self.assign(X)["cluster"].to_numpy(copy=True)

    def assign(self, X: Iterable[str | None]) -> pd.DataFrame:
        """`cluster`, `cluster_name`, `confidence` and `outlier` (fits no cluster), by row."""
        check_is_fitted(self)
        given = UserTexts.of(X)
        warn_if_blank(given.present, "cluster -1")
        labels, confidence, outlier = self._fitted.assign(given.corpus.texts, self._settings())
        columns = {
            "cluster": given.by_row(labels, -1),
            "cluster_name": given.by_row(np.array(self.names_, dtype=object)[labels], None),
            "confidence": given.by_row(confidence, np.nan),
            "outlier": given.by_row(outlier, False),
        }
        return pd.DataFrame(columns, X.index if isinstance(X, pd.Series | pd.DataFrame) else None)

    def transform(self, X: Iterable[str | None]) -> np.ndarray:
        """The tuned encoder's vectors (texts × width); zeros for a missing or blank text."""
        check_is_fitted(self)
        given = UserTexts.of(X)
        warn_if_blank(given.present, "a vector of zeros")
        return self._transform(given)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model into the folder `path`, as JSON and safetensors."""
        check_is_fitted(self)
        # Where it ran is no part of a model: one from a GPU must load on a CPU.
        parameters = self.get_params() | {"device": "auto", "cache_dir": None}
        parameters["settings"] = self.settings and {
            stage: dict(values) for stage, values in self.settings.items() if stage != "compute"
        }
        if not isinstance(self.random_state, Integral):
            parameters["random_state"] = None
        save_model(user_path(path), self._fitted, parameters)

    @classmethod
    def load(cls, path: str | PathLike[str], *, model: str | PathLike[str] | None = None) -> Self:
        """A saved model. `model` names a folder with its pretrained encoder, where that moved."""
        fitted, parameters = load_model(user_path(path))
        if model is not None:
            moved = str(user_path(model).resolve())
            fitted = replace(fitted, spec=replace(fitted.spec, model=moved))
        estimator = cls(**parameters)
        estimator._adopt(fitted)
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _transform(self, given: UserTexts) -> np.ndarray:
        return given.by_row(self._fitted.embed(given.corpus.texts, self._settings()), 0)

    def _settings(self) -> Settings:
        compute = {"compute": {"device": self.device, "threads": self.threads}}
        encoder = {} if self.model is None else {"encoder": {"model": _name_or_folder(self.model)}}
        settings = parse_settings(compute, self.settings or {}, encoder)
        if settings.pretrain.steps:
            raise CeilError(
                "pretrain.steps is for the workflow, which saves a whole model under "
                "results/pretrained/. Run that, and give its folder as `model`."
            )
        return settings

    def _cache(self) -> Path | None:
        return None if self.cache_dir is None else user_path(self.cache_dir)

    def _adopt(self, fitted: Fitted) -> None:
        self._fitted, rows = fitted, fitted.seen["rows"]
        self._n_features_out = fitted.reach["centroids"].shape[1]
        self.labels_ = np.where(rows >= 0, fitted.seen["labels"][rows], -1)
        self.confidence_ = np.where(rows >= 0, fitted.seen["confidence"][rows], np.nan)
        self.n_clusters_ = len(fitted.names)
        self.names_, self.keywords_, self.typical_ = fitted.names, fitted.keywords, fitted.typical
        self.history_ = fitted.history


def fit_estimator(
    model: CEIL, given: UserTexts, hints: Hints, group_spec: EncodingSpec | None = None
) -> tuple[Fitted, Sample]:
    """`CEIL.fit`, giving what a report needs too: the model's parts, and its sample for a map.

    One group of many comes with the encoder of them all, and may get fewer clusters than K.
    """
    check_choice("method", model.method, MODEL_METHODS, "method")
    settings = model._settings()
    n_clusters = _whole("n_clusters", model.n_clusters, least=1)
    iterations, own = _whole("n_iterations", model.n_iterations), METHODS[model.method].iterations
    seed = model.random_state
    if not isinstance(seed, Integral):
        seed = check_random_state(seed).randint(2**31)
    if not group_spec:
        check_enough_texts(len(given.corpus.texts), n_clusters or 2)
    warn_if_blank(given.present, "cluster -1")
    known = reconcile(hints, given)
    if not group_spec:
        check_count(known, n_clusters)
    fitted, sample = fit_model(
        given,
        known,
        model.method,
        group_spec or encoder_for(model, given.corpus.texts),
        settings,
        n_clusters,
        iterations if own and iterations is not None else own,
        int(seed),
        model._cache(),
        or_fewer=bool(group_spec),
    )
    model._adopt(fitted)
    return fitted, sample


def encoder_for(model: CEIL, texts: list[str]) -> EncodingSpec:
    """What a fit on these texts would encode them with."""
    check_choice("method", model.method, MODEL_METHODS, "method")
    named = model.model is not None or "model" in (model.settings or {}).get("encoder", {})
    return choose_encoder(texts, model.method, model._settings().encoder, model_named=named)


def frozen_vectors(model: CEIL, texts: list[str]) -> np.ndarray:
    """The training corpus's unit vectors from the pretrained encoder, through the cache."""
    return model._fitted.frozen(texts, model._settings(), model._cache())


def encoder_identity(model: CEIL) -> tuple[str, str, str]:
    """The pretrained encoder's name, revision and fingerprint."""
    return model._fitted.spec.model, model._fitted.spec.revision, model._fitted.fingerprint


def _whole(name: str, value: Any, least: int = 0) -> int | None:
    if value is None:
        return None
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise CeilError(f"{name} must be a whole number from {least} up, or None; not {value!r}.")
    return int(value)


def _name_or_folder(model: str | PathLike[str]) -> str:
    name = str(model)
    return str(user_path(name)) if name.startswith("~") else name
