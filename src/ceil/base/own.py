"""A researcher's own code, which the settings name by import path."""

import inspect
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from ceil.base.errors import CeilError
from ceil.base.settings import IMPORT_PATH

#: The sections that take a function of one's own, each with the key that names it.
OWN_KEYS = {
    "sccl": "loss",
    "cdcc": "loss",
    "filter": "method",
    "aggregate": "method",
    "verbalize": "method",
    "classify": "loss",
}
#: How many arguments each section's function is given before its parameters.
_ARGUMENTS = {"sccl": 1, "cdcc": 1, "filter": 2, "aggregate": 3, "verbalize": 2, "classify": 2}
_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}


def is_import_path(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(IMPORT_PATH, value))


def own_path(stage: str, settings: Mapping[str, Any]) -> str | None:
    """The import path that a section's settings name, if they do."""
    path = settings.get(OWN_KEYS.get(stage, ""))
    return path if is_import_path(path) else None


def imported(path: str, where: str) -> Any:
    try:
        return resolve_name(path)
    except Exception as error:  # Importing runs the researcher's code, which may raise anything.
        raise CeilError(
            f"{where}: cannot import {path} ({type(error).__name__}: {error}). Write module.name, "
            "for a module that is installed or lies in the workflow's working folder."
        ) from error


def own_function(stage: str, settings: Any, **offered: Any) -> Callable[..., Any]:
    """The function that a section names, with its parameters and those of `offered` it takes."""
    path, parameters = getattr(settings, OWN_KEYS[stage]), settings.parameters
    where, n_arguments = f"{stage}.{OWN_KEYS[stage]}", _ARGUMENTS[stage]
    function = imported(path, where)
    try:
        signature = inspect.signature(function)
        keywords = {name: value for name, value in offered.items() if name in signature.parameters}
        keywords |= spelled(parameters)
        signature.bind(*[None] * n_arguments, **keywords)
    except (TypeError, ValueError) as error:
        raise CeilError(
            f"{where}: {path} cannot be called with {n_arguments} leading arguments and the "
            f"parameters {dict(parameters)} ({error}). Check them against docs/workflow.md."
        ) from error
    return partial(function, **keywords)


def spelled(given: Any) -> Any:
    """`--config` leaves every scalar a string, and YAML leaves `1e-5` one."""
    if isinstance(given, Mapping):
        return {key: spelled(value) for key, value in given.items()}
    if isinstance(given, list):
        return list(map(spelled, given))
    if not isinstance(given, str):
        return given
    for kind in (int, float):
        with suppress(ValueError):
            return kind(given)
    return _WORDS.get(given, given)
