"""One prediction's neighbours, as fields and as text."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array

_MAX_NEIGHBOURS_SHOWN = 15
_MAX_COLUMNS_SHOWN = 4
_MAX_CELL_WIDTH = 24


def format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    # Control characters in labels and names must not reach a terminal.
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))
    return text if len(text) <= _MAX_CELL_WIDTH else text[: _MAX_CELL_WIDTH - 3] + "..."


def align(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.rjust, line, widths)).rstrip() for line in table]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why a query got its prediction. It prints as a table of the neighbours that voted.

    Attributes
    ----------
    prediction : label, float or None
        If no neighbour had any weight, the `outlier_label` or else None.
    votes : dict
        Each class's share of the vote: the winner's, and then the others that have one, from the
        highest. Empty for a regressor.
    is_tied : bool
        Whether several classes led, so that `ties` decided.
    rows, targets, distances, vote_shares : ndarrays of shape (n_neighbors,)
        The neighbours, nearest first: their row numbers, their y, how far they are, and weights.
    columns : ndarray of shape (n_columns,)
        Feature names, or else numbers. For sparse rows, only the columns in which the query or a
        neighbour has a value. None, as are the fields below, for precomputed distances.
    query : ndarray of shape (n_columns,)
        The query's values.
    values : ndarray of shape (n_neighbors, n_columns)
        The neighbours' values.
    column_shares : ndarray of shape (n_neighbors, n_columns)
        Each column's share of each distance: they add up to 1, or are 0 where nothing differs.
        None if the metric is mahalanobis or nan_euclidean, or does not run in C.
    """

    prediction: Any
    votes: dict[Any, float]
    is_tied: bool
    rows: Array
    targets: Array
    distances: Array
    vote_shares: Array
    columns: Array | None = None
    query: Array | None = None
    values: Array | None = None
    column_shares: Array | None = None

    def _summary(self) -> list[str]:
        if self.prediction is None:
            return ["No prediction: no neighbour has any weight."]
        lines = [f"Prediction: {format_cell(self.prediction)}"]
        if not self.vote_shares.any():
            return [f"{lines[0]}, the outlier_label, since no neighbour has any weight"]
        if not self.votes:
            return [f"{lines[0]}, the mean of the targets below, weighted by their votes"]
        lines.append(
            "Vote: " + ", ".join(f"{format_cell(c)} {s:.0%}" for c, s in self.votes.items())
        )
        return [*lines, "The vote was tied, so the tie rule decided."] if self.is_tied else lines

    def _leading_columns(self) -> list[tuple[int, float]]:
        """Give the columns that differ most, with their mean share of the distances above 0."""
        if self.column_shares is None or not self.column_shares.any():
            return []
        totals = self.column_shares.sum(axis=0)
        order = np.argsort(-totals, kind="stable")[:_MAX_COLUMNS_SHOWN]
        return [(i, totals[i] / totals.sum()) for i in order if totals[i] > 0]

    def _name(self, column: int) -> str:
        assert self.columns is not None
        name = self.columns[column]
        return format_cell(name) if isinstance(name, str) else f"x{name}"

    def _table(self, shown: list[int]) -> list[str]:
        table = [["row", "target", "distance", "vote", *map(self._name, shown)]]
        if self.query is not None and shown:
            table.append(["query", "", "", "", *map(format_cell, self.query[shown])])
        for i, target in enumerate(self.targets[:_MAX_NEIGHBOURS_SHOWN].tolist()):
            cells = [self.rows[i], target, self.distances[i], f"{self.vote_shares[i]:.0%}"]
            values: Any = [] if self.values is None else self.values[i, shown]
            table.append([*map(format_cell, cells), *map(format_cell, values)])
        n_hidden = len(self.rows) - _MAX_NEIGHBOURS_SHOWN
        return align(table) + ([f"and {n_hidden} more"] if n_hidden > 0 else [])

    def __repr__(self) -> str:
        lines, leading = self._summary(), self._leading_columns()
        n_columns = 0 if self.columns is None else len(self.columns)
        shown = [i for i, _ in leading] or list(range(min(n_columns, _MAX_COLUMNS_SHOWN)))
        if len(self.rows):
            lines += ["", *self._table(shown)]
        if leading:
            shares = ", ".join(f"{self._name(i)} {share:.0%}" for i, share in leading)
            lines += ["", f"Share of the distances: {shares}"]
        return "\n".join(lines)
