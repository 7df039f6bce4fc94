"""A researcher's own clusterers, which the config names by import path.

An entry of `clusterers` has a `class` and may have `parameters`. It gives two methods: its name,
and its name with `_CEIL` for the loop.
"""

import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ceil.errors import CeilError
from ceil.experiments.config import LOOP
from ceil.methods import METHODS, Method

_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}


def build(name: str, entry: Mapping[str, Any]) -> Any:
    """The entry's clusterer. Its module may lie in the working folder."""
    path, where = entry["class"], f"clusterers.{name}"
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        kind = resolve_name(path)
    except Exception as error:  # Importing runs the researcher's code, which may raise anything.
        raise CeilError(
            f"{where}.class: cannot import {path} ({type(error).__name__}: {error}). Write "
            f"module.Class, for a module that is installed or lies in {folder}."
        ) from error
    try:
        clusterer = kind(**{key: _value(given) for key, given in entry["parameters"].items()})
    except Exception as error:
        raise CeilError(
            f"{where}: cannot make a {path} ({type(error).__name__}: {error}). "
            "Check its `class` and `parameters`."
        ) from error
    if not hasattr(clusterer, "fit_predict"):
        raise CeilError(f"{where}.class: {path} has no fit_predict. Name a scikit-learn clusterer.")
    return clusterer


def job_method(name: str, settings: Mapping[str, Any]) -> Method:
    """The method that a job's wildcard and settings describe, with its libraries imported."""
    if entry := settings.get("clusterer"):
        method = Method.wrapping(build(name.removesuffix(LOOP), entry), loop=name.endswith(LOOP))
    else:
        method = METHODS[name]
    method.load()
    return method


def _value(given: Any) -> Any:
    """`--config` leaves every scalar a string, and YAML leaves `1e-5` one."""
    if isinstance(given, list):
        return list(map(_value, given))
    if not isinstance(given, str):
        return given
    for kind in (int, float):
        with suppress(ValueError):
            return kind(given)
    return _WORDS.get(given, given)
