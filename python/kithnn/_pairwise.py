"""Search by distances that come from scikit-learn or from the caller, a chunk at a time."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.metrics import DistanceMetric, pairwise_distances
from sklearn.neighbors import VALID_METRICS, VALID_METRICS_SPARSE

from ._arrays import Array, Growing, Lists, Matrix
from ._common.changes import shallow_copy
from ._common.memory import is_read_only_map, mapped_file_of, unwatched, watched
from ._metrics import METRIC_NAMES, Metric
from ._searcher import Queries, Searcher
from ._threads import Guard, reads

# The distances held at once. Sorting a chunk in which all tie takes 64 bytes for each.
CHUNK_ENTRIES = 1 << 21
_ENTRY_BYTES = 64

# A removed row costs only its share of a search, so compaction can wait for one in so many.
_ROWS_PER_REMOVED = 4

# Metrics that pairwise_distances lacks, and two whose parameters it would guess from each chunk.
_TREE_METRICS = (METRIC_NAMES - set(VALID_METRICS["brute"])) | {"mahalanobis", "seuclidean"}


def _sorted_lists(n_queries: int, owners: Array, rows: Array, distances: Array) -> Lists:
    order = np.lexsort((rows, distances, owners))
    lengths = np.bincount(owners, minlength=n_queries)
    return Lists.of_lengths(lengths, rows[order].astype(np.int64), distances[order])


class PairwiseSearcher(Searcher):
    """Measures every pair. A row at a distance of NaN is no neighbour."""

    # Rows that were added since they were last joined: (the earlier ones or None, a batch).
    _added: tuple[Any, Matrix] | None = None

    def __init__(self, rows: Matrix, metric: Metric, params: dict[str, Any], copy: bool) -> None:
        self._metric, self._params = metric, params
        self._check_form(rows)
        self._batches = [rows.copy() if copy and not is_read_only_map(rows) else watched(rows)]
        super().__init__(rows.shape[0], self._batches[0])
        if isinstance(metric, str) and metric in _TREE_METRICS:
            self._metric = DistanceMetric.get_metric(metric, **params)

    @reads
    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_batches": [unwatched(self._rows)], "_added": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._batches[0] = watched(self._batches[0])
        self._guard = Guard(mapped_file_of(self._batches[0]))
        self._is_removed = Growing(np.array(self.is_removed))  # joblib may have mapped it

    def _check_form(self, rows: Matrix) -> None:
        is_named = isinstance(self._metric, str)
        if sparse.issparse(rows) and is_named and self._metric not in VALID_METRICS_SPARSE["brute"]:
            raise ValueError(f"Metric '{self._metric}' not valid for sparse input: make X dense.")

    @property
    def _rows(self) -> Matrix:
        """All rows. Batches are joined on use, so that adding costs only what is added."""
        added, batches = self._added, self._batches
        if batches[0].shape[0] == len(self.is_removed):
            return batches[0]
        later = []
        while added:
            added, batch = added
            later.append(batch)
        parts = [*batches, *reversed(later)]
        rows = sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
        self._batches = [rows]
        self._added = None
        return rows

    @property
    def needs_compaction(self) -> bool:
        n_stored = len(self.is_removed)
        return _ROWS_PER_REMOVED * (n_stored - self.n_remaining) >= n_stored

    def take(self, places: Array) -> Matrix:
        rows, is_removed = self._rows[places], self.is_removed[places]
        if sparse.issparse(rows):
            rows.data[np.repeat(is_removed, np.diff(rows.indptr))] = 0
        else:
            rows[is_removed] = 0
        return rows

    def rows_to_read(self) -> Matrix:
        return self._rows

    def _keeping(self, places: Array, is_searched: bool) -> Self:
        rows, compact = self.take(places), shallow_copy(self)
        compact._batches = [rows[:, places] if self._metric == "precomputed" else rows]
        Searcher.__init__(compact, len(places), None)
        return compact

    def add(self, rows: Matrix, n_jobs: int | None) -> None:
        if sparse.issparse(self._batches[0]):
            batch = sparse.csr_matrix(rows, copy=True)
        else:
            batch = rows.toarray() if sparse.issparse(rows) else rows.copy()
        is_joined = self._batches[0].shape[0] == len(self.is_removed)
        self._added = None if is_joined else self._added, batch
        super().add(rows, n_jobs)

    def _parts(self, queries: Queries) -> Iterator[Queries]:
        if queries.rows is None:
            for part in self._parts(queries._replace(rows=np.flatnonzero(~self.is_removed))):
                yield part._replace(rows=self._rows[part.rows], excluded=part.rows)
            return
        n_entries = min(CHUNK_ENTRIES, get_config()["working_memory"] * 2**20 // _ENTRY_BYTES)
        n_each = len(self.is_removed)
        if self._metric == "precomputed" and sparse.issparse(queries.rows):
            n_each = np.diff(queries.rows.indptr).max(initial=1)
        size = max(int(n_entries // n_each), 1)
        for start in range(0, queries.n, size):
            yield queries.part(start, start + size)

    def _widened(self, rows: Matrix) -> Matrix:
        """Give float64, in which a callable's differences of bytes do not wrap around."""
        keeps_flags = rows.dtype == bool and isinstance(self._metric, str)
        return rows if keeps_flags else rows.astype(np.float64, copy=False)

    def _measure(self, part: Queries) -> Array:
        """Give a new array of all distances."""
        if self._metric == "precomputed":
            return np.array(part.rows, np.float64)
        self._check_form(part.rows)
        pair = self._widened(part.rows), self._widened(self._rows)
        if isinstance(self._metric, DistanceMetric):
            distances = self._metric.pairwise(*pair)
        else:
            distances = pairwise_distances(
                *pair, metric=self._metric, n_jobs=part.n_jobs, **self._params
            )
        return np.asarray(distances, np.float64)

    def _candidates(self, part: Queries) -> Array:
        allowed = part.row_filter.allowed
        return ~self.is_removed if allowed is None else allowed & ~self.is_removed

    def _read_graph(self, part: Queries, k: int, radius: float) -> Lists:
        """List a sparse precomputed graph's entries, which alone can be neighbours."""
        assert part.rows is not None
        lengths, rows = np.diff(part.rows.indptr), part.rows.indices
        owners = np.repeat(np.arange(part.n, dtype=np.int64), lengths)
        distances = part.rows.data.astype(np.float64)
        is_kept = self._candidates(part)[rows] & (distances <= radius)
        n_stored, (queries, excluded) = len(self.is_removed), part.whole_filter.pairs()
        is_kept &= ~np.isin(owners * n_stored + rows, queries * n_stored + excluded)
        lists = _sorted_lists(part.n, owners[is_kept], rows[is_kept], distances[is_kept])
        n_kept = np.diff(lists.starts)
        if n_kept[worst := n_kept.argmin()] < k:
            raise ValueError(
                f"{k + lengths[worst] - n_kept[worst]} neighbors per samples are required, but "
                f"some samples have only {lengths[worst]} neighbors in precomputed graph matrix. "
                "Ask for fewer, or compute the graph with more."
            )
        return lists

    def _shortlist(self, part: Queries, k: int, radius: float) -> Lists:
        """List the rows within `radius`, or if k is not 0 those up to the kth and its ties."""
        if self._metric == "precomputed" and sparse.issparse(part.rows):
            return self._read_graph(part, k, radius)
        distances = self._measure(part)
        is_kept = np.tile(self._candidates(part), (part.n, 1))
        is_kept[part.whole_filter.pairs()] = False
        if k:
            distances[~is_kept] = np.nan
            kth = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
            is_kept &= distances <= np.where(np.isnan(kth), np.inf, kth)
        else:
            is_kept &= distances <= radius
        owners, rows = np.nonzero(is_kept)
        return _sorted_lists(part.n, owners, rows, distances[is_kept])

    def nearest(self, queries: Queries, k: int) -> Lists:
        rows, distances = [], []
        for part in self._parts(queries):
            lists = self._shortlist(part, k, np.inf)
            first_k = lists.starts[:-1, None] + np.arange(k)
            first_k[first_k >= lists.starts[1:, None]] = -1
            rows.append(np.append(lists.rows, -1)[first_k])
            distances.append(np.append(lists.distances, np.nan)[first_k])
        return Lists.of_equal_length(np.concatenate(rows), np.concatenate(distances))

    def nearest_in_blocks(self, queries: Queries, k: int) -> Iterator[Lists]:
        return map(Lists.without_gaps, super().nearest_in_blocks(queries, k))

    def within(self, queries: Queries, radius: float) -> Lists:
        return Lists.join([self._shortlist(part, 0, radius) for part in self._parts(queries)])
