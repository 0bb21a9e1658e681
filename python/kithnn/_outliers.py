"""Outliers, by how much sparser the rows are around them than around their neighbours."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import neighbors
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if

from . import _kith
from ._arrays import Array, Data, Lists
from ._common.changes import all_or_nothing
from ._common.docs import shared_docs
from ._common.warnings import warn
from ._drop_in.base import NeighborsBase
from ._drop_in.queries import KNeighborsBase, Seed
from ._metrics import Metric, refuse_signed
from ._threads import reads

# These three are scikit-learn's.
_REACHABILITY_FLOOR = 1e-10
_AUTO_OFFSET = -1.5
_FACTOR_BESIDE_DUPLICATES = 1e7


@shared_docs
class LocalOutlierFactor(KNeighborsBase, neighbors.LocalOutlierFactor):  # type: ignore[misc]
    """Finds rows that lie in sparser places than their neighbours do.

    Parameters
    ----------
    n_neighbors : int, default=20
        How many neighbours measure the density around a row.
    contamination : 'auto' or float, default='auto'
        The share of the fitted rows that are outliers, up to 0.5. 'auto' takes those with a factor
        above 1.5.
    novelty : bool, default=False
        If true, `predict`, `decision_function` and `score_samples` judge new rows. Otherwise
        `fit_predict` judges the fitted ones.
    $metric
    $index
    $approximate

    Attributes
    ----------
    negative_outlier_factor_ : ndarray of shape (n_samples,)
        About -1 for a row inside a cluster, and lower for an outlier.
    n_neighbors_ : int
        `n_neighbors`, or all other rows if those are fewer.
    offset_ : float
        Rows that score below this are outliers.
    $attributes
    $recall

    Examples
    --------
    >>> LocalOutlierFactor(2).fit_predict([[0], [1], [2], [3], [20]])
    array([ 1,  1,  1,  1, -1])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **NeighborsBase._parameter_constraints,
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "contamination": [StrOptions({"auto"}), Interval(Real, 0, 0.5, closed="right")],
        "novelty": ["boolean"],
    }
    n_neighbors: int

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        contamination: float | str = "auto",
        novelty: bool = False,
        n_jobs: int | None = None,
        copy: bool = True,
        memory: float | str | None = None,
        recall: float = 0.95,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs, copy, memory)
        self.n_neighbors = n_neighbors
        self.contamination = contamination
        self.novelty = novelty
        self.recall = recall
        self.random_state = random_state

    @property
    def remove(self) -> Any:  # noqa: ANN401
        """Not offered."""
        raise AttributeError("Every row's factor depends on the others: fit again without them.")

    def _reachabilities(self, lists: Lists) -> Array:
        means = np.empty(len(lists.starts) - 1)
        _kith.mean_reachabilities(lists, self._k_distances, _REACHABILITY_FLOOR, means)
        return means

    def _scores(self, lists: Lists, means: Array, X: Data) -> Array:
        factors = np.empty(len(means))
        _kith.outlier_factors(lists, self._row_means, means, factors)
        is_float32 = self._is_float32 and X.dtype == np.float32
        return -factors.astype(np.float32) if is_float32 else -factors

    @all_or_nothing
    def fit(self, X: Data, y: Data = None) -> Self:
        """Index the rows of X, and score each among the others.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, or with ``metric='precomputed'`` the distances between them.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The estimator.
        """
        refuse_signed(self.metric, "The local outlier factor")
        rows, is_removed = self._start_fit(X)
        if is_removed is not None and is_removed.any():
            raise ValueError("X is an estimator with removed rows: fit the remaining rows instead.")
        self._index_rows(rows, None)
        if self.n_neighbors > self.n_samples_fit_:
            warn(
                f"n_neighbors ({self.n_neighbors}) is greater than the total number of samples "
                f"({self.n_samples_fit_}). n_neighbors will be set to (n_samples - 1) for "
                "estimation."
            )
        self.n_neighbors_ = max(1, min(self.n_neighbors, self.n_samples_fit_ - 1))
        self._is_float32 = rows.dtype == np.float32

        lists = self._nearest(None, self.n_neighbors_).without_gaps()
        ends = lists.starts[1:]
        self._k_distances = np.append(lists.distances, 0)[ends - 1] * (ends > lists.starts[:-1])
        self._row_means = self._reachabilities(lists)
        scores = self.negative_outlier_factor_ = self._scores(lists, self._row_means, rows)
        share = self.contamination
        self.offset_ = (
            _AUTO_OFFSET if isinstance(share, str) else np.percentile(scores, 100.0 * share)
        )
        if scores.min() < -_FACTOR_BESIDE_DUPLICATES and not self.novelty:
            warn(
                "Duplicate values are leading to incorrect results. Increase the number of "
                "neighbors for more accurate results."
            )
        return self

    @available_if(neighbors.LocalOutlierFactor._check_novelty_score_samples)  # type: ignore[untyped-decorator]
    @reads
    def score_samples(self, X: Data) -> Array:
        """Give minus the local outlier factor of each new row. It needs ``novelty=True``.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        scores : ndarray of shape (n_queries,)
            About -1 for a row inside a cluster, and lower for an outlier.
        """
        queries = self._check_queries(X)
        if queries.rows is None:
            raise ValueError("X is None: the fitted rows' scores are negative_outlier_factor_.")
        try:
            blocks = self._searcher.nearest_in_blocks(queries, self.n_neighbors_)
            scores = [
                self._scores(each, self._reachabilities(each), queries.rows) for each in blocks
            ]
        except ValueError:
            self._explain_refusal(queries.rows)
            raise
        return np.concatenate(scores)
