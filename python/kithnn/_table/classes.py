"""The library knows classes, ids and cells by their text. This gives the user's values back."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from .columns import FLAGS, Factors, as_numbers, object_array, spell

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.]+)?")


def parse_numbers(texts: Sequence[str | None]) -> Array | None:
    """Give integers if they all are, or else floats with NaN for None."""
    for dtype in np.int64, np.uint64:
        with suppress(TypeError, ValueError, OverflowError):
            return np.array([int(text) for text in texts], dtype)  # type: ignore[arg-type]
    with suppress(ValueError):
        return np.array([np.nan if text is None else float(text) for text in texts])
    return None


def parse_cells(texts: Sequence[str | None], is_text: bool) -> Array:
    """Give a column's numbers and flags as such, and its words and dates as they were written."""
    if is_text and set(texts) <= {*FLAGS, None}:
        flags = [text and text == FLAGS[True] for text in texts]
        return object_array(flags) if None in flags else np.array(flags, bool)
    numbers = None if is_text else parse_numbers(texts)
    return object_array(list(texts)) if numbers is None else numbers


def parse_dates(texts: Sequence[str | None]) -> Array | None:
    """Give datetimes and None, if the texts are as the library spells a frame's dates."""
    if all(text is None or _ISO_DATE.fullmatch(text) for text in texts):
        with suppress(ValueError):
            return object_array([text and datetime.fromisoformat(text) for text in texts])
    return None


def common_type(one: np.dtype[Any], other: np.dtype[Any]) -> np.dtype[Any]:
    kinds = {one.kind, other.kind}
    return np.result_type(one, other) if len(kinds) == 1 or kinds <= set("if") else np.dtype(object)


def check_classes(factors: Factors) -> None:
    numbers = as_numbers(factors.distinct)
    if numbers is not None and not np.isfinite(numbers).all():
        raise ValueError("Input y contains infinity.")
    if numbers is not None and (numbers % 1).any():
        raise ValueError(
            "Unknown label type: continuous. For amounts, use TableRegressor. If the values of y "
            "are classes after all, convert them to strings."
        )


class Spellings(NamedTuple):
    """Every label that the user has given, by its text or, if it is a number, by its value."""

    values: dict[str | Decimal, Any]
    dtype: np.dtype[Any] | None = None

    @classmethod
    def of_file(cls, names: list[str], is_text: bool) -> "Spellings":
        """A file keeps no Python types, so these are the ones that pandas would read."""
        values = parse_cells(names, is_text)
        return cls(dict(zip(names, values, strict=True)), values.dtype)

    def including(self, distinct: Array) -> "Spellings":
        values: dict[str | Decimal, Any] = {}
        texts, numbers = spell(distinct), as_numbers(distinct)
        keys = [text.strip() for text in texts] if numbers is None else numbers.tolist()
        for key, value in [*zip(texts, distinct, strict=True), *zip(keys, distinct, strict=True)]:
            values.setdefault(key if isinstance(key, str) else Decimal(key), value)
        return self.joined([Spellings(values, distinct.dtype)])

    def joined(self, later: list["Spellings"]) -> "Spellings":
        values, dtype = dict(self.values), self.dtype
        for each in later:
            values.update({key: x for key, x in each.values.items() if key not in values})
            if each.dtype is not None:
                dtype = each.dtype if dtype is None else common_type(dtype, each.dtype)
        return Spellings(values, dtype)

    def _value(self, name: str) -> object:
        if name in self.values:
            return self.values[name]
        with suppress(InvalidOperation):
            number = Decimal(name)
            return self.values.get(number, self.values.get(Decimal(float(number)), name))
        return name

    def only(self, names: list[str]) -> "Spellings":
        """Forget the labels of all other classes."""
        kept = {self._value(name) for name in names}
        return self._replace(values={key: x for key, x in self.values.items() if x in kept})

    def restore(self, names: list[str]) -> Array:
        values = object_array([self._value(name) for name in names])
        typed = values.astype(self.dtype)
        is_rounded = typed.dtype.kind == "f" and any(
            isinstance(value, int | np.integer) and abs(int(value)) >= 2**53 for value in values
        )
        return values if is_rounded else typed


def sorting_order(classes: Array) -> Array:
    """scikit-learn's scorers need sorted classes, and the library sorts them by their text."""
    try:
        return np.argsort(classes, kind="stable")
    except TypeError:  # of values that have no order
        return np.arange(len(classes))
