"""Estimators that choose their own settings by cross-validation."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from ._arrays import Array, Data
from ._classification import KNeighborsClassifier
from ._drop_in.class_votes import Shares
from ._drop_in.grid import GridBase, Model, Scoring, Splitter
from ._drop_in.sweep import CLASS_SCORE_READERS, VALUE_SCORE_READERS, FoldClassifier, FoldRegressor
from ._drop_in.voting import Weights
from ._metrics import Metric
from ._regression import KNeighborsRegressor


class KNeighborsClassifierCV(ClassifierMixin, GridBase):  # type: ignore[misc]
    """A `KNeighborsClassifier` that chooses k, the weights and the metric by cross-validation.

    Its scores are `GridSearchCV`'s, from one search for each metric and split.

    Parameters
    ----------
    n_neighbors : int or sequence of int, default=None
        The values of k to try. None is 15 of them from 1 to 63, as far as the splits allow.
    weights : weighting or sequence of them, default=('uniform', 'distance', 'linear')
        Any that the plain estimator takes.
    metric : metric or sequence of them, default=('euclidean', 'manhattan')
        Any that the plain estimator takes.
    cv : int, splitter, iterable of (train, test) or None, default=None
        As in `GridSearchCV`, so None is 5 folds, stratified for a classifier.
    scoring : str, callable, list, dict or None, default=None
        One scorer or several, as in `GridSearchCV`. None is accuracy or R².
    refit : str or True, default=True
        With several scorers, the name of the one that decides. The best is always refitted.
    return_train_score : bool, default=False
        Whether `cv_results_` also has each split's score on its own training rows.
    p : float, default=2
        Minkowski's power.
    metric_params : dict, default=None
        The metrics' own arguments.
    algorithm : str, default='auto'
        As in the plain estimator, except for 'ivf' and 'lsh'.
    n_jobs : int, default=None
        The number of threads, as in the plain estimator.
    ties : {'lowest', 'nearest'}, default='lowest'
        As in the plain estimator.
    balanced : bool, default=False
        Whether to vote with ``class_weight='balanced'``. It suits a balanced `scoring`.

    Attributes
    ----------
    cv_results_ : dict of arrays
        `GridSearchCV`'s entries, in its order, without the times.
    best_params_ : dict
        The metric, k and weights with the highest mean score; the first, among equals.
    best_score_, best_index_ : float, int
        That score, which is optimistic, and its place in `cv_results_`.
    best_estimator_ : estimator
        With those settings, fitted to all rows.
    scorer_, n_splits_ : callable, int
        The scorer that decided, and the number of splits.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from kithnn import KNeighborsClassifierCV
    >>> model = KNeighborsClassifierCV([1, 7, 99], weights="uniform", metric="euclidean")
    >>> model.fit(*load_iris(return_X_y=True)).best_params_
    {'metric': 'euclidean', 'n_neighbors': 7, 'weights': 'uniform'}
    """

    _model_class, _fold_class, _score_readers = (
        KNeighborsClassifier,
        FoldClassifier,
        CLASS_SCORE_READERS,
    )
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GridBase._parameter_constraints,
        "balanced": ["boolean"],
    }
    score = GridBase.score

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
        ties: str = "lowest",
        balanced: bool = False,
    ) -> None:
        super().__init__(
            n_neighbors,
            weights=weights,
            metric=metric,
            cv=cv,
            scoring=scoring,
            refit=refit,
            return_train_score=return_train_score,
            p=p,
            metric_params=metric_params,
            algorithm=algorithm,
            n_jobs=n_jobs,
        )
        self.ties = ties
        self.balanced = balanced

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _settings(self, **chosen: object) -> dict[str, Any]:
        return super()._settings(class_weight="balanced" if self.balanced else None, **chosen)

    def _native_targets(self, model: Model, y: Array) -> tuple[Array, int] | None:
        if model.outputs_2d_ or self.balanced:
            return None
        return model._labels[0].codes.values, len(model.classes_)

    @property
    def classes_(self) -> Shares:
        return self._best.classes_

    def predict_proba(self, X: Data) -> Shares:
        """Give each class's share of the vote in `best_estimator_`."""
        return self._best.predict_proba(X)

    def predict_set(self, X: Data, level: float = 0.9) -> Shares:
        """Give the conformal label sets of `best_estimator_`."""
        return self._best.predict_set(X, level)


class KNeighborsRegressorCV(RegressorMixin, GridBase):  # type: ignore[misc]
    """A `KNeighborsRegressor` that chooses k, the weights and the metric by cross-validation.

    Its scores are `GridSearchCV`'s, from one search for each metric and split.
    It has the parameters and attributes of `KNeighborsClassifierCV`, except `ties` and `balanced`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from kithnn import KNeighborsRegressorCV
    >>> model = KNeighborsRegressorCV([1, 15], scoring="neg_mean_absolute_error")
    >>> model.fit(*load_diabetes(return_X_y=True)).best_params_["n_neighbors"]
    15
    """

    _model_class, _fold_class, _score_readers = (
        KNeighborsRegressor,
        FoldRegressor,
        VALUE_SCORE_READERS,
    )
    score = GridBase.score

    def _native_targets(self, model: Model, y: Array) -> tuple[Array, int] | None:
        # scikit-learn scores float32 targets in float32.
        if y.size != len(y) or y.dtype == np.float32:
            return None
        return model._targets.values.ravel(), 0

    def predict_interval(self, X: Data, level: float = 0.9) -> Array:
        """Give the conformal intervals of `best_estimator_`."""
        return np.asarray(self._best.predict_interval(X, level))
