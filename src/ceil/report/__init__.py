"""One offline HTML page to explore a clustering."""

from ceil.report.contents import Contents, given_columns
from ceil.report.page import Report

__all__ = ["Contents", "Report", "given_columns"]
