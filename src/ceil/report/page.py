"""Filling the page's template with its style, scripts and data."""

import base64
import hashlib
import html
import json
import os
from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from ceil.io.files import whole_file
from ceil.naming import Description
from ceil.report.layout import assign_colours, lay_out

# In order: each may use what those before it declare.
_SCRIPTS = ("elements.js", "data.js", "grid.js", "painter.js", "map.js", "panels.js", "app.js")
_COLOURS = 12  # --c0 to --c11 in style.css
_GRID = 65535  # data.js divides by this
_LONGEST_TEXT = 2000


def write_report(
    path: str | os.PathLike[str],
    *,
    title: str,
    texts: Sequence[str],
    counts: np.ndarray,
    vectors: np.ndarray,
    labels: np.ndarray,
    confidence: np.ndarray,
    descriptions: Sequence[Description],
    numbers: np.ndarray,
    history: Sequence[Mapping[str, Any]],
    facts: Mapping[str, str],
    sizes: np.ndarray,
    outliers: np.ndarray,
    n_outliers: np.ndarray,
    themes: Sequence[str],
) -> None:
    """Write one HTML file that needs no network.

    `texts` are distinct, and `counts` says how many input rows each stands for. `labels` run from
    0, and index the `descriptions` and the `numbers` that are shown. `confidence` is from 0 to 1.
    Each entry of `history` has
    `iteration`, `accepted`, `score`, `moved`, `kept`, `classes` and `seconds`. `facts` are shown
    as they are. `sizes` are the clusters' rows: `texts` may be a sample. `outliers` flags texts,
    and `n_outliers` and `themes` have each cluster's count of such rows and its theme's name.
    """
    labels = np.asarray(labels, dtype=np.int64)
    layout = lay_out(np.asarray(vectors), labels, len(descriptions), seed=0)
    colours = assign_colours(layout.centres, _COLOURS)
    data = {
        "texts": [t if len(t) <= _LONGEST_TEXT else t[:_LONGEST_TEXT] + "…" for t in texts],
        "counts": counts,
        "labels": labels,
        "confidence": np.rint(np.nan_to_num(confidence).clip(0, 1) * 1000).astype(int),
        "outliers": np.flatnonzero(outliers),
        "x": _on_grid(layout.points[:, 0]),
        "y": _on_grid(layout.points[:, 1]),
        "clusters": [
            {
                "number": numbers[cluster],
                "name": description.name,
                "keywords": description.keywords,
                "typical": description.typical,
                "size": sizes[cluster],
                "outliers": n_outliers[cluster],
                "theme": themes[cluster],
                "colour": colours[cluster],
                "disc": _on_grid(np.append(layout.centres[cluster], layout.radii[cluster])),
            }
            for cluster, description in enumerate(descriptions)
        ],
        "history": [{key: _finite(value) for key, value in entry.items()} for entry in history],
        "facts": list(facts.items()),
    }
    style = _asset("style.css")
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    page = Template(_asset("page.html")).substitute(
        title=html.escape(title),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=_script_safe_json(data),
    )
    with whole_file(path) as draft:
        # A lone surrogate has no UTF-8 form; its backslash form is also its JSON escape.
        draft.write_bytes(page.encode("utf-8", "backslashreplace"))


def _on_grid(positions: np.ndarray) -> np.ndarray:
    return np.rint(positions * _GRID).astype(int)


def _finite(value: object) -> object:
    return None if isinstance(value, float | np.floating) and not np.isfinite(value) else value


def _script_safe_json(data: object) -> str:
    """JSON with no "<", so that nothing in it can end its element or open a comment."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=lambda a: a.tolist())
    return text.replace("<", "\\u003c")


def _asset(name: str) -> str:
    return files("ceil.report").joinpath("assets", name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
