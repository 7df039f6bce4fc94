"""Users' files as Arrow tables, and the texts in them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ceil.io.columns import column_cells, column_texts, find_column, text_column
    from ceil.io.grid import Layout
    from ceil.io.tables import UserTable, read_table

__all__ = [
    "Layout",
    "UserTable",
    "column_cells",
    "column_texts",
    "find_column",
    "read_table",
    "text_column",
]


def __getattr__(name: str) -> Any:
    # The readers import pyarrow, which the users of `files` and `folder` do without.
    if name not in __all__:
        raise AttributeError(f"module 'ceil.io' has no attribute {name!r}")
    module = {"Layout": "grid", "UserTable": "tables", "read_table": "tables"}.get(name, "columns")
    return getattr(import_module(f"ceil.io.{module}"), name)
