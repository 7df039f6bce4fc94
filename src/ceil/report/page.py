"""Filling the page's template with its style, scripts and data."""

import base64
import hashlib
import html
import json
import os
from dataclasses import dataclass
from importlib.resources import files
from string import Template

import numpy as np

from ceil.base.files import user_path, whole_file
from ceil.base.runtime import fixed_threads
from ceil.report.contents import MOST_ROWS, Contents

# In order: each may use what those before it declare.
_SCRIPTS = (
    *("vendor/d3-hierarchy.min.js", "elements.js", "data.js", "search.js", "edits.js", "tree.js"),
    *("address.js", "cells.js", "selection.js", "corrections.js", "files.js", "charts.js"),
    *("parts.js", "basis.js", "findings.js", "texts.js", "overview.js", "segments.js", "trends.js"),
    *("iterations.js", "groups.js", "grid.js", "labels.js", "painter.js", "map.js", "app.js"),
)
_STYLES = ("style.css", "report.css")
#: A notebook stores what it shows, at every display.
_NOTEBOOK_ROWS = 5000


@dataclass(frozen=True, repr=False)
class Report:
    """One HTML page that needs no network. A notebook shows it, and `save` writes it."""

    contents: Contents

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to the file `path`."""
        page = self._page(MOST_ROWS)
        with whole_file(user_path(path)) as draft:
            draft.write_bytes(page.encode())

    def __repr__(self) -> str:
        return f"<Report of {len(self.contents.found):,} rows; .save(path) writes a copy>"

    def _repr_html_(self) -> str:
        # The sandbox keeps the page and the notebook out of each other's reach.
        return (
            '<iframe title="ceil report" sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 760px; border: 0" '
            f'srcdoc="{html.escape(self._page(_NOTEBOOK_ROWS))}"></iframe>'
        )

    def _page(self, most_rows: int) -> str:
        with fixed_threads(1):
            data = self.contents.data(most_rows)
        data["history"] = [{k: _finite(v) for k, v in entry.items()} for entry in data["history"]]
        style = "\n".join(map(_asset, _STYLES))
        script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
        page = Template(_asset("page.html")).substitute(
            title=html.escape(self.contents.title),
            style=style,
            style_hash=_hash(style),
            script=script,
            script_hash=_hash(script),
            data=_script_safe_json(data),
        )
        # A lone surrogate has no UTF-8 form; its backslash form is also its JSON escape.
        return page.encode("utf-8", "backslashreplace").decode()


def _finite(value: object) -> object:
    return None if isinstance(value, float | np.floating) and not np.isfinite(value) else value


def _script_safe_json(data: object) -> str:
    """JSON with no "<", so that nothing in it can end its element or open a comment."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=lambda a: a.tolist())
    return text.replace("<", "\\u003c")


def _asset(name: str) -> str:
    return files("ceil.report").joinpath("assets", name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    digest = hashlib.sha256(source.encode(errors="backslashreplace")).digest()
    return "sha256-" + base64.b64encode(digest).decode()
