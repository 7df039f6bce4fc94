"""What every reader returns."""

from dataclasses import dataclass, field

import pyarrow as pa


@dataclass(frozen=True)
class UserTable:
    """A user's file: its rows, its name for messages, and what to say aloud about reading it."""

    table: pa.Table
    name: str
    notes: list[str] = field(default_factory=list)
