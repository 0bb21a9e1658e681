"""Predictions from merged neighbours, which bring their targets with them."""

import functools
from typing import Any, ClassVar, NamedTuple, Self

import dask
import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score

from .. import _classification, _kith, _regression
from .._arrays import Array, Data
from .._common.docs import shared_docs
from .._common.warnings import warn
from .._drop_in.class_votes import ClassWeight, check_class_weight, refuse_misspelt_classes
from .._drop_in.queries import Seed
from .._drop_in.voting import SupervisedBase, Weights, count_listed, vote_of_nearest
from .._labels import weigh_classes
from ._blocks import LazyArray
from ._partition import Summary, TopK
from ._search import PartitionedBase, Search


class _VoteRules(NamedTuple):
    """All that a worker needs to classify. The lists have an item for each output."""

    k: int
    weights: Weights
    ties: str
    classes: list[Array]
    class_weights: list[Array | None]

    def _vote(self, nearest: TopK, output: int, shares: Array | None) -> Array:
        classes, weights = self.classes[output], self.class_weights[output]
        codes = classes.searchsorted(nearest.targets[output].ravel()).astype(np.int32)
        winners = np.empty(len(nearest.rows), np.int32)
        vote = vote_of_nearest(nearest.by_place(), self.k, self.weights)
        by_voter = None if weights is None else weights[codes]
        _kith.classify(vote, by_voter, codes, len(classes), self.ties, winners, shares)
        if (outliers := np.flatnonzero(winners < 0)).size:
            raise ValueError(
                f"All neighbors of query {outliers[0]} of a block have zero weights: change "
                "'weights' or 'class_weight'."
            )
        return classes.take(winners)

    def labels(self, nearest: TopK) -> Array:
        columns = [self._vote(nearest, i, None) for i in range(len(self.classes))]
        return np.stack(columns, axis=1) if len(columns) > 1 else columns[0]

    def shares(self, output: int, nearest: TopK) -> Array:
        shares = np.empty((len(nearest.rows), len(self.classes[output])))
        self._vote(nearest, output, shares)
        return shares


def _average(k: int, weights: Weights, empty: Array, nearest: TopK) -> Array:
    targets = nearest.targets[0].reshape(nearest.rows.size, -1)
    means = np.empty((len(nearest.rows), targets.shape[1]))
    _kith.regress(
        vote_of_nearest(nearest.by_place(), k, weights), None, targets, targets.shape, means
    )
    if np.isnan(means).any():
        warn(_regression.KNeighborsRegressor._no_vote_message)
    return means.astype(empty.dtype).reshape(-1, *empty.shape[1:])


def _gather(*collections: Data) -> list[Data]:
    # One by one, since Dask warns of arrays and data frames in one call.
    return [each.compute() if dask.is_dask_collection(each) else each for each in collections]


