"""Cross-validation of a grid, with GridSearchCV's results."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, MultiOutputMixin, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, indexable
from sklearn.utils._param_validation import Options
from sklearn.utils.metaestimators import _safe_split
from sklearn.utils.validation import check_is_fitted

from .. import _kith
from .._arrays import Array, Data
from .._common.changes import all_or_nothing
from .._common.warnings import warn
from .._explanation import Explanation
from .._metrics import Metric
from .._searcher import APPROXIMATE
from .sweep import Scorer, ScoreReader, Targets, sweep
from .voting import Weights, check_vote_weight

Scoring: TypeAlias = str | Callable[..., float] | Collection[str] | dict[str, Any] | None
Splitter: TypeAlias = Any
Model: TypeAlias = Any

_GRID = ("metric", "n_neighbors", "weights")  # in GridSearchCV's order
_NOT_PASSED_ON = (*_GRID, "cv", "scoring", "refit", "return_train_score", "balanced")


def _as_list(name: str, given: object) -> list[Any]:
    # Order decides among equal scores, and a refit reads the values again.
    if isinstance(given, Iterator | set | frozenset):
        raise TypeError(f"{name} must be one value or a list, not a {type(given).__name__}.")
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise ValueError(f"{name} is empty, which leaves nothing to try.")
    return values


def _count_voters(rows: Array, vote_weight: Array | None) -> int:
    return len(rows) if vote_weight is None else int(np.count_nonzero(vote_weight[rows]))


def _summarise(name: str, scores: Array) -> dict[str, Any]:
    """Give the entries of `cv_results_` for scores by candidate and split."""
    results = {f"split{i}_{name}": column for i, column in enumerate(scores.T)}
    means = results[f"mean_{name}"] = scores.mean(axis=1)
    results[f"std_{name}"] = scores.std(axis=1)
    if name.startswith("test"):
        ranks = rankdata(np.where(np.isnan(means), np.inf, -means), method="min")
        results[f"rank_{name}"] = ranks.astype(np.int32)
    return results


class GridBase(MultiOutputMixin, BaseEstimator):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "cv": ["cv_object"],
        "scoring": [str, callable, list, tuple, set, dict, None],
        "refit": [str, Options(bool, {True})],
        "return_train_score": ["boolean"],
    }
    _model_class: ClassVar[type[Model]]
    _fold_class: ClassVar[type[Model]]
    _score_readers: ClassVar[dict[str | None, ScoreReader]]

    def __init__(
        self,
        n_neighbors: int | Sequence[int] | None = None,
        *,
        weights: Weights | Sequence[Weights] = ("uniform", "distance", "linear"),
        metric: Metric | Sequence[Metric] = ("euclidean", "manhattan"),
        cv: Splitter = None,
        scoring: Scoring = None,
        refit: str | Literal[True] = True,
        return_train_score: bool = False,
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.cv = cv
        self.scoring = scoring
        self.refit = refit
        self.return_train_score = return_train_score
        self.p = p
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        metrics = self.metric if isinstance(self.metric, list | tuple) else [self.metric]
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = "precomputed" in metrics
        tags.input_tags.allow_nan = all(metric == "nan_euclidean" for metric in metrics)
        return tags

    @abstractmethod
    def _native_targets(self, model: Model, y: Array) -> tuple[Array, int] | None:
        """Give a fitted model's targets and number of classes, if the library can score them."""

    def _settings(self, **chosen: object) -> dict[str, Any]:
        own = self.get_params(deep=False)
        return {name: own[name] for name in own if name not in _NOT_PASSED_ON} | chosen

    def _list_scorers(self, model: Model) -> dict[str, Scorer]:
        if self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring):
            named: dict[str, Any] = {"score": self.scoring}
        else:
            given = self.scoring
            named = dict(given) if isinstance(given, dict) else {name: name for name in given}
            if self.refit not in named:
                raise ValueError(
                    f"With several scorers, refit must name the one that decides: {list(named)}."
                )
        return {
            name: Scorer(
                check_scoring(model, scoring),
                None if callable(scoring) else self._score_readers.get(scoring),
            )
            for name, scoring in named.items()
        }

    def _list_splits(self, X: Data, y: Data, groups: Data) -> list[tuple[Array, Array]]:
        """Give each split's training and test rows by number, even if `cv` has masks."""
        splits = list(check_cv(self.cv, y, classifier=is_classifier(self)).split(X, y, groups))
        if not splits:
            raise ValueError("cv gave no splits. A generator of them can be used only once.")
        all_rows = np.arange(len(y))
        splits = [(all_rows[train], all_rows[test]) for train, test in splits]
        for i, (train, test) in enumerate(splits):
            if not (train.size and test.size):
                raise ValueError(f"Split {i} has {train.size} training and {test.size} test rows.")
        return splits

    def _list_grid(self, n_smallest: int) -> dict[str, list[Any]]:
        default_ks = [k for k in _kith.default_ks if k <= max(n_smallest, 1)]
        given = self.metric, default_ks if self.n_neighbors is None else self.n_neighbors
        grid = {n: _as_list(n, each) for n, each in zip(_GRID, (*given, self.weights), strict=True)}
        if "inner_product" in grid["metric"] and len(grid["weights"]) > 1:
            grid["weights"] = [each for each in grid["weights"] if each != "distance"]
        settings = self._settings()
        for name, values in grid.items():
            for value in values:
                self._model_class(**settings, **{name: value})._check_parameters()
        if not all(isinstance(k, Integral) for k in grid["n_neighbors"]):
            raise ValueError(f"n_neighbors must list integers, but it is {self.n_neighbors!r}.")
        if 0 < grid["metric"].count("precomputed") < len(grid["metric"]):
            raise ValueError("'precomputed' takes another X, so it cannot be compared with others.")
        if max(grid["n_neighbors"]) > n_smallest:
            message = f"A split has only {n_smallest} training rows, too few for"
            if min(grid["n_neighbors"]) > n_smallest:
                raise ValueError(f"{message} any of n_neighbors = {self.n_neighbors!r}.")
            warn(f"{message} a larger k, which scores NaN.", FitFailedWarning)
        return grid

    def _score_split(
        self,
        X: Data,
        y: Data,
        vote_weight: Array | None,
        native: tuple[Array, int] | None,
        split: tuple[Array, Array],
        grid: dict[str, list[Any]],
        scorers: list[Scorer],
    ) -> Array:
        """Give scores by side (test, then training), scorer and candidate."""
        train, test = split
        sides = [test, train] if self.return_train_score else [test]
        ks = np.array(grid["n_neighbors"], np.int64)
        scores = np.full((len(sides), len(scorers), *map(len, grid.values())), np.nan)
        X_train, y_train = _safe_split(self, X, y, train)
        votes = None if vote_weight is None else vote_weight[train]
        is_possible = ks <= _count_voters(train, vote_weight)
        distinct, places = np.unique(ks[is_possible], return_inverse=True)
        for m, metric in enumerate(grid["metric"]):
            model = self._fold_class(**self._settings(metric=metric)).fit(X_train, y_train, votes)
            for side, rows in enumerate(sides):
                targets = native and Targets(native[0][train], native[0][rows], native[1])
                X_side, y_side = _safe_split(self, X, y, rows, train)
                found = sweep(model, X_side, y_side, targets, distinct, grid["weights"], scorers)
                scores[side, :, m][:, is_possible] = found[:, places]
        return scores.reshape(len(sides), len(scorers), -1)

    @all_or_nothing
    def fit(
        self, X: Data, y: Data, groups: Data = None, vote_weight: ArrayLike | None = None
    ) -> Self:
        """Score every candidate, and fit the best to all rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Their targets.
        groups : array-like of shape (n_samples,), default=None
            For a splitter that keeps groups together, such as `GroupKFold`.
        vote_weight : array-like of shape (n_samples,), default=None
            Multiplies each row's vote, but not its part in a score.

        Returns
        -------
        self : object
            The estimator.
        """
        self._validate_params()
        if self.algorithm in APPROXIMATE:
            raise ValueError(
                f"algorithm={self.algorithm!r} is calibrated for one k. Tune with an exact "
                "search, and give best_params_ to the plain estimator."
            )
        # Bad input is refused here, by its place among all rows. The last step refits only if
        # another metric wins.
        first_metric = _as_list("metric", self.metric)[0]
        model = self._model_class(**self._settings(metric=first_metric)).fit(X, y, vote_weight)
        X, y, groups = indexable(X, y, groups)
        votes = check_vote_weight(vote_weight, model.n_samples_fit_)
        native = self._native_targets(model, np.asarray(y)) if votes is None else None
        scorers = self._list_scorers(model)
        splits = self._list_splits(X, y, groups)
        grid = self._list_grid(min(_count_voters(train, votes) for train, _ in splits))

        by_split = [
            self._score_split(X, y, votes, native, split, grid, [*scorers.values()])
            for split in splits
        ]
        params = [dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())]
        results: dict[str, Any] = {"params": params}
        for name in grid:
            values = (candidate[name] for candidate in params)
            dtype = np.int64 if name == "n_neighbors" else object
            results[f"param_{name}"] = np.ma.array(np.fromiter(values, dtype), mask=False)
        for side, by_scorer in zip(("test", "train"), np.stack(by_split, axis=-1), strict=False):
            for name, scores in zip(scorers, by_scorer, strict=True):
                results |= _summarise(f"{side}_{name}", scores)

        decider = self.refit if isinstance(self.refit, str) and self.refit in scorers else "score"
        best = int(results[f"rank_test_{decider}"].argmin())
        best_score = float(results[f"mean_test_{decider}"][best])
        if np.isnan(best_score):
            raise ValueError(
                "Every candidate scored NaN. R² needs two test rows in each split: for "
                "leave-one-out, use scoring='neg_mean_squared_error'."
            )
        model.set_params(**params[best])
        self.best_estimator_ = model if model.metric is first_metric else model.fit(X, y, votes)
        self.best_index_, self.best_score_, self.best_params_ = best, best_score, params[best]
        self.cv_results_, self.n_splits_, self.scorer_ = results, len(splits), scorers[decider].call
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return "best_estimator_" in self.__dict__

    @property
    def _best(self) -> Model:
        check_is_fitted(self)
        return self.best_estimator_

    @property
    def n_features_in_(self) -> int:
        return int(self._best.n_features_in_)

    @property
    def feature_names_in_(self) -> Array:
        return np.asarray(self._best.feature_names_in_)

    def predict(self, X: Data) -> Array:
        """Predict with `best_estimator_`."""
        return np.asarray(self._best.predict(X))

    def explain(self, X: Data) -> list[Explanation]:
        """Explain the predictions of `best_estimator_`."""
        return list(self._best.explain(X))

    def score(self, X: Data, y: Data, sample_weight: ArrayLike | None = None) -> float:
        """Score `best_estimator_` by the scorer that chose it."""
        best = self._best
        extra = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(self.scorer_(best, X, y, **extra))
