"""What the estimators search: stored rows, some of them removed. All here goes by their places."""

import operator
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from . import _kith
from ._arrays import Array, Growing, Lists, Matrix, NativeRows, indexed_rows, is_native, unpacked
from ._common.changes import Step, run_together, shallow_copy
from ._common.filters import RowFilter
from ._common.memory import is_map, is_read_only_map, mapped_file_of, unwatched, watched
from ._common.vectors import NATIVE_TYPES
from ._metrics import Space
from ._numbering import Numbering
from ._threads import Guard, count_threads, reads

APPROXIMATE = ("ivf", "lsh")
# The neighbours that a prediction holds at once, at 16 bytes each.
BLOCK_ENTRIES = 1 << 21


class Queries(NamedTuple):
    rows: Matrix | None  # None for each remaining row against the others
    n: int
    n_jobs: int | None
    excluded: Array | None = None  # for each query, a row that is no neighbour of it
    row_filter: RowFilter = RowFilter()

    def part(self, start: int, end: int) -> "Queries":
        assert self.rows is not None
        excluded = None if self.excluded is None else self.excluded[start:end]
        n, row_filter = min(end, self.n) - start, self.row_filter.part(start, end)
        return Queries(self.rows[start:end], n, self.n_jobs, excluded, row_filter)

    @property
    def whole_filter(self) -> RowFilter:
        return self.row_filter.excluding(self.excluded)


