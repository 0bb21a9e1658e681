"""What all estimators share: parameters, checking input, and the rows that come and go."""

import copy
import functools
import operator
from collections.abc import Callable, Hashable
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import neighbors
from sklearn.base import BaseEstimator, MultiOutputMixin
from sklearn.metrics import DistanceMetric
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .. import _kith
from .._arrays import Array, Data, Matrix, is_plain_array, refuse_rounding
from .._common.changes import shallow_copy
from .._common.memory import parse_memory
from .._common.vectors import find_vectors
from .._common.warnings import warn, warn_of_exact_search
from .._metrics import (
    METRIC_NAMES,
    Metric,
    Space,
    check_radians,
    effective_metric,
    native_space,
    takes_sparse,
)
from .._pairwise import PairwiseSearcher
from .._searcher import APPROXIMATE, IndexOptions, NativeSearcher, Queries, Searcher
from .._threads import Guard, Method, reads, writes
from .gaps import NAN_EUCLIDEAN, GapSearcher
from .whitening import ESTIMATED, WhitenedSearcher, estimate, whitening_for

# People pass "brute" for speed, and every engine gives its answer.
ALGORITHMS = {
    "auto": "auto",
    "brute": "auto",
    "ball_tree": "auto",
    "kd_tree": "kdtree",
    "filter": "filter",
    "scan": "brute",
    "ivf": "ivf",
    "lsh": "lsh",
}

_INDEX_TYPES = (BaseEstimator, neighbors.KDTree, neighbors.BallTree)
_SIMPLE_TYPES = frozenset({int, float, str, bool, type(None)})
_MAX_KNOWN_SETTINGS = 4096
# Checking parameters takes longer than a small fit, so settings that have passed are remembered.
_known_settings: set[tuple[Any, ...]] = set()


@functools.lru_cache(maxsize=64)
def _parameter_reader(estimator_class: type[BaseEstimator]) -> Callable[[Any], Any]:
    return operator.attrgetter("__class__", "metric", *estimator_class._get_param_names())


def validate_rows(
    estimator: BaseEstimator, X: Data, reset: bool, allow_nan: bool = False
) -> Matrix:
    if vectors := find_vectors(X):
        X = vectors.numbers()
    finite = "allow-nan" if allow_nan else True
    rows = validate_data(estimator, X, reset=reset, accept_sparse="csr", ensure_all_finite=finite)
    if rows.dtype.kind in "mM":
        raise TypeError(f"X holds {rows.dtype}: convert it to numbers, in a unit that suits.")
    refuse_rounding(X, rows)
    return rows


def _check_distances(X: Data) -> Matrix:
    if not sparse.issparse(X):
        return check_array(X, ensure_non_negative=True, input_name="X")
    if X.format not in ("csr", "csc", "coo", "lil"):
        raise TypeError(
            f"Sparse matrix in {X.format!r} format is not supported due to its handling of "
            "explicit zeros"
        )
    name = "precomputed distance matrix"
    return check_array(X, accept_sparse="csr", ensure_non_negative=True, input_name=name)


def _rows_of_index(index: BaseEstimator, metric: Metric) -> Matrix:
    """Give the rows of a fitted estimator or a tree, whose own metric does not carry over."""
    if isinstance(index, BaseEstimator):
        check_is_fitted(index)
        rows, is_euclidean = index._fit_X, index.effective_metric_ in ("euclidean", "l2")
    elif search := getattr(index, "_search", None):  # one of our trees
        return _rows_of_index(search, metric)
    else:
        euclidean = type(DistanceMetric.get_metric("euclidean"))
        rows, is_euclidean = np.asarray(index.data), euclidean in map(type, index.__getstate__())
    if metric == "euclidean" and not is_euclidean:
        raise ValueError("X is an index that is not Euclidean: set metric to match it.")
    return rows


def _find_places(rows: ArrayLike, n_numbers: int, searcher: Searcher) -> Array:
    numbers = np.ravel(rows)
    if numbers.size and numbers.dtype.kind not in "iu":
        raise TypeError(
            f"Row numbers must be integers, not {numbers.dtype}. For a mask, pass "
            "np.flatnonzero(mask)."
        )
    if (unknown := numbers[(numbers < 0) | (numbers >= n_numbers)]).size:
        raise ValueError(f"There is no row {unknown[0]}: rows go from 0 to {n_numbers - 1}.")
    numbers = np.sort(numbers.astype(np.int64))
    places = searcher.numbering.places(numbers)
    if (gone := numbers[(places < 0) | searcher.is_removed[places]]).size:
        raise ValueError(f"Row {gone[0]} is already removed.")
    if (repeated := numbers[1:][numbers[1:] == numbers[:-1]]).size:
        raise ValueError(f"Row {repeated[0]} is listed twice.")
    return places


