"""What a table model answers, as fields, as data frames and as web pages."""

import datetime as dt
import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from importlib.util import find_spec
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .._arrays import Array, Data
from .._explanation import Explanation, align, format_cell
from .columns import object_array

_BACKENDS = ("pandas", "polars", "pyarrow")
_MAX_ROWS_SHOWN = 10
_MAX_COLUMNS_SHOWN = 8
_MAX_PAGES_SHOWN = 3
_PLAIN_TYPES = (type(None), int, float, Decimal, str, bytes, dt.date, dt.time, dt.timedelta)


def _plain_cell(cell: Data) -> Data:
    """Give a value that polars and pyarrow can hold: for a period or a tuple, its text."""
    if isinstance(cell, np.datetime64 | np.timedelta64):  # item() makes nanoseconds an integer
        cell = cell.astype(f"{cell.dtype.kind}8[us]")
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return cell if isinstance(cell, _PLAIN_TYPES) else str(cell)


def _frame_column(values: Array, backend: str) -> Data:
    if values.dtype != object or backend == "pandas":
        return values
    items = [_plain_cell(each) for each in values]
    types = set(map(type, items)) - {type(None)}
    if len(types) > 1:  # which only pandas allows in one column
        one_type = float if types == {int, float} else str
        return [None if each is None else one_type(each) for each in items]
    return items


class Records(Mapping[str, Array]):
    """A small table: an array for each name, all of one length."""

    def __init__(self, columns: dict[str, Array], backend: str | None) -> None:
        self._columns, self._backend = columns, backend

    def __getitem__(self, name: str) -> Array:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    @property
    def n_rows(self) -> int:
        return len(next(iter(self._columns.values())))

    def beside(self, values: dict[str, Array]) -> "Records":
        """Give these columns and then the user's, whose names give way where they clash."""
        columns = dict(self._columns)
        for name, column in values.items():
            while name in columns:
                name += "_"
            columns[name] = column
        return Records(columns, self._backend)

    def to_frame(self, backend: str | None = None) -> Data:
        """Give a data frame of 'pandas', 'polars' or 'pyarrow'. None is the kind that X was."""
        backend = backend or self._backend or next(filter(find_spec, _BACKENDS), None)
        if backend is None:
            raise ImportError("to_frame() needs pandas, polars or pyarrow: install one.")
        columns = {name: _frame_column(each, backend) for name, each in self._columns.items()}
        frame = nw.from_dict(columns, backend=backend).to_native()  # type: ignore[arg-type]
        return frame.infer_objects() if backend == "pandas" else frame

    def __repr__(self) -> str:
        names = list(self)[:_MAX_COLUMNS_SHOWN]
        rows = zip(*(self[name][:_MAX_ROWS_SHOWN] for name in names), strict=True)
        lines = align([[format_cell(cell) for cell in row] for row in (names, *rows)])
        if self.n_rows > _MAX_ROWS_SHOWN or len(self) > len(names):
            lines.append(f"[{self.n_rows} rows, {len(self)} columns]")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        names = list(self)
        rows = zip(*(self[name][:_MAX_ROWS_SHOWN] for name in names), strict=True)
        head = "".join(f"<th>{html.escape(name)}</th>" for name in names)
        body = ("".join(f"<td>{html.escape(format_cell(c))}</td>" for c in row) for row in rows)
        table = "".join(f"<tr>{line}</tr>" for line in (head, *body))
        return f"<table>{table}</table><p>{self.n_rows} rows</p>"


