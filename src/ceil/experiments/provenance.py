"""How a table was made: its config, code, packages, models, data and hardware."""

import hashlib
import platform
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from ceil import __version__
from ceil.experiments.hardware import hardware
from ceil.experiments.tables import made_with
from ceil.train.encodings import Encodings

FORMAT = 1
_PACKAGE = Path(__file__).parents[1]


def provenance(
    config: Mapping[str, Any],
    sources: Mapping[str, str],
    encoded: Iterable[str],
    made: Iterable[str],
) -> dict[str, Any]:
    """`made` are tables that name their jobs' hardware, and any model beside the `encoded` ones."""
    used = made_with(made)
    models = set(used["models"]) | {
        (about["spec"]["model"], about["commit"], about["fingerprint"])
        for about in (Encodings(Path(folder)).about for folder in encoded)
    }
    return {
        "format": FORMAT,
        "config": config,
        "code": {"version": __version__, "sha256": _source_digest(), **_commit()},
        "python": platform.python_version(),
        "packages": dict(sorted((each.name.lower(), each.version) for each in distributions())),
        "models": [
            dict(zip(("name", "revision", "fingerprint"), model, strict=True))
            for model in sorted(models)
        ],
        "data": {name: _checksum(Path(path)) for name, path in sources.items()},
        "hardware": used["hardware"] or [hardware()],
    }


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _source_digest() -> str:
    sums = "".join(_checksum(path) for path in sorted(_PACKAGE.rglob("*.py")))
    return hashlib.sha256(sums.encode()).hexdigest()


def _commit() -> dict[str, Any]:
    """Where ceil runs from its own checkout: the commit, and whether tracked files differ."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(_PACKAGE), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    with suppress(OSError, subprocess.CalledProcessError):
        git("ls-files", "--error-unmatch", "__init__.py")
        changed = git("status", "--porcelain", "--untracked-files=no")
        return {"commit": git("rev-parse", "HEAD"), "edited": bool(changed)}
    return {"commit": None, "edited": None}
