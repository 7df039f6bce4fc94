"""What a sheet hides, and what its formulas gave, in each format that holds sheets."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from ceil.base.errors import CeilError
from ceil.io.columns import column_cells, column_texts, text_column
from ceil.io.grid import Layout
from ceil.io.tables import read_table
from ceil.io.writers import add_columns, write_parquet, write_xlsx

HEADER = ["id", "comment", "private note", "team"]
ROWS = [[f"00{n}", f"My parcel {n} is late", f"Ring the buyer {n} back", "North"] for n in range(6)]
SHOWN = [0, 2, 5]


def book(rows=(HEADER, *ROWS)):
    made = openpyxl.Workbook()
    for row in rows:
        made.active.append(row)
    return made


def saved(made, *replacements):
    made.save(stream := io.BytesIO())
    with zipfile.ZipFile(stream) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for member in old.namelist():
            content = old.read(member)
            for before, after in replacements:
                content = content.replace(before, after)
            new.writestr(member, content)
    return out.getvalue()


def xlsx():
    made = book()
    made.active.row_dimensions[3].hidden = True
    made.active.row_dimensions.group(5, 6, hidden=True)
    made.active.column_dimensions.group("C", "D", hidden=True)
    return saved(made)


def markup(row, cell, unseen):
    return "\n".join(
        row.format(unseen * (n not in (-1, *SHOWN)), "".join(map(cell.format, cells)))
        for n, cells in enumerate([HEADER, *ROWS], -1)
    )


def html():
    rows = markup("<tr {}>{}</tr>", "<td>{}</td>", "style='display:none'")
    return f"<meta charset=utf-8><table><col span=2><col span=2 hidden>{rows}</table>".encode()


def xml():
    rows = markup("<Row {}>{}</Row>", "<Cell><Data>{}</Data></Cell>", 'ss:Hidden="1"')
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    return (
        f'<?xml version="1.0"?><Workbook xmlns={space} xmlns:ss={space}><Worksheet ss:Name="A">'
        f'<Table><Column ss:Index="3" ss:Span="1" ss:Hidden="1"/>{rows}</Table>'
        "</Worksheet></Workbook>"
    ).encode()


def ods(rows=None):
    rows = rows or markup(
        "<table:table-row {}>{}</table:table-row>",
        '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>',
        'table:visibility="filter"',
    )
    spaces = " ".join(
        f'xmlns:{own}="urn:oasis:names:tc:opendocument:xmlns:{own}:1.0"'
        for own in ("office", "table", "text")
    )
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:spreadsheet {spaces}><table:table table:name="A">'
            '<table:table-column table:number-columns-repeated="2"/>'
            '<table:table-column table:number-columns-repeated="2" table:visibility="collapse"/>'
            f"{rows}</table:table></office:spreadsheet>",
        )
    return out.getvalue()


def xls():
    """The same rows, with the ids as numbers in the format 000, and #NAME? on the second sheet."""
    return Path(__file__).with_name("hidden.xls").read_bytes()


@pytest.fixture
def read(tmp_path):
    def read(content, **layout):
        (tmp_path / "in.xls").write_bytes(content)
        return read_table(tmp_path / "in.xls", Layout(**layout))

    return read


@pytest.mark.parametrize("make", [xlsx, xls, ods, html, xml])
def test_hidden_rows_are_left_out_aloud_and_hidden_columns_are_never_the_text(read, make):
    source = read(make())
    assert [list(row.values()) for row in source.table.to_pylist()] == [ROWS[n] for n in SHOWN]
    assert "left out 3 hidden rows of 6. --hidden-rows" in source.notes[-1]
    assert (source.hidden, source.above_hidden) == (("private note", "team"), 1)
    assert text_column(source, None) == "comment"
    assert text_column(source, "private note") == "private note"
    whole = read(make(), hidden=True)
    assert (whole.table.num_rows, whole.notes, whole.above_hidden) == (6, [], None)


def test_a_hidden_header_still_names_the_columns_and_a_row_of_no_height_is_hidden(read):
    made = book()
    made.active.row_dimensions[1].hidden = True
    made.active.row_dimensions[2].height = 77
    source = read(saved(made, (b'ht="77"', b'ht="0"')))
    assert (source.table.column_names, source.table.num_rows) == (HEADER, 5)


def test_what_is_wholly_hidden_is_refused_with_the_way_to_it(read):
    made = book()
    made.active.column_dimensions.group("B", "C", hidden=True)
    with pytest.raises(CeilError, match="Hidden ones count only if named: 'comment' and"):
        text_column(read(saved(made)), None)
    made.active.row_dimensions.group(2, 7, hidden=True)
    with pytest.raises(CeilError, match=r"All the rows.*--hidden-rows"):
        read(saved(made))
    made.create_sheet("Empty")
    made["Sheet"].sheet_state = "hidden"
    with pytest.raises(CeilError, match=r"only on hidden sheets\. Give --sheet one of 'Sheet'"):
        read(saved(made))


