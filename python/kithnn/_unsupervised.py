"""Search without targets."""

from typing import Any, Self

from sklearn import neighbors

from ._arrays import Data
from ._base import NeighborsBase, unless_precomputed
from ._changes import all_or_nothing
from ._docs import shared_docs
from ._metrics import Metric
from ._queries import KNeighborsBase, RadiusNeighborsBase, Seed
from ._threads import writes


class UnsupervisedBase(NeighborsBase):
    @all_or_nothing
    def fit(self, X: Data, y: Data = None) -> Self:
        """Index the rows of X, numbered from 0.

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
        self._index_rows(*self._start_fit(X))
        return self

    @unless_precomputed
    def partial_fit(self, X: Data, y: Data = None) -> Self:
        """Add rows, numbered from `n_samples_fit_`, without rebuilding the index.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The new rows.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The estimator.
        """
        return self._extend(X) if self.__sklearn_is_fitted__() else self.fit(X)

    @writes
    def _extend(self, X: Data) -> Self:
        rows, draft = self._check_rows(X), self._draft()
        draft._add_rows(rows)
        self._commit(draft, rows)
        return self


@shared_docs
class NearestNeighbors(
    KNeighborsBase, RadiusNeighborsBase, UnsupervisedBase, neighbors.NearestNeighbors
):  # type: ignore[misc]
    """Exact neighbour search, by number or by radius.

    Parameters
    ----------
    $n_neighbors
    $radius
    $metric
    $index
    $lsh

    Attributes
    ----------
    $attributes
    $recall

    Examples
    --------
    >>> search = NearestNeighbors(n_neighbors=2).fit([[0], [3], [4]])
    >>> search.kneighbors([[5]])
    (array([[1., 2.]]), array([[2, 1]]))
    """

    def __init__(
        self,
        *,
        n_neighbors: int | None = 5,
        radius: float | None = 1.0,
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
        self.radius = radius
