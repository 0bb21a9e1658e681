"""What classifiers and regressors share: targets that follow the rows, and votes of neighbours."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_array, check_consistent_length

from .. import _kith
from .._arrays import Array, Data, Growing, Lists, Matrix
from .._common.changes import all_or_nothing
from .._metrics import refuse_signed
from .._searcher import Queries
from .base import NeighborsBase
from .queries import KNeighborsBase, RadiusNeighborsBase

Weights: TypeAlias = str | Callable[[Array], ArrayLike] | None

_WEIGHTINGS, TIE_RULES = _kith.names["weighting"], _kith.names["ties"]


class Vote(NamedTuple):
    """Some queries' neighbours, and how to weigh them; see kith_vote_options."""

    lists: Lists
    k: int
    radius: float
    weighting: str
    neighbour_weights: Array | None = None


def check_vote_weight(vote_weight: ArrayLike | None, n_rows: int) -> Array | None:
    if vote_weight is None:
        return None
    weights = np.array(vote_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"vote_weight has the shape {weights.shape}, but X has {n_rows} rows.")
    if (bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))).size:
        raise ValueError(
            f"vote_weight is {weights[bad[0]]} for row {bad[0]}: it must be finite and at least 0."
        )
    return weights


def _check_weights_given(weights: ArrayLike, shape: tuple[int, ...]) -> Array:
    given = np.asarray(weights, dtype=np.float64)
    try:
        return np.ascontiguousarray(np.broadcast_to(given, shape))
    except ValueError:
        raise ValueError(
            f"weights gave the shape {given.shape} for distances of {shape}."
        ) from None


def check_targets(estimator: object, y: Data, n_rows: int) -> Array:
    if y is None:
        raise ValueError(
            f"This {type(estimator).__name__} estimator requires y to be passed, but the target "
            "y is None."
        )
    if hasattr(y, "isna") and (gaps := np.nonzero(np.asarray(y.isna()))[0]).size:
        raise ValueError(f"Input y contains NaN or another missing value, first in row {gaps[0]}.")
    is_plain = type(y) is np.ndarray and y.ndim == 1 and y.size > 0
    kind = y.dtype.kind if is_plain else "O"
    if not (kind in "iubU" or (kind == "f" and np.isfinite(y).all())):
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y", estimator=estimator)
    if y.ndim == 0 or len(y) != n_rows:
        check_consistent_length(range(n_rows), y)
    return np.asarray(y)


def count_listed(k: int, weights: Weights, n_candidates: int) -> int:
    """Give the neighbours that a vote of k needs: linear weights end at one more."""
    return min(k + (weights == "linear"), n_candidates)


def vote_of_nearest(lists: Lists, k: int, weights: Weights) -> Vote:
    if not callable(weights):
        return Vote(lists, k, 0.0, weights or "uniform")
    given = _check_weights_given(weights(lists.distances), lists.rows.shape)
    return Vote(lists.without_gaps(), k, 0.0, "uniform", given[lists.rows >= 0])


