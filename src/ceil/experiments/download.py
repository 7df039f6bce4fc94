"""Fetches a dataset's file, from a mirror folder or its pinned URL."""

import hashlib
import os
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from ceil.errors import CeilError
from ceil.io.files import whole_file

_TIMEOUT_SECONDS = 60


def fetch(url: str, sha256: str, target: Path) -> None:
    """Put the file at `target`, from the `CEIL_DATA` folder if that holds one of the same name."""
    folder = os.environ.get("CEIL_DATA")
    mirrored = Path(folder).expanduser() / target.name if folder else None
    with whole_file(target) as draft:
        if mirrored and mirrored.is_file():
            source = str(mirrored)
            shutil.copyfile(mirrored, draft)
        else:
            source = url
            try:
                with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply, draft.open("wb") as file:
                    shutil.copyfileobj(reply, file)
            except (OSError, ValueError, HTTPException) as error:
                state = f"it is {folder}, which lacks the file" if folder else "it is not set"
                raise CeilError(
                    f"Cannot download {target.name} from {url} ({error}). Put the file in a folder "
                    f"and name that in CEIL_DATA ({state}). `make demo` needs no dataset."
                ) from error
        with draft.open("rb") as stored:
            found = hashlib.file_digest(stored, "sha256").hexdigest()
        if found != sha256.lower():
            raise CeilError(
                f"{source} has the SHA-256 {found}, but {target.name} should have {sha256}. "
                "Fetch it again, or correct the dataset's `sha256`."
            )
