"""Scoring a table estimator on rows that it was not made from."""

from typing import Any

from .._arrays import Data
from .._common.remedies import diagnosed
from .._threads import reads
from . import convert
from .base import SupervisedTableBase, check_count, check_share
from .inputs import TRAINING, Rows
from .model import Input, TableModel
from .results import Evaluation


def _finish(
    model: TableModel, test: Input | None, answer: tuple[dict[str, Any], bytes], notes: list[str]
) -> Evaluation:
    fields, page = answer
    model.warn_of_empty(fields, fields["n_test"], fields["parameters"])
    return convert.evaluation(model, test, fields, page, notes)


def _cross_validate(
    estimator: SupervisedTableBase,
    model: TableModel,
    parameters: dict[str, Any],
    split: tuple[int, float],
    level: float,
) -> Evaluation:
    notes, (n_threads, memory_bytes) = list(model.notes), estimator._resources()
    with diagnosed(notes) as diagnostics:
        answer = model.native.evaluate(
            None, None, parameters, *split, level, memory_bytes, n_threads, diagnostics
        )
    return _finish(model, None, answer, notes)


@reads
def _evaluate_fitted(
    estimator: SupervisedTableBase, X: Data, y: Data, split: tuple[int, float], level: float
) -> Evaluation:
    model = estimator._model
    if X is None:
        return _cross_validate(estimator, model, {}, split, level)
    if any(split):
        raise ValueError(
            "A fitted model is scored on X as a test set, without folds or a holdout. To split X, "
            "pass sklearn.base.clone(model)."
        )
    with estimator._reading(X, estimator._require_target(y)) as (given, diagnostics):
        answer = model.native.evaluate(
            given.table, given.labels, {}, *split, level, 0, estimator._n_threads, diagnostics
        )
    return _finish(model, given, answer, [])


def evaluate(
    model: SupervisedTableBase,
    X: Data = None,
    y: Data = None,
    *,
    folds: int | None = None,
    holdout: float | None = None,
    level: float | None = None,
) -> Evaluation:
    """Score a `TableClassifier` or a `TableRegressor` as ``kith eval`` does.

    An unfitted estimator is cross-validated on X and y, and stays unfitted. Each fold scales and
    tunes without its test rows. A fitted one is scored on X and y as a test set or, without them,
    cross-validated on its own rows. Copies and the rows of one customer stay in one fold, and a
    table that is sorted by a date is scored forward in time.

    Parameters
    ----------
    model : TableClassifier or TableRegressor
        Its `random_state` seeds the split, and its `group`, `time` and `plain_folds` say which
        rows may score each other.
    X, y : as in `fit`
        Rows without a target are left out.
    folds : int, default=None
        None is 5, stratified for a classifier.
    holdout : float, default=None
        In place of folds, the share of the rows to score on.
    level : float, default=None
        Also scores the intervals or sets at this level, such as 0.9.

    Returns
    -------
    evaluation : Evaluation
        Print it, show it in a notebook, or read its `scores`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from kithnn import TableClassifier
    >>> wines = load_wine(as_frame=True).frame
    >>> evaluate(TableClassifier(), wines, "target").scores["accuracy"] > 0.95
    True
    """
    if not isinstance(model, SupervisedTableBase):
        raise TypeError(
            f"evaluate takes a TableClassifier or a TableRegressor, not a {type(model).__name__}."
        )
    if folds is not None and holdout is not None:
        raise ValueError("Give either folds or holdout, not both.")
    split = check_count(folds, "folds", least=2), check_share(holdout, "holdout")
    level = check_share(level, "level")
    if model.__sklearn_is_fitted__():
        return _evaluate_fitted(model, X, y, split, level)
    if X is None:
        raise ValueError("The model is not fitted, so give X and y to cross-validate it on.")
    return _cross_validate(model, *model._create(Rows(X, TRAINING), y), split, level)
