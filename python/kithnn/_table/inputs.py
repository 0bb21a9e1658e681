"""X and y, in any of the forms that users hold them in, as the library's tables."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import zip_longest
from numbers import Integral
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies
from scipy import sparse
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.validation import check_array

from .. import _kith
from .._arrays import Array, Data, Matrix, indexed_rows, refuse_rounding
from .._common.fold import fold
from .._common.memory import is_read_only_map
from .._common.vectors import find_vectors
from .._common.warnings import warn
from .columns import Column, UnsupportedCellError, column_of, empty_column, factorize, key_column

TRAINING = "X_train"  # which messages must tell from the X of a later call


class TextOptions(NamedTuple):
    """How strings are read; see kith_table_options."""

    decimal: str | None = None
    date_format: str | None = None
    missing: tuple[str, ...] = ()
    n_threads: int = 0


def as_list(given: object) -> list[Any]:
    """Take None, one item or several."""
    if given is None:
        return []
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return list(given) if is_several else [given]  # type: ignore[call-overload]


def spell_missing(given: object) -> tuple[str, ...]:
    """Take values, or those of each column by its label, as kith_table_options does."""
    if isinstance(given, dict):
        return tuple(f"{label}={each}" for label in given for each in as_list(given[label]))
    return tuple(map(str, as_list(given)))


def _as_array(given: Data) -> Array:
    """Give an array in which numbers beside strings are still numbers."""
    if isinstance(given, np.ma.MaskedArray):
        gap = np.nan if given.dtype.kind in "iuf" else None
        return np.where(np.ma.getmaskarray(given), gap, given.data)  # type: ignore[arg-type]
    array = np.asarray(given)
    was_spelt = array.dtype.kind in "US" and isinstance(given, list | tuple)
    if was_spelt and not all(isinstance(each, str) for each in np.array(given, object).flat):
        return np.array(given, object)
    return array


class Rows:
    """What was given as X: the series of a data frame, the columns of an array, or a matrix."""

    def __init__(self, X: Data, source: str = "X") -> None:
        self.source = source  # what the library's messages call it
        self.labels: list[Hashable] | None = None  # a frame's columns, which need not be strings
        self.backend: str | None = None
        self.index: Data = None
        self.matrix: Matrix = None
        self.cells: list[Data] = []
        self.date_names: set[str] = set()  # of columns that have a type for dates, once converted
        self._unsupported: dict[int, str] = {}
        is_frame = hasattr(type(X), "columns")  # whose names and index would be lost
        if not is_frame and (vectors := find_vectors(X)) is not None:
            X = vectors.numbers()
        if dependencies.is_pandas_like_series(X):
            raise ValueError("X is a Series. Give a row as X.iloc[[i]], or a column as X[[name]].")
        frame = X if hasattr(X, "iloc") else nw.from_native(X, pass_through=True)
        if dependencies.is_pandas_like_dataframe(X):  # which may repeat a name, unlike narwhals
            self.backend, self.index, self.labels = "pandas", X.index, list(X.columns)
            self.cells = [series for _, series in X.items()]
        elif isinstance(frame, nw.LazyFrame):
            raise TypeError("X is a lazy frame: collect it first.")
        elif isinstance(frame, nw.DataFrame):
            self.backend, self.labels = str(frame.implementation), list(frame.columns)
            self.cells = [series.to_native() for series in frame.iter_columns()]
        else:
            X = self._take_array(X)
        self.n_rows, self.n_columns = X.shape
        if not (self.n_rows and self.n_columns):
            raise ValueError(f"X has the shape {X.shape}, but needs a row and a column.")

    def _take_array(self, X: Data) -> Matrix:
        if not sparse.issparse(X):
            X = _as_array(X)
        if X.ndim != 2 or 0 in X.shape or X.dtype.kind == "c" or sparse.issparse(X):
            X = check_array(X, "csr", dtype=None, ensure_all_finite=False, input_name="X")
        if X.dtype.kind in "fiub":
            refuse_rounding(X, X)
            self.matrix = X
        else:
            self.cells = list(X.T)
        return X

    @property
    def names(self) -> list[str] | None:
        return None if self.labels is None else [str(label) for label in self.labels]

    def find(self, label: object) -> int | None:
        """Give the place of the column that a frame calls so."""
        is_label = self.labels is not None and isinstance(label, Hashable) and label in self.labels
        return self.labels.index(label) if self.labels and is_label else None

    def refer(self, parameter: str, column: object) -> str:
        """Spell a column's label, or else its place from 0, as kith_table_find_columns takes it."""
        if self.find(column) is not None or isinstance(column, str):
            return str(column)
        if not (isinstance(column, Integral) and -self.n_columns <= int(column) < self.n_columns):
            raise ValueError(f"{parameter} has {column!r}, which is no column of X.")
        place = int(column) % self.n_columns
        return str(place + 1) if self.labels is None else str(self.labels[place])

    def column(self, place: int) -> Data:
        if self.matrix is None:
            return self.cells[place]
        values = self.matrix[:, [place]]
        return (values.toarray() if sparse.issparse(values) else values).ravel()

    def free_name(self, wanted: object, default: str) -> str:
        taken = {fold(name).strip() for name in self.names or ()}
        name = default if wanted is None or wanted == "" else str(wanted)
        while fold(name).strip() in taken:
            name += "_"
        return name

    @property
    def has_own_index(self) -> bool:
        """Whether X has a pandas index that tells the rows apart, and is more than their count."""
        index = self.index
        if index is None or not index.is_unique or index.to_flat_index().hasnans:
            return False
        return not (index.dtype.kind in "iu" and np.array_equal(index, np.arange(self.n_rows)))

    def index_table(self) -> "_kith.Table":
        try:
            column = key_column(factorize(self.index.to_flat_index().to_series()))
        except UnsupportedCellError as error:
            raise TypeError(f"X.index cannot be read ({error}): reset it.") from None
        return table_of("X.index", column, self.free_name(self.index.name, "index"), TextOptions())

    def key_table(self, text: TextOptions) -> "_kith.Table | None":
        """Give the levels of X's pandas index, unique or not, but for nameless numbers."""
        named = []
        for level in range(0 if self.index is None else self.index.nlevels):
            cells = self.index.get_level_values(level)
            if cells.name is not None or cells.dtype.kind not in "iuf":
                with suppress(UnsupportedCellError):  # the number is there as names may repeat
                    named.append((f"{cells.name} {level}", column_of(cells.to_series())))
        if not named:
            return None
        # As unused columns, they stop nothing if their dates are ambiguous.
        unused = tuple(str(place + 1) for place in range(len(named)))
        return _kith.create_table("X.index", tuple(named), self.n_rows, text, None, unused)

    def _convert(self, place: int) -> Column:
        try:
            return column_of(self.cells[place])
        except UnsupportedCellError as error:  # which matters only if the model uses the column
            self._unsupported[place] = str(error)
            return empty_column(self.n_rows)

    def refuse_unsupported(self, is_used: Iterable[bool]) -> None:
        for place, used in enumerate(is_used if self._unsupported else ()):
            if used and place in self._unsupported:
                label = place if self.labels is None else self.labels[place]
                raise TypeError(
                    f"X: column {label!r} cannot be read ({self._unsupported[place]}). Each cell "
                    "of this argument must be a string, a number, a date or missing. Convert the "
                    "column, or leave it out with drop=."
                )

    def table(
        self,
        text: TextOptions,
        *,
        like: "_kith.Model | None" = None,
        unused: tuple[str, ...] = (),
        label: tuple[int, str, Column] | None = None,
        borrow: bool = False,
    ) -> "_kith.Table":
        """`label` gives the place, the name and the content of a column that replaces or joins."""
        if self.matrix is not None:
            rows = indexed_rows(self.matrix)
            return _kith.table_from_matrix(self.source, rows, borrow or is_read_only_map(rows))
        columns, names = [self._convert(place) for place in range(self.n_columns)], self.names
        self.date_names = {
            n for n, c in zip(names or (), columns, strict=False) if c.kind == "time"
        }
        if label and names:
            place, name, column = label
            names[place : place + 1], columns[place : place + 1] = [name], [column]
        named = tuple(zip_longest(names or (), columns))
        return _kith.create_table(self.source, named, self.n_rows, text, like, unused)


