"""What the estimators search: numbered rows, some of them removed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from . import _kith
from ._arrays import Array, Growing, Lists, Matrix, is_read_only_map, native_rows
from ._metrics import Space
from ._threads import Guard, count_threads, reads

# The neighbours that a prediction holds at once, at 16 bytes each.
BLOCK_ENTRIES = 1 << 21


class Queries(NamedTuple):
    rows: Matrix | None  # None for each remaining row against the others
    n: int
    n_jobs: int | None
    excluded: Array | None = None  # for each query, a row that is no neighbour of it

    def part(self, start: int, end: int) -> "Queries":
        assert self.rows is not None
        excluded = None if self.excluded is None else self.excluded[start:end]
        return Queries(self.rows[start:end], min(end, self.n) - start, self.n_jobs, excluded)


class Searcher(ABC):
    """Finds neighbours in the order of (distance, row number)."""

    def __init__(self, n_rows: int) -> None:
        self._guard = Guard()
        self._is_removed = Growing(np.zeros(n_rows, bool))
        self.n_remaining = n_rows

    @property
    def is_removed(self) -> Array:
        return self._is_removed.values

    @abstractmethod
    def rows(self) -> Matrix:
        """Give a copy of all rows, removed ones too."""

    @abstractmethod
    def nearest(self, queries: Queries, k: int) -> Lists:
        """Give lists whose rows and distances have the shape (n_queries, k)."""

    @abstractmethod
    def within(self, queries: Queries, radius: float) -> Lists: ...

    def add(self, rows: Matrix, n_jobs: int | None) -> None:
        self._is_removed.append(np.zeros(rows.shape[0], bool))
        self.n_remaining += rows.shape[0]

    def remove(self, numbers: Array) -> None:
        """Remove rows, which must be distinct and still there."""
        self._is_removed.assign(numbers, True)
        self.n_remaining -= len(numbers)

    def spell_out(self, queries: Queries) -> Queries:
        """Give the same queries as explicit rows, so that they can be taken in parts."""
        if queries.rows is not None:
            return queries
        rows, numbers = self.rows(), np.flatnonzero(~self.is_removed)
        rows = rows if len(numbers) == rows.shape[0] else rows[numbers]
        return queries._replace(rows=rows, excluded=numbers)

    def nearest_in_blocks(self, queries: Queries, k: int) -> Iterator[Lists]:
        size = max(BLOCK_ENTRIES // k, 1)
        if queries.n <= size:
            yield self.nearest(queries, k)
            return
        queries = self.spell_out(queries)
        for start in range(0, queries.n, size):
            yield self.nearest(queries.part(start, start + size), k)

    def within_in_blocks(self, queries: Queries, radius: float | Array) -> Iterator[Lists]:
        """Search by one radius, or one for each query."""
        # The first block is safe even if every row is near. Later ones grow while few are.
        start, size = 0, max(BLOCK_ENTRIES // len(self.is_removed), 1)
        is_whole = queries.n <= size
        queries = queries if is_whole else self.spell_out(queries)
        while start < queries.n:
            part = queries if is_whole else queries.part(start, start + size)
            if isinstance(radius, np.ndarray):
                radii = radius[start : start + size]
                lists = self.within(part, radii.max())
                yield lists.within(radii)
            else:
                lists = self.within(part, radius)
                yield lists
            start += size
            size = max(min(2 * size, BLOCK_ENTRIES * size // (len(lists.rows) + size)), 1)


class NativeSearcher(Searcher):
    """The library's index, which holds the only copy of the rows."""

    def __init__(
        self, rows: Matrix, space: Space, algorithm: str, copy: bool, n_jobs: int | None
    ) -> None:
        super().__init__(rows.shape[0])
        self._space, self._algorithm = space, algorithm
        self._index = self._build(rows, copy, n_jobs)

    def _build(self, rows: Matrix, copy: bool, n_jobs: int | None) -> _kith.Index:
        native = native_rows(rows)
        borrow = not copy or is_read_only_map(native)
        return _kith.Index(native, *self._space, self._algorithm, borrow, count_threads(n_jobs))

    @reads
    def __getstate__(self) -> tuple[Any, ...]:
        return self.rows(), tuple(self._space), self._algorithm, np.flatnonzero(self.is_removed)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        rows, space, self._algorithm, removed = state
        super().__init__(rows.shape[0])
        self._space = Space(*space)
        self._index = self._build(rows, copy=True, n_jobs=None)
        self.remove(removed)

    @reads
    def rows(self) -> Matrix:
        info = self._index.describe()
        shape = (info["n_rows"], info["n_columns"])
        values = np.empty(info["n_values"] if info["is_sparse"] else shape, info["dtype"])
        if not info["is_sparse"]:
            self._index.copy_rows(values)
            return values
        starts, columns = np.empty(shape[0] + 1, np.int64), np.empty(len(values), np.int32)
        self._index.copy_rows(values, starts, columns)
        return sparse.csr_matrix((values, columns, starts), shape=shape)

    def nearest(self, queries: Queries, k: int) -> Lists:
        rows, distances = np.empty((queries.n, k), np.int64), np.empty((queries.n, k))
        native = None if queries.rows is None else native_rows(queries.rows)
        n_threads = count_threads(queries.n_jobs)
        self._index.search(native, queries.excluded, k, n_threads, rows, distances)
        return Lists.of_equal_length(rows, distances)

    def within(self, queries: Queries, radius: float) -> Lists:
        native = None if queries.rows is None else native_rows(queries.rows)
        starts, rows, distances = self._index.search_radius(
            native, queries.excluded, radius, count_threads(queries.n_jobs)
        )
        return Lists(
            np.frombuffer(starts, np.int64), np.frombuffer(rows, np.int64), np.frombuffer(distances)
        )

    def add(self, rows: Matrix, n_jobs: int | None) -> None:
        self._index.add(native_rows(rows), count_threads(n_jobs))
        super().add(rows, n_jobs)

    def remove(self, numbers: Array) -> None:
        self._index.remove(numbers)
        super().remove(numbers)
