"""What the classifiers share: labels that come and go, and the vote on them."""

from abc import abstractmethod
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import DataConversionWarning
from sklearn.utils._param_validation import StrOptions

from .. import _kith
from .._arrays import Array, Data
from .._common.changes import all_or_nothing
from .._common.warnings import warn
from .._labels import LabelChange, LabelHistory, Labels, OutputWeight, encode
from .._threads import reads, writes
from .base import unless_precomputed
from .inspection import InspectionBase, Output
from .voting import TIE_RULES

ClassWeight: TypeAlias = OutputWeight | list[dict[Any, float]]
Label: TypeAlias = Any
Shares: TypeAlias = Any  # an array, or a list of them if y had several columns

_NO_CLASS = -1


def _split_outputs(y: Array) -> list[Array]:
    if y.ndim == 1:
        return [y]
    if y.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected. Pass y.ravel()."
        warn(message, DataConversionWarning)
    return list(y.T)


def check_class_weight(class_weight: ClassWeight, n_outputs: int) -> list[OutputWeight]:
    """Give one setting for each output."""
    if class_weight is None or isinstance(class_weight, str):
        return [class_weight] * n_outputs
    tables = class_weight if isinstance(class_weight, list) else [class_weight]
    if len(tables) != n_outputs or not all(isinstance(table, dict) for table in tables):
        raise ValueError(f"class_weight needs one dict for each output, and y has {n_outputs}.")
    for table in tables:
        for label, weight in table.items():
            if not (isinstance(weight, Real) and 0 <= float(weight) < np.inf):
                raise ValueError(
                    f"class_weight is {weight!r} for {label!r}: it must be finite and at least 0."
                )
    return [dict(table) for table in tables]


def refuse_misspelt_classes(table: OutputWeight, classes: Array) -> None:
    # An unknown key alone is no mistake: a fold may lack a class.
    if isinstance(table, dict):
        unweighted, unknown = set(classes.tolist()) - set(table), set(table) - set(classes.tolist())
        if unweighted and unknown:
            raise ValueError(
                f"class_weight names {unknown}, which y lacks, and omits {unweighted}."
            )


