"""Scores for every k and weighting, from one search of some rows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _kith
from .._arrays import Array, Data, Lists
from .._classification import KNeighborsClassifier
from .._regression import KNeighborsRegressor
from .._searcher import Queries
from .._threads import count_threads
from .voting import KNeighborsVoter, Vote, Weights

# The fields of kith_scores.
_FIELDS = ("accuracy", "balanced_accuracy", "macro_f1", "brier", "rmse", "mae", "r2")

ScoreReader: TypeAlias = Callable[[Array], Array]

# How to read scikit-learn's scorers off those fields.
CLASS_SCORE_READERS: dict[str | None, ScoreReader] = {
    None: lambda scores: scores["accuracy"],
    "accuracy": lambda scores: scores["accuracy"],
    "balanced_accuracy": lambda scores: scores["balanced_accuracy"],
    "f1_macro": lambda scores: scores["macro_f1"],
    "f1_micro": lambda scores: scores["accuracy"],
}
VALUE_SCORE_READERS: dict[str | None, ScoreReader] = {
    None: lambda scores: scores["r2"],
    "r2": lambda scores: scores["r2"],
    "neg_mean_absolute_error": lambda scores: -scores["mae"],
    "neg_mean_squared_error": lambda scores: -(scores["rmse"] ** 2),
    "neg_root_mean_squared_error": lambda scores: -scores["rmse"],
}


class Scorer(NamedTuple):
    call: Callable[..., float]
    reader: ScoreReader | None  # if the library computes the same score


class Targets(NamedTuple):
    """One output as the library takes it: class numbers, or values if n_classes is 0."""

    fitted: Array
    truth: Array
    n_classes: int


class _Search(NamedTuple):
    X: Data
    queries: Queries
    lists: Lists


class _FoldModel(KNeighborsVoter):
    """Answers for one X from lists that were found beforehand, whatever k has become since."""

    _search: _Search | None = None

    def search_once(self, X: Data, n_listed: int) -> Lists:
        self._search = None
        self._search = _Search(X, self._check_queries(X), self._nearest(X, n_listed, by_place=True))
        return self._search.lists

    def _check_queries(self, X: Data) -> Queries:
        if self._search and X is self._search.X:
            return self._search.queries
        return super()._check_queries(X)

    def _vote_blocks(self, queries: Queries) -> Iterator[Vote]:
        if self._search and queries is self._search.queries and not callable(self.weights):
            k = self._check_k(None, queries)
            yield Vote(self._search.lists.without_gaps(), k, 0.0, self.weights or "uniform")
        else:
            yield from super()._vote_blocks(queries)


class FoldClassifier(_FoldModel, KNeighborsClassifier):
    pass


class FoldRegressor(_FoldModel, KNeighborsRegressor):
    pass


def _score_in_library(
    model: _FoldModel, lists: Lists, targets: Targets, ks: Array, weights: str
) -> Array:
    scores = np.empty((len(ks), len(_FIELDS)))
    ties, n_threads = getattr(model, "ties", "lowest"), count_threads(model.n_jobs)
    _kith.tune(lists.rows, lists.distances, *targets, ks, weights, ties, n_threads, scores)
    return scores.view([(name, np.float64) for name in _FIELDS]).ravel()


def sweep(
    model: _FoldModel,
    X: Data,
    y: Data,
    targets: Targets | None,
    ks: Array,
    weightings: list[Weights],
    scorers: list[Scorer],
) -> Array:
    """Score a fitted model on X, by scorer, k and weighting. `ks` ascend, and all are possible."""
    n_listed = min(ks[-1] + ("linear" in weightings), model._searcher.n_remaining)
    lists = model.search_once(X, n_listed)
    if len(lists.rows) < 2 or not np.isfinite(lists.distances[:, -1]).all():
        targets = None  # scikit-learn has its own answers here, such as NaN for R²
    if any(map(callable, weightings)):
        targets = None  # all take one route, so that equal predictions tie to the last bit
    scores = np.empty((len(scorers), len(ks), len(weightings)))
    for w, weights in enumerate(weightings):
        model._check_weighting(weights)
        table = None
        for s, scorer in enumerate(scorers):
            if targets and scorer.reader:
                if table is None:
                    table = _score_in_library(model, lists, targets, ks, str(weights or "uniform"))
                scores[s, :, w] = scorer.reader(table)
                continue
            for i, k in enumerate(ks.tolist()):
                model.n_neighbors, model.weights = k, weights
                score = scorer.call(model, X, y)
                if isinstance(score, dict):
                    raise TypeError(
                        "A scorer must give one number. For several, pass a dict of scorers."
                    )
                scores[s, i, w] = score
    return scores
