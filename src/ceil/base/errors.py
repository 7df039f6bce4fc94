"""The error and the warning that users are meant to read."""

import errno
import sys
import warnings
from collections.abc import Sequence
from importlib.util import find_spec

_LONGEST_QUOTE = 60
#: What pyproject.toml leaves out from Python 3.14 on, for want of wheels, with another way out.
_UP_TO_3_13 = {
    "gensim": "give a file of word vectors as baselines.word_vectors",
    "snakemake": "run `pip install snakemake`, which needs a C compiler",
}


class CeilError(ValueError):
    """A fault in the input or the settings. The message names the cause and the way out."""


class AwaitingReplyError(CeilError):
    """No fault: a request is written, and the same command goes on once its reply is there."""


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
    """Say what to install where `purpose` needs a package that this install leaves out."""
    if find_spec(module) is not None:
        return
    way_out = (
        "ceil-light leaves it out: run `pip uninstall ceil-light`, then `pip install .` in "
        "ceil's checkout."
    )
    if module in _UP_TO_3_13 and sys.version_info >= (3, 14):
        way_out = (
            "ceil leaves it out on Python 3.14 and later. Use Python 3.11 to 3.13, or "
            f"{_UP_TO_3_13[module]}."
        )
        if find_spec("torch") is None:
            way_out += " Either way, it takes the whole package rather than ceil-light."
    raise CeilError(
        f"{purpose} needs the package {module.replace('_', '-')}, which is not installed. {way_out}"
    )


def check_format(path: object, found: int, newest: int) -> None:
    """Refuse a file that a later release wrote."""
    if found > newest:
        raise CeilError(
            f"{path} has format {found}, and this ceil reads up to {newest}. Upgrade ceil."
        )


def warn_of(fault: str, places: Sequence[str], most: int | None = None) -> None:
    """One warning for a kind of fault, with all its places or the first `most`."""
    if places:
        more = f" and {len(places) - most:,} more" if most and len(places) > most else ""
        warnings.warn(f"{fault}: {'; '.join(places[:most])}{more}.", CeilWarning, stacklevel=3)


def quote(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= _LONGEST_QUOTE else f"{shown[:_LONGEST_QUOTE]}…"
