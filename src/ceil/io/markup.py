"""The tables of an HTML page or of Excel's older XML, which web applications export as .xls."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from ceil.base.errors import CeilError
from ceil.io.cells import check_limit
from ceil.io.sheets import Hidden, Merge, Sheet, filled_down

_SUFFIXES = (".xls", ".xlsx", ".htm", ".html", ".xml")
_PAGE = re.compile(r"\s*<(!doctype html|html|\?xml)", re.IGNORECASE)
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*collapse", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_XML = "{urn:schemas-microsoft-com:office:spreadsheet}"


def is_markup(text: str, suffix: str) -> bool:
    return bool(_PAGE.match(text) or (suffix in _SUFFIXES and re.match(r"\s*<[!a-zA-Z]", text)))


def markup_sheets(text: str, suffix: str, name: str) -> list[Sheet]:
    from lxml import etree

    sheets: list[Sheet] = []
    # Under another suffix, it is an error page that was saved in place of the export.
    if suffix in (*_SUFFIXES, ""):
        if re.search(r"<(\w+:)?Workbook\b", text[:5000]):
            try:
                parser: Any = etree.XMLParser(encoding="utf-8", resolve_entities=False)
                book = etree.fromstring(text.lstrip().encode(), parser)
                sheets = list(map(_xml_sheet, book.iter(f"{_XML}Worksheet")))
            except (etree.XMLSyntaxError, ValueError) as error:
                raise CeilError(f"{name} is a cut-off or damaged XML workbook: {error}.") from error
        else:
            page = etree.fromstring(
                text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True)
            )
            tables = [] if page is None else list(_data_tables(page))
            if tables and not re.search(r"</table|</body", text[-100_000:], re.IGNORECASE):
                raise CeilError(f"{name} is cut off in the middle of its table. Export it again.")
            sheets = [_html_sheet(table, f"Table {n}", name) for n, table in enumerate(tables, 1)]
    if not sheets:
        raise CeilError(
            f"{name} is an HTML or XML page, and no export of a table. "
            "Save the texts as CSV, JSON, xlsx or Parquet."
        )
    return sheets


def _sheet(title: str, visible: bool, rows: list, merges: list[Merge], hidden: Hidden) -> Sheet:
    return Sheet(title, visible, partial(filled_down, rows, merges), lambda: hidden)


def _html_rows(table: Any) -> list[Any]:
    return table.xpath("tr | thead/tr | tbody/tr | tfoot/tr | form/tr")


def _data_tables(node: Any) -> Iterator[Any]:
    """Not those that only frame a longer one, nor those inside a cell of data."""
    for child in node:
        size = len(_html_rows(child)) if child.tag == "table" else 0
        frames = size <= 3 and any(len(_html_rows(own)) > size for own in child.iter("table"))
        if size and not frames:
            yield child
        else:
            yield from _data_tables(child)


def _is_unseen(node: Any) -> bool:
    return node.get("hidden") is not None or bool(_UNSEEN.search(node.get("style", "")))


def _span(node: Any, attribute: str) -> int:
    given = node.get(attribute, "")
    return max(int(given), 1) if given.isdecimal() and len(given) < 6 else 1


def _html_sheet(table: Any, title: str, name: str) -> Sheet:
    rows, merges, lines = [], [], set()
    covered: dict[int, int] = {}  # The last line of the cell that reaches down into each column.
    declared = [col for col in table.xpath("col | colgroup/col") for _ in range(_span(col, "span"))]
    columns = {place for place, col in enumerate(declared) if _is_unseen(col)}
    seen: set[int] = set()
    unseen: set[int] = set()
    for line, row in enumerate(_html_rows(table), 1):
        values: list[object] = []
        if _is_unseen(row):
            lines.add(line)
        for cell in row.iterchildren("td", "th"):
            while covered.get(len(values), 0) >= line:
                values.append(None)
            first, width = len(values), _span(cell, "colspan")
            check_limit(first + width, "columns", name)
            if (last := line + _span(cell, "rowspan") - 1) > line:
                merges.append((line, last, first))
                covered |= dict.fromkeys(range(first, first + width), last)
            (unseen if _is_unseen(cell) else seen).add(first)
            values += [_html_text(cell), *[None] * (width - 1)]
        rows.append(values)
    return _sheet(
        title, not _is_unseen(table), rows, merges, Hidden(lines, columns | unseen - seen)
    )


def _html_text(cell: Any) -> str | None:
    lines = "".join(_pieces(cell)).replace("\xa0", " ").split("\n")
    return "\n".join(filter(None, map(str.strip, lines))) or None


def _pieces(node: Any) -> Iterator[str]:
    yield _SPACES.sub(" ", node.text or "")
    for child in node:
        edge = "\n" if child.tag in ("br", "p", "div", "li", "tr") else " " * (child.tag == "td")
        if isinstance(child.tag, str) and child.tag not in ("script", "style"):
            yield from (edge, *_pieces(child), edge)
        yield _SPACES.sub(" ", child.tail or "")


def _xml_sheet(sheet: Any) -> Sheet:
    def number(node: Any, attribute: str, usual: int = 0) -> int:
        # Past Excel's last row, so that a damaged number fills no memory.
        return min(int(node.get(f"{_XML}{attribute}", usual)), 2**20 + 1)

    rows: list[list[object]] = []
    merges, lines, last = [], set(), 0
    columns: set[int] = set()
    for column in sheet.iter(f"{_XML}Column"):
        first = number(column, "Index", last + 1)
        last = first + number(column, "Span")
        columns.update(range(first - 1, last) if number(column, "Hidden") else ())
    for row in sheet.iter(f"{_XML}Row"):
        rows += [[] for _ in range(number(row, "Index", len(rows) + 1) - len(rows))]
        if number(row, "Hidden"):
            lines.add(len(rows))
        values = rows[-1]
        for cell in row.iter(f"{_XML}Cell"):
            values += [None] * (number(cell, "Index") - 1 - len(values))
            merges.append((len(rows), len(rows) + number(cell, "MergeDown"), len(values)))
            values += [_xml_value(cell.find(f"{_XML}Data")), *[None] * number(cell, "MergeAcross")]
    visible = sheet.findtext(".//{*}Visible") not in ("SheetHidden", "SheetVeryHidden")
    return _sheet(sheet.get(f"{_XML}Name", ""), visible, rows, merges, Hidden(lines, columns))


def _xml_value(data: Any) -> object:
    text = "" if data is None else "".join(data.itertext())
    with suppress(ValueError):
        if text and data.get(f"{_XML}Type") == "DateTime":
            return datetime.fromisoformat(text)
    return text or None
