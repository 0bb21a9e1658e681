"""One column of a data frame or an array, as kith_column_data."""

import datetime as dt
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_pandas_like_series, is_pyarrow_chunked_array

from .._arrays import Array, Data

FLAGS = ("False", "True")
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


class Column(NamedTuple):
    kind: str  # a kith_data_kind
    values: Array
    is_missing: Array | None = None
    levels: tuple[str, ...] = ()


class Factors(NamedTuple):
    """A column as its distinct values, and for each row the place of its own or -1."""

    codes: Array
    distinct: Array


class UnsupportedCellError(TypeError):
    """A column holds what is no number, date or text, such as a list or an image's bytes."""


def object_array(items: list[Any]) -> Array:
    """Unlike np.array, this leaves tuples whole."""
    return np.fromiter(items, object, len(items))


def _is_missing(value: object) -> bool:
    is_itself: object = value == value  # NaN and NaT are not, and pandas's NA cannot tell
    return value is None or not (is_itself is True or is_itself is np.True_)


def _factorize_objects(values: list[Any]) -> Factors:
    places: dict[Any, int] = {}
    try:
        codes = np.array([places.setdefault(each, len(places)) for each in values], np.intp)
    except TypeError as error:
        raise UnsupportedCellError(str(error)) from None
    distinct = object_array(list(places))
    is_kept = np.array([not _is_missing(each) for each in distinct], bool)
    return Factors(np.where(is_kept, is_kept.cumsum() - 1, -1)[codes], distinct[is_kept])


def _factorize_array(values: Array, is_missing: Array | None = None) -> Factors:
    if values.dtype.kind in "OT":
        return _factorize_objects(values.tolist())
    is_filled = values == values if is_missing is None else (values == values) & ~is_missing
    codes = np.full(len(values), -1, np.intp)
    distinct, codes[is_filled] = np.unique(values[is_filled], return_inverse=True)
    return Factors(codes, distinct)


def _factorize_text(series: nw.Series[Any]) -> Factors:
    codes, is_filled = np.full(len(series), -1, np.intp), ~series.is_null().to_numpy()
    text = series.drop_nulls().cast(nw.String)
    distinct = text.unique(maintain_order=True).to_list()
    if distinct:
        places = list(range(len(distinct)))
        codes[is_filled] = text.replace_strict(distinct, places, return_dtype=nw.Int32).to_numpy()
    return Factors(codes, object_array(distinct))


def _typed_values(series: nw.Series[Any]) -> tuple[Array, Array | None] | None:
    """Give the values of a series of numbers, flags or times, and which are missing."""
    dtype = series.dtype
    if dtype == nw.Date:
        series = series.cast(nw.Datetime("ms"))
    elif dtype == nw.Decimal:
        series = series.cast(nw.String).cast(nw.Float64)  # a direct cast may round twice
    elif dtype in (nw.Int128, nw.UInt128):
        return None
    elif dtype == nw.Boolean or dtype.is_numeric():
        is_missing = series.is_null().to_numpy()
        if is_missing.any():
            return series.fill_null(False if dtype == nw.Boolean else 0).to_numpy(), is_missing
    elif dtype not in (nw.Datetime, nw.Duration):
        return None
    values = series.to_numpy()  # which gives times in UTC, whatever their zone
    return None if values.dtype == object else (values, None)


def _plain_values(cells: Data) -> Array | None:
    """Give the array that `cells` are, or that pandas holds them in."""
    is_plain = isinstance(getattr(cells, "dtype", None), np.dtype)
    return np.asarray(cells) if is_plain else None


def factorize(cells: Data) -> Factors:
    """Take an array or a series. Its distinct values keep their own type."""
    if is_pandas_like_series(cells):  # whose objects narwhals would judge by the first few
        try:
            codes, distinct = cells.factorize()
        except (TypeError, NotImplementedError) as error:
            raise UnsupportedCellError(str(error)) from None
        return Factors(codes, np.asarray(distinct))
    if isinstance(cells, np.ndarray):
        return _factorize_array(cells)
    if is_pyarrow_chunked_array(cells) and hasattr(cells.type, "ordered"):  # a dictionary
        cells = cells.cast(cells.type.value_type)
    series = nw.from_native(cells, series_only=True)
    if series.dtype in (nw.String, nw.Categorical, nw.Enum):
        return _factorize_text(series)
    typed = _typed_values(series)
    return _factorize_array(*typed) if typed else _factorize_objects(series.to_list())


def without_blanks(factors: Factors) -> Factors:
    """Make gaps of blank strings, which is how pyarrow reads a CSV file's empty cells."""
    codes, distinct = factors
    is_kept = np.array([not isinstance(x, str) or bool(x.strip()) for x in distinct], bool)
    places = np.append(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)  # the last is for -1
    return Factors(places[codes], distinct[is_kept])


