"""Dask's arrays and data frames as blocks of whole rows."""

import math
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import dask
import dask.array as da
import numpy as np
from scipy import sparse

from .._arrays import Data

Delayed: TypeAlias = Any
LazyArray: TypeAlias = Any


class Blocks(NamedTuple):
    parts: list[Delayed]
    lengths: tuple[float, ...]  # NaN where Dask does not know
    header: Data  # the columns, without rows


def blocks_of(X: Data, name: str = "X") -> Blocks:
    """Take a Dask collection as it is divided, and any other table as one block."""
    if not dask.is_dask_collection(X):
        X = X if hasattr(X, "shape") else np.asarray(X)
        if not X.shape:
            raise ValueError(f"{name} must be rows, but it is the one value {X}.")
        X = X.tocsr() if sparse.issparse(X) else X
        return Blocks([dask.delayed(X, traverse=False)], X.shape[:1], X[:0])
    if isinstance(X, da.Array):
        if X.ndim not in (1, 2) or math.isnan(sum(X.shape[1:])):
            raise ValueError(f"{name} must be rows of a known width, but its shape is {X.shape}.")
        X = X.rechunk({1: -1}) if X.numblocks[1:] > (1,) else X
        return Blocks(list(X.to_delayed().ravel()), X.chunks[0], np.empty((0, *X.shape[1:])))
    if not hasattr(X, "loc"):
        raise TypeError(f"{name} must be a Dask array or data frame, not {type(X).__name__}.")
    parts = X.to_delayed()
    return Blocks(parts, (math.nan,) * len(parts), X._meta)


def _count_rows(block: Data) -> int:
    return int(block.shape[0])


def _measure(blocks: Blocks) -> tuple[int, ...]:
    if not math.isnan(sum(blocks.lengths)):
        return tuple(map(int, blocks.lengths))
    return tuple(dask.compute(*map(dask.delayed(_count_rows), blocks.parts)))


def _join(pieces: list[tuple[Data, int, int]]) -> Data:
    arrays = [np.asarray(block)[start:end] for block, start, end in pieces]
    return np.concatenate(arrays) if arrays else np.empty(0)


def targets_beside(rows: Blocks, y: Data) -> list[Delayed]:
    """Give the targets of each block of rows. Only targets move."""
    targets = blocks_of(y, "y")
    if len(rows.parts) == len(targets.parts) and (
        rows.lengths == targets.lengths or np.isnan([rows.lengths, targets.lengths]).all()
    ):
        return targets.parts
    wanted, held = (np.cumsum([0, *_measure(each)]) for each in (rows, targets))
    if wanted[-1] != held[-1]:
        raise ValueError(f"X has {wanted[-1]} rows, but y has {held[-1]}.")
    beside = []
    for start, end in pairwise(wanted):
        overlapping = range(held.searchsorted(start, "right") - 1, held.searchsorted(end))
        pieces = [
            (targets.parts[i], max(start - held[i], 0), end - held[i])
            for i in overlapping
            if held[i] < held[i + 1]
        ]
        beside.append(dask.delayed(_join)(pieces))
    return beside
