"""Warnings that point at the caller's line, however deep in the package they arise."""

import inspect
import warnings

# contextlib stands between the package and the code that ends one of its `with` blocks.
_INSIDE = ("kithnn", "contextlib")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _INSIDE:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of_exact_search(algorithm: str, reason: str) -> None:
    warn(f"algorithm={algorithm!r} searches exactly here, with a recall of 1: {reason}.")