def test_a_hidden_column_does_not_join_a_visible_one_of_its_name(read):
    made = book([["id", "comment", "comment"], *(row[:3] for row in ROWS)])
    made.active.column_dimensions["C"].hidden = True
    assert column_texts(read(saved(made)), "comment") == [row[1] for row in ROWS]


def test_a_hidden_column_stays_hidden_in_our_xlsx_also_after_parquet(read, tmp_path):
    rows = add_columns(read(xlsx()).table, {"team": [1, 2, 3]})[0]
    write_parquet(rows, tmp_path / "rows.parquet")
    write_xlsx(read_table(tmp_path / "rows.parquet").table, tmp_path / "out.xlsx", hidden=["id"])
    columns = openpyxl.load_workbook(tmp_path / "out.xlsx").active.column_dimensions
    assert [letter for letter in "ABCDE" if columns[letter].hidden] == ["A", "C", "D"]


def test_failed_formulas_give_no_text_and_keep_what_was_typed(read):
    typed = ["=-app crashes", "=A1/0", "=C10", '=""', "=A2", "#REF!", "#1 reason is price"]
    made = book([["id", "text"], *enumerate(typed)])
    results = [(2, "e", "#NAME?"), (3, "e", "#DIV/0!"), (5, "str", ""), (6, "str", "Late")]
    content = saved(
        made,
        (b"<v />", b"<v/>"),
        (b"<v></v>", b"<v/>"),
        *(
            (
                f'"B{line}"><f>{typed[line - 2][1:]}</f><v/>'.encode(),
                f'"B{line}" t="{kind}"><f>{typed[line - 2][1:]}</f><v>{result}</v>'.encode(),
            )
            for line, kind, result in results
        ),
    )
    source = read(content)
    assert column_texts(source, "text") == [*[None] * 4, "Late", None, typed[-1]]
    assert source.table["text"].to_pylist()[:3] == [
        "#NAME? =-app crashes",
        "#DIV/0!",
        "#NO_RESULT! =C10",
    ]
    assert "such as #NAME?, count as empty (3)" in source.notes[0]
    assert "no stored result count as empty (1)" in source.notes[1]


def test_a_zero_is_a_result_unless_the_workbook_asks_to_be_worked_out(read):
    made = book([["id", "text"], [1, "=A2-1"], [2, "Late"]])
    zero = [(empty, b"<v>0</v>") for empty in (b"<v />", b"<v/>", b"<v></v>")]
    assert column_texts(read(saved(made, *zero)), "text") == [None, "Late"]
    worked_out = saved(made, *zero, (b'fullCalcOnLoad="1"', b""))
    assert column_texts(read(worked_out), "text") == ["0", "Late"]


def test_errors_are_kept_in_xls_and_ods(read):
    assert read(xls(), sheet="Errors").table["text"].to_pylist() == ["#NAME?", "Late"]
    cells = [
        'office:value-type="string"><text:p>text</text:p>',
        'table:formula="of:=-slow" office:value-type="string" office:string-value="">'
        "<text:p>#NAME?</text:p>",
        'table:formula="of:=[.C10]">',
    ]
    row = "<table:table-row><table:table-cell {}</table:table-cell></table:table-row>"
    source = read(ods("".join(map(row.format, cells))))
    assert source.table["text"].to_pylist() == ["#NAME? =-slow", "#NO_RESULT! =[.C10]"]


@pytest.mark.parametrize(
    "error", ["#NAME?", "#¿NOMBRE?", "#WERT!", "#NOM?", "#ИМЯ?", "#NV", "Err:509"]
)
def test_an_error_saved_as_text_is_no_text_and_no_value(read, error):
    source = read(f"id,text\n1,{error}\n2,#help!\n3,I saw {error} on the page\n".encode())
    assert column_texts(source, "text") == [None, "#help!", f"I saw {error} on the page"]
    assert (column_cells(source, "text")[0], source.table["text"][0].as_py()) == (None, error)
    assert "count as empty (1)" in source.notes[0]


def test_an_html_export_is_read_as_a_browser_shows_it(read):
    page = """<html><body><table><tr><td>Export of May</td></tr><tr><td>
      <table><thead><tr><th>team<th>comment<th>id</thead>
        <tr><td rowspan=2>North<td>Fish &amp; chips<br>were <b>cold</b><!-- x --><td>007
        <tr><td><p>Too
           late</p><script>go()</script><td>&nbsp;
        <tr><td colspan=2>South<td>9
      </table></td></tr></table></body></html>"""
    assert read(page.encode()).table.to_pydict() == {
        "team": ["North", "North", "South"],
        "comment": ["Fish & chips\nwere cold", "Too late", None],
        "id": ["007", None, "9"],
    }
    with pytest.raises(CeilError, match="cut off"):
        read(page[:200].encode())
