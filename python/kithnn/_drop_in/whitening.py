"""Mahalanobis and standardised Euclidean distance, with parameters that the rows may supply."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from .. import _kith
from .._arrays import Array, Growing, Lists, Matrix, native_rows
from .._common.changes import shallow_copy
from .._metrics import Metric
from .._searcher import IndexOptions, NativeSearcher, Queries, Searcher
from .._threads import Guard, count_threads, reads

ESTIMATED = ("mahalanobis", "seuclidean")


def _dense(rows: Matrix, metric: Metric) -> Array:
    if sparse.issparse(rows):
        raise ValueError(f"Metric '{metric}' not valid for sparse input: make X dense.")
    return np.asarray(native_rows(rows))


class Whitening(NamedTuple):
    """The map after which Mahalanobis distance is Euclidean."""

    centre: Array
    matrix: Array

    def apply(self, rows: Matrix, n_jobs: int | None) -> Array:
        points, n_threads = np.empty(rows.shape), count_threads(n_jobs)
        _kith.whiten(_dense(rows, "mahalanobis"), self.centre, self.matrix, n_threads, points)
        return points


def estimate(metric: Metric, params: dict[str, Any], rows: Matrix) -> dict[str, Any]:
    """Give the parameters with the rows' variances or covariance as V, unless they have one."""
    rows, n = _dense(rows, metric), rows.shape[1]
    if params.get("V") is not None or params.get("VI") is not None:
        return params
    if len(rows) < 2:
        raise ValueError(f"{metric} cannot estimate V from 1 sample: give it in metric_params.")
    is_full = metric == "mahalanobis"
    spread = np.empty((n, n) if is_full else n)
    _kith.covariance(rows, np.empty(n), *((None, spread) if is_full else (spread, None)))
    if not np.isfinite(spread).all():
        raise ValueError("The variances of X overflow float64: scale the values down.")
    is_faint = (spread.diagonal() if is_full else spread) < np.finfo(float).tiny
    if (rows[:, is_faint] != rows[0, is_faint]).any():
        raise ValueError("The variances of X underflow float64: scale the values up.")
    if not is_full:
        spread[spread == 0] = np.inf  # so that a constant column counts for nothing
    return {**params, "V": spread}


def whitening_for(params: dict[str, Any], rows: Matrix, is_estimated: bool) -> Whitening | None:
    """Give None for a matrix that was given and is not positive definite."""
    is_inverse, n = params.get("VI") is not None, rows.shape[1]
    name = "VI" if is_inverse else "V"
    matrix, centre = np.array(params[name], np.float64, order="C"), np.empty(n)
    if matrix.shape != (n, n):
        raise ValueError(f"{name} has the shape {matrix.shape}, but X has {n} features.")
    is_plain = is_inverse or np.allclose(matrix, matrix.T, rtol=1e-12, atol=0)
    if not (is_plain and (_kith.factorise(matrix, n, is_inverse) or is_estimated)):
        return None
    _kith.covariance(_dense(rows, "mahalanobis"), centre, None, None)
    return Whitening(centre, matrix)


class WhitenedSearcher(Searcher):
    """Searches an index of the mapped rows. It keeps them as given too, to show and to save."""

    def __init__(self, rows: Matrix, whitening: Whitening, options: IndexOptions) -> None:
        self._whitening, self._options, self._given = whitening, options, Growing(np.array(rows))
        self._points = NativeSearcher(whitening.apply(rows, options.n_jobs), options, copy=True)
        super().__init__(len(rows), None)

    @reads
    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._guard = Guard(None)
        self._is_removed = Growing(np.array(self.is_removed))  # joblib may have mapped it

    @property
    def recall(self) -> float:
        return self._points.recall

    @property
    def why_exact(self) -> str | None:
        return self._points.why_exact

    @property
    def needs_compaction(self) -> bool:
        return self._points.needs_compaction

    def take(self, places: Array) -> Matrix:
        rows = self._given.values[places]
        rows[self.is_removed[places]] = 0
        return rows

    def _keeping(self, places: Array, is_searched: bool) -> Self:
        return type(self)(self.take(places), self._whitening, self._options)

    def _mapped(self, queries: Queries) -> Queries:
        if queries.rows is None:
            return queries
        return queries._replace(rows=self._whitening.apply(queries.rows, queries.n_jobs))

    def nearest(self, queries: Queries, k: int) -> Lists:
        return self._points.nearest(self._mapped(queries), k)

    def within(self, queries: Queries, radius: float) -> Lists:
        return self._points.within(self._mapped(queries), radius)

    def _within_block(self, queries: Queries, radius: float) -> Lists | None:
        return self._points._within_block(self._mapped(queries), radius)

    def add(self, rows: Matrix, n_jobs: int | None) -> None:
        self._points = shallow_copy(self._points)
        self._points.add(self._whitening.apply(rows, n_jobs), n_jobs)
        self._steps += self._points.__dict__.pop("_steps")
        wider = np.result_type(self._given.values, rows)
        if wider != self._given.values.dtype:
            self._given = Growing(self._given.values.astype(wider))
        self._given = self._given.extended(rows)
        super().add(rows, n_jobs)

    def remove(self, places: Array) -> None:
        self._points = shallow_copy(self._points)
        self._points.remove(places)
        self._steps += self._points.__dict__.pop("_steps")
        super().remove(places)
