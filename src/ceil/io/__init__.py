"""Users' files as Arrow tables, and the texts in them."""

from ceil.io.columns import column_texts, find_column, text_column
from ceil.io.formats import read_table
from ceil.io.table import UserTable

__all__ = ["UserTable", "column_texts", "find_column", "read_table", "text_column"]