class SupervisedBase(NeighborsBase):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **NeighborsBase._parameter_constraints,
        "weights": [StrOptions(set(_WEIGHTINGS)), callable, None],
    }
    weights: Weights
    _vote_weights: Growing | None

    @abstractmethod
    def _start_targets(self, y: Array, is_complete: bool) -> None:
        """Keep the first targets, which are complete unless they came to `partial_fit`."""

    @abstractmethod
    def _check_more_targets(self, y: Array) -> Array:
        """Raise unless `y` can join the targets kept, and give it as `_add_targets` takes it."""

    @abstractmethod
    def _add_targets(self, y: Array) -> None: ...

    @abstractmethod
    def _vote_blocks(self, queries: Queries) -> Iterator[Vote]: ...

    @abstractmethod
    def _reach(self, queries: Queries) -> tuple[int, float]:
        """Give the k and the radius of a vote, of which one is 0."""

    def _keep_targets(self, places: Array) -> None:
        if self._vote_weights is not None:
            self._vote_weights = Growing(self._vote_weights.values[places])

    @property
    def _row_weights(self) -> Array | None:
        return None if self._vote_weights is None else self._vote_weights.values

    @all_or_nothing
    def _fit(self, X: Data, y: Data, vote_weight: ArrayLike | None, is_complete: bool) -> None:
        rows, is_removed = self._start_fit(X)
        self._check_weighting(getattr(self, "weights", None))
        y = check_targets(self, y, rows.shape[0])
        weights = check_vote_weight(vote_weight, len(y))
        if weights is not None:
            if not weights.any():
                raise ValueError("vote_weight is zero for every row, which leaves none.")
            is_removed = (weights == 0) | (False if is_removed is None else is_removed)
        self._vote_weights = None if weights is None else Growing(weights)
        self._start_targets(y, is_complete)
        self._index_rows(rows, is_removed)

    def fit(self, X: Data, y: Data, vote_weight: ArrayLike | None = None) -> Self:
        """Index the rows of X, numbered from 0, and keep their targets.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, or with ``metric='precomputed'`` the distances between them.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The targets.
        vote_weight : array-like of shape (n_samples,), default=None
            Multiplies each row's vote. A weight of 0 removes the row.

        Returns
        -------
        self : object
            The estimator.
        """
        self._fit(X, y, vote_weight, is_complete=True)
        return self

    def _extended(self, X: Data, y: Data, vote_weight: ArrayLike | None) -> tuple[Self, Matrix]:
        """Give a draft with more rows, and those rows."""
        rows, n_before = self._check_rows(X), len(self._searcher.is_removed)
        y = self._check_more_targets(check_targets(self, y, rows.shape[0]))
        weights, draft = check_vote_weight(vote_weight, len(y)), self._draft()
        draft._add_rows(rows)
        draft._add_targets(y)
        if weights is not None or self._vote_weights is not None:
            earlier = self._vote_weights or Growing(np.ones(n_before))
            draft._vote_weights = earlier.extended(np.ones(len(y)) if weights is None else weights)
        if weights is not None:
            draft._remove_rows(n_before + np.flatnonzero(weights == 0))
        return draft, rows

    def _check_weighting(self, weights: Weights) -> None:
        if isinstance(weights, str) and weights == "distance":
            refuse_signed(self.metric, "weights='distance'")

    def _check_vote(self) -> None:
        """Refuse what `set_params` may have set since the fit, without the cost of a full check."""
        is_known = self.weights is None or self.weights in _WEIGHTINGS or callable(self.weights)
        if not is_known or getattr(self, "ties", "lowest") not in TIE_RULES:
            self._validate_params()
        self._check_weighting(self.weights)

    def _votes_by_block(self, queries: Queries) -> Iterator[tuple[slice, Vote]]:
        """Give a vote for each block of the queries, with the block's place among them."""
        self._check_vote()
        start = 0
        try:
            for vote in self._vote_blocks(queries):
                end = start + len(vote.lists.starts) - 1
                yield slice(start, end), vote
                start = end
        except ValueError as error:
            self._explain_refusal(queries.rows)
            if start:
                error.add_note(f"Queries are counted from row {start} of X.")
            raise


class KNeighborsVoter(KNeighborsBase, SupervisedBase):
    def _reach(self, queries: Queries) -> tuple[int, float]:
        return self._check_k(None, queries), 0.0

    def _vote_blocks(self, queries: Queries) -> Iterator[Vote]:
        k = self._check_k(None, queries)
        if callable(self.weights):  # which may compare one query's distances with another's
            yield vote_of_nearest(self._searcher.nearest(queries, k), k, self.weights)
            return
        n_candidates = self._searcher.n_remaining - (queries.rows is None)
        n_listed = count_listed(k, self.weights, n_candidates)
        for lists in self._searcher.nearest_in_blocks(queries, n_listed):
            yield vote_of_nearest(lists, k, self.weights)


class RadiusNeighborsVoter(RadiusNeighborsBase, SupervisedBase):
    def _reach(self, queries: Queries) -> tuple[int, float]:
        return 0, float(self._check_radius(None, queries))

    def _vote_blocks(self, queries: Queries) -> Iterator[Vote]:
        _, radius = self._reach(queries)
        if callable(self.weights):
            lists = self._searcher.within(queries, radius)
            given: Any = self.weights(lists.split(lists.distances))
            lengths = np.diff(lists.starts)
            weights = [_check_weights_given(w, (n,)) for w, n in zip(given, lengths, strict=True)]
            yield Vote(lists, 0, radius, "uniform", np.concatenate(weights))
            return
        for lists in self._searcher.within_in_blocks(queries, radius):
            yield Vote(lists, 0, radius, self.weights or "uniform")
