"""The ids of an `Index`, which are all integers or all strings."""

from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

import numpy as np

from . import _kith
from ._common.vectors import Array, Data

Ids: TypeAlias = Array | tuple[str, ...]  # int64, or strings


class UnknownIdError(KeyError, ValueError):
    """No vector has that id."""

    __str__ = ValueError.__str__  # KeyError's would quote the message


def is_one_id(given: Data) -> bool:
    return (
        isinstance(given, str | bytes)
        or not isinstance(given, Iterable)
        or (getattr(given, "ndim", 1) == 0)
    )


def _check_range(ids: Array, name: str) -> Array:
    limits = np.iinfo(np.int64)
    if ids.size and not limits.min <= int(ids.min()) <= int(ids.max()) <= limits.max:
        raise ValueError(f"{name} has an integer that int64 cannot hold. Use strings instead.")
    return np.ascontiguousarray(ids, np.int64)


def read_ids(given: Data, name: str, *, skips_none: bool = False) -> Ids:
    """Take one id or several, from any container."""
    if is_one_id(given):
        given = [given.item() if hasattr(given, "item") else given]
    elif isinstance(given, range):
        given = np.arange(given.start, given.stop, given.step)
    elif hasattr(given, "__array__"):
        given = np.asarray(given)
        if given.ndim != 1:
            raise ValueError(f"{name} has the shape {given.shape}, but must be one list of ids.")
        given = given if given.dtype.kind in "iu" else given.tolist()
    if isinstance(given, np.ndarray):
        return _check_range(given, name)
    items = tuple(item for item in given if item is not None) if skips_none else tuple(given)
    kinds = set(map(type, items))
    if kinds & {bool, np.bool_}:
        raise TypeError(f"{name} takes ids, not a mask. Pass ids[mask].")
    if all(issubclass(kind, Integral) for kind in kinds):
        return _check_range(np.array(items, object), name)
    if all(issubclass(kind, str) for kind in kinds):
        return items
    kind = str if isinstance(items[0], str) else Integral
    odd = next(item for item in items if not isinstance(item, kind))
    raise TypeError(f"{name} has {odd!r}, but ids must be all integers or all strings.")


def as_texts(ids: Ids) -> tuple[str, ...]:
    return ids if isinstance(ids, tuple) else tuple(map(str, ids.tolist()))


def table_of_ids(ids: Ids) -> "_kith.Table":
    column = (
        ("category", np.arange(len(ids), dtype=np.int32), None, ids)
        if isinstance(ids, tuple)
        else ("int64", ids, None, ())
    )
    return _kith.create_table("ids", ((None, column),), len(ids), (None, None, (), 1), None, ())
