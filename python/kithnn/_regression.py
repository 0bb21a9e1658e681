"""Regressors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import neighbors
from sklearn.utils.validation import assert_all_finite

from . import _kith
from ._arrays import Array, Data, Growing
from ._common.docs import shared_docs
from ._common.warnings import warn
from ._drop_in.base import unless_precomputed
from ._drop_in.inspection import InspectionBase, Output
from ._drop_in.queries import Seed
from ._drop_in.voting import KNeighborsVoter, RadiusNeighborsVoter, Weights
from ._metrics import Metric
from ._threads import reads, writes


def _as_columns(y: Array) -> Array:
    columns = np.array(y.reshape(len(y), -1), dtype=np.float64, order="C")
    if y.dtype.kind not in "fiub":
        assert_all_finite(columns, input_name="y")
    return columns


class _RegressorBase(InspectionBase):
    _no_vote_message = "One or more samples have only neighbors of zero weight; predicting NaN."

    def _start_targets(self, y: Array, is_complete: bool) -> None:
        self._targets = Growing(_as_columns(y))
        self._is_flat = y.ndim == 1
        self._is_float32 = y.dtype == np.float32

    def _check_more_targets(self, y: Array) -> Array:
        n_given, n_outputs = y[0:1].size, self._targets.values.shape[1]
        if n_given != n_outputs:
            raise ValueError(f"y has {n_given} outputs, but the fit had {n_outputs}.")
        return y if y.dtype == np.float32 else _as_columns(y)

    def _add_targets(self, y: Array) -> None:
        self._targets = self._targets.extended(y.reshape(len(y), -1))
        self._is_float32 &= y.dtype == np.float32

    def _keep_targets(self, places: Array) -> None:
        super()._keep_targets(places)
        targets = self._targets.values[places]
        targets[self._searcher.is_removed] = 0
        self._targets = Growing(targets)

    @writes
    def _extend(self, X: Data, y: Data, vote_weight: ArrayLike | None) -> None:
        self._commit(*self._extended(X, y, vote_weight))

    def _outputs(self) -> list[Output]:
        columns = self._targets.values.T
        return [Output(np.ascontiguousarray(column), 0, self._row_weights) for column in columns]

    @unless_precomputed
    def partial_fit(self, X: Data, y: Data, vote_weight: ArrayLike | None = None) -> Self:
        """Add rows, numbered from `n_samples_fit_`, without rebuilding the index.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The new rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Their targets.
        vote_weight : array-like of shape (n_samples,), default=None
            Multiplies each row's vote. A weight of 0 removes the row.

        Returns
        -------
        self : object
            The estimator.
        """
        if self.__sklearn_is_fitted__():
            self._extend(X, y, vote_weight)
        else:
            self._fit(X, y, vote_weight, is_complete=False)
        return self

    @reads
    def predict(self, X: Data) -> Array:
        """Give the weighted mean of the targets of each query's neighbours.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), or None
            The queries. None predicts each remaining row from the others.

        Returns
        -------
        y : ndarray of shape (n_queries,) or (n_queries, n_outputs)
            NaN, with a warning, where no neighbour has any weight.
        """
        queries, targets = self._check_queries(X), self._targets.values
        means: Array = np.empty((queries.n, targets.shape[1]))
        for block, vote in self._votes_by_block(queries):
            _kith.regress(vote, self._row_weights, targets, targets.shape, means[block])
        if np.isnan(means).any():
            warn(self._no_vote_message)
        if self._is_float32 and self.weights in ("uniform", None):  # as in scikit-learn
            means = means.astype(np.float32)
        return means.ravel() if self._is_flat else means

    @reads
    def predict_interval(self, X: Data, level: float = 0.9) -> Array:
        """Give for each query an interval that holds the true value at the rate `level`.

        The intervals are conformal, and wider where the neighbours disagree. The first call
        calibrates them by leaving each fitted row out. The rate holds for each output, on average
        over queries that are drawn like those rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features)
            The queries.
        level : float, default=0.9
            Between 0 and 1.

        Returns
        -------
        intervals : ndarray of shape (n_queries, 2) or (n_queries, n_outputs, 2)
            The lower and upper ends. NaN, with a warning, where no neighbour has any weight.
        """
        intervals = np.stack([ends.T for ends in self._predict_bounds(X, level)], axis=1)
        if np.isnan(intervals).any():
            warn(self._no_vote_message)
        return intervals[:, 0] if self._is_flat else intervals


@shared_docs
class KNeighborsRegressor(KNeighborsVoter, _RegressorBase, neighbors.KNeighborsRegressor):  # type: ignore[misc]
    """Predicts the mean target of the k nearest rows.

    Parameters
    ----------
    $n_neighbors
    $weights
    $metric
    $index
    $approximate

    Attributes
    ----------
    $attributes
    $recall

    Examples
    --------
    >>> KNeighborsRegressor(2).fit([[0], [1], [2]], [10, 20, 40]).predict([[1.6]])
    array([30.])
    """

    def __init__(
        self,
        n_neighbors: int | None = 5,
        *,
        weights: Weights = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        copy: bool = True,
        memory: float | str | None = None,
        recall: float = 0.95,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs, copy, memory)
        self.n_neighbors = n_neighbors
        self.recall = recall
        self.random_state = random_state
        self.weights = weights


@shared_docs
class RadiusNeighborsRegressor(
    RadiusNeighborsVoter,
    _RegressorBase,
    neighbors.RadiusNeighborsRegressor,  # type: ignore[misc]
):
    """Predicts the mean target of the rows within a radius, or NaN if there are none.

    Parameters
    ----------
    $radius
    $weights
    $metric
    $index

    Attributes
    ----------
    $attributes
    """

    _no_vote_message = (
        "One or more samples have no neighbors within specified radius; predicting NaN."
    )

    def __init__(
        self,
        radius: float | None = 1.0,
        *,
        weights: Weights = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        copy: bool = True,
        memory: float | str | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs, copy, memory)
        self.radius = radius
        self.weights = weights