def stack(parts: list[Records], backend: str | None) -> Records:
    """Put records below each other. Where one lacks a column, its cells are None."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        pieces = [part.get(name, np.full(part.n_rows, None)) for part in parts]
        pieces = [piece for piece in pieces if len(piece)] or pieces
        is_uniform = len({piece.dtype.kind for piece in pieces}) == 1
        columns[name] = (
            np.concatenate(pieces) if is_uniform else object_array([c for p in pieces for c in p])
        )
    return Records(columns, backend)


class Page:
    """A result that has one of the command's reports."""

    _page: str

    def to_html(self) -> str:
        """Give the web page that the command writes. It needs no script and no network."""
        # As ASCII, it is right in whichever encoding it is written, such as Windows's cp1252.
        return self._page.encode("ascii", "xmlcharrefreplace").decode()

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's style cannot reach the notebook.
        style = "width: 100%; height: 640px; border: 0; resize: vertical"
        return f'<iframe sandbox srcdoc="{html.escape(self.to_html())}" style="{style}"></iframe>'


def call_text(parameters: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in parameters.items())


@dataclass(frozen=True, eq=False, repr=False)
class Choices:
    """What a fit settled.

    Attributes
    ----------
    params : dict
        The parameters as they were applied. An estimator that is given them tunes nothing.
    columns : Records
        Each column's name or place, its role, and its weight in the distance.
    notes : list of str
        Each choice that was made for the user, and the parameter that overrides it.
    scores : dict
        If the parameters were tuned, the winner's scores, which are optimistic.
    """

    params: dict[str, Any]
    columns: Records
    notes: list[str]
    scores: dict[str, float]

    @property
    def roles(self) -> dict[Any, str]:
        """Each column's role: 'number', 'category', 'label', 'id', 'group', 'time' or left out."""
        return dict(zip(self.columns["column"].tolist(), self.columns["role"], strict=True))

    def to_frame(self, backend: str | None = None) -> Data:
        """Give `columns` as a data frame."""
        return self.columns.to_frame(backend)

    def __repr__(self) -> str:
        return "\n".join([call_text(self.params), *self.notes])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>{self.columns._repr_html_()}"


class Neighbors(tuple[Array, Array]):
    """The pair (distances, ids), each with a row for each query, nearest first.

    By radius, the rows differ in length, so both are arrays of arrays.
    """

    _records: Records

    @classmethod
    def of(cls, pair: tuple[Array, Array], records: Records) -> "Neighbors":
        self = cls(pair)
        self._records = records
        return self

    @property
    def distances(self) -> Array:
        return self[0]

    @property
    def ids(self) -> Array:
        return self[1]

    def to_frame(self, backend: str | None = None) -> Data:
        """Give a row for each neighbour: its query, its rank from 1, id, distance and target."""
        return self._records.to_frame(backend)

    def _repr_html_(self) -> str:
        return self._records._repr_html_()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableExplanation(Page, Explanation):
    """An `Explanation` whose `rows` are ids, and whose values are as they were given.

    A missing value is None or NaN. A projected model's columns are its dimensions.

    Attributes
    ----------
    id : object
        The query's id, its label in the index, or its place.
    n_effective : float
        How many voters there are in effect: 1 over the sum of their squared shares.
    probability : float or None
        That of the predicted class, as `predict_proba` gives it.
    baseline : float or None
        The probability of that class, or the prediction, for a typical training row.
    contributions : Records or None
        Each 'column' with the query's 'value' and its 'contribution', the largest first. With the
        baseline they add up to the probability, or the prediction. Of over 32 columns, those that
        matter least come last, together, as the column None.
    """

    id: Any
    n_effective: float
    probability: float | None
    baseline: float | None
    contributions: Records | None
    _backend: str | None
    _page: str = field()

    def _summary(self) -> list[str]:
        lines = super()._summary()
        if self.probability is not None:
            probability = f"{self.probability:.0%}"
            if probability != f"{self.votes.get(self.prediction, 0):.0%}":
                lines[0] += f", with a probability of {probability}"
        if 0 < self.n_effective < len(self.rows) - 0.5:
            lines.append(f"Effective voters: {self.n_effective:.0f} of {len(self.rows)}")
        if self.contributions is not None:
            start, step = (".6g", "+.3g") if self.probability is None else (".1%", "+.1%")
            parts = zip(
                self.contributions["column"], self.contributions["contribution"], strict=True
            )
            named = [f"{'others' if c is None else format_cell(c)} {x:{step}}" for c, x in parts]
            named[_MAX_COLUMNS_SHOWN:] = ["..."] * (len(named) > _MAX_COLUMNS_SHOWN)
            lines.append(f"From a baseline of {self.baseline:{start}}: {', '.join(named)}")
        return lines

    def _records(self) -> Records:
        assert self.columns is not None
        assert self.query is not None
        assert self.values is not None
        n_rows = 1 + len(self.rows)
        columns = {
            "query": object_array([self.id] * n_rows),
            "rank": np.arange(n_rows),
            "id": object_array([self.id, *self.rows]),
            "target": object_array([self.prediction, *self.targets]),
            "distance": np.append(np.nan, self.distances),
            "vote_share": np.append(np.nan, self.vote_shares),
        }
        if self.prediction is None and all(each is None for each in self.targets):
            del columns["target"], columns["vote_share"]
        values = np.vstack([self.query, self.values]).T
        return Records(columns, self._backend).beside(
            dict(zip(map(str, self.columns), values, strict=True))
        )

    def to_frame(self, backend: str | None = None) -> Data:
        """Give the query with its prediction, at rank 0, above its neighbours."""
        return self._records().to_frame(backend)


