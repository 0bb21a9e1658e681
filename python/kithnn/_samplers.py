"""Fewer training rows, with the interface of imbalanced-learn's samplers."""

from abc import abstractmethod
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils._param_validation import Interval, RealNotInt, StrOptions

from . import _kith
from ._arrays import Array, Data, Matrix, native_rows
from ._common.changes import all_or_nothing
from ._common.docs import shared_docs
from ._common.warnings import warn
from ._drop_in.base import NeighborsBase, check_k, validate_rows
from ._drop_in.queries import Seed, draw_seed
from ._drop_in.voting import TIE_RULES, check_targets
from ._labels import encode
from ._metrics import effective_metric, foreign_metric_error, native_space, refuse_signed
from ._threads import count_threads


def _take(given: Data, checked: Matrix, rows: Array) -> Data:
    """Pick rows, and keep the form of a table, a series or a list."""
    keeps_form = hasattr(given, "iloc") or hasattr(given, "columns") or isinstance(given, list)
    return _safe_indexing(given if keeps_form else checked, rows)


class _SamplerBase(OneToOneFeatureMixin, BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "sampler"
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    @abstractmethod
    def _resample(self, X: Data, rows: Matrix, codes: Array) -> tuple[Data, Array]:
        """Give the new X, and for each of its rows an old one that has its label."""

    @all_or_nothing
    def fit_resample(self, X: Data, y: Data) -> tuple[Data, Data]:
        """Give a smaller training set.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,)
            Their labels.

        Returns
        -------
        X, y : the new rows and their labels
            DataFrames, Series and lists stay so, and sparse rows come as CSR.
        """
        self._validate_params()
        rows = validate_rows(self, X, reset=True)
        labels = check_targets(self, y, rows.shape[0])
        if labels.size != len(labels):
            raise ValueError(
                "Multilabel and multioutput targets are not supported. y has "
                f"{labels.shape[1]} columns: give one label for each row."
            )
        self.classes_, codes = encode(labels.ravel())
        X, sources = self._resample(X, rows, codes)
        y = _take(y, labels, sources)
        if hasattr(y, "iloc") and not hasattr(self, "sample_indices_"):
            y = y.reset_index(drop=True)  # as in X, whose rows are new
        return X, y

    def fit(self, X: Data, y: Data) -> Self:
        """Set the attributes that `fit_resample` sets, and give the sampler."""
        self.fit_resample(X, y)
        return self


class _PrunerBase(_SamplerBase):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        name: NeighborsBase._parameter_constraints[name]
        for name in ("metric", "p", "metric_params", "n_jobs")
    }

    def __init__(
        self,
        *,
        metric: str = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    @abstractmethod
    def _choose(self, rows: Matrix, codes: Array) -> Array:
        """Tell for each row whether it stays."""

    def _prune(self, rows: Matrix, codes: Array, k: int = 0, ties: str = "nearest") -> Array:
        """Edit by the vote of k, or without k condense."""
        metric, params = effective_metric(self.metric, self.p, self.metric_params)
        if k == 0:  # which relies on each row being its own nearest
            refuse_signed(metric, type(self).__name__)
        if (space := native_space(metric, params, rows.shape[1])) is None:
            raise foreign_metric_error(f"In {type(self).__name__}", self.metric)
        is_kept, n_classes = np.empty(len(codes), bool), len(self.classes_)
        n_threads = count_threads(self.n_jobs)
        _kith.prune(native_rows(rows), codes, n_classes, space, k, ties, n_threads, is_kept)
        return is_kept

    def _resample(self, X: Data, rows: Matrix, codes: Array) -> tuple[Data, Array]:
        self.sample_indices_ = kept = np.flatnonzero(self._choose(rows, codes))
        if (lost := np.delete(self.classes_, np.unique(codes[kept]))).size:
            warn(f"{type(self).__name__} kept no row of the classes {lost.tolist()}.")
        return _take(X, rows, kept), kept


@shared_docs
class EditedNeighbors(_PrunerBase):
    """Drops the rows that their neighbours would misclassify: Wilson's editing.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many of the other rows vote.
    keep_classes : list of labels, default=None
        Classes that lose no row. A rare class may otherwise lose all, with a warning.
    ties : {'nearest', 'lowest'}, default='nearest'
        Who wins a tied vote: the class that leads once enough of the farthest neighbours are
        dropped, or the first in `classes_`.
    $native_metric
    $n_jobs

    Attributes
    ----------
    $kept
    $sampled

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [8], [9], [10]], list("aabaabbb")
    >>> EditedNeighbors().fit(X, y).sample_indices_
    array([0, 1, 3, 4, 5, 6, 7])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_PrunerBase._parameter_constraints,
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "keep_classes": ["array-like", None],
        "ties": [StrOptions(set(TIE_RULES))],
    }

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        keep_classes: ArrayLike | None = None,
        ties: str = "nearest",
        metric: str = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(metric=metric, p=p, metric_params=metric_params, n_jobs=n_jobs)
        self.n_neighbors = n_neighbors
        self.keep_classes = keep_classes
        self.ties = ties

    def _choose(self, rows: Matrix, codes: Array) -> Array:
        k = check_k(self.n_neighbors, len(codes), len(codes), are_own_rows=True)
        listed: Any = () if self.keep_classes is None else self.keep_classes
        labels, spared = self.classes_.tolist(), set(listed)
        if unknown := spared - set(labels):
            warn(f"keep_classes names {unknown}, which y lacks.")  # as a fold may
        is_spared = np.array([label in spared for label in labels])
        return np.asarray(self._prune(rows, codes, k, self.ties) | is_spared[codes])


@shared_docs
class CondensedNeighbors(_PrunerBase):
    """Keeps enough rows for one neighbour to classify all of them: Hart's condensing.

    It keeps the first row, and then passes over the rows in order, keeping each that those kept
    so far misclassify, until a pass keeps none. Classify with ``n_neighbors=1`` afterwards.

    Parameters
    ----------
    $native_metric
    $n_jobs

    Attributes
    ----------
    $kept
    $sampled

    Examples
    --------
    >>> CondensedNeighbors().fit_resample([[0], [1], [2], [8], [9]], list("aaabb"))
    ([[0], [8]], ['a', 'b'])
    """

    def _choose(self, rows: Matrix, codes: Array) -> Array:
        return self._prune(rows, codes)


@shared_docs
class PrototypeReducer(_SamplerBase):
    """Replaces each class's rows with their Euclidean k-means centres.

    Parameters
    ----------
    n_prototypes : int or float, default=0.1
        How many centres in all or, as a float, what share of the rows. Classes divide them by their
        sizes. Each gets at least one, and no more than it has distinct rows.
    random_state : int, RandomState or None, default=0
        An integer gives the same centres on every machine.
    $n_jobs

    Attributes
    ----------
    assignments_ : ndarray of shape (n_samples,)
        For each row, the centre whose mean it is part of.
    $sampled

    Examples
    --------
    >>> PrototypeReducer(2).fit_resample([[0], [1], [2], [8], [9]], list("aaabb"))
    ([[1.0], [8.5]], ['a', 'b'])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_prototypes": [
            Interval(Integral, 1, None, closed="left"),
            Interval(RealNotInt, 0, 1, closed="right"),
        ],
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self, n_prototypes: float = 0.1, *, random_state: Seed = 0, n_jobs: int | None = None
    ) -> None:
        self.n_prototypes = n_prototypes
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _resample(self, X: Data, rows: Matrix, codes: Array) -> tuple[Data, Array]:
        size = self.n_prototypes
        count, share = (int(size), 0.0) if isinstance(size, Integral) else (0, size)
        seed, n_threads = draw_seed(self.random_state), count_threads(self.n_jobs)
        values, owners = _kith.centres(
            native_rows(rows), codes, len(self.classes_), count, share, seed, n_threads
        )
        self.assignments_ = np.frombuffer(owners, np.intp)
        dtype = np.float32 if rows.dtype == np.float32 else np.float64
        centres: Data = np.frombuffer(values).reshape(-1, rows.shape[1]).astype(dtype, copy=False)
        sources = np.unique(self.assignments_, return_index=True)[1]
        if hasattr(X, "iloc"):
            frame = type(X)(centres, columns=X.columns)
            if sparse.issparse(rows):  # so all its columns have pandas's SparseDtype
                frame = frame.astype(type(X.dtypes.iloc[0])(dtype, 0))
            return frame, sources
        if sparse.issparse(rows):
            return type(rows)(centres), sources
        return centres.tolist() if isinstance(X, list) else centres, sources
