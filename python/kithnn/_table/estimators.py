"""The table estimators, and the opening of a model file as one."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score

from .._arrays import Array, Data
from .._common.docs import shared_docs
from .._drop_in.queries import Seed
from .._threads import reads
from .base import ColumnName, ColumnNames, SupervisedTableBase, TableBase, check_share
from .model import ROLES, TableModel
from .parameters import from_library


def _keep_parameters(estimator: TableBase, arguments: dict[str, Any]) -> None:
    for name in estimator._get_param_names():
        setattr(estimator, name, arguments[name])


@shared_docs
class TableClassifier(ClassifierMixin, SupervisedTableBase):  # type: ignore[misc]
    """Classifies the rows of a table as it is, with the model of the `kith` command.

    It finds the ids, encodes text, fills gaps, scales the columns, and tunes whichever of k, the
    metric, the scale and the weights are None. `choices_` tells what it chose.

    Parameters
    ----------
    $table_space
    $table_vote
    balanced : bool, default=False
        Whether to predict the class whose probability is highest for its share of the rows. The
        probabilities stay as they are.
    positive : class, default=None
        The class to look for, which `threshold`, ROC AUC and average precision are about.
    threshold : float, default=None
        Predicts `positive` from this probability on, and otherwise the best of the other classes.
    $table_columns
    $table_scoring
    $table_running

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    $table_learned
    $table_attributes

    Examples
    --------
    >>> X = [[1.0, "red"], [1.5, "red"], [None, "blue"], [9.0, "blue"]]
    >>> TableClassifier(1).fit(X, ["a", "a", "b", "b"]).predict([[8.0, "blue"]])
    array(['b'], dtype='<U1')
    """

    _task = "classify"

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        radius: float | None = None,
        metric: str | None = None,
        p: float | None = None,
        scale: str | None = None,
        weights: str | None = None,
        outside: str | None = None,
        ties: str | None = None,
        balanced: bool = False,
        positive: object = None,
        threshold: float | None = None,
        reject: float | None = None,
        id: ColumnName = None,
        group: ColumnName = None,
        time: ColumnName = None,
        plain_folds: bool = False,
        drop: ColumnNames = None,
        categorical: ColumnNames = None,
        text: ColumnNames = None,
        spellings: str | None = None,
        missing: object = None,
        keep_sentinels: bool = False,
        date_format: str | None = None,
        decimal: str | None = None,
        algorithm: str | None = None,
        recall: float | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        memory: float | str | None = None,
    ) -> None:
        _keep_parameters(self, locals())

    @property
    @reads
    def classes_(self) -> Array:
        """The labels, sorted."""
        model = self._model
        return np.asarray(model.classes[model.order])

    def partial_fit(self, X: Data, y: Data, classes: Data = None) -> Self:
        """Add rows. The parameters and the scaling stay as the first call chose them.

        Parameters
        ----------
        X, y : as in `fit`
            They may bring new classes and categories, but no id that is taken.
        classes : None
            Ignored: the classes are those of the model's rows.

        Returns
        -------
        self : object
            The estimator.
        """
        return self._add(X, y) if self.__sklearn_is_fitted__() else self.fit(X, y)

    @reads
    def predict(self, X: Data, *, same: ColumnNames = None, before: ColumnName = None) -> Array:
        """Give the class that each query's neighbours vote for.

        Parameters
        ----------
        X : table or array of shape (n_queries, n_columns)
            The queries. A table's columns match by name, in any order, and others are ignored.
        same, before : default=None
            Which rows may be neighbours, as in `kneighbors`.

        Returns
        -------
        y : ndarray of shape (n_queries,)
            In y's own type. With None, and a warning, where `outside` or `reject` says so.
        """
        answer = self._predict(X, same=same, before=before)
        return self._model.labels_of(np.frombuffer(answer["classes"], np.int32))

    def _by_class(self, cells: bytearray, dtype: type) -> Array:
        order = self._model.order
        return np.frombuffer(cells, dtype).reshape(-1, len(order)).take(order, axis=1)

    @reads
    def predict_proba(
        self, X: Data, *, same: ColumnNames = None, before: ColumnName = None
    ) -> Array:
        """Give each class's probability: its share of the vote, smoothed if k was tuned.

        Parameters
        ----------
        X : table or array of shape (n_queries, n_columns)
            The queries.
        same, before : default=None
            Which rows may be neighbours, as in `kneighbors`.

        Returns
        -------
        p : ndarray of shape (n_queries, n_classes)
            The columns follow `classes_`.
        """
        answer = self._predict(X, with_probabilities=True, same=same, before=before)
        return self._by_class(answer["probabilities"], float)

    @reads
    def predict_set(self, X: Data, level: float = 0.9) -> Array:
        """Give for each query a set of classes that holds the true one at the rate `level`.

        Parameters
        ----------
        X : table or array of shape (n_queries, n_columns)
            The queries.
        level : float, default=0.9
            Between 0 and 1. The first call at a level calibrates by leaving each row out.

        Returns
        -------
        sets : bool ndarray of shape (n_queries, n_classes)
            The columns follow `classes_`, so ``classes_[sets[i]]`` names a set.
        """
        return self._by_class(self._predict(X, level=check_share(level, "level"))["sets"], bool)

    def score(self, X: Data, y: Data, sample_weight: ArrayLike | None = None) -> float:
        """Give the accuracy on the rows that have a label. X and y are as in `fit`."""
        truth, predicted, weights = self._scored(X, y, sample_weight)
        return float(np.average(truth == predicted, weights=weights))


@shared_docs
class TableRegressor(RegressorMixin, SupervisedTableBase):  # type: ignore[misc]
    """Predicts an amount for the rows of a table as it is, with the model of the `kith` command.

    It finds the ids, encodes text, fills gaps, scales the columns, and tunes whichever of k, the
    metric, the scale and the weights are None. `choices_` tells what it chose.

    Parameters
    ----------
    $table_space
    $table_vote
    $table_columns
    $table_scoring
    $table_running

    Attributes
    ----------
    $table_learned
    $table_attributes

    Examples
    --------
    >>> X = [[50, "flat"], [60, "flat"], [120, "house"], [140, "house"]]
    >>> TableRegressor(2).fit(X, [100, 120, 300, 340]).predict([[125, "house"]])
    array([320.])
    """

    _task = "regress"

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        radius: float | None = None,
        metric: str | None = None,
        p: float | None = None,
        scale: str | None = None,
        weights: str | None = None,
        outside: str | None = None,
        ties: str | None = None,
        reject: float | None = None,
        id: ColumnName = None,
        group: ColumnName = None,
        time: ColumnName = None,
        plain_folds: bool = False,
        drop: ColumnNames = None,
        categorical: ColumnNames = None,
        text: ColumnNames = None,
        spellings: str | None = None,
        missing: object = None,
        keep_sentinels: bool = False,
        date_format: str | None = None,
        decimal: str | None = None,
        algorithm: str | None = None,
        recall: float | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        memory: float | str | None = None,
    ) -> None:
        _keep_parameters(self, locals())

    def partial_fit(self, X: Data, y: Data) -> Self:
        """Add rows. The parameters and the scaling stay as the first call chose them.

        Parameters
        ----------
        X, y : as in `fit`
            They may bring new categories, but no id that is taken.

        Returns
        -------
        self : object
            The estimator.
        """
        return self._add(X, y) if self.__sklearn_is_fitted__() else self.fit(X, y)

    def predict(self, X: Data, *, same: ColumnNames = None, before: ColumnName = None) -> Array:
        """Give the weighted mean of the targets of each query's neighbours.

        Parameters
        ----------
        X : table or array of shape (n_queries, n_columns)
            The queries. A table's columns match by name, in any order, and others are ignored.
        same, before : default=None
            Which rows may be neighbours, as in `kneighbors`.

        Returns
        -------
        y : ndarray of shape (n_queries,)
            NaN, with a warning, where `outside` or `reject` says so.
        """
        return np.frombuffer(self._predict(X, same=same, before=before)["values"])

    def predict_interval(self, X: Data, level: float = 0.9) -> Array:
        """Give for each query an interval that holds the true value at the rate `level`.

        Parameters
        ----------
        X : table or array of shape (n_queries, n_columns)
            The queries.
        level : float, default=0.9
            Between 0 and 1. The first call at a level calibrates by leaving each row out.

        Returns
        -------
        intervals : ndarray of shape (n_queries, 2)
            The lower and upper ends.
        """
        answer = self._predict(X, level=check_share(level, "level"))
        return np.column_stack([np.frombuffer(answer[end]) for end in ("lower", "upper")])

    def score(self, X: Data, y: Data, sample_weight: ArrayLike | None = None) -> float:
        """Give R² on the rows that have a target. X and y are as in `fit`.

        Queries with no row inside the radius are left out with a warning, as in `evaluate`. If all
        are, the score is NaN.
        """
        truth, predicted, weights = self._scored(X, y, sample_weight)
        is_scored = ~np.isnan(predicted)
        if not is_scored.any():
            return np.nan
        weights = None if weights is None else weights[is_scored]
        return float(r2_score(truth[is_scored], predicted[is_scored], sample_weight=weights))


@shared_docs
class TableNeighbors(TableBase):
    """Searches the rows of a table that has no labels, as ``kith fit --label none`` does.

    Nothing is tuned. None means 5 neighbours, by Euclidean distance in the columns' own units,
    or standardised if some are dates or categories.

    Parameters
    ----------
    $table_space
    $table_columns
    $table_running

    Attributes
    ----------
    $table_attributes

    Examples
    --------
    >>> TableNeighbors(1).fit([[0, "a"], [3, "b"], [4, "a"]]).kneighbors([[5, "a"]])
    (array([[0.58834841]]), array([[2]]))
    """

    _task = "auto"

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        radius: float | None = None,
        metric: str | None = None,
        p: float | None = None,
        scale: str | None = None,
        id: ColumnName = None,
        group: ColumnName = None,
        drop: ColumnNames = None,
        categorical: ColumnNames = None,
        text: ColumnNames = None,
        spellings: str | None = None,
        missing: object = None,
        keep_sentinels: bool = False,
        date_format: str | None = None,
        decimal: str | None = None,
        algorithm: str | None = None,
        recall: float | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        memory: float | str | None = None,
    ) -> None:
        _keep_parameters(self, locals())

    def fit(self, X: Data, y: Data = None) -> Self:
        """Give the columns of X their roles, and index its rows. y is ignored."""
        return self._fit(X, None)

    def partial_fit(self, X: Data, y: Data = None) -> Self:
        """Add the rows of X. The scaling stays as the first call chose it. y is ignored."""
        return self._add(X, None) if self.__sklearn_is_fitted__() else self.fit(X)


def _column_parameters(model: TableModel) -> dict[str, Any]:
    """Give the parameters under which a new fit would give named columns the same roles."""
    table = model.native.describe_table()
    named: dict[str, list[str]] = {role: [] for role in ROLES}
    for name, role, is_text in zip(table["names"], model.roles, table["is_text"], strict=False):
        if not (is_text and ROLES[role] == "category"):
            named[ROLES[role]].append(name)
    return {
        "id": next(iter(named["id"]), None),
        "group": next(iter(named["group"]), None),
        "drop": named[ROLES[0]] or None,
        "categorical": named["category"] or None,
        "text": named["text"] or None,
        "missing": table["missing"] or None,
    }


def load(
    path: str | os.PathLike[str], *, n_jobs: int | None = None, memory: float | str | None = None
) -> TableClassifier | TableRegressor | TableNeighbors:
    """Open a model file that `save` or the `kith` command wrote. It may be gzipped.

    Parameters
    ----------
    path : str or path
        The file.
    n_jobs, memory : default=None
        As in the estimators.

    Returns
    -------
    model : TableClassifier, TableRegressor or TableNeighbors
        Fitted, and of the kind that suits the file's labels. A file keeps no Python types, so its
        classes and ids are numbers, flags or strings.
    """
    running = TableNeighbors(n_jobs=n_jobs, memory=memory)
    running._validate_params()
    model = TableModel.load(path, running._resources())
    kinds = TableClassifier, TableRegressor, TableNeighbors
    kind = next(each for each in kinds if each._task == model.task)
    parameters = from_library(model.info["asked"], model.task) | _column_parameters(model)
    if model.task != "auto":
        names, place = model.native.describe_table()["names"], model.info["time_column"]
        parameters["time"] = None if place < 0 else names[place] if names else place
        parameters["plain_folds"] = model.info["plain_folds"]
    if model.info["holds_points"]:  # whose space says nothing of how to fit the original columns
        parameters.pop("scale", None)
        parameters["metric"] = "cosine" if parameters.get("metric") == "cosine" else None
    return kind(**parameters, n_jobs=n_jobs, memory=memory)._adopt(model)