def check_k(k: int | None, n_rows: int, n_queries: float, are_own_rows: bool) -> int:
    if not isinstance(k, int | np.integer):
        raise TypeError(f"n_neighbors does not take {type(k)} value, enter integer value")
    if k <= 0:
        raise ValueError(f"Expected n_neighbors > 0. Got {k}")
    if int(k) > n_rows - are_own_rows:
        raise ValueError(
            f"Expected n_neighbors {'<' if are_own_rows else '<='} n_samples_fit, but "
            f"n_neighbors = {k}, n_samples_fit = {n_rows}, n_samples = {n_queries}"
        )
    return int(k)


def unless_precomputed(method: Method) -> Method:
    """Hide a method that adds rows, which would change the width of a precomputed matrix."""
    return cast(Method, available_if(lambda model: model.metric != "precomputed")(method))


class NeighborsBase(MultiOutputMixin, BaseEstimator):  # type: ignore[misc]
    """Each public class lists scikit-learn's class after this, so that our methods come first."""

    # As in scikit-learn, an estimator has None for the one that it does not go by.
    n_neighbors: int | None = None
    radius: float | None = None
    _fit_method = "brute"  # so that scikit-learn's fit(estimator) looks for no tree
    _warns_if_exact = True

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_neighbors": [Interval(Integral, 1, None, closed="left"), None],
        "radius": [Interval(Real, 0, None, closed="both"), None],
        "algorithm": [StrOptions(set(ALGORITHMS))],
        "leaf_size": [Interval(Integral, 1, None, closed="left")],
        "p": [Interval(Real, 0, None, closed="right"), None],
        "metric": [StrOptions(set(METRIC_NAMES)), callable, DistanceMetric],
        "metric_params": [dict, None],
        "n_jobs": [Integral, None],
        "copy": ["boolean"],
        "memory": [Interval(Real, 1, None, closed="left"), str, None],
        "recall": [Interval(Real, 0, 1, closed="right")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        algorithm: str,
        leaf_size: int,
        metric: Metric,
        p: float | None,
        metric_params: dict[str, Any] | None,
        n_jobs: int | None,
        copy: bool,
        memory: float | str | None,
    ) -> None:
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.copy = copy
        self.memory = memory

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = takes_sparse(self.metric)
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_searcher" in self.__dict__

    def __copy__(self) -> Self:
        # Two estimators that shared an index would see each other's changes.
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        saved = self
        if self.__sklearn_is_fitted__() and self._searcher.is_removed.any():
            saved = shallow_copy(self)
            saved._compact(is_searched=False)
        return dict(super(NeighborsBase, saved).__getstate__())

    @property
    def _guard(self) -> Guard:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._searcher._guard

    @property
    def _fit_X(self) -> Matrix:
        check_is_fitted(self)
        spread = self._searcher.numbering.spread
        rows = spread(self._searcher.rows())
        return spread(rows.T).T if self.effective_metric_ == "precomputed" else rows

    @property
    def _tree(self) -> None:
        """Read by scikit-learn's fit(estimator), which would take removed rows for zeros."""
        if self.__sklearn_is_fitted__() and self._searcher.n_remaining < self.n_samples_fit_:
            raise AttributeError("Rows have been removed: use kithnn's estimators on this one.")

    def _validate_params(self) -> None:
        checked = self
        if self.metric == "inner_product" and isinstance(self.radius, Real):
            checked = shallow_copy(self)  # whose radius may be negative
            checked.radius = abs(self.radius)
        super(NeighborsBase, checked)._validate_params()

    def _check_parameters(self) -> None:
        values = _parameter_reader(cast(Hashable, type(self)))(self)
        types = tuple(map(type, values[1:]))
        is_simple = _SIMPLE_TYPES.issuperset(types)
        if is_simple and (values, types) in _known_settings:
            return
        self._validate_params()
        if is_simple and len(_known_settings) < _MAX_KNOWN_SETTINGS:
            _known_settings.add((values, types))
        if self.p is not None and "p" in (self.metric_params or ()):
            message = "Parameter p is found in metric_params, so the estimator's p is ignored."
            warn(message, SyntaxWarning)

    def _validate_rows(self, X: Data, reset: bool) -> Matrix:
        return validate_rows(self, X, reset, allow_nan=self.metric == "nan_euclidean")

    def _explain_refusal(self, rows: Matrix | None) -> None:
        """Raise scikit-learn's own error, if it has one for rows that the library refused."""
        if rows is not None and self.metric != "nan_euclidean":
            check_array(rows, accept_sparse="csr", estimator=self, input_name="X")

    def _start_fit(self, X: Data) -> tuple[Matrix, Array | None]:
        """Forget the last fit. Give the rows of X and, if X is an estimator, its removed ones."""
        self._check_parameters()
        metric, params = effective_metric(self.metric, self.p, self.metric_params)
        removed = None
        if hasattr(X, "_searcher"):
            removed = np.ones(X.n_samples_fit_, bool)
            removed[X._searcher.remaining_numbers()] = False
        if isinstance(X, _INDEX_TYPES):
            X = _rows_of_index(X, metric)
        self.__dict__.pop("_searcher", None)
        vectors = None if is_plain_array(X) else find_vectors(X)
        self._is_bfloat16 = vectors is not None and vectors.dtype == "bfloat16"
        X = vectors.numbers() if vectors else X
        self.effective_metric_, self.effective_metric_params_ = metric, params
        if is_plain_array(X) and self.metric != "precomputed":
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_: int = X.shape[1]
            refuse_rounding(X, X)
            return np.asarray(X), removed
        rows = self._validate_rows(X, reset=True)
        if self.metric == "precomputed":
            rows = _check_distances(rows)
            if rows.shape[0] != rows.shape[1]:
                raise ValueError(
                    f"Precomputed matrix must be square, but its shape is {rows.shape}."
                )
        return rows, removed

    def _packed_type(self, rows: Matrix) -> str | None:
        if rows.dtype == bool and self.effective_metric_ in ("hamming", "jaccard"):
            return "bool"
        return "bfloat16" if self._is_bfloat16 else None

    def _approximate_options(self) -> tuple[float, int, int]:
        raise ValueError(
            f"algorithm={self.algorithm!r} needs n_neighbors: searches by radius are always exact."
        )

    def _make_searcher(self, rows: Matrix) -> Searcher:
        metric, given = self.effective_metric_, self.effective_metric_params_
        memory_bytes = None if self.memory is None else parse_memory(self.memory)
        approximate = self._approximate_options() if self.algorithm in APPROXIMATE else (0, 0, 0)
        options = IndexOptions(
            Space("euclidean"), ALGORITHMS[self.algorithm], self.n_jobs, memory_bytes, approximate
        )
        params = estimate(metric, given, rows) if metric in ESTIMATED else given
        self.effective_metric_params_ = params
        if space := native_space(metric, params, rows.shape[1]):
            options = options._replace(space=space, packed_type=self._packed_type(rows))
            return NativeSearcher(rows, options, self.copy)
        self._explain_refusal(rows)
        if metric == "nan_euclidean" and not params and not sparse.issparse(rows):
            return GapSearcher(rows, options._replace(space=NAN_EUCLIDEAN), self.copy)
        if metric == "mahalanobis" and (found := whitening_for(params, rows, params is not given)):
            return WhitenedSearcher(rows, found, options)
        return PairwiseSearcher(rows, metric, params, self.copy)

    def _index_rows(self, rows: Matrix, is_removed: Array | None) -> None:
        if self.effective_metric_ == "haversine":
            check_radians(rows)
        try:
            searcher = self._make_searcher(rows)
        except ValueError:
            self._explain_refusal(rows)
            raise
        if (
            self._warns_if_exact
            and self.algorithm in APPROXIMATE
            and (reason := searcher.why_exact)
        ):
            warn_of_exact_search(self.algorithm, reason)
        self.n_samples_fit_: int = rows.shape[0]
        self._searcher: Searcher = searcher
        if is_removed is not None:
            self._remove_rows(np.flatnonzero(is_removed))
            searcher.commit()
            if searcher.needs_compaction:
                self._compact()
        self._rows_changed()

    def _check_rows(self, X: Data) -> Matrix:
        rows = self._check_columns(X)
        if self.effective_metric_ == "haversine":
            check_radians(rows)
        return rows

    def _check_columns(self, X: Data) -> Matrix:
        """Check rows against the fit. The library is left to look for NaN in plain arrays."""
        if (
            is_plain_array(X)
            and X.shape[1] == self.n_features_in_
            and type(self._searcher) is NativeSearcher
            and "feature_names_in_" not in self.__dict__
        ):
            refuse_rounding(X, X)
            return np.asarray(X)
        if self.effective_metric_ != "precomputed":
            return self._validate_rows(X, reset=False)
        distances = _check_distances(X)
        if distances.shape[1] != self.n_samples_fit_:
            raise ValueError(
                f"X has {distances.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_samples_fit_} features as input: a distance to each fitted row."
            )
        numbering, places = self._searcher.numbering, np.arange(len(self._searcher.is_removed))
        return distances[:, numbering.numbers(places)] if numbering.n_erased else distances

    def _check_queries(self, X: Data) -> Queries:
        if X is not None:
            rows = self._check_rows(X)
            return Queries(rows, rows.shape[0], self.n_jobs)
        if self._searcher.n_remaining == 0:
            raise ValueError("Every row has been removed, so X=None leaves nothing to search for.")
        return Queries(None, self._searcher.n_remaining, self.n_jobs)

    def _draft(self) -> Self:
        """Give a copy to change, and then to commit; see `_common.changes`."""
        self._guard.check_file()
        draft = shallow_copy(self)
        draft._searcher = shallow_copy(self._searcher)
        return draft

    def _commit(self, draft: Self, added: Matrix | None = None) -> None:
        draft._rows_changed()
        try:
            draft._searcher.commit(functools.partial(setattr, self, "__dict__", draft.__dict__))
        except ValueError:
            self._explain_refusal(added)
            raise
        with suppress(MemoryError):  # the change is made, and the next one tries again
            if self._searcher.needs_compaction:
                draft = self._draft()
                draft._compact()
                self.__dict__ = draft.__dict__

    def _add_rows(self, rows: Matrix) -> None:
        self._searcher.add(rows, self.n_jobs)
        self.n_samples_fit_ += rows.shape[0]

    def _remove_rows(self, places: Array) -> None:
        self._searcher.remove(places)

    def _rows_changed(self) -> None:
        """Bring up to date whatever depends on which rows there are."""

    def _keep_targets(self, places: Array) -> None:
        """Erase what is kept of the rows at all other places."""

    def _compact(self, is_searched: bool = True) -> None:
        self._searcher, places = self._searcher.compacted(is_searched)
        self._keep_targets(places)
        self._rows_changed()

    def _check_audit_k(self, k: int | None, queries: Queries) -> int:
        n_rows, are_own_rows = self._searcher.n_remaining, queries.rows is None
        k = max(min(_kith.audit_neighbours, n_rows - are_own_rows), 1) if k is None else k
        return check_k(k, n_rows, queries.n, are_own_rows)

    @reads
    def outlier_scores(self, X: Data = None, n_neighbors: int | None = None) -> Array:
        """Give each query's mean distance to its nearest rows. The highest are the outliers.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), default=None
            The queries. None scores each remaining row among the others.
        n_neighbors : int, default=None
            None is 15, or all if there are fewer, whatever the estimator's own k or radius.

        Returns
        -------
        scores : ndarray of shape (n_queries,)
            In the metric's units.
        """
        queries = self._check_queries(X)
        k, scores = self._check_audit_k(n_neighbors, queries), []
        try:
            for lists in self._searcher.nearest_in_blocks(queries, k):
                scores.append(np.empty(len(lists.starts) - 1))
                _kith.audit_outliers(lists, scores[-1])
        except ValueError:
            self._explain_refusal(queries.rows)
            raise
        return np.concatenate(scores)

    @writes
    def remove(self, rows: ArrayLike) -> Self:
        """Take rows out of all later searches and pickles. The others keep their numbers.

        Parameters
        ----------
        rows : int or array-like of int
            Row numbers, as the searches return them. If one is unknown, already removed or
            listed twice, nothing changes.

        Returns
        -------
        self : object
            The estimator.
        """
        draft = self._draft()
        draft._remove_rows(_find_places(rows, self.n_samples_fit_, self._searcher))
        self._commit(draft)
        return self
