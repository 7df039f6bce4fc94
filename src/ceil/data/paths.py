"""Paths as users type them."""

import os
from pathlib import Path


def user_path(given: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder, which a shell leaves in `--out=~/groups`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path's own raises on "~export.csv"