class Explanations(list[TableExplanation]):
    """An explanation for each query."""

    def to_frame(self, backend: str | None = None) -> Data:
        """Give their frames, one below the other."""
        return stack([each._records() for each in self], self[0]._backend).to_frame(backend)

    def __repr__(self) -> str:
        shown = [f"Query {each.id}\n{each!r}" for each in self[:_MAX_PAGES_SHOWN]]
        return "\n\n".join([*shown, *self._rest()])

    def _repr_html_(self) -> str:
        pages = [each._repr_html_() for each in self[:_MAX_PAGES_SHOWN]]
        return "".join([*pages, *(f"<p>{line}</p>" for line in self._rest())])

    def _rest(self) -> list[str]:
        n_hidden = len(self) - _MAX_PAGES_SHOWN
        return [f"and {n_hidden} more: take one by its place in this list"] * (n_hidden > 0)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Page):
    """The fitted rows that deserve a second look, the worst first.

    Each list has the rows' ids and targets and, if the columns have names, their values.

    Attributes
    ----------
    labels : Records
        Rows whose neighbours contradict their target, with what those suggest. The score is the
        other classes' share of the vote, or how many of the neighbours' spreads the value is off.
    outliers : Records
        Rows that lie apart from their neighbours, with their mean distance from those. The score is
        the local outlier factor, which is about 1 for a typical row.
    duplicates : Records
        Rows with equal features, by group, and whether the group's targets conflict.
    totals : dict
        How many suspect 'labels', 'duplicates', their 'groups' and 'conflicting' groups there
        are, listed or not.
    median_distance : float
        The median of all rows' mean distances.
    """

    labels: Records
    outliers: Records
    duplicates: Records
    totals: dict[str, int]
    median_distance: float
    _all: Records
    _page: str = field()

    def to_frame(self, backend: str | None = None) -> Data:
        """Give the three lists in one frame, whose column 'issue' tells them apart."""
        return self._all.to_frame(backend)

    def __repr__(self) -> str:
        parts = {
            f"Suspect labels: {self.totals['labels']}": self.labels,
            f"Outliers, where a typical mean distance is {self.median_distance:.6g}": self.outliers,
            f"Duplicates: {self.totals['duplicates']}": self.duplicates,
        }
        return "\n\n".join(
            f"{title}\n{rows!r}" if rows.n_rows else title for title, rows in parts.items()
        )


