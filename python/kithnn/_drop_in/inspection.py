"""What classifiers and regressors can tell beside a prediction: why, how sure, what is off."""

from abc import abstractmethod
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .. import _kith
from .._arrays import Array, Data, Matrix, NativeRows, native_rows
from .._explanation import Explanation
from .._metrics import Space, foreign_metric_error
from .._searcher import NativeSearcher, Queries
from .._threads import count_threads, reads
from .voting import SupervisedBase, Vote

# kith_label_check.
_CHECK = np.dtype(
    [("score", "f8"), ("is_suspect", "?"), ("class", "i4"), ("share", "f8"), ("value", "f8")],
    align=True,
)


class Output(NamedTuple):
    """One column of y, with an item for each stored row."""

    targets: Array  # class numbers, or values if n_classes is 0
    n_classes: int
    row_weights: Array | None


class ModelView(NamedTuple):
    """See kith_model_view."""

    native_index: _kith.Index
    rows: NativeRows | None  # which only calibrating needs
    space: Space
    output: Output
    parameters: dict[str, Any]


def _as_records(**columns: Array) -> Array:
    fields = [(name, column.dtype) for name, column in columns.items()]
    records = np.empty(len(columns["row"]), fields)
    for name, column in columns.items():
        records[name] = column
    return records


def _side_by_side(query: Matrix, neighbours: Matrix) -> tuple[Array, Array]:
    """Give the columns to show, and in those the query above its neighbours."""
    columns = np.arange(query.shape[1])
    if not (sparse.issparse(query) or sparse.issparse(neighbours)):
        return columns, np.vstack([query, neighbours], dtype=np.float64)
    rows = sparse.vstack([sparse.csr_array(each, dtype=np.float64) for each in (query, neighbours)])
    if len(columns) > 2:  # haversine needs both of its columns, even where they are 0
        columns = np.unique(rows.nonzero()[1])
    return columns, rows.tocsr()[:, columns].toarray()


