"""What runs on the workers: indexing a partition, searching it, and merging what was found."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from dask.sizeof import sizeof
from sklearn.base import clone

from .. import _kith
from .._arrays import Array, Data, Lists, Matrix
from .._classification import KNeighborsClassifier
from .._common.memory import is_map
from .._drop_in.base import NeighborsBase
from .._metrics import check_radians
from .._regression import KNeighborsRegressor
from .._searcher import Queries
from .._unsupervised import NearestNeighbors

# Starts the key of every task that makes a Partition.
INDEX_PREFIX = "kithnn-index-"


@contextmanager
def _located(place: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        error.add_note(f"This is {place}; rows are counted from its start.")
        raise


def _check_block(block: Data) -> Matrix:
    return NearestNeighbors()._validate_rows(block, reset=True)


def check_queries(block: Data, number: int) -> Matrix | None:
    """Convert a block once, for all the partitions that it visits. None if it is empty."""
    with _located(f"block {number} of the queries"):
        return _check_block(block) if block.shape[0] else None


class TopK(NamedTuple):
    """A block of queries' neighbours in some partitions. Each array starts (n_queries, k)."""

    rows: Array
    distances: Array
    targets: tuple[Array, ...]  # of those rows, so that y is never gathered

    def by_place(self, start: int = 0) -> Lists:
        """Give lists that name each neighbour by its place here, where its targets are."""
        places = np.arange(start, start + self.rows.size, dtype=np.int64).reshape(self.rows.shape)
        return Lists.of_equal_length(places, self.distances)


class Summary(NamedTuple):
    """All that the client learns of a partition."""

    n_rows: int
    labels: list[tuple[Array, Array]]  # a classifier's classes and their counts, for each output
    no_targets: Array  # a regressor's targets without rows, for their type and width
    recall: float = 1
    why_exact: str | None = None


class Partition:
    """One block of the training rows, indexed, with its targets."""

    def __init__(self, template: NeighborsBase, block: Data, y: Data, number: int) -> None:
        self._token = uuid.uuid4().hex
        self.model: Any = None
        with _located(f"partition {number} of the training rows"):
            if y is not None and len(y) != block.shape[0]:
                raise ValueError(
                    f"X has {block.shape[0]} rows here, but y has {len(y)}: partition them alike."
                )
            if block.shape[0]:
                model = clone(template)
                model._warns_if_exact = False  # as the client does, once
                self.model = model.fit(_check_block(block), y)

    def __dask_tokenize__(self) -> str:
        return self._token  # or Dask would name it by pickling it, which builds the index again

    def __sizeof__(self) -> int:
        if self.model is None:
            return 0
        searcher = self.model._searcher
        n_bytes = searcher.describe()["n_bytes"] + searcher.is_removed.nbytes
        if searcher._borrowed is not None and not is_map(searcher._borrowed):
            n_bytes += sizeof(searcher._borrowed)
        if isinstance(self.model, KNeighborsClassifier):
            n_bytes += sum(labels.codes.values.nbytes for labels in self.model._labels)
        elif isinstance(self.model, KNeighborsRegressor):
            n_bytes += self.model._targets.values.nbytes
        return int(n_bytes)

    def summarise(self) -> Summary:
        model, labels, no_targets = self.model, [], np.empty(0)
        if isinstance(model, KNeighborsClassifier):
            labels = [(each.classes, each.counts) for each in model._labels]
        elif isinstance(model, KNeighborsRegressor):
            shape = () if model._is_flat else model._targets.values.shape[1:]
            no_targets = np.empty((0, *shape), np.float32 if model._is_float32 else np.float64)
        if model is None:
            return Summary(0, labels, no_targets)
        searcher = model._searcher
        return Summary(
            model.n_samples_fit_, labels, no_targets, searcher.recall, searcher.why_exact
        )

    def rows(self) -> Matrix:
        return self.model._searcher.rows_to_read()

    def _targets_of(self, rows: Array) -> tuple[Array, ...]:
        if isinstance(self.model, KNeighborsClassifier):
            return tuple(each.classes[each.codes.values[rows]] for each in self.model._labels)
        return (self.model._targets.values[rows],)

    def search(
        self, queries: Matrix | None, k: int, first_row: int, is_own: bool, wants_targets: bool
    ) -> TopK | None:
        """Give up to k neighbours, or None for none. If `is_own`, the queries are these rows."""
        k = min(k, self.model.n_samples_fit_ - is_own)
        if queries is None or k == 0:
            return None
        if self.model.effective_metric_ == "haversine":
            check_radians(queries)
        asked = Queries(None if is_own else queries, queries.shape[0], self.model.n_jobs)
        _, rows, distances = self.model._searcher.nearest(asked, k)
        return TopK(rows + first_row, distances, self._targets_of(rows) if wants_targets else ())


def _pick(arrays: tuple[Array, ...], places: Array) -> Array:
    entries = np.concatenate([array.reshape(-1, *array.shape[2:]) for array in arrays])
    return entries.take(places, axis=0)


def merge(k: int, *answers: TopK | None) -> TopK | None:
    """Keep up to k of the neighbours found in partitions that are given in row order."""
    parts = [part for part in answers if part is not None]
    if len(parts) <= 1:
        return parts[0] if parts else None
    # Among a query's entries at one distance, places in the joined parts order as rows do.
    lists, start = [], 0
    for part in parts:
        lists.append(part.by_place(start))
        start += part.rows.size
    shape = len(parts[0].rows), min(k, sum(part.rows.shape[1] for part in parts))
    places, distances = np.empty(shape, np.int64), np.empty(shape)
    _kith.merge(tuple(lists), shape[1], places, distances)
    columns = zip(*((part.rows, *part.targets) for part in parts), strict=True)
    rows, *targets = (_pick(column, places) for column in columns)
    return TopK(rows, distances, tuple(targets))