@dataclass(frozen=True, eq=False, repr=False)
class Costs(Page):
    """What shrinking cost, measured on rows that took no part in it.

    Attributes
    ----------
    full, shrunken : dict
        The two models' 'n_rows', 'n_dims', 'file_bytes', 'n_neighbors', 'predict_seconds', 'score'
        (accuracy or R²), 'loss' in hundredths of the score, and the 'method' that reduced the rows.
    sizes : Records
        The same for the full model and for each size that was tried.
    n_validation : int
        The number of rows that were scored.
    """

    full: dict[str, Any]
    shrunken: dict[str, Any]
    sizes: Records
    n_validation: int
    _page: str = field()

    def to_frame(self, backend: str | None = None) -> Data:
        """Give `sizes` as a data frame."""
        return self.sizes.to_frame(backend)

    def __repr__(self) -> str:
        return repr(self.sizes)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Page):
    """How well a model predicts rows that it was not made from.

    Attributes
    ----------
    scores : dict
        'accuracy', 'balanced_accuracy', 'macro_f1', the baseline 'majority_accuracy', 'log_loss',
        'roc_auc' and 'average_precision'; or 'rmse', 'mae' and 'r2'. With a level, also 'coverage'
        and 'mean_width'.
    n_train, n_test : int
        The rows that were learned from and scored. By folds, both are all rows, except that
        forward in time the earliest are not scored.
    n_rejected : int
        Those that `reject` left without a prediction: wrong classes, or unscored values.
    params : dict
        The parameters. By folds, those that all rows give: each fold tuned its own.
    params_by_fold : list of dict
        Empty without folds.
    classes : Records or None
        Each class's precision, recall, F1, ROC AUC, average precision and, with a level, coverage.
    confusion : ndarray of shape (n_classes, n_classes) or None
        True classes down and predicted ones across, in the order of `classes`.
    y_true, y_pred : ndarray of shape (n_test,)
        For the scored rows, in their order.
    mistakes : Records
        The worst ones: the rows' ids, their targets and their predictions.
    target : str or None
        The name of y.
    split : dict
        Its 'kind' is 'test', 'shuffled', 'grouped' or 'forward'. It also has the 'time' and 'group'
        columns, the 'n_copies' that were kept together, and a 'description'.
    shuffled, forward_known : dict or None
        Less cautious scores, each with a 'description': by plain folds, and forward in time for
        groups that are known.
    left_out : dict
        The role of each column that is not in the distance.
    warnings : list of str
        What bears on the scores, such as a column that gives the target away.
    notes : list of str
        What was chosen along the way.
    """

    scores: dict[str, float]
    n_train: int
    n_test: int
    n_rejected: int
    params: dict[str, Any]
    params_by_fold: list[dict[str, Any]]
    classes: Records | None
    confusion: Array | None
    y_true: Array
    y_pred: Array
    mistakes: Records
    target: str | None
    split: dict[str, Any]
    shuffled: dict[str, Any] | None
    forward_known: dict[str, Any] | None
    left_out: dict[str, str]
    warnings: list[str]
    notes: list[str]
    _backend: str | None
    _page: str = field()

    def to_frame(self, backend: str | None = None) -> Data:
        """Give the scores as one row, to be stacked with those of other models."""
        row = {**self.scores, "n_train": self.n_train, "n_test": self.n_test}
        columns = {name: np.array([value]) for name, value in row.items()}
        return Records(columns, self._backend).to_frame(backend)

    def __repr__(self) -> str:
        scores = ", ".join(f"{name} {format_cell(round(x, 4))}" for name, x in self.scores.items())
        lines = [f"{scores}, on {self.n_test} rows", call_text(self.params)]
        if self.split["description"]:
            lines.append(f"scored {self.split['description']}")
        main = "r2" if self.classes is None else "accuracy"
        for name, side in (("forward", self.forward_known), ("shuffled", self.shuffled)):
            if side and main in side:
                lines.append(f"{name}: {main} {round(side[main], 4)}, {side['description']}")
        if self.left_out:
            lines.append(f"left out: {', '.join(map(format_cell, self.left_out))}")
        lines += [f"warning: {each}" for each in self.warnings]
        return "\n".join(lines if self.classes is None else [*lines, "", repr(self.classes)])