def _seconds(moment: dt.date) -> float:
    if not isinstance(moment, dt.datetime):
        moment = dt.datetime.combine(moment, dt.time())
    return ((moment if moment.tzinfo else moment.replace(tzinfo=dt.UTC)) - _EPOCH).total_seconds()


def as_numbers(distinct: Array) -> Array | None:
    """Give distinct values as an array of numbers, if that is what they all are."""
    if distinct.dtype != object:
        return distinct if distinct.dtype.kind in "iuf" else None
    types = set(map(type, distinct))
    if bool in types or not all(issubclass(each, Real | Decimal) for each in types):
        return None
    if not all(issubclass(each, Integral) for each in types):
        return distinct.astype(np.float64)
    for dtype in np.int64, np.uint64:
        if np.iinfo(dtype).min <= distinct.min(initial=0) and (
            distinct.max(initial=0) <= np.iinfo(dtype).max
        ):
            return distinct.astype(dtype)
    return None  # only text keeps all of their digits


def _typed_column(values: Array, is_missing: Array | None = None) -> Column | None:
    kind = values.dtype.kind
    if kind == "c":
        raise UnsupportedCellError("it holds complex numbers")
    if kind == "b":
        return Column("category", values.astype(np.int32), is_missing, FLAGS)
    if kind in "iuf":
        floats = "float32" if values.itemsize <= 4 else "float64"
        name = {"i": "int64", "u": "uint64", "f": floats}[kind]
        return Column(name, np.require(values, name, ["C", "A"]), is_missing)
    if kind not in "mM":
        return None
    if kind == "M":
        values = values.astype(np.result_type(values, "M8[s]"), copy=False) - np.datetime64(0, "s")
    # Whole seconds and their fraction each fit a double, as nanoseconds since 1970 would not.
    with np.errstate(invalid="ignore"):
        whole, rest = np.divmod(values, np.timedelta64(1, "s"))
    seconds = whole + rest / np.timedelta64(1, "s")
    return Column("time" if kind == "M" else "float64", seconds, is_missing)


def _column_of_objects(distinct: Array) -> Column | None:
    """Give the column of objects that are all numbers, all flags, all dates or all durations."""
    if (numbers := as_numbers(distinct)) is not None:
        return _typed_column(numbers)
    types = set(map(type, distinct))
    if types <= {bool, np.bool_}:
        return _typed_column(distinct.astype(bool))
    if all(issubclass(each, dt.date) for each in types):
        return Column("time", np.array([_seconds(each) for each in distinct]))
    if all(issubclass(each, dt.timedelta) for each in types):
        return Column("float64", np.array([each.total_seconds() for each in distinct]))
    return None


def spell(distinct: Array) -> list[str]:
    try:
        texts = [each.decode() if isinstance(each, bytes) else str(each) for each in distinct]
        has_nul = b"\0" in "".join(texts).encode()
    except UnicodeError:
        raise UnsupportedCellError("it holds what is not UTF-8 text") from None
    if has_nul:
        raise UnsupportedCellError("it holds a NUL character")
    return texts


def text_column(factors: Factors, kind: str) -> Column:
    return Column(kind, factors.codes.astype(np.int32), None, tuple(spell(factors.distinct)))


def empty_column(n_rows: int) -> Column:
    return Column("float64", np.full(n_rows, np.nan))


def column_of_factors(factors: Factors) -> Column:
    """Give typed values their type. What all others are, the library reads from their text."""
    codes, distinct = factors
    if not len(distinct):
        return empty_column(len(codes))
    typed = _column_of_objects(distinct) if distinct.dtype == object else _typed_column(distinct)
    if typed is None:
        return text_column(factors, "text")
    return typed._replace(values=typed.values[codes], is_missing=codes < 0)


def column_of(cells: Data) -> Column:
    """Take a 1-D array, or a series of pandas, polars or pyarrow."""
    if (values := _plain_values(cells)) is not None:
        return _typed_column(values) or column_of_factors(factorize(cells))
    series = nw.from_native(cells, series_only=True)
    if series.dtype in (nw.Categorical, nw.Enum):
        return text_column(factorize(cells), "category")
    if series.dtype.is_nested():
        raise UnsupportedCellError(f"its type is {series.dtype}")
    typed = _typed_values(series)
    return (typed and _typed_column(*typed)) or column_of_factors(factorize(cells))


def key_column(factors: Factors) -> Column:
    """Give classes or ids, which are numbers or else names, whatever their text looks like."""
    if as_numbers(factors.distinct) is None:
        return text_column(factors, "category")
    return column_of_factors(factors)


def values_of(cells: Data) -> Array:
    """Copy an array or a series, in its own type."""
    if isinstance(cells, np.ndarray) or is_pandas_like_series(cells):
        return np.array(cells)
    return np.array(nw.from_native(cells, series_only=True).to_numpy())
