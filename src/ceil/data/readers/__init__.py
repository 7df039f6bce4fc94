"""Users' files as Arrow tables, and the texts in them."""

from ceil.data.readers.columns import column_texts, find_column, text_column
from ceil.data.readers.formats import read_table
from ceil.data.readers.table import UserTable

__all__ = ["UserTable", "column_texts", "find_column", "read_table", "text_column"]