class _SupervisedBase(PartitionedBase):
    _local_class: ClassVar[type[SupervisedBase]]
    weights: Weights

    def fit(self, X: Data, y: Data) -> Self:
        """Index each partition of X on the worker that holds it, and wait until all are done.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_samples, n_features)
            The rows.
        y : Dask array, series or data frame of shape (n_samples,) or (n_samples, n_outputs)
            The targets, which go to their rows by position.

        Returns
        -------
        self : object
            The estimator.
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but it is None.")
        self._fit(X, y)
        return self

    def _search_voters(self, X: Data) -> tuple[Search, int]:
        k = self._check_k(None, X)
        self._local_class(**self.get_params(deep=False))._check_vote()
        n_listed = count_listed(k, self.weights, self.n_samples_fit_ - (X is None))
        return self._search(X, n_listed, wants_targets=True), k


@shared_docs
class KNeighborsClassifier(ClassifierMixin, _SupervisedBase):  # type: ignore[misc]
    """Classifies by the vote of the k nearest rows, which stay on their workers.

    Parameters
    ----------
    $n_neighbors
    $weights
    $votes
    $partitioned
    $approximate

    Attributes
    ----------
    $classes
    $attributes
    $recall
    """

    _local_class = _classification.KNeighborsClassifier

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        algorithm: str = "auto",
        metric: str = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        ties: str = "lowest",
        class_weight: ClassWeight = None,
        copy: bool = True,
        recall: float = 0.95,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(n_neighbors, algorithm, metric, p, metric_params, n_jobs, copy)
        self.recall, self.random_state = recall, random_state
        self.weights = weights
        self.ties = ties
        self.class_weight = class_weight

    def _keep_targets(self, summaries: list[Summary]) -> None:
        outputs = list(zip(*(summary.labels for summary in summaries), strict=True))
        self._classes: list[Array] = []
        self._class_weights: list[Array | None] = []
        tables = check_class_weight(self.class_weight, len(outputs))
        for parts, table in zip(outputs, tables, strict=True):
            if len({isinstance(classes[0], str) for classes, _ in parts}) > 1:
                raise ValueError("y has text labels in some partitions, and numbers in others.")
            labels, counts = map(np.concatenate, zip(*parts, strict=True))
            classes, places = np.unique(labels, return_inverse=True)
            refuse_misspelt_classes(table, classes)
            totals = np.bincount(places, counts)
            self._classes.append(classes)
            self._class_weights.append(
                None if table is None else weigh_classes(table, classes, totals)
            )
        self.outputs_2d_ = len(outputs) > 1
        self.classes_ = self._classes if self.outputs_2d_ else self._classes[0]

    def _search_and_rules(self, X: Data) -> tuple[Search, _VoteRules]:
        search, k = self._search_voters(X)
        return search, _VoteRules(k, self.weights, self.ties, self._classes, self._class_weights)

    def predict(self, X: Data) -> LazyArray:
        """Give the class that each query's neighbours vote for.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_queries, n_features), or None
            The queries. None predicts each fitted row from the others.

        Returns
        -------
        y : lazy Dask array of shape (n_queries,) or (n_queries, n_outputs)
            The labels.
        """
        search, rules = self._search_and_rules(X)
        shape = (0, len(self._classes)) if self.outputs_2d_ else (0,)
        return search.array(rules.labels, np.empty(shape, np.result_type(*self._classes)))

    def predict_proba(self, X: Data) -> LazyArray | list[LazyArray]:
        """Give each class's share of the vote.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_queries, n_features), or None
            The queries. None predicts each fitted row from the others.

        Returns
        -------
        p : lazy Dask array of shape (n_queries, n_classes), or a list with one for each output
            The columns follow `classes_`.
        """
        search, rules = self._search_and_rules(X)
        shares = [
            search.array(functools.partial(rules.shares, i), np.empty((0, len(classes))))
            for i, classes in enumerate(self._classes)
        ]
        return shares if self.outputs_2d_ else shares[0]

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Give the accuracy. This gathers y and the predictions."""
        y, predicted, sample_weight = _gather(y, self.predict(X), sample_weight)
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))


@shared_docs
class KNeighborsRegressor(RegressorMixin, _SupervisedBase):  # type: ignore[misc]
    """Predicts the mean target of the k nearest rows, which stay on their workers.

    Parameters
    ----------
    $n_neighbors
    $weights
    $partitioned
    $approximate

    Attributes
    ----------
    $attributes
    $recall
    """

    _local_class = _regression.KNeighborsRegressor

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        algorithm: str = "auto",
        metric: str = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        copy: bool = True,
        recall: float = 0.95,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(n_neighbors, algorithm, metric, p, metric_params, n_jobs, copy)
        self.recall, self.random_state = recall, random_state
        self.weights = weights

    def _keep_targets(self, summaries: list[Summary]) -> None:
        self._no_targets = np.concatenate([summary.no_targets for summary in summaries])

    def predict(self, X: Data) -> LazyArray:
        """Give the weighted mean of the targets of each query's neighbours.

        Parameters
        ----------
        X : Dask array or data frame of shape (n_queries, n_features), or None
            The queries. None predicts each fitted row from the others.

        Returns
        -------
        y : lazy Dask array of shape (n_queries,) or (n_queries, n_outputs)
            NaN where no neighbour has any weight.
        """
        search, k = self._search_voters(X)
        is_uniform = self.weights in ("uniform", None)
        empty = self._no_targets if is_uniform else self._no_targets.astype(np.float64)
        return search.array(functools.partial(_average, k, self.weights, empty), empty)

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Give R². This gathers y and the predictions."""
        y, predicted, sample_weight = _gather(y, self.predict(X), sample_weight)
        return float(r2_score(y, predicted, sample_weight=sample_weight))
