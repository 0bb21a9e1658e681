"""Neighbours as sparse graphs."""

from typing import Any, ClassVar

from sklearn import neighbors
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import StrOptions

from ._arrays import Data, Matrix
from ._common.docs import shared_docs
from ._drop_in.base import NeighborsBase
from ._drop_in.queries import KNeighborsBase, RadiusNeighborsBase, Seed
from ._metrics import Metric
from ._threads import reads
from ._unsupervised import NearestNeighbors, UnsupervisedBase


class _TransformerBase(UnsupervisedBase):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **NeighborsBase._parameter_constraints,
        "mode": [StrOptions({"distance", "connectivity"})],
    }

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_


@shared_docs
class KNeighborsTransformer(KNeighborsBase, _TransformerBase, neighbors.KNeighborsTransformer):  # type: ignore[misc]
    """Turns rows into a graph of their nearest neighbours, for ``metric='precomputed'``.

    Parameters
    ----------
    $mode
    $n_neighbors
    $metric
    $index
    $approximate

    Attributes
    ----------
    $attributes
    $recall
    """

    def __init__(
        self,
        *,
        mode: str = "distance",
        n_neighbors: int | None = 5,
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
        self.mode = mode
        self.n_neighbors = n_neighbors
        self.recall = recall
        self.random_state = random_state

    @reads
    def transform(self, X: Data) -> Matrix:
        """Link each row of X to its nearest fitted rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        graph : CSR matrix of shape (n_queries, n_samples_fit_)
            Distances come with one extra neighbour, since a fitted row finds itself.
        """
        k = self.n_neighbors and self.n_neighbors + (self.mode == "distance")
        return self.kneighbors_graph(X, k, self.mode)


@shared_docs
class RadiusNeighborsTransformer(
    RadiusNeighborsBase,
    _TransformerBase,
    neighbors.RadiusNeighborsTransformer,  # type: ignore[misc]
):
    """Turns rows into a graph of the neighbours in a radius, for ``metric='precomputed'``.

    Parameters
    ----------
    $mode
    $radius
    $metric
    $index

    Attributes
    ----------
    $attributes
    """

    def __init__(
        self,
        *,
        mode: str = "distance",
        radius: float | None = 1.0,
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
        self.mode = mode
        self.radius = radius

    def transform(self, X: Data) -> Matrix:
        """Link each row of X to the fitted rows within the radius.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features)
            The queries.

        Returns
        -------
        graph : CSR matrix of shape (n_queries, n_samples_fit_)
            Each row's entries are stored nearest first.
        """
        return self.radius_neighbors_graph(X, mode=self.mode)


def _search_and_queries(
    X: Data, search: NearestNeighbors, mode: str, include_self: bool | str
) -> tuple[Any, Matrix | None]:
    """Give the fitted estimator that makes the graph, and its queries."""
    if include_self not in (True, False, "auto"):
        raise ValueError(f"include_self must be True, False or 'auto', not {include_self!r}.")
    if isinstance(X, BaseEstimator):
        for name in ("metric", "p", "metric_params"):
            if (asked := getattr(search, name)) != (fitted := getattr(X, name)):
                raise ValueError(f"Got {asked} for {name}, while the estimator has {fitted}.")
        search = X
    else:
        search.fit(X)
    if not (mode == "connectivity" if include_self == "auto" else include_self):
        return search, None
    rows = search._fit_X
    if isinstance(search, NeighborsBase) and search._searcher.n_remaining < rows.shape[0]:
        rows = rows[search._searcher.remaining_numbers()]
    if hasattr(search, "feature_names_in_") and search is not X:
        del search.feature_names_in_  # the stored rows have none
    return search, rows


@shared_docs
def kneighbors_graph(
    X: Data,
    n_neighbors: int,
    *,
    mode: str = "connectivity",
    metric: Metric = "minkowski",
    p: float | None = 2,
    metric_params: dict[str, Any] | None = None,
    include_self: bool | str = False,
    n_jobs: int | None = None,
) -> Matrix:
    """Link each row of X to its nearest rows.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features), or a fitted estimator
        The rows.
    n_neighbors : int
        How many neighbours a row gets.
    $graph
    $metric

    Returns
    -------
    graph : CSR matrix of shape (n_samples, n_samples)
        Each row's entries are stored nearest first.
    """
    search = NearestNeighbors(
        n_neighbors=n_neighbors, metric=metric, p=p, metric_params=metric_params, n_jobs=n_jobs
    )
    search, queries = _search_and_queries(X, search, mode, include_self)
    return search.kneighbors_graph(queries, n_neighbors, mode)


@shared_docs
def radius_neighbors_graph(
    X: Data,
    radius: float,
    *,
    mode: str = "connectivity",
    metric: Metric = "minkowski",
    p: float | None = 2,
    metric_params: dict[str, Any] | None = None,
    include_self: bool | str = False,
    n_jobs: int | None = None,
) -> Matrix:
    """Link each row of X to the rows within a radius.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features), or a fitted estimator
        The rows.
    radius : float
        How far a neighbour may be, inclusive.
    $graph
    $metric

    Returns
    -------
    graph : CSR matrix of shape (n_samples, n_samples)
        Each row's entries are stored nearest first.
    """
    search = NearestNeighbors(
        radius=radius, metric=metric, p=p, metric_params=metric_params, n_jobs=n_jobs
    )
    search, queries = _search_and_queries(X, search, mode, include_self)
    return search.radius_neighbors_graph(queries, radius, mode)