class Searcher(ABC):
    """Finds neighbours in the order of (distance, place).

    `add` and `remove` change nothing that a shallow copy shares until `commit`.
    """

    numbering = Numbering()
    _steps: tuple[Step, ...] = ()

    def __init__(self, n_rows: int, in_place: object) -> None:
        self._guard = Guard(mapped_file_of(in_place))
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
        """The reason for searching exactly, if that was not asked for."""
        return (
            "approximate search serves only the Euclidean and cosine metrics, and IVF inner product"
        )

    @property
    @abstractmethod
    def needs_compaction(self) -> bool: ...

    @abstractmethod
    def take(self, places: Array) -> Matrix:
        """Give a copy of the rows at places that ascend, with zeros for removed ones."""

    @abstractmethod
    def _keeping(self, places: Array, is_searched: bool) -> Self:
        """Give a new searcher of those rows. If it is only to be pickled, it needs no index."""

    def rows(self) -> Matrix:
        return self.take(np.arange(len(self.is_removed), dtype=np.int64))

    def rows_to_read(self) -> Matrix:
        """Give the stored rows, without a copy where that can be spared."""
        return self.rows()

    def remaining_numbers(self) -> Array:
        return self.numbering.numbers(np.flatnonzero(~self.is_removed))

    @abstractmethod
    def nearest(self, queries: Queries, k: int) -> Lists:
        """Give lists whose rows and distances have the shape (n_queries, k)."""

    @abstractmethod
    def within(self, queries: Queries, radius: float) -> Lists: ...

    def add(self, rows: Matrix, n_jobs: int | None) -> None:
        self._is_removed = self._is_removed.extended(np.zeros(rows.shape[0], bool))
        self.n_remaining += rows.shape[0]

    def remove(self, places: Array) -> None:
        """Remove rows, which must be distinct and still there."""
        self._steps += (partial(operator.setitem, self.is_removed, places, True),)
        self.n_remaining -= len(places)

    def commit(self, *last_steps: Step) -> None:
        run_together([*self.__dict__.pop("_steps", ()), *last_steps])

    def compacted(self, is_searched: bool) -> tuple[Self, Array]:
        """Give a searcher without the removed rows, and the places that its own had here."""
        # There must be a row, so one may stay, as zeros.
        places = np.flatnonzero(~self.is_removed) if self.n_remaining else np.zeros(1, np.intp)
        self._guard.check_file()
        compact = self._keeping(places, is_searched)
        self._guard.check_file()
        compact._guard = self._guard.handed_to(compact._guard)
        compact.numbering = self.numbering.keeping(places, len(self.is_removed))
        compact.remove(np.flatnonzero(self.is_removed[places]))
        compact.commit()
        return compact, places

    def with_rows(self, queries: Queries) -> Queries:
        """Give the same queries as explicit rows, so that they can be taken in parts."""
        if queries.rows is not None:
            return queries
        places = np.flatnonzero(~self.is_removed)
        rows = self.take(places) if self.is_removed.any() else self.rows_to_read()
        return queries._replace(rows=rows, excluded=places)

    def nearest_in_blocks(self, queries: Queries, k: int) -> Iterator[Lists]:
        size = max(BLOCK_ENTRIES // k, 1)
        if queries.n <= size:
            yield self.nearest(queries, k)
            return
        queries = self.with_rows(queries)
        for start in range(0, queries.n, size):
            yield self.nearest(queries.part(start, start + size), k)

    def _within_block(self, queries: Queries, radius: float) -> Lists | None:
        """Give None if the lists might outgrow a block."""
        return None

    def within_in_blocks(self, queries: Queries, radius: float | Array) -> Iterator[Lists]:
        """Search by one radius, or one for each query."""
        # The first block is safe even if every row is near. Later ones grow while few are.
        start = 0
        size = safe_size = max(BLOCK_ENTRIES // len(self.is_removed), 1)
        is_whole = queries.n <= size
        queries = queries if is_whole else self.with_rows(queries)
        while start < queries.n:
            part = queries if is_whole else queries.part(start, start + size)
            radii = radius[start : start + size] if isinstance(radius, np.ndarray) else None
            search = self.within if size <= safe_size else self._within_block
            lists = search(part, float(np.max(radius if radii is None else radii)))
            if lists is None:
                size = safe_size
                continue
            yield lists if radii is None else lists.within(radii)
            start += size
            size = max(min(2 * size, BLOCK_ENTRIES * size // (len(lists.rows) + size)), safe_size)


class IndexOptions(NamedTuple):
    """How to index rows."""

    space: Space
    algorithm: str
    n_jobs: int | None
    memory_bytes: int | None = None  # for borrowed rows; None for the default
    approximate: tuple[float, int, int] = (0, 0, 0)  # recall, k, seed
    packed_type: str | None = None  # see indexed_rows


def _refuse_huge_copy(rows: Matrix, copy: bool) -> None:
    """Explain a copy of a mapped file that would end with the process being killed."""
    if not is_map(rows) or (is_native(rows, NATIVE_TYPES) and (not copy or is_read_only_map(rows))):
        return
    # Integers may shrink to a byte each.
    n_bytes = rows.size * (min(rows.itemsize, 8) if rows.dtype.kind == "f" else 1)
    if n_bytes > 2 * _kith.memory_budget():  # which is half of what is left
        remedy = (
            "It is writable: map it with mode 'r', or pass copy=False."
            if is_native(rows, NATIVE_TYPES)
            else "Save it as floats, uint8 or int8 in C order to search it in place."
        )
        raise MemoryError(f"X is mapped, and its copy of {n_bytes} bytes would not fit. {remedy}")


class NativeSearcher(Searcher):
    """The library's index, which holds the only copy of the rows."""

    def __init__(self, rows: Matrix, options: IndexOptions, copy: bool) -> None:
        _refuse_huge_copy(rows, copy)
        native = indexed_rows(rows, options.packed_type)
        self._build(native, options, borrow=not copy or is_read_only_map(native))

    def _build(self, rows: NativeRows, options: IndexOptions, borrow: bool) -> None:
        if borrow:
            rows = (watched(rows[0]), *rows[1:]) if isinstance(rows, tuple) else watched(rows)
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
            options.approximate,
        )
        values = rows[0] if isinstance(rows, tuple) else rows
        super().__init__(self._index.describe()["n_rows"], values if borrow else None)

    def _keeping(self, places: Array, is_searched: bool) -> Self:
        options, compact = self._options, shallow_copy(self)
        rows = indexed_rows(self.take(places), options.packed_type)
        if is_searched:
            compact._build(rows, options, borrow=False)
        else:
            compact._build(rows, options._replace(algorithm="brute"), borrow=True)
            compact._options = options
        return compact

    @property
    def needs_compaction(self) -> bool:
        return self._index.needs_compaction()

    @reads
    def __getstate__(self) -> tuple[Any, ...]:
        options, layout = self._options, None
        if options.algorithm in APPROXIMATE:
            # Its answers depend on which rows were indexed together, and on which were not.
            options = options._replace(memory_bytes=self._memory_bytes or sys.maxsize)
            layout = self._index.segment_ends(), self._borrowed is not None
        rows = unwatched(self.rows_to_read())
        if options.packed_type and isinstance(rows, np.ndarray):
            rows = indexed_rows(rows, options.packed_type)
        return rows, options, layout, np.flatnonzero(self.is_removed), self.numbering

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        rows, options, layout, removed, *later = state  # 0.1 had no more
        if isinstance(rows, tuple):
            rows = unpacked(rows[0], rows[1], rows[-1] if rows[1] == "bool" else 0)
        self.numbering = later[0] if later else Numbering()
        ends, borrow = layout or ([rows.shape[0]], is_read_only_map(rows))
        self._build(indexed_rows(rows[: ends[0]], options.packed_type), options, borrow)
        for start, end in pairwise(ends):
            self.add(rows[start:end], options.n_jobs)
            self.commit()
        self.remove(removed)
        self.commit()

    @reads
    def describe(self) -> "_kith._Description":
        return self._index.describe()

    @property
    def recall(self) -> float:
        return self.describe()["recall"]

    @property
    def why_exact(self) -> str | None:
        return self.describe()["why_exact"]

    def rows_to_read(self) -> Matrix:
        """Give the caller's array, if that is where all the rows are."""
        rows = self._borrowed
        is_whole = isinstance(rows, np.ndarray) and len(rows) == len(self.is_removed)
        return rows if is_whole else self.rows()

    @reads
    def take(self, places: Array) -> Matrix:
        info = self._index.describe()
        shape, dtype = (len(places), info["n_columns"]), info["dtype"]
        item = {"bool": "uint8", "bfloat16": "uint16"}.get(dtype, dtype)
        if info["is_sparse"]:
            out = np.empty(shape[0] + 1, np.int64)
        else:
            out = np.empty((shape[0], -(-shape[1] // 8) if dtype == "bool" else shape[1]), item)
        if (parts := self._index.copy_rows(places, out)) is None:
            return unpacked(out, dtype, shape[1])
        values, columns = np.frombuffer(parts[0], item), np.frombuffer(parts[1], np.int32)
        values = values.astype(np.float32) if dtype == "float16" else values  # which SciPy lacks
        return sparse.csr_matrix((values, columns, out), shape=shape)

    def nearest(self, queries: Queries, k: int) -> Lists:
        rows, distances = np.empty((queries.n, k), np.int64), np.empty((queries.n, k))
        native = None if queries.rows is None else indexed_rows(queries.rows)
        n_threads = count_threads(queries.n_jobs)
        self._index.search(native, queries.whole_filter.native, k, n_threads, rows, distances)
        return Lists.of_equal_length(rows, distances)

    def _within_block(self, queries: Queries, radius: float) -> Lists | None:
        try:
            return self.within(queries, radius, 2 * BLOCK_ENTRIES)  # as lists grow with spare room
        except MemoryError:
            return None

    def within(self, queries: Queries, radius: float, max_neighbours: int = 0) -> Lists:
        native = None if queries.rows is None else indexed_rows(queries.rows)
        starts, rows, distances = self._index.search_radius(
            native,
            queries.whole_filter.native,
            radius,
            max_neighbours,
            count_threads(queries.n_jobs),
        )
        return Lists(
            np.frombuffer(starts, np.int64), np.frombuffer(rows, np.int64), np.frombuffer(distances)
        )

    def add(self, rows: Matrix, n_jobs: int | None) -> None:
        native = indexed_rows(rows, self._options.packed_type)
        self._steps += (partial(self._index.add, native, count_threads(n_jobs)),)
        super().add(rows, n_jobs)

    def remove(self, places: Array) -> None:
        self._steps += (partial(self._index.remove, places),)
        super().remove(places)


Recipe = IndexOptions  # as the pickles of 0.1 name it
