"""One offline HTML page to explore a clustering."""

from ceil.report.page import write_report

__all__ = ["write_report"]
