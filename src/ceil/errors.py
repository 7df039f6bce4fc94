"""The error and the warning that users are meant to read."""

import errno
from importlib.util import find_spec


class CeilError(ValueError):
    """A fault in the input or the settings. The message names the cause and the way out."""


class CeilWarning(UserWarning):
    """The run goes on, but not quite as the user may expect."""


def explained(error: Exception) -> str:
    """An expected error's message. The system's own for a full disk gives no way out."""
    if getattr(error, "errno", None) in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
        return (
            f"A disk is full ({error}). Make room for the results and the cache, and run again. "
            "Nothing half-written was kept."
        )
    return str(error)


def require(module: str, purpose: str) -> None:
    """Say what to install where `purpose` needs a package that `ceil-light` leaves out."""
    if find_spec(module) is None:
        raise CeilError(
            f"{purpose} needs the package {module.replace('_', '-')}, which is not installed. "
            "ceil-light leaves it out: run `pip uninstall ceil-light`, then `pip install .` in "
            "ceil's checkout."
        )


def check_format(path: object, found: int, newest: int) -> None:
    """Refuse a file that a later release wrote."""
    if found > newest:
        raise CeilError(
            f"{path} has format {found}, and this ceil reads up to {newest}. Upgrade ceil."
        )