class InspectionBase(SupervisedBase):
    ties: str

    @abstractmethod
    def _outputs(self) -> list[Output]: ...

    def _classes(self) -> Array | None:
        """Give the first output's labels, or None for a regressor."""
        return None

    def _only_output(self, method: str) -> Output:
        first, *others = self._outputs()
        if others:
            raise ValueError(
                f"{method} needs a y of one column, but the fit had {1 + len(others)}. Fit a model "
                "to the column in question."
            )
        return first

    def _rows_changed(self) -> None:
        # By output, level and the vote's settings, which set_params can change at any time.
        self._calibrations: dict[tuple[Any, ...], bytearray] = {}

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_calibrations" in state:  # whose layout is one build's own
            state["_calibrations"] = {}
        return state

    def _views(self, queries: Queries) -> list[ModelView]:
        searcher, weights = self._searcher, self.weights
        if type(searcher) is not NativeSearcher:
            raise foreign_metric_error("For intervals and sets", self.effective_metric_)
        if callable(weights):
            raise ValueError(
                "Intervals and sets need weights of 'uniform', 'distance' or 'linear'."
            )
        self._check_vote()
        k, radius = self._reach(queries)
        parameters = {
            **({"k": k} if k else {"radius": radius}),
            "weighting": weights or "uniform",
            "ties": getattr(self, "ties", "lowest"),
        }
        index, space = searcher._index, searcher._options.space
        return [ModelView(index, None, space, output, parameters) for output in self._outputs()]

    def _predict_bounds(self, X: Data, level: float) -> list[Array]:
        """Give for each output the sets, or the lower ends above the upper ones."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise ValueError(f"level must be between 0 and 1, such as 0.9, but it is {level!r}.")
        if X is None:
            raise ValueError("X cannot be None: the fitted rows calibrate the intervals and sets.")
        queries, n_threads, found = self._check_queries(X), count_threads(self.n_jobs), []
        for i, view in enumerate(self._views(queries)):
            key, n_classes = (i, level, *view.parameters.items()), view.output.n_classes
            if key not in self._calibrations:
                whole = view._replace(rows=native_rows(self._searcher.rows_to_read()))
                self._calibrations[key] = _kith.calibrate(whole, level, n_threads)
            predicted = np.empty(queries.n, view.output.targets.dtype)
            bounds = (
                np.empty((queries.n, n_classes), bool) if n_classes else np.empty((2, queries.n))
            )
            rows, calibration = native_rows(queries.rows), self._calibrations[key]
            try:
                _kith.predict_bounded(view, calibration, rows, n_threads, predicted, bounds)
            except ValueError:
                self._explain_refusal(queries.rows)
                raise
            found.append(bounds)
        return found

    def _outcomes(self, vote: Vote, output: Output) -> tuple[list[Any], list[dict[Any, float]]]:
        """Give each query's prediction, or None, and the share of each class that has one."""
        targets, n_classes, row_weights = output
        n_queries, classes = len(vote.lists.starts) - 1, self._classes()
        if classes is None:
            means = np.empty(n_queries)
            _kith.regress(vote, row_weights, targets, (len(targets), 1), means)
            predictions = [None if np.isnan(mean) else mean for mean in means.tolist()]
            return predictions, [{} for _ in means]
        winners, shares = np.empty(n_queries, np.int32), np.empty((n_queries, n_classes))
        _kith.classify(vote, row_weights, targets, n_classes, self.ties, winners, shares)
        labels, votes = classes.tolist(), []
        for winner, own in zip(winners, shares, strict=True):
            order = np.lexsort((np.arange(n_classes) != winner, -own))[: np.count_nonzero(own)]
            votes.append({labels[each]: float(own[each]) for each in order})
        outlier_labels = getattr(self, "outlier_label_", None)
        labels.append(None if outlier_labels is None else outlier_labels[0])  # where -1 points
        return [labels[winner] for winner in winners], votes

    def _compare(self, query: Matrix, neighbours: Matrix) -> dict[str, Any]:
        """Give the fields of an Explanation that are about columns."""
        columns, values = _side_by_side(query, neighbours)
        names, shares = self.__dict__.get("feature_names_in_"), None
        if type(self._searcher) is NativeSearcher:
            space, shares = self._searcher._options.space, np.zeros(values[1:].shape)
            if space.weights is not None:
                space = space._replace(weights=space.weights[columns])
            if space.weights.any() if space.weights is not None else columns.size:
                _kith.column_shares(space, native_rows(values), shares)
        return {
            "columns": columns if names is None else names[columns],
            "query": values[0],
            "values": values[1:],
            "column_shares": shares,
        }

    def _explain_vote(self, vote: Vote, output: Output) -> Iterator[dict[str, Any]]:
        """Give for each query the fields of an Explanation that are about the vote."""
        starts, rows, distances = (each.ravel() for each in vote.lists)
        shares, is_tied = np.empty(rows.size), np.zeros(len(starts) - 1, bool)
        _kith.vote_shares(vote, output, shares, is_tied)
        classes, targets = self._classes(), output.targets[rows]
        targets = targets if classes is None else classes[targets]
        for i, (prediction, votes) in enumerate(zip(*self._outcomes(vote, output), strict=True)):
            voters = slice(starts[i], min(starts[i] + (vote.k or rows.size), starts[i + 1]))
            yield {
                "prediction": prediction,
                "votes": votes,
                "is_tied": bool(is_tied[i]),
                "rows": rows[voters],
                "targets": targets[voters],
                "distances": distances[voters],
                "vote_shares": shares[voters],
            }

    @reads
    def explain(self, X: Data) -> list[Explanation]:
        """Show the rows behind each prediction, and the columns in which they differ.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), or None
            The queries. None explains each remaining row by the others.

        Returns
        -------
        explanations : list of Explanation
            One for each query. Print it, or read its fields.
        """
        output, queries = self._only_output("explain"), self._check_queries(X)
        votes = [
            each
            for _, vote in self._votes_by_block(queries)
            for each in self._explain_vote(vote, output)
        ]
        if self.effective_metric_ != "precomputed":
            places = np.unique(np.concatenate([vote["rows"] for vote in votes]))
            asked, rows = self._searcher.with_rows(queries).rows, self._searcher.take(places)
            assert asked is not None
            for i, vote in enumerate(votes):
                vote |= self._compare(asked[i : i + 1], rows[places.searchsorted(vote["rows"])])
        for vote in votes:
            vote["rows"] = self._searcher.numbering.numbers(vote["rows"])
        return [Explanation(**vote) for vote in votes]

    @reads
    def label_issues(self, n_neighbors: int | None = None, *, only_suspects: bool = True) -> Array:
        """List the fitted rows whose targets their neighbours contradict, the worst first.

        Nearer neighbours weigh more, and in a classifier so does a higher `vote_weight`.
        `weights` and `class_weight` play no part. Of equal scores, the one whose suggested class
        has more of the vote comes first.

        Parameters
        ----------
        n_neighbors : int, default=None
            None is 15, or all if there are fewer, whatever the estimator's own k or radius.
        only_suspects : bool, default=True
            Whether to list only rows whose vote another class wins, or whose value scores above 3.

        Returns
        -------
        issues : structured ndarray of shape (n_issues,)
            `pandas.DataFrame` takes it as it is. The fields are 'row'; 'target'; 'suggested', the
            class that wins the vote or the neighbours' median; and 'score', the other classes'
            share of the vote or how many of the neighbours' spreads the value lies from them.
        """
        output, queries = self._only_output("label_issues"), self._check_queries(None)
        k, first = self._check_audit_k(n_neighbors, queries), 0
        # The library checks row i against list i, so removed rows must leave no gaps.
        is_kept = ~self._searcher.is_removed
        rows, places = np.flatnonzero(is_kept), np.cumsum(is_kept, dtype=np.int64) - 1
        weights = None if self._row_weights is None else self._row_weights[rows]
        output = Output(output.targets[rows], output.n_classes, weights)
        checks = np.empty(len(rows), _CHECK)
        for lists in self._searcher.nearest_in_blocks(queries, k):
            renumbered = lists._replace(rows=places[lists.rows])
            _kith.audit_labels(renumbered, first, output, checks.view("f8"))
            first += len(lists.starts) - 1

        order = np.lexsort((-checks["share"], -checks["score"]))
        order = order[checks["is_suspect"][order]] if only_suspects else order
        checks, targets, classes = checks[order], output.targets[order], self._classes()
        return _as_records(
            row=self._searcher.numbering.numbers(rows[order]),
            target=targets if classes is None else classes[targets],
            suggested=checks["value"] if classes is None else classes[checks["class"]],
            score=checks["score"],
        )
