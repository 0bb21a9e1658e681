"""What the table estimators share: fitting, searching, explaining, changing and saving."""

import copy
import math
import os
from contextlib import AbstractContextManager
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from .. import _kith
from .._arrays import Array, Data
from .._common.changes import all_or_nothing
from .._common.files import write_atomically
from .._common.memory import parse_memory
from .._common.remedies import diagnosed
from .._threads import Guard, count_threads, reads, writes
from . import convert
from .columns import object_array
from .inputs import TRAINING, Rows, TextOptions, spell_missing
from .model import ROLES, Input, Resources, TableModel, find_rows
from .parameters import CONSTRAINTS, to_library
from .results import Audit, Choices, Costs, Explanations, Neighbors, Records

ColumnName: TypeAlias = Any  # a frame's label, or a place from 0
ColumnNames: TypeAlias = Any  # one of those, or a list

# Warnings about a low score, which a search over parameters would repeat for each poor candidate.
_LOW_SCORE_CODES = ("NO_BETTER", "BALANCED_NO_BETTER", "NEVER_PREDICTED")


def check_count(value: int | None, name: str, least: int = 1) -> int:
    """Give 0 for None, as the library takes it."""
    return 0 if value is None else int(check_scalar(value, name, Integral, min_val=least))


def check_share(value: float | None, name: str) -> float:
    if value is not None and not (isinstance(value, Real) and 0 < value < 1):
        raise ValueError(f"{name} must be between 0 and 1, but it is {value!r}.")
    return float(value or 0)


def _count_or_share(value: float | None, name: str) -> tuple[int, float]:
    if value is None or isinstance(value, Integral):
        return check_count(value, name), 0.0
    return 0, check_scalar(value, name, Real, min_val=0, max_val=1, include_boundaries="right")


def _check_name(value: str | None, name: str, known: list[str]) -> None:
    if value is not None and value not in known:
        raise ValueError(f"{name} must be one of {known}, but it is {value!r}.")


