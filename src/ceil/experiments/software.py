"""The code and the packages that this process runs on."""

import hashlib
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from ceil import __version__
from ceil.base.files import checksum

_PACKAGE = Path(__file__).parents[1]


@cache
def software() -> dict[str, Any]:
    sums = "".join(checksum(path) for path in sorted(_PACKAGE.rglob("*.py")))
    source = hashlib.sha256(sums.encode()).hexdigest()
    # Of two versions on the path, the first is the one that is imported.
    listed = [each.metadata for each in distributions()][::-1]
    return {
        "code": {"version": __version__, "sha256": source, **_commit()},
        "python": platform.python_version(),
        "packages": dict(
            sorted({each["Name"].lower(): each["Version"] for each in listed}.items())
        ),
    }


def _commit() -> dict[str, Any]:
    """Where ceil runs from its own checkout: the commit, and whether tracked files differ."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(_PACKAGE), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    with suppress(OSError, subprocess.CalledProcessError):
        git("ls-files", "--error-unmatch", "__init__.py")
        changed = git("status", "--porcelain", "--untracked-files=no")
        return {"commit": git("rev-parse", "HEAD"), "edited": bool(changed)}
    return {"commit": None, "edited": None}
