"""What the estimators search: numbered rows, some of them removed."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse

from . import _kith
from ._arrays import Array, Growing, Lists, Matrix, NativeRows, is_native, native_rows
from ._memory import is_map, is_read_only_map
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

    @property
    def recall(self) -> float:
        return 1.0

    @property
    def why_exact(self) -> str | None:
        """The reason for doing without LSH, if that was asked for."""
        return "LSH serves only the Euclidean and cosine metrics"

    @abstractmethod
    def rows(self) -> Matrix:
        """Give a copy of all rows, removed ones too."""

    def rows_to_read(self) -> Matrix:
        """Give all rows, without a copy where that can be spared."""
        return self.rows()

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
        rows, numbers = self.rows_to_read(), np.flatnonzero(~self.is_removed)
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


class IndexOptions(NamedTuple):
    """How to index rows."""

    space: Space
    algorithm: str
    n_jobs: int | None
    memory_bytes: int | None = None  # for borrowed rows; None for the default
    lsh: tuple[float, int, int] = (0, 0, 0)  # recall, k, seed


def _refuse_huge_copy(rows: Matrix, copy: bool) -> None:
    """Explain a copy of a mapped file that would end with the process being killed."""
    if not is_map(rows) or (is_native(rows) and (not copy or is_read_only_map(rows))):
        return
    # Integers may shrink to a byte each.
    n_bytes = rows.size * (min(rows.itemsize, 8) if rows.dtype.kind == "f" else 1)
    if n_bytes > 2 * _kith.memory_budget():  # which is half of what is left
        remedy = (
            "It is writable: map it with mode 'r', or pass copy=False."
            if is_native(rows)
            else "Save it as uint8, float32 or float64 in C order to search it in place."
        )
        raise MemoryError(f"X is mapped, and its copy of {n_bytes} bytes would not fit. {remedy}")


class NativeSearcher(Searcher):
    """The library's index, which holds the only copy of the rows."""

    def __init__(self, rows: Matrix, options: IndexOptions, copy: bool) -> None:
        _refuse_huge_copy(rows, copy)
        native = native_rows(rows)
        self._build(native, options, borrow=not copy or is_read_only_map(native))

    def _build(self, rows: NativeRows, options: IndexOptions, borrow: bool) -> None:
        self._options, self._borrowed = options, rows if borrow else None
        self._memory_bytes = options.memory_bytes or (
            _kith.memory_budget() if is_map(self._borrowed) else 0
        )
        n_threads = count_threads(options.n_jobs)
        self._index = _kith.Index(
            rows,
            options.space,
            options.algorithm,
            borrow,
            n_threads,
            self._memory_bytes,
            options.lsh,
        )
        super().__init__(len(rows[1]) - 1 if isinstance(rows, tuple) else len(rows))
        self._segment_ends = [self.n_remaining]

    @reads
    def __getstate__(self) -> tuple[Any, ...]:
        options, layout = self._options, None
        if options.algorithm == "lsh":
            # Its answers depend on which rows were hashed together, and on which were not.
            options = options._replace(memory_bytes=self._memory_bytes or sys.maxsize)
            layout = self._segment_ends, self._borrowed is not None
        return self.rows_to_read(), options, layout, np.flatnonzero(self.is_removed)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        rows, options, layout, removed = state
        ends, borrow = layout or ([rows.shape[0]], is_read_only_map(rows))
        self._build(native_rows(rows[: ends[0]]), options, borrow)
        for start, end in pairwise(ends):
            self.add(rows[start:end], options.n_jobs)
        self.remove(removed)

    @reads
    def describe(self) -> "_kith._Description":
        return self._index.describe()

    @property
    def recall(self) -> float:
        return self.describe()["recall"]

    @property
    def why_exact(self) -> str | None:
        return self.describe()["why_exact"]

    def rows_in_place(self) -> Array | None:
        """Give the caller's array, if that is where all the rows are."""
        is_whole = isinstance(self._borrowed, np.ndarray) and len(self._segment_ends) == 1
        return cast(Array, self._borrowed) if is_whole else None

    def rows_to_read(self) -> Matrix:
        rows = self.rows_in_place()
        return self.rows() if rows is None else rows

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
        n_kept = self._index.describe()["n_segments"] - 1
        self._segment_ends = [*self._segment_ends[:n_kept], len(self.is_removed)]

    def remove(self, numbers: Array) -> None:
        self._index.remove(numbers)
        super().remove(numbers)
