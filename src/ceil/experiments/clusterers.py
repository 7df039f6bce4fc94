"""A researcher's own clusterers, which the config names by import path.

An entry of `clusterers` has a `class` and may have `parameters`. It gives two methods: its name,
and its name with `_CEIL` for the loop.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ceil.base.errors import CeilError
from ceil.base.own import imported, spelled
from ceil.cluster.methods import LOOP, METHODS, Method


def use_working_folder() -> None:
    """Let the researcher's modules be imported from it."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)


def build(name: str, entry: Mapping[str, Any]) -> Any:
    """The entry's clusterer."""
    path, where = entry["class"], f"clusterers.{name}"
    use_working_folder()
    kind = imported(path, f"{where}.class")
    try:
        clusterer = kind(**spelled(entry["parameters"]))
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
