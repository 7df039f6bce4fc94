"""What a user chooses for a fit, under the names of `CEIL`'s parameters, and what that comes to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from ceil.base.errors import CeilError, quote
from ceil.base.files import user_path
from ceil.base.own import OWN_KEYS
from ceil.base.settings import Settings
from ceil.base.validation import check_choice, parse_settings
from ceil.cluster.methods import DEFAULT_METHOD, METHODS, MODEL_METHODS, Method

_SENDING = "namer", "namer_model", "question", "teacher", "teacher_model"


class _Untrusted(str):
    """An import path that a stored model chose. As part of the value, the mark outlives a clone."""


@dataclass(frozen=True)
class Options:
    """As they were given: each is checked where it is first needed."""

    n_clusters: Any = None
    method: Any = DEFAULT_METHOD
    model: Any = None
    raw: bool = False
    namer: str | None = None
    namer_model: str | None = None
    question: str | None = None
    teacher: Any = None
    teacher_model: str | None = None
    n_iterations: Any = None
    device: str = "auto"
    threads: int = 1
    settings: Mapping[str, Mapping[str, Any]] | None = None
    cache_dir: str | PathLike[str] | None = None
    random_state: Any = 0

    @classmethod
    def restored(cls, parameters: Mapping[str, Any], encoder: Any, *, trust: bool) -> "Options":
        """A stored file chooses neither where texts are sent, nor what code runs."""
        options = cls(**{key: own for key, own in parameters.items() if key not in _SENDING})
        settings = dict(options.settings or {})
        for stage, key in {} if trust else OWN_KEYS.items():
            # Wider than `is_import_path`, whose letters are not quite the validator's.
            if re.search("[.:]", str(settings.get(stage, {}).get(key))):
                settings[stage] = {**settings[stage], key: _Untrusted(settings[stage][key])}
        if trust or "trust_remote_code" in settings.get("encoder", {}):
            settings["encoder"] = {**settings.get("encoder", {}), "trust_remote_code": trust}
        model = encoder if is_encoder(encoder) else options.model
        return replace(options, settings=settings or options.settings, model=model)

    def stored(self, method: str) -> dict[str, Any]:
        """With no object, which would take a pickle. Nor is where it ran any part of a model."""
        settings = self.settings and {
            stage: dict(values) for stage, values in self.settings.items() if stage != "compute"
        }
        parameters = vars(self) | {
            "method": method,
            "model": None if is_encoder(self.model) else self.model,
            "device": "auto",
            "settings": settings,
            "cache_dir": None,
            "random_state": self.random_state if isinstance(self.random_state, Integral) else None,
        }
        return {key: value for key, value in parameters.items() if key not in _SENDING}

    @property
    def cache(self) -> Path | None:
        return None if self.cache_dir is None else user_path(self.cache_dir)

    def parsed(self) -> Settings:
        compute, encoder = {"compute": {"device": self.device, "threads": self.threads}}, {}
        if isinstance(self.model, str | PathLike):
            name = str(self.model)
            encoder = {"encoder": {"model": str(user_path(name)) if name[:1] == "~" else name}}
        elif self.model is not None and not is_encoder(self.model):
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

    def named_method(self) -> tuple[str, Method]:
        if isinstance(self.method, str):
            check_choice("method", self.method, MODEL_METHODS, "method")
            if METHODS[self.method].tunes:  # No other has a stage that could be one's own.
                self._check_trusted()
            return self.method, METHODS[self.method]
        if isinstance(self.method, type) or not hasattr(self.method, "fit_predict"):
            raise CeilError(
                f"method is {quote(self.method)}. Give one of {', '.join(MODEL_METHODS)}, or a "
                "clusterer with fit_predict, such as AgglomerativeClustering()."
            )
        return type(self.method).__name__, Method.wrapping(self.method)

    def seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        from sklearn.utils import check_random_state  # Late, as the commands do without it.

        return int(check_random_state(self.random_state).randint(2**31))

    def _check_trusted(self) -> None:
        for stage, key in OWN_KEYS.items():
            if isinstance(path := (self.settings or {}).get(stage, {}).get(key), _Untrusted):
                raise CeilError(
                    f"The saved model's {stage}.{key} names the code {path}, which a new fit may "
                    "run. If you trust it, load the model with trust_remote_code=True. Otherwise "
                    "give the model other `settings`."
                )


def is_encoder(model: Any) -> bool:
    return hasattr(model, "encode") and not isinstance(model, str)


def whole_number(name: str, value: Any, least: int = 0) -> int | None:
    if value is None:
        return None
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise CeilError(f"{name} must be a whole number from {least} up, or None; not {value!r}.")
    return int(value)