class TableBase(BaseEstimator):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = CONSTRAINTS
    _task: ClassVar[str]
    _stored: TableModel
    costs_: Costs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_stored" in self.__dict__

    def __copy__(self) -> Self:
        # Two estimators that shared a model would see each other's changes.
        return copy.deepcopy(self)

    @property
    def _fitted(self) -> TableModel:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._stored

    @property
    def _model(self) -> TableModel:
        """The model with all its rows, which calls of `partial_fit` leave to be put together."""
        if (model := self._fitted).added:
            model = self._stored = model.committed(self._n_threads)
        return model

    @property
    def _guard(self) -> Guard:
        return self._fitted._guard

    @property
    def _n_threads(self) -> int:
        return count_threads(self.n_jobs)

    def _resources(self) -> Resources:
        return Resources(self._n_threads, 0 if self.memory is None else parse_memory(self.memory))

    def _text_options(self) -> TextOptions:
        missing = spell_missing(self.missing)
        return TextOptions(self.decimal, self.date_format, missing, self._n_threads)

    def _require_target(self, y: Data) -> Data:
        if y is None and self._task != "auto":
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None. Give "
                "the targets, or the name of their column in X."
            )
        return None if self._task == "auto" else y

    def _create(self, rows: Rows, y: Data) -> tuple[TableModel, dict[str, Any]]:
        """Give an unfitted model, and the parameters to fit it with."""
        self._validate_params()
        settings = self.get_params(deep=False)
        parameters, text = to_library(settings), self._text_options()
        y = self._require_target(y)
        n_threads = self._resources().n_threads  # which refuses a bad `memory` early
        model = TableModel.create(rows, y, self._task, settings, text, parameters, n_threads)
        return model, parameters

    def _reading(
        self, X: Data, y: Data = None, *, is_kept: bool = False
    ) -> AbstractContextManager[tuple[Input, list[Any]]]:
        model = self._fitted if is_kept else self._model
        return model.reading(X, y, self._text_options(), type(self).__name__, is_kept=is_kept)

    @all_or_nothing
    def _adopt(self, model: TableModel, has_names: bool = True) -> Self:
        self.__dict__.pop("costs_", None)
        self.__dict__.pop("feature_names_in_", None)
        self._stored = model
        self.n_features_in_ = model.n_columns_given
        if has_names and (names := model.feature_names):
            self.feature_names_in_ = object_array(names)
        return self

    @writes
    def _replace(self, model: TableModel, has_names: bool) -> Self:
        # Threads that wait at the old model's guard go on to use the new model.
        model._guard = self._guard.handed_to(model._guard)
        return self._adopt(model, has_names)

    def _commit(self, changed: TableModel) -> Self:
        self._guard.check_file()
        changed._guard = self._guard.handed_to(changed._guard)
        self._stored = changed
        return self

    def _fit(self, X: Data, y: Data) -> Self:
        rows = Rows(X, TRAINING)
        model, parameters = self._create(rows, y)
        has_names = all(isinstance(label, str) for label in rows.labels or ())
        model.fit(parameters, self._resources(), keeps_fit=False)
        return (self._replace if self.__sklearn_is_fitted__() else self._adopt)(model, has_names)

    @writes
    def _add(self, X: Data, y: Data) -> Self:
        self._guard.check_file()
        model, n_threads = self._fitted, self._n_threads
        with self._reading(X, self._require_target(y), is_kept=True) as (given, diagnostics):
            addition = model.read_addition(given, n_threads, diagnostics)
        model.take_addition(*addition, n_threads)
        # Once it has its own copy of mapped rows, their file may change.
        return self._commit(self._model) if self._guard.mapped_file else self

    @property
    @reads
    def n_samples_fit_(self) -> int:
        """The number of rows that the model holds."""
        return int(self._fitted.native.describe()["n_rows"])

    @property
    @reads
    def ids_(self) -> Data:
        """The id of each row that the model holds."""
        return self._model.ids.copy()

    @property
    @reads
    def choices_(self) -> Choices:
        """The parameters as they were applied, each column's role, and the reasons."""
        return convert.choices(self._model)

    @reads
    def kneighbors(
        self,
        X: Data = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
        *,
        radius: float | None = None,
        same: ColumnNames = None,
        before: ColumnName = None,
        show: ColumnNames = None,
    ) -> Neighbors | Data:
        """Find each query's nearest rows, in the space that the model votes in.

        Parameters
        ----------
        X : table or array of shape (n_queries, n_columns), default=None
            The queries. None searches for each of the model's rows among the others.
        n_neighbors : int, default=None
            How many to find, if not as the model's own k or radius says.
        return_distance : bool, default=True
            If False, only the ids are returned.
        radius : float, default=None
            No neighbour is farther than this.
        same : column or list of columns, default=None
            Only rows that equal the query in these columns are neighbours.
        before : column, default=None
            Only rows that are earlier, or lower, than the query in this column are neighbours.
        show : column or list of columns, default=None
            `to_frame()` also gives the neighbours' values in these.

        Returns
        -------
        neighbors : Neighbors
            The pair (distances, ids), which also has `to_frame()`. A query with too few neighbours
            is padded with inf and None.
        """
        model, k = self._model, check_count(n_neighbors, "n_neighbors")
        limit = math.nan if radius is None else check_scalar(radius, "radius", Real)
        request = k, limit, model.column_filter(same, before), self._n_threads
        if X is None:
            with diagnosed() as diagnostics:
                ids, lists = model.ids, model.native.search(None, *request, diagnostics)
        else:
            with self._reading(X) as (given, diagnostics):
                ids, lists = given.ids, model.native.search(given.table, *request, diagnostics)
        neighbors = convert.neighbors(model, ids, lists, k or model.info["applied"]["k"], show)
        return neighbors if return_distance else neighbors.ids

    @reads
    def explain(
        self, X: Data, ids: object = None, *, same: ColumnNames = None, before: ColumnName = None
    ) -> Explanations:
        """Show the rows behind each prediction, and what each of the query's values adds to it.

        Parameters
        ----------
        X : table or array of shape (n_queries, n_columns)
            The queries. Each gets a web page, so give only those that you will look at.
        ids : id or list of ids, default=None
            Explains only these rows of X, in this order. They go by X's column of ids, or else its
            index, or else their places.
        same, before : default=None
            Which rows may be neighbours, as in `kneighbors`.

        Returns
        -------
        explanations : list of TableExplanation
            Print one, show it in a notebook, or call `to_frame()` on it or on the list.
        """
        model, explanations = self._model, Explanations()
        rest = model.column_filter(same, before), self._n_threads
        with self._reading(X) as (given, diagnostics):
            known = given.ids
            for row in range(len(known)) if ids is None else find_rows(known, ids, "explain"):
                answer = model.native.explain(given.table, row, *rest, diagnostics)
                explanations.append(convert.explanation(model, known[row], *answer))
        return explanations

    @reads
    def audit(self, n_neighbors: int | None = None, *, top: int | None = 10) -> Audit:
        """List the model's rows whose targets look wrong, the outliers and the duplicates.

        Parameters
        ----------
        n_neighbors : int, default=None
            None is 15, whatever the model's own k or radius.
        top : int or None, default=10
            The most that each list shows. None shows all.

        Returns
        -------
        audit : Audit
        """
        limits = check_count(n_neighbors, "n_neighbors"), check_count(top, "top")
        with diagnosed():
            answer = self._model.native.audit(*limits, self._n_threads)
        return convert.audit(self._model, *answer)

    @reads
    def shrink(
        self,
        dims: float | None = None,
        rows: float | None = None,
        *,
        projection: str | None = None,
        method: str | None = None,
        max_loss: float | None = None,
        holdout: float | None = None,
        X_test: Data = None,
        y_test: Data = None,
    ) -> Self:
        """Make a smaller model that takes the same columns, and measure what that costs.

        Unless `n_neighbors` was given, it is tuned again for the smaller model.

        Parameters
        ----------
        dims : int or float, default=None
            The dimensions to keep or, as a float, the share of the variance.
        rows : int or float, default=None
            Replaces the rows by so many centres or, as a float, by that share of them.
        projection : {'pca', 'random'}, default=None
            How the dimensions are found. None is 'pca'.
        method : {'centres', 'edit', 'condense'}, default=None
            How the rows are reduced. Only 'centres' takes `rows`.
        max_loss : float, default=None
            Tries a range of sizes, and picks the smallest that loses at most so many hundredths
            of the accuracy or R².
        holdout : float, default=None
            The share of the rows to measure on. None is a fifth, up to about 5,000.
        X_test, y_test : default=None
            Rows to measure on instead, as `fit` takes them.

        Returns
        -------
        small : estimator
            A new fitted estimator, whose `costs_` compare it with this one.
        """
        _check_name(projection, "projection", ["pca", "random"])
        _check_name(method, "method", _kith.names["pruning"][1:])
        if (dims, rows, max_loss) == (None, None, None) and method in (None, "centres"):
            raise ValueError("Give a size, as dims, rows or method, or let max_loss pick one.")
        if max_loss is not None and (dims, rows) != (None, None):
            raise ValueError("max_loss picks the size, so it goes with neither dims nor rows.")
        if rows is not None and method not in (None, "centres"):
            raise ValueError(f"rows counts centres, so it does not go with method={method!r}.")
        if X_test is not None and holdout is not None:
            raise ValueError("Give either holdout or X_test, not both.")
        loss = math.nan if max_loss is None else check_scalar(max_loss, "max_loss", Real, min_val=0)
        pruning = method if rows is None else "centres"
        size = (*_count_or_share(dims, "dims"), projection, pruning, *_count_or_share(rows, "rows"))
        model, rest = self._model, (check_share(holdout, "holdout"), self._n_threads)
        asked = model.info["asked"]
        request = (*size, loss), {name: asked[name] for name in ("k", "radius") if name in asked}
        if X_test is None:
            with diagnosed() as diagnostics:
                fields, page = model.native.shrink(*request, None, None, *rest, diagnostics)
        else:
            with self._reading(X_test, self._require_target(y_test)) as (given, diagnostics):
                test = given.table, given.labels
                fields, page = model.native.shrink(*request, *test, *rest, diagnostics)
        costs = convert.costs(model, fields, page)
        if fields["model"] is None:
            raise ValueError(f"Every size loses more than max_loss={max_loss}:\n{costs!r}")
        small: Self = clone(self)
        small._adopt(model.derive(fields["model"]), hasattr(self, "feature_names_in_"))
        small.costs_ = costs
        return small

    @writes
    def remove(self, ids: ArrayLike | object) -> Self:
        """Remove rows. The others keep their ids, and the parameters and the scaling stay.

        Parameters
        ----------
        ids : id or list of ids
            As in `ids_` and in all results. If one is unknown or listed twice, nothing changes.

        Returns
        -------
        self : object
            The estimator.
        """
        self._guard.check_file()
        listed = ids.to_pylist() if hasattr(ids, "to_pylist") else ids
        return self._commit(self._model.without_rows(listed, self._n_threads))

    @reads
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `kithnn.load` and the `kith` command read.

        Parameters
        ----------
        path : str or path
            The file appears whole or not at all. It replaces only a model, or a file named *.kith.
        """
        write_atomically(path, self._model.native)


class SupervisedTableBase(TableBase):
    def fit(self, X: Data, y: Data) -> Self:
        """Give the columns their roles, tune what is left open, and index the rows.

        Parameters
        ----------
        X : table, array or sparse matrix of shape (n_samples, n_columns)
            A data frame of pandas, polars or pyarrow may hold text, categories, flags, dates and
            gaps. A pandas index that is unique and no mere count names the rows.
        y : array-like of shape (n_samples,), or the name of a column of X
            The targets. Rows without one are left out, with a warning.

        Returns
        -------
        self : object
            The estimator.
        """
        return self._fit(X, y)

    def _importances(self, max_curves: int) -> list[dict[str, Any]]:
        model = self._model
        columns = [] if model.info["holds_points"] else model.native.importances(max_curves)
        if not columns:
            raise AttributeError(
                "Only a learned space of the table's own columns has importances and curves. Fit "
                "with scale='learned'."
            )
        return columns

    @property
    @reads
    def feature_importances_(self) -> Array:
        """Each column's share of what moves the learned scores; 0 for one that is no feature."""
        roles = self._model.roles
        importances = np.zeros(len(roles))
        for column in self._importances(0):
            importances[column["column"]] = column["importance"]
        return np.asarray(importances[roles != ROLES.index("label")])

    @property
    @reads
    def curves_(self) -> Records:
        """Each column's learned curve, a row for each point, the most important column first."""
        return convert.curves(self._model, self._importances(len(self._model.roles)))

    @reads
    def _predict(
        self,
        X: Data,
        with_probabilities: bool = False,
        level: float | None = None,
        same: ColumnNames = None,
        before: ColumnName = None,
    ) -> dict[str, Any]:
        model = self._model
        with self._reading(X) as (given, diagnostics):
            if level is not None and level not in model.calibrations:
                model.calibrations[level] = model.native.calibrate(level, self._n_threads)
            calibration = None if level is None else model.calibrations[level]
            answer = model.native.predict(
                given.table,
                with_probabilities,
                calibration,
                model.column_filter(same, before),
                self._n_threads,
                diagnostics,
            )
        model.warn_of_empty(answer, given.rows.n_rows, model.info["applied"])
        return answer

    @reads
    def _scored(self, X: Data, y: Data, sample_weight: ArrayLike | None) -> tuple[Data, ...]:
        """Give the true and predicted targets and the weights of the rows that have a target.

        The library numbers the classes, so that their spellings match as they do in `fit`.
        """
        model = self._model
        with self._reading(X, self._require_target(y)) as (given, diagnostics):
            fields, _ = model.native.evaluate(
                given.table, given.labels, {}, 0, 0.0, 0.0, 0, self._n_threads, diagnostics, True
            )
            diagnostics[:] = [each for each in diagnostics if each[2][0] not in _LOW_SCORE_CODES]
        model.warn_of_empty(fields, fields["n_test"], fields["parameters"])
        truth, predicted = (
            np.frombuffer(fields[n], model.target_type) for n in ("true", "predicted")
        )
        if sample_weight is None:
            return truth, predicted, None
        assert given.labels is not None
        is_scored = ~np.frombuffer(_kith.find_gaps(model.native, given.labels), bool)
        check_consistent_length(is_scored, sample_weight)
        return truth, predicted, np.asarray(sample_weight)[is_scored]
