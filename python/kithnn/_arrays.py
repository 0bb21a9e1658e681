"""Arrays as the library takes and gives them."""

import sys
from itertools import pairwise
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import get_config

from ._common.filters import starts_of
from ._common.vectors import NATIVE_TYPES, DenseRows, Vectors, is_row_major, narrowest_type

Array: TypeAlias = NDArray[Any]
# SciPy and pandas bring no types of their own.
Matrix: TypeAlias = Any  # a 2-D ndarray or a CSR matrix
Data: TypeAlias = Any  # whatever scikit-learn takes as X or y
NativeRows: TypeAlias = DenseRows | tuple[Array, Array, Array, int]

# What every part of the library takes. An index also keeps the small types.
_BASIC_TYPES = frozenset(np.dtype(name) for name in ("uint8", "float32", "float64"))
_PLAIN_CLASSES = (np.ndarray, np.memmap)


class Lists(NamedTuple):
    """Each query's neighbours, nearest first: entries ``starts[i]`` up to ``starts[i + 1]``."""

    starts: Array
    rows: Array
    distances: Array

    @classmethod
    def of_equal_length(cls, rows: Array, distances: Array) -> Self:
        return cls(np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int64), rows, distances)

    @classmethod
    def of_lengths(cls, lengths: Array, rows: Array, distances: Array) -> Self:
        return cls(starts_of(lengths), rows, distances)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls.of_lengths(
            np.concatenate([np.diff(part.starts) for part in parts]),
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.distances for part in parts]),
        )

    def within(self, radii: Array) -> "Lists":
        """Cut each list at its own radius."""
        is_near = self.distances <= np.repeat(radii, np.diff(self.starts))
        starts = starts_of(is_near)[self.starts]
        return Lists(starts, self.rows[is_near], self.distances[is_near])

    def without_gaps(self) -> "Lists":
        """Drop the rows of -1 that fill up a list of fewer than k."""
        is_row = self.rows.ravel() >= 0
        if is_row.all():
            return self
        starts = starts_of(is_row)[self.starts]
        return Lists(starts, self.rows.ravel()[is_row], self.distances.ravel()[is_row])

    def in_row_order(self, n_rows: int) -> "Lists":
        shape = (len(self.starts) - 1, n_rows)
        graph = sparse.csr_matrix((self.distances, self.rows, self.starts), shape=shape)
        graph.sort_indices()
        return Lists(self.starts, graph.indices.astype(np.int64), graph.data)

    def split(self, entries: Array) -> Array:
        """Give an array of arrays, one for each query."""
        parts = (entries[start:end] for start, end in pairwise(self.starts.tolist()))
        return np.fromiter(parts, object, len(self.starts) - 1)

    def graph(self, mode: str, n_columns: int) -> Matrix:
        values = self.distances.ravel() if mode == "distance" else np.ones(self.rows.size)
        shape = (len(self.starts) - 1, n_columns)
        graph = sparse.csr_matrix((values, self.rows.ravel(), self.starts), shape=shape)
        wants_array = get_config().get("sparse_interface") == "sparray"
        return sparse.csr_array(graph) if wants_array else graph


class Growing:
    """An array whose spare room makes appending cost only what is appended."""

    def __init__(self, values: Array) -> None:
        self.values = self._room = values

    def __reduce__(self) -> tuple[Any, ...]:
        return Growing, (self.values,)

    def extended(self, values: Array) -> "Growing":
        """Give a longer one, which may share the room. This one's values stay as they are."""
        start, end, room = len(self.values), len(self.values) + len(values), self._room
        if end > len(room):
            room = np.empty((end + end // 2, *values.shape[1:]), self.values.dtype)
            room[:start] = self.values
        room[start:end] = values
        longer = Growing(room)
        longer.values = room[:end]
        return longer


def is_plain_array(X: Data) -> bool:
    """Whether scikit-learn's validators could only object to values that are not finite."""
    return type(X) in _PLAIN_CLASSES and X.ndim == 2 and X.size > 0 and X.dtype.kind in "fiub"


def refuse_rounding(given: Data, checked: Matrix) -> None:
    """Raise if a number in `given` is no float64. `checked` is scikit-learn's array of it."""
    dtype = checked.dtype
    is_as_given = isinstance(given, np.ndarray) or sparse.issparse(given)
    if dtype.itemsize < 8 or (dtype in _BASIC_TYPES and is_as_given and given.dtype == dtype):
        return
    values = checked.data if sparse.issparse(checked) else checked
    if values.size == 0:
        return
    if values.dtype.itemsize > 8:
        is_suspect = np.isfinite(values) & (values != values.astype(np.float64))
    elif values.min() > -(2**53) and values.max() < 2**53:
        return
    else:
        is_suspect = (values <= -(2**53)) | (values >= 2**53)

    if sparse.issparse(checked):
        entries = checked.tocoo()
        rows, columns = entries.row[is_suspect], entries.col[is_suspect]
        numbers = values[is_suspect]
    else:
        rows, columns = np.nonzero(is_suspect)
        # A table's integers have been rounded already if it has floats as well.
        table = given.astype(object) if hasattr(given, "iloc") else given
        numbers = np.asarray(table, dtype=object)[rows, columns]
    for row, column, number in zip(rows, columns, numbers, strict=True):
        exact = int(number) if isinstance(number, np.integer) else number
        if isinstance(exact, int | np.longdouble) and float(exact) != exact:
            raise ValueError(
                f"Row {row}, column {column} is {exact!s}, which float64 cannot hold. Subtract an "
                "offset, or accept the rounding with X.astype('float64')."
            )


def is_native(values: Array, types: frozenset[np.dtype[Any]] = _BASIC_TYPES) -> bool:
    """Whether the library can read `values` where they lie. Rows may have gaps between them."""
    return values.dtype in types and is_row_major(values)


def _native_values(values: Array) -> Array:
    if is_native(values):
        return values
    dtype = values.dtype if values.dtype in _BASIC_TYPES else narrowest_type(values)
    return values.astype(dtype, order="C")


def native_rows(rows: Matrix) -> NativeRows:
    """Give `rows` in a form that the extension takes, copying only what must change."""
    if isinstance(rows, np.ndarray):
        return _native_values(rows)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    starts = np.ascontiguousarray(rows.indptr, np.int64)
    columns = np.ascontiguousarray(rows.indices, np.int32)
    return _native_values(rows.data), starts, columns, rows.shape[1]


def indexed_rows(rows: Matrix, packed_type: str | None = None) -> NativeRows:
    """Like `native_rows`, but small types stay as they are.

    NumPy lacks bits and bfloat16, so those come as bool and float32. They are packed if
    `packed_type` names their type, and that loses nothing.
    """
    if not isinstance(rows, np.ndarray):
        return native_rows(rows)
    if packed_type == "bool" and rows.dtype == bool:
        return Vectors(rows, packed_type).native
    if packed_type == "bfloat16" and rows.dtype == np.float32:
        halves = np.ascontiguousarray(rows).view(np.uint16).reshape(*rows.shape, 2)
        low, high = np.moveaxis(halves, 2, 0)[:: 1 if sys.byteorder == "little" else -1]
        if not low.any():
            return Vectors(high, packed_type).native
    if rows.dtype not in NATIVE_TYPES:
        return native_rows(rows)
    return rows if is_row_major(rows) else rows.copy("C")


def unpacked(rows: Array, dtype: str, n_columns: int) -> Array:
    """Give rows of one of the library's types in a type that NumPy has."""
    if dtype == "bool":
        return np.unpackbits(rows, axis=1, count=n_columns).view(bool)
    return Vectors(rows, dtype).numbers()
