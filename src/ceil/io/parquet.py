"""Parquet files."""

import pyarrow as pa

from ceil.errors import CeilError
from ceil.io import limits
from ceil.io.cells import distinct_names


def read_parquet(data: bytes, name: str) -> pa.Table:
    """Every row and type as stored. The limits are checked on the footer, before unpacking."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        footer = file.metadata
        limits.check_rows(footer.num_rows, name)
        limits.check_columns(footer.num_columns, name)
        groups = map(footer.row_group, range(footer.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups), name)
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise CeilError(f"{name} is a cut-off or damaged Parquet file. Export it again.") from error
    return table.rename_columns(distinct_names(table.column_names))