class ClassifierBase(InspectionBase):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **InspectionBase._parameter_constraints,
        "ties": [StrOptions(set(TIE_RULES))],
        "class_weight": [StrOptions({"balanced"}), dict, list, None],
        "outlier_label": [Integral, str, "array-like", None],
    }
    ties: str
    class_weight: ClassWeight
    _history: LabelHistory

    @abstractmethod
    def _outlier_label(self, output: int, outliers: Array) -> Label:
        """Give the label for the queries on which no neighbour had any weight, or raise."""

    @cached_property
    def _labels(self) -> list[Labels]:
        return self._history.replay()

    @cached_property
    def classes_(self) -> Shares:
        """The labels, sorted; or a list of them for each output."""
        classes = [labels.classes for labels in self._labels]
        return classes if self.outputs_2d_ else classes[0]

    def _current_history(self) -> LabelHistory:
        return LabelHistory(self._labels) if "_labels" in self.__dict__ else self._history

    def _record(self, change: LabelChange) -> None:
        self._history = self._current_history().then(change)
        self.__dict__.pop("_labels", None)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if history := state.pop("_history", None):
            state["_labels"] = state.get("_labels") or history.replay()
        return state

    def _start_targets(self, y: Array, is_complete: bool) -> None:
        self.__dict__.pop("_history", None)
        self._labels = [Labels(column) for column in _split_outputs(y)]
        self._class_weights = check_class_weight(self.class_weight, len(self._labels))
        self.outputs_2d_ = len(self._labels) > 1
        if is_complete:
            for labels, table in zip(self._labels, self._class_weights, strict=True):
                refuse_misspelt_classes(table, labels.classes)

    def _check_more_targets(self, y: Array) -> Array:
        columns, known = _split_outputs(y), self._current_history().start
        if len(columns) != len(known):
            raise ValueError(f"y has {len(columns)} outputs, but the fit had {len(known)}.")
        for labels, column in zip(known, columns, strict=True):
            labels.check_kind(encode(column)[0])
        return y.reshape(len(y), -1)

    def _add_targets(self, y: Array) -> None:
        self._record(LabelChange(added=list(np.array(y.T))))

    def _remove_rows(self, places: Array) -> None:
        super()._remove_rows(places)
        self._record(LabelChange(removed=[places]))

    def _keep_targets(self, places: Array) -> None:
        super()._keep_targets(places)
        self._labels = [labels.keeping(places) for labels in self._labels]
        self.__dict__.pop("_history", None)

    def _rows_changed(self) -> None:
        super()._rows_changed()
        self.__dict__.pop("classes_", None)
        if "_labels" in self.__dict__:
            self.classes_ = self.classes_  # for tools that look for a fit's results in __dict__
        # Filled on first use, so that adding a row need not visit all the others.
        self._weights_by_output: dict[int, Array | None] = {}

    def _output_weights(self, output: int) -> Array | None:
        if self._class_weights[output] is None:
            return self._row_weights
        if output not in self._weights_by_output:
            self._weights_by_output[output] = self._labels[output].row_weights(
                self._class_weights[output], self._row_weights, self._searcher.is_removed
            )
        return self._weights_by_output[output]

    def _outputs(self) -> list[Output]:
        return [
            Output(labels.codes.values, len(labels.classes), self._output_weights(i))
            for i, labels in enumerate(self._labels)
        ]

    def _classes(self) -> Array:
        return np.asarray(self._labels[0].classes)

    @unless_precomputed
    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, vote_weight: ArrayLike | None = None
    ) -> Self:
        """Add rows, numbered from `n_samples_fit_`, without rebuilding the index.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The new rows.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Their labels, which may be new.
        classes : array-like, or a list with one for each output, default=None
            Labels to keep in `classes_` even while no row has them.
        vote_weight : array-like of shape (n_samples,), default=None
            Multiplies each row's vote. A weight of 0 removes the row.

        Returns
        -------
        self : object
            The estimator.
        """
        (self._extend if self.__sklearn_is_fitted__() else self._start)(X, y, classes, vote_weight)
        return self

    @all_or_nothing
    def _start(self, X: Data, y: Data, classes: Data, vote_weight: ArrayLike | None) -> None:
        self._fit(X, y, vote_weight, is_complete=False)
        self._declare(classes)
        self._rows_changed()

    @writes
    def _extend(self, X: Data, y: Data, classes: Data, vote_weight: ArrayLike | None) -> None:
        draft, rows = self._extended(X, y, vote_weight)
        draft._declare(classes)
        self._commit(draft, rows)

    def _declare(self, classes: Data) -> None:
        if classes is None:
            return
        declared = [np.unique(each) for each in (classes if self.outputs_2d_ else [classes])]
        known = self._current_history().start
        if len(declared) != len(known) or not all(map(len, declared)):
            raise ValueError(f"classes needs labels for each output, of {len(known)}.")
        for labels, each in zip(known, declared, strict=True):
            labels.check_kind(each)
        self._record(LabelChange(declared=declared))

    def _vote(self, X: Data, wants_shares: bool) -> tuple[list[Array], list[Array]]:
        """Give for each output the winning classes and, if wanted, each class's share."""
        queries = self._check_queries(X)
        winners = [np.empty(queries.n, np.int32) for _ in self._labels]
        shares = [np.empty((queries.n, len(each.classes))) for each in self._labels if wants_shares]
        for block, vote in self._votes_by_block(queries):
            for i, labels in enumerate(self._labels):
                _kith.classify(
                    vote,
                    self._output_weights(i),
                    labels.codes.values,
                    len(labels.classes),
                    self.ties,
                    winners[i][block],
                    shares[i][block] if wants_shares else None,
                )
        return winners, shares

    @reads
    def predict(self, X: Data) -> Array:
        """Give the class that each query's neighbours vote for.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), or None
            The queries. None predicts each remaining row from the others.

        Returns
        -------
        y : ndarray of shape (n_queries,) or (n_queries, n_outputs)
            The labels.
        """
        columns = []
        for i, winners in enumerate(self._vote(X, wants_shares=False)[0]):
            classes = np.asarray(self._labels[i].classes)  # joblib may have loaded a memmap
            if (outliers := (winners == _NO_CLASS).nonzero()[0]).size:
                label = self._outlier_label(i, outliers)
                if label not in classes:
                    self._warn_of_unknown(label)
                classes = np.append(classes, label)  # last, where _NO_CLASS points
            columns.append(classes.take(winners))
        return np.stack(columns, axis=1) if self.outputs_2d_ else columns[0]

    @reads
    def predict_proba(self, X: Data) -> Shares:
        """Give each class's share of the vote.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), or None
            The queries. None predicts each remaining row from the others.

        Returns
        -------
        p : ndarray of shape (n_queries, n_classes), or a list with one for each output
            The columns follow `classes_`.
        """
        all_winners, shares = self._vote(X, wants_shares=True)
        for i, winners in enumerate(all_winners):
            if (outliers := (winners == _NO_CLASS).nonzero()[0]).size:
                label = self._outlier_label(i, outliers)
                shares[i][outliers] = is_label = self._labels[i].classes == label
                if not is_label.any():
                    self._warn_of_unknown(label)
        return shares if self.outputs_2d_ else shares[0]

    @reads
    def predict_set(self, X: Data, level: float = 0.9) -> Shares:
        """Give for each query a set of classes that holds the true one at the rate `level`.

        The sets are conformal: the first call calibrates them by leaving each fitted row out. The
        rate holds on average over queries that are drawn like those rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features)
            The queries.
        level : float, default=0.9
            Between 0 and 1.

        Returns
        -------
        sets : bool ndarray of shape (n_queries, n_classes), or a list with one for each output
            The columns follow `classes_`, so ``classes_[sets[i]]`` names a set. Each holds the
            predicted class, and every class if no neighbour has any weight.
        """
        sets = self._predict_bounds(X, level)
        return sets if self.outputs_2d_ else sets[0]

    @staticmethod
    def _warn_of_unknown(label: Label) -> None:
        message = f"Outlier label {label} is not in training classes, so their probabilities are 0."
        warn(message)
