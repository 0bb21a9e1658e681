"""Search without targets."""

from typing import Any, Self

from sklearn import neighbors

from ._arrays import Array, Data
from ._common.changes import all_or_nothing
from ._common.docs import shared_docs
from ._drop_in.base import NeighborsBase, check_k, unless_precomputed
from ._drop_in.queries import KNeighborsBase, RadiusNeighborsBase, Seed
from ._metrics import Metric
from ._threads import reads, writes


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
    KNeighborsBase,
    RadiusNeighborsBase,
    UnsupervisedBase,
    neighbors.NearestNeighbors,  # type: ignore[misc]
):
    """Exact neighbour search, by number or by radius.

    Parameters
    ----------
    $n_neighbors
    $radius
    $metric
    $index
    $approximate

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

    @reads
    def precomputed_knn(self, n_neighbors: int | None = None) -> tuple[Array, Array, Any]:
        """Give UMAP's parameter of this name, with which it can also transform new rows.

        Parameters
        ----------
        n_neighbors : int, default=None
            At least UMAP's own, which counts a row itself. None is the estimator's number.

        Returns
        -------
        rows, distances : ndarray of shape (n_samples_fit_, n_neighbors)
            Each fitted row's neighbours, of which it is the first.
        index : object
            Searches a copy of this estimator. It needs pynndescent, as UMAP does.
        """
        k = check_k(
            n_neighbors or self.n_neighbors, self.n_samples_fit_, self.n_samples_fit_, False
        )
        if k < 2:
            raise ValueError("UMAP needs n_neighbors of 2 or more, as a row is its own first.")
        if self._searcher.n_remaining < self.n_samples_fit_:
            raise ValueError("UMAP knows rows by their places in X, but some have been removed.")
        from ._drop_in.umap import UmapIndex

        index = UmapIndex(self, k)
        return (*index.neighbor_graph, index)
