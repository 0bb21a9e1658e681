"""The two ways to ask for neighbours: by number and by radius."""

from typing import Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._arrays import Array, Data, Lists, Matrix
from .._common.filters import check_filter
from .._searcher import Queries, Searcher
from .._threads import reads
from .base import NeighborsBase, check_k

Seed: TypeAlias = int | np.random.RandomState | None


def _check_mode(mode: str) -> None:
    if mode not in ("connectivity", "distance"):
        raise ValueError(
            'Unsupported mode, must be one of "connectivity", or "distance" '
            f'but got "{mode}" instead'
        )


def draw_seed(seed: Seed) -> int:
    if isinstance(seed, int | np.integer):
        return int(seed)
    return int(check_random_state(seed).randint(2**32))


def _numbered(lists: Lists, searcher: Searcher) -> Lists:
    numbering = searcher.numbering
    return lists._replace(rows=numbering.numbers(lists.rows)) if numbering.n_erased else lists


def _filtered(queries: Queries, searcher: Searcher, allow: Data, exclude: Data) -> Queries:
    if allow is None and exclude is None:
        return queries
    n_stored = len(searcher.is_removed)
    row_filter = check_filter(allow, exclude, queries.n, n_stored, searcher.numbering)
    return queries._replace(row_filter=row_filter)


def _refuse_short_lists(rows: Array) -> None:
    if (short := np.flatnonzero(rows[:, -1] < 0)).size:
        raise ValueError(
            f"n_neighbors is {rows.shape[1]}, but allow and exclude leave query {short[0]} only "
            f"{np.count_nonzero(rows[short[0]] >= 0)} rows. Ask for fewer, or search by radius."
        )


class KNeighborsBase(NeighborsBase):
    n_neighbors: int | None
    recall: float
    random_state: Seed

    @property
    def recall_(self) -> float:
        """The recall that was measured on held-out rows, or 1 if the search is exact."""
        check_is_fitted(self)
        return self._searcher.recall

    def _approximate_options(self) -> tuple[float, int, int]:
        if self.n_neighbors is None:
            return super()._approximate_options()
        return float(self.recall), int(self.n_neighbors), draw_seed(self.random_state)

    def _check_k(self, k: int | None, queries: Queries) -> int:
        k = self.n_neighbors if k is None else k
        return check_k(k, self._searcher.n_remaining, queries.n, queries.rows is None)

    @reads
    def _nearest(
        self,
        X: Data,
        k: int | None,
        by_place: bool = False,
        allow: Data = None,
        exclude: Data = None,
    ) -> Lists:
        queries = _filtered(self._check_queries(X), self._searcher, allow, exclude)
        try:
            lists = self._searcher.nearest(queries, self._check_k(k, queries))
        except ValueError:
            self._explain_refusal(queries.rows)
            raise
        if queries.row_filter.is_set:
            _refuse_short_lists(lists.rows)
        return lists if by_place else _numbered(lists, self._searcher)

    @overload
    def kneighbors(
        self,
        X: Data = ...,
        n_neighbors: int | None = ...,
        return_distance: Literal[True] = ...,
        *,
        allow: Data = ...,
        exclude: Data = ...,
    ) -> tuple[Array, Array]: ...
    @overload
    def kneighbors(
        self,
        X: Data = ...,
        n_neighbors: int | None = ...,
        *,
        return_distance: Literal[False],
        allow: Data = ...,
        exclude: Data = ...,
    ) -> Array: ...
    @overload
    def kneighbors(
        self,
        X: Data = ...,
        n_neighbors: int | None = ...,
        return_distance: bool = ...,
        *,
        allow: Data = ...,
        exclude: Data = ...,
    ) -> tuple[Array, Array] | Array: ...
    def kneighbors(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
        *,
        allow: Data = None,
        exclude: Data = None,
    ) -> tuple[Array, Array] | Array:
        """Find each query's nearest rows, ordered by distance and then by row number.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), default=None
            The queries. None searches for each remaining row among the others.
        n_neighbors : int, default=None
            How many to find, if not the estimator's own number.
        return_distance : bool, default=True
            Whether to return the distances too.
        allow : array-like of bool or int, default=None
            The only rows that may be neighbours: a mask over all rows, or their numbers.
        exclude : list of lists, 2-D array or sparse matrix, default=None
            For each query, rows that are no neighbours of it: their numbers, where -1 is none, or
            the columns that are not 0 in its row of a sparse or boolean matrix.

        Returns
        -------
        distances : ndarray of shape (n_queries, n_neighbors)
            Only if `return_distance` is true.
        rows : ndarray of shape (n_queries, n_neighbors)
            The neighbours' row numbers. A row at a distance of NaN is none, and if too few others
            are left, -1 fills the list.
        """
        lists = self._nearest(X, n_neighbors, allow=allow, exclude=exclude)
        return (lists.distances, lists.rows) if return_distance else lists.rows

    @reads
    def kneighbors_graph(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        mode: str = "connectivity",
        *,
        allow: Data = None,
        exclude: Data = None,
    ) -> Matrix:
        """Link each query to its nearest rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), default=None
            The queries. None searches for each remaining row among the others.
        n_neighbors : int, default=None
            How many to find, if not the estimator's own number.
        mode : {'connectivity', 'distance'}, default='connectivity'
            Whether the graph holds ones or distances.
        allow : array-like of bool or int, default=None
            The only rows that may be neighbours: a mask over all rows, or their numbers.
        exclude : list of lists, 2-D array or sparse matrix, default=None
            For each query, rows that are no neighbours of it: their numbers, where -1 is none, or
            the columns that are not 0 in its row of a sparse or boolean matrix.

        Returns
        -------
        graph : CSR matrix of shape (n_queries, n_samples_fit_)
            Each row's entries are stored nearest first.
        """
        _check_mode(mode)
        return (
            self._nearest(X, n_neighbors, allow=allow, exclude=exclude)
            .without_gaps()
            .graph(mode, self.n_samples_fit_)
        )