def table_of(source: str, column: Column, name: str | None, text: TextOptions) -> "_kith.Table":
    return _kith.create_table(source, ((name, column),), len(column.values), text, None, ())


class Target(NamedTuple):
    """What was given as y."""

    cells: Data  # a 1-D array or a series
    name: object = None
    place: int | None = None  # if it is a column of X


def _only_column(y: Data) -> Target:
    if dependencies.is_pandas_like_series(y) or dependencies.is_polars_series(y):
        return Target(y, y.name)
    if dependencies.is_pyarrow_chunked_array(y):
        return Target(y)
    if pyarrow := dependencies.get_pyarrow():
        y = pyarrow.table({"": y}) if isinstance(y, pyarrow.Array) else y
        if isinstance(y, pyarrow.Table) and y.column_names == [""]:
            return Target(y[0])
    if sparse.issparse(y):
        raise TypeError("y is sparse: give one target for each row, as an array.")
    if not hasattr(y, "columns") and (y := _as_array(y)).ndim == 1:
        return Target(y)
    if len(y.shape) != 2 or y.shape[1] != 1:
        raise ValueError(f"y has the shape {y.shape}, but a table model takes one column.")
    message = "A column-vector y was passed when a 1d array was expected. Pass its one column."
    warn(message, DataConversionWarning)
    rows = Rows(y)
    return Target(rows.column(0), rows.labels and rows.labels[0])


def _as_own_column(rows: Rows, target: Target) -> Target | None:
    """Find y in X, as in fit(frame, frame["price"]), where it would otherwise be a feature too."""
    is_nameless = dependencies.is_pyarrow_chunked_array(target.cells)
    for place, (label, cells) in enumerate(zip(rows.labels or (), rows.cells, strict=False)):
        is_like = type(cells) is type(target.cells) and (is_nameless or label == target.name)
        if is_like and cells.equals(target.cells):
            return Target(cells, label, place)
    return None


def read_target(rows: Rows, y: Data) -> Target:
    """Take an array, a series, or the label of one of a frame's columns."""
    if isinstance(y, str | Integral | tuple) and (place := rows.find(y)) is not None:
        return Target(rows.cells[place], y, place)
    if isinstance(y, str | Integral):
        known = "has no names" if rows.labels is None else f"has the columns {rows.labels}"
        raise ValueError(f"y is {y!r}, but X {known}.")
    target = _only_column(y)
    if len(target.cells) != rows.n_rows:
        raise ValueError(
            f"Found inconsistent numbers of samples: X has {rows.n_rows} rows, and y "
            f"{len(target.cells)}."
        )
    return _as_own_column(rows, target) or target
