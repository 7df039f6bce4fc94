"""Short-text clustering, with an implementation of CEIL."""

from typing import TYPE_CHECKING, Any

from ceil.base.errors import CeilError, CeilWarning

if TYPE_CHECKING:
    from ceil.estimator import CEIL

__version__ = "0.3.0"
__all__ = ["CEIL", "CeilError", "CeilWarning"]


def __getattr__(name: str) -> Any:
    # The estimator imports scikit-learn, which `ceil --help` and most workflow jobs do without.
    if name == "CEIL":
        from ceil.estimator import CEIL

        return CEIL
    raise AttributeError(f"module 'ceil' has no attribute {name!r}")
