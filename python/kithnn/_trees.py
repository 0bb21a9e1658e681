"""scikit-learn's trees, searched by our index. Theirs is built only for its own methods."""

import threading
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import neighbors
from sklearn.utils.validation import _check_sample_weight, check_array

from ._arrays import Array, Data, Lists, is_plain_array
from ._drop_in.whitening import ESTIMATED
from ._metrics import Metric, runs_in_c
from ._searcher import Queries
from ._unsupervised import NearestNeighbors

# What reads scikit-learn's nodes.
_THEIR_NAMES = frozenset(
    {"get_arrays", "get_n_calls", "get_tree_stats", "kernel_density", "reset_n_calls"}
    | {"two_point_correlation", "idx_array", "node_bounds", "node_data", "sample_weight"}
    | {"sum_weight", "__getstate__"}
)
_building = threading.RLock()


def _as_matrix(X: Data) -> Array:
    """Give dense rows. The library finds what is not finite in a plain array."""
    return np.asarray(X if is_plain_array(X) else check_array(X, input_name="X"))


class _Tree:
    """Comes before scikit-learn's class, which `super()` therefore reaches."""

    valid_metrics: list[str]
    _search: NearestNeighbors | None = None  # None if the metric does not run in C
    _data: Array | None = None
    _is_built = False

    def __init__(
        self,
        data: Data,
        leaf_size: int = 40,
        metric: Metric = "minkowski",
        sample_weight: ArrayLike | None = None,
        **kwargs: Any,  # noqa: ANN401
    ) -> None:
        rows = _as_matrix(data)
        if leaf_size < 1:
            raise ValueError("leaf_size must be greater than or equal to 1")
        if sample_weight is not None:
            sample_weight = _check_sample_weight(sample_weight, rows, dtype=np.float64, copy=True)
        self._settings = leaf_size, metric, sample_weight, kwargs
        if metric in self.valid_metrics and runs_in_c(metric):
            params, name = dict(kwargs), "minkowski" if metric == "p" else metric
            if "p" in params and name != "minkowski":
                raise TypeError(f"p applies to the metric 'minkowski', and not to {metric!r}.")
            search = NearestNeighbors(metric=name, p=params.pop("p", 2), metric_params=params)
            self._search = search.fit(rows)
            if metric in ESTIMATED:
                kwargs.update(search.effective_metric_params_)
        else:
            self._data = check_array(rows, dtype=np.float64, order="C", copy=True)
            self._build()

    def _build(self) -> None:
        with _building:
            if not self._is_built:
                leaf_size, metric, sample_weight, kwargs = self._settings
                super().__init__(self.data, leaf_size, metric, sample_weight, **kwargs)  # type: ignore[call-arg]
                self._is_built = True

    def __getattribute__(self, name: str) -> Any:  # noqa: ANN401
        if name in _THEIR_NAMES:
            self._build()
        return super().__getattribute__(name)

    def __reduce__(self) -> tuple[Any, ...]:
        rows = self._data if self._search is None else None
        return type(self)._restore, (self._settings, self._search, rows)

    @classmethod
    def _restore(
        cls, settings: tuple[Any, ...], search: NearestNeighbors | None, rows: Array | None
    ) -> Self:
        tree = cls.__new__(cls)
        tree._settings, tree._search, tree._data = settings, search, rows
        if search is None:
            tree._build()
        return tree

    @property
    def data(self) -> Array:
        """The rows, in float64 and read-only."""
        if self._data is None:
            assert self._search is not None
            self._data = np.asarray(self._search._fit_X, np.float64)
        self._data.flags.writeable = False
        return self._data

    def _check_queries(self, search: NearestNeighbors, X: Data) -> Array:
        rows = _as_matrix(X)
        if rows.shape[1] != search.n_features_in_:
            raise ValueError("query data dimension must match training data dimension")
        return rows

    def query(
        self,
        X: Data,
        k: int = 1,
        return_distance: bool = True,
        dualtree: bool = False,
        breadth_first: bool = False,
        sort_results: bool = True,
    ) -> tuple[Array, Array] | Array:
        """Find each query's nearest rows, ordered by distance and then by row number.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features)
            The queries.
        k : int, default=1
            How many to find.
        return_distance : bool, default=True
            Whether to return the distances too.
        dualtree, breadth_first, sort_results : bool
            Have no effect where the metric runs in C.

        Returns
        -------
        distances : ndarray of shape (n_queries, k)
            Only if `return_distance` is true.
        rows : ndarray of shape (n_queries, k)
            The neighbours' row numbers.
        """
        if (search := self._search) is None:
            return super().query(X, k, return_distance, dualtree, breadth_first, sort_results)  # type: ignore[misc, no-any-return]
        rows = self._check_queries(search, X)
        if k > search.n_samples_fit_:
            raise ValueError("k must be less than or equal to the number of training points")
        return search.kneighbors(rows, k, return_distance)

    def query_radius(
        self,
        X: Data,
        r: ArrayLike,
        return_distance: bool = False,
        count_only: bool = False,
        sort_results: bool = False,
    ) -> tuple[Array, Array] | Array:
        """Find the rows within a radius of each query, nearest first.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features)
            The queries.
        r : float or array-like of shape (n_queries,)
            The largest distance, inclusive.
        return_distance : bool, default=False
            Whether to return the distances too.
        count_only : bool, default=False
            Whether to return only how many rows each query has, which takes bounded memory.
        sort_results : bool, default=False
            Needs `return_distance`, and has no effect where the metric runs in C.

        Returns
        -------
        rows : ndarray of shape (n_queries,)
            An array of row numbers for each query; or with `count_only`, a count.
        distances : ndarray of shape (n_queries,)
            An array for each query. Only if `return_distance` is true.
        """
        if (search := self._search) is None:
            return super().query_radius(X, r, return_distance, count_only, sort_results)  # type: ignore[misc, no-any-return]
        if count_only and return_distance:
            raise ValueError("count_only and return_distance cannot both be true")
        if sort_results and not return_distance:
            raise ValueError("return_distance must be True if sort_results is True")
        rows, radii = self._check_queries(search, X), np.asarray(r, np.float64)
        if radii.size != 1 and radii.shape != (len(rows),):
            raise ValueError("r must be broadcastable to X.shape")
        if count_only:
            queries = Queries(search._check_rows(rows), len(rows), None)
            radii = np.broadcast_to(search._check_radius(radii, queries), len(rows))
            blocks = search._searcher.within_in_blocks(queries, radii)
            return np.concatenate([np.diff(block.starts) for block in blocks])
        lists: Lists = search._within(rows, radii)
        found = lists.split(lists.rows)
        return (found, lists.split(lists.distances)) if return_distance else found


class KDTree(_Tree, neighbors.KDTree):  # type: ignore[misc]
    """Exact neighbour search with the interface of scikit-learn's KD-tree.

    `query` and `query_radius` run on whichever of Kith's engines suits the rows. The other methods
    are scikit-learn's, and the first use of one builds its tree.

    Parameters
    ----------
    data : array-like of shape (n_samples, n_features)
        The rows, which are copied.
    leaf_size : int, default=40
        Of scikit-learn's tree.
    metric : str or DistanceMetric, default='minkowski'
        One of `valid_metrics`.
    sample_weight : array-like of shape (n_samples,), default=None
        For `kernel_density`.
    **kwargs
        The metric's own arguments, such as Minkowski's `p`.

    Examples
    --------
    >>> KDTree([[0], [3], [4]]).query([[5]], k=2)
    (array([[1., 2.]]), array([[2, 1]]))
    """


class BallTree(_Tree, neighbors.BallTree):  # type: ignore[misc]
    """Exact neighbour search with the interface of scikit-learn's ball tree.

    It is as `KDTree`, with more `valid_metrics`. Those that do not run in C, and callables, are
    searched by scikit-learn's tree.
    """
