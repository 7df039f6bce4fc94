"""How much a file may hold, and the refusals. docs/inputs.md lists the same numbers."""

from ceil.errors import CeilError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 1_000_000
MAX_BYTES = 2**30
MAX_JSON_DEPTH = 64


def check_rows(count: int, name: str) -> None:
    if count > MAX_ROWS:
        raise CeilError(
            f"{name} is past the limit of {MAX_ROWS:,} rows. "
            "Cluster a sample, then assign the rest in parts with `ceil predict`."
        )


def check_columns(count: int, name: str) -> None:
    if count > MAX_COLUMNS:
        raise CeilError(
            f"{name} is past the limit of {MAX_COLUMNS:,} columns. "
            "Put each text in a row of its own, and keep only the columns that you need."
        )


def check_bytes(count: int, name: str) -> None:
    if count > MAX_BYTES:
        raise CeilError(
            f"{name} is past the limit of {MAX_BYTES / 2**20:,.0f} MiB unpacked. "
            "Split it, or leave out the columns that you do not need."
        )


def cell_too_long(place: str) -> CeilError:
    return CeilError(
        f"{place}: a cell is past the limit of {MAX_CELL_CHARACTERS:,} characters. "
        "Shorten it, or close its quote if one was left open."
    )


def json_too_deep(name: str) -> CeilError:
    return CeilError(
        f"{name} is past the limit of {MAX_JSON_DEPTH} levels of JSON nesting. "
        "Export a flat list of records."
    )
