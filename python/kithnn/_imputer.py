"""Filling the gaps in an array from neighbours."""

from typing import Any, Self

import numpy as np
from sklearn import impute
from sklearn.utils._mask import _get_mask
from sklearn.utils._missing import is_scalar_nan
from sklearn.utils.validation import (
    FLOAT_DTYPES,
    _check_feature_names_in,
    check_is_fitted,
    validate_data,
)

from . import _kith
from ._arrays import Array, Data, native_rows
from ._common.changes import all_or_nothing
from ._drop_in.gaps import NAN_EUCLIDEAN, GapSearcher
from ._searcher import BLOCK_ENTRIES, IndexOptions
from ._threads import count_threads


def _with_nan(rows: Array, is_gap: Array) -> Array:
    """Give rows that the library can read, without a copy if their gaps are NaN already."""
    if not np.isnan(rows[is_gap]).all():
        rows = np.where(is_gap, np.nan, rows)
    return np.asarray(native_rows(rows))


class KNNImputer(impute.KNNImputer):  # type: ignore[misc]
    """Fills each gap with the mean of that column in the nearest rows that have it.

    Rows are compared by Euclidean distance in the columns that both have. Of rows that are equally
    far, the first count. A callable `metric` or `weights` is left to scikit-learn's code.

    Parameters
    ----------
    missing_values : number or None, default=np.nan
        What stands for a gap.
    n_neighbors : int, default=5
        How many rows give their values.
    weights : {'uniform', 'distance'} or callable, default='uniform'
        How much each counts.
    metric : 'nan_euclidean' or callable, default='nan_euclidean'
        How rows are compared.
    copy : bool, default=True
        If False, X may be filled in place.
    add_indicator : bool, default=False
        Whether to append a column of flags for each column that had gaps in the fit.
    keep_empty_features : bool, default=False
        Whether a column that had no value in the fit becomes zeros, in place of being dropped.

    Attributes
    ----------
    indicator_ : MissingIndicator or None
        What makes the flags.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had strings for them.

    Examples
    --------
    >>> KNNImputer(n_neighbors=2).fit_transform([[1, 10], [2, 20], [9, 90], [1, np.nan]])[-1]
    array([ 1., 15.])
    """

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_searcher", None)  # which would hold the rows a second time
        return state

    def _index(self) -> GapSearcher:
        if (searcher := self.__dict__.get("_searcher")) is None:
            rows = _with_nan(self._fit_X, self._mask_fit_X)
            searcher = GapSearcher(rows, IndexOptions(NAN_EUCLIDEAN, "auto", None), copy=False)
            self._searcher = searcher
        return searcher

    @all_or_nothing
    def fit(self, X: Data, y: Data = None) -> Self:
        """Index the rows of X, which will give their values.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, which may have gaps.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The imputer.
        """
        self.__dict__.pop("_searcher", None)
        super().fit(X)
        if not self.copy:  # transform may fill that very array
            self._fit_X: Array = self._fit_X.copy()
        self._index()
        return self

    def _fill(self, X: Array, is_gap: Array) -> None:
        searcher = self._index()
        gapped = np.flatnonzero(is_gap[:, self._valid_mask].any(axis=1))
        vote = int(min(self.n_neighbors, len(self._fit_X))), self.weights or "uniform"
        donors, n_threads = searcher.rows_to_read(), count_threads(None)
        size = max(4 * BLOCK_ENTRIES // X.shape[1], 1)
        for start in range(0, len(gapped), size):
            rows = gapped[start : start + size]
            queries = _with_nan(X[rows], is_gap[rows])
            values = np.array(queries, np.float64, order="C")
            _kith.impute(searcher._index, donors, *vote, queries, n_threads, values)
            X[rows] = values

    def transform(self, X: Data) -> Array:
        """Fill the gaps in X from the fitted rows.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features)
            The rows to fill.

        Returns
        -------
        X : ndarray of shape (n_queries, n_features_out)
            A row that shares no column with any that has the value gets the column's mean.
        """
        check_is_fitted(self)
        if callable(self.metric) or callable(self.weights):
            return super().transform(X)  # type: ignore[no-any-return]
        self._validate_params()
        X = validate_data(
            self,
            X,
            dtype=FLOAT_DTYPES,
            force_writeable=True,
            ensure_all_finite="allow-nan" if is_scalar_nan(self.missing_values) else True,
            copy=self.copy,
            reset=False,
        )
        is_gap = _get_mask(X, self.missing_values)
        flags = self._transform_indicator(is_gap)
        self._fill(X, is_gap)
        if self.keep_empty_features:
            X[:, ~self._valid_mask] = 0
        elif not self._valid_mask.all():
            X = X[:, self._valid_mask]
        return self._concatenate_indicator(X, flags)  # type: ignore[no-any-return]

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """Give the names of the columns that `transform` gives, empty ones that are kept included.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The names of X's columns, if the fit had none.

        Returns
        -------
        names : ndarray of str
            Those of the flags come last.
        """
        check_is_fitted(self)
        given = _check_feature_names_in(self, input_features)
        names = given[self._valid_mask | self.keep_empty_features]
        return self._concatenate_indicator_feature_names_out(names, given)  # type: ignore[no-any-return]