class RadiusNeighborsBase(NeighborsBase):
    radius: float | None

    def _check_radius(self, radius: ArrayLike | None, queries: Queries) -> Array:
        given = self.radius if radius is None else radius
        radii = np.asarray(given, dtype=np.float64)
        least = -np.inf if self.effective_metric_ == "inner_product" else 0
        if not (radii >= least).all():
            raise ValueError(f"The radius must be a number of at least {least}, but it is {given}.")
        if radii.size == 1:
            return radii.reshape(())
        if radii.shape != (queries.n,):
            raise ValueError(f"There are {queries.n} queries, but radii of shape {radii.shape}.")
        return radii

    @reads
    def _within(
        self, X: Data, radius: ArrayLike | None, allow: Data = None, exclude: Data = None
    ) -> Lists:
        queries = _filtered(self._check_queries(X), self._searcher, allow, exclude)
        radii = self._check_radius(radius, queries)
        try:
            if radii.ndim:
                lists = Lists.join(list(self._searcher.within_in_blocks(queries, radii)))
            else:
                lists = self._searcher.within(queries, float(radii))
        except ValueError:
            self._explain_refusal(queries.rows)
            raise
        return _numbered(lists, self._searcher)

    @overload
    def radius_neighbors(
        self,
        X: Data = ...,
        radius: ArrayLike | None = ...,
        return_distance: Literal[True] = ...,
        sort_results: bool = ...,
        *,
        allow: Data = ...,
        exclude: Data = ...,
    ) -> tuple[Array, Array]: ...
    @overload
    def radius_neighbors(
        self,
        X: Data = ...,
        radius: ArrayLike | None = ...,
        *,
        return_distance: Literal[False],
        allow: Data = ...,
        exclude: Data = ...,
    ) -> Array: ...
    @overload
    def radius_neighbors(
        self,
        X: Data = ...,
        radius: ArrayLike | None = ...,
        return_distance: bool = ...,
        sort_results: bool = ...,
        *,
        allow: Data = ...,
        exclude: Data = ...,
    ) -> tuple[Array, Array] | Array: ...
    def radius_neighbors(
        self,
        X: Data = None,
        radius: ArrayLike | None = None,
        return_distance: bool = True,
        sort_results: bool = False,
        *,
        allow: Data = None,
        exclude: Data = None,
    ) -> tuple[Array, Array] | Array:
        """Find the rows within a radius of each query.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), default=None
            The queries. None searches for each remaining row among the others.
        radius : float or array-like of shape (n_queries,), default=None
            The largest distance, inclusive, if not the estimator's own.
        return_distance : bool, default=True
            Whether to return the distances too.
        sort_results : bool, default=False
            True orders them by distance and then by row number, and needs `return_distance`.
            False orders them by row number.
        allow : array-like of bool or int, default=None
            The only rows that may be neighbours: a mask over all rows, or their numbers.
        exclude : list of lists, 2-D array or sparse matrix, default=None
            For each query, rows that are no neighbours of it: their numbers, where -1 is none, or
            the columns that are not 0 in its row of a sparse or boolean matrix.

        Returns
        -------
        distances : ndarray of shape (n_queries,)
            An array for each query. Only if `return_distance` is true.
        rows : ndarray of shape (n_queries,)
            An array of row numbers for each query.
        """
        if sort_results and not return_distance:
            raise ValueError("return_distance must be True if sort_results is True.")
        lists = self._within(X, radius, allow, exclude)
        if not sort_results:
            lists = lists.in_row_order(self.n_samples_fit_)
        rows = lists.split(lists.rows)
        return (lists.split(lists.distances), rows) if return_distance else rows

    @reads
    def radius_neighbors_graph(
        self,
        X: Data = None,
        radius: ArrayLike | None = None,
        mode: str = "connectivity",
        sort_results: bool = False,
        *,
        allow: Data = None,
        exclude: Data = None,
    ) -> Matrix:
        """Link each query to the rows within a radius.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), default=None
            The queries. None searches for each remaining row among the others.
        radius : float or array-like of shape (n_queries,), default=None
            The largest distance, inclusive, if not the estimator's own.
        mode : {'connectivity', 'distance'}, default='connectivity'
            Whether the graph holds ones or distances.
        sort_results : bool, default=False
            Has no effect.
        allow : array-like of bool or int, default=None
            The only rows that may be neighbours: a mask over all rows, or their numbers.
        exclude : list of lists, 2-D array or sparse matrix, default=None
            For each query, rows that are no neighbours of it: their numbers, where -1 is none, or
            the columns that are not 0 in its row of a sparse or boolean matrix.

        Returns
        -------
        graph : CSR matrix of shape (n_queries, n_samples_fit_)
            Each row's entries are stored nearest first.
        """
        _check_mode(mode)
        return self._within(X, radius, allow, exclude).graph(mode, self.n_samples_fit_)
