"""What a file says of a column besides its name and its cells.

Marks are the Arrow field's metadata. So they follow a column that is selected, renamed or stacked,
and come back from `assignments.parquet`.
"""

import pyarrow as pa

#: The workbook hides the column.
HIDDEN = b"ceil.hidden"
#: The wording that a survey's export gives below the column's short name.
QUESTION = b"ceil.question"
#: Equal for the columns to which the file gives one name.
REPEATED = b"ceil.repeated"


def marks(table: pa.Table, kind: bytes) -> dict[str, str]:
    """The mark of each column that has one of this kind."""
    return {
        field.name: field.metadata[kind].decode(errors="replace")
        for field in table.schema
        if kind in (field.metadata or ())
    }


def marked(table: pa.Table, kind: bytes, by_column: dict[str, str]) -> pa.Table:
    fields = [
        field.with_metadata({**(field.metadata or {}), kind: by_column[field.name]})
        if field.name in by_column
        else field
        for field in table.schema
    ]
    return pa.table(table.columns, schema=pa.schema(fields)) if by_column else table


def with_cells(table: pa.Table, name: str, cells: pa.Array | pa.ChunkedArray) -> pa.Table:
    """With other cells in a column, which keeps its marks."""
    place = table.column_names.index(name)
    return table.set_column(place, table.field(place).with_type(cells.type), cells)
