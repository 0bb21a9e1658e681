"""Which rows may be a query's neighbours: `allow` for all queries, and `exclude` for each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .vectors import Array, Data

if TYPE_CHECKING:  # Index uses this module too, and needs no SciPy
    from .._numbering import Numbering


def starts_of(lengths: ArrayLike) -> Array:
    """Give where each of several lists starts, and then where the last one ends."""
    # Here and elsewhere int64 is spelled out, as NumPy 1 counts in int32 on Windows.
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


class RowFilter(NamedTuple):
    """By place. Query i excludes ``excluded[starts[i]:starts[i + 1]]``."""

    allowed: Array | None = None  # a flag for each stored row
    starts: Array | None = None
    excluded: Array | None = None

    @property
    def is_set(self) -> bool:
        return self.allowed is not None or self.starts is not None

    def part(self, start: int, end: int) -> "RowFilter":
        if self.starts is None or self.excluded is None:
            return self
        starts = self.starts[start : end + 1]
        return RowFilter(self.allowed, starts - starts[0], self.excluded[starts[0] : starts[-1]])

    def excluding(self, own: Array | None) -> "RowFilter":
        """Exclude one more row for each query."""
        if own is None:
            return self
        steps = np.arange(len(own) + 1, dtype=np.int64)
        if self.starts is None or self.excluded is None:
            return RowFilter(self.allowed, steps, own)
        excluded = np.insert(self.excluded, self.starts[:-1], own)
        return RowFilter(self.allowed, self.starts + steps, excluded)

    def pairs(self) -> tuple[Array, Array]:
        """Give the query and the row of each exclusion."""
        if self.starts is None or self.excluded is None:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        queries = np.arange(len(self.starts) - 1, dtype=np.int64)
        return np.repeat(queries, np.diff(self.starts)), self.excluded

    @property
    def native(self) -> tuple[Array | None, Array | None, Array | None]:
        if self.allowed is None:
            return self
        words = np.zeros(-(-len(self.allowed) // 64), "<u8")
        packed = np.packbits(self.allowed, bitorder="little")
        words.view(np.uint8)[: len(packed)] = packed
        return words.astype(np.uint64, copy=False), self.starts, self.excluded


def pad_lists(
    starts: bytearray | None, n_queries: int, k: int, distances: Array, ids: Array, no_id: object
) -> tuple[Array, Array]:
    """Give k columns of each, for lists that may be shorter. Without starts, all are alike."""
    if len(ids) == n_queries * k:
        return distances.reshape(-1, k), ids.reshape(-1, k)
    lengths = np.diff(np.frombuffer(starts, np.int64)) if starts else len(ids) // n_queries
    is_found = np.arange(k) < np.broadcast_to(lengths, n_queries)[:, None]
    padded = np.full((n_queries, k), np.inf), np.full((n_queries, k), no_id, ids.dtype)
    padded[0][is_found], padded[1][is_found] = distances, ids
    return padded


def _as_array(values: Data) -> Array:
    is_other = isinstance(values, Iterable) and not hasattr(values, "__array__")
    return np.asarray(list(values) if is_other else values)


def _check_numbers(name: str, numbers: Array, least: int, n_numbers: int) -> Array:
    if numbers.size and numbers.dtype.kind not in "iu":
        raise TypeError(f"{name} takes row numbers, which are integers, not {numbers.dtype}.")
    if (unknown := numbers[(numbers < least) | (numbers >= n_numbers)]).size:
        raise ValueError(f"{name} has row {unknown[0]}, but rows go from 0 to {n_numbers - 1}.")
    return numbers.astype(np.int64, copy=False)


def _allowed_numbers(allow: Data, n_numbers: int) -> Array:
    given = _as_array(allow)
    if given.dtype == bool:
        if given.shape != (n_numbers,):
            raise ValueError(f"allow is a mask of shape {given.shape}, for {n_numbers} rows.")
        return given
    if given.ndim > 1:
        raise ValueError(f"allow has the shape {given.shape}, but is one list for all queries.")
    mask = np.zeros(n_numbers, bool)
    mask[_check_numbers("allow", given, 0, n_numbers)] = True
    return mask


def _excluded_numbers(exclude: Data, n_numbers: int) -> tuple[Array, Array]:
    """Give how many rows each query excludes, and all those rows."""
    is_dense = isinstance(exclude, np.ndarray) and exclude.dtype != object
    if hasattr(exclude, "tocsr") or (is_dense and exclude.dtype == bool):
        if exclude.ndim != 2 or exclude.shape[1] != n_numbers:
            raise ValueError(
                f"exclude is a mask of shape {exclude.shape}, but needs a row for each query and "
                f"{n_numbers} columns."
            )
        if is_dense:
            return exclude.sum(axis=1), exclude.nonzero()[1]
        mask = exclude.tocsr() != 0
        return np.diff(mask.indptr), mask.indices
    if not isinstance(exclude, Iterable):
        raise TypeError(f"exclude takes rows for each query, such as [[{exclude!r}]].")
    if getattr(exclude, "ndim", 0) in ((1, 2) if is_dense else (2,)):
        table = np.asarray(exclude)
        return np.full(len(table), table[:1].size), table.ravel()
    lists = [_as_array(rows).ravel() for rows in exclude]
    if any(rows.dtype == bool for rows in lists):
        raise TypeError("exclude takes row numbers, or one boolean array for all queries.")
    numbers = np.concatenate([rows for rows in lists if rows.size] or [np.empty(0, np.int64)])
    return np.array([rows.size for rows in lists]), numbers


def check_filter(
    allow: Data, exclude: Data, n_queries: int, n_stored: int, numbering: "Numbering"
) -> RowFilter:
    """Turn the caller's row numbers into places. Rows that have been removed may be among them."""
    n_numbers, allowed = n_stored + numbering.n_erased, None
    if allow is not None:
        allowed = _allowed_numbers(allow, n_numbers)
        allowed = allowed[numbering.numbers(np.arange(n_stored))] if numbering.n_erased else allowed
    if exclude is None:
        return RowFilter(allowed)
    lengths, numbers = _excluded_numbers(exclude, n_numbers)
    if len(lengths) != n_queries:
        raise ValueError(f"There are {n_queries} queries, but exclude has rows for {len(lengths)}.")
    places = numbering.places(_check_numbers("exclude", numbers, -1, n_numbers))
    is_stored = places >= 0
    return RowFilter(allowed, starts_of(is_stored)[starts_of(lengths)], places[is_stored])
