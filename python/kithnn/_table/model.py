"""The library's model, together with the user's own values for its ids and classes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from numbers import Integral
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from .. import _kith
from .._arrays import Array, Data, is_native
from .._common.changes import run_together
from .._common.files import model_bytes, open_model
from .._common.memory import is_read_only_map, mapped_file_of, watched
from .._common.remedies import diagnosed
from .._common.warnings import warn, warn_of_exact_search
from .._searcher import APPROXIMATE
from .._threads import Guard, reads
from .classes import Spellings, check_classes, common_type, parse_cells, parse_dates, sorting_order
from .columns import (
    FLAGS,
    Column,
    UnsupportedCellError,
    column_of,
    column_of_factors,
    factorize,
    key_column,
    object_array,
    values_of,
    without_blanks,
)
from .inputs import TRAINING, Rows, Target, TextOptions, as_list, read_target, table_of
from .results import Records

ROLES = _kith.names["role"]
FEATURES = ("number", "category", "text")

ColumnFilter: TypeAlias = tuple[tuple[str, ...], str | None]  # same, before
NO_FILTER: ColumnFilter = (), None


class Resources(NamedTuple):
    n_threads: int = 0
    memory_bytes: int = 0


class Input(NamedTuple):
    """Rows that match a model, with their targets if they were asked for."""

    rows: Rows
    table: "_kith.Table"
    id_column: int | None
    labels: "_kith.Table | None"
    spellings: Spellings  # of these targets and, unless the rows are to be added, the model's

    @property
    def ids(self) -> Array:
        if self.id_column is not None:
            return values_of(self.rows.column(self.id_column))
        if self.rows.index is None:
            return np.arange(self.rows.n_rows, dtype=np.int64)
        return np.asarray(self.rows.index.to_numpy(copy=True))


class Added(NamedTuple):
    """Rows that the library has taken, and that are not yet among a `TableModel`'s ids."""

    first_number: int
    n_rows: int  # with those that lacked a label
    ids: Array | None  # unless the library names them
    spellings: Spellings


def find_rows(known: Array, ids: object, method: str) -> Array:
    """Give the place among the known ids of one id, or of each of several."""
    is_one = isinstance(ids, tuple) and isinstance(known[0], tuple)
    wanted = [ids] if is_one else as_list(ids)
    if any(isinstance(each, bool | np.bool_) for each in wanted):
        raise TypeError(f"{method} takes ids, not a mask. Pass X.index[mask], or those rows' ids.")
    keys = wanted
    if known.dtype.kind in "mM":  # NumPy alone would drop the nanoseconds of pandas's times
        times = [each.to_numpy() if hasattr(each, "to_numpy") else each for each in wanted]
        keys = np.array(times, known.dtype).tolist()
    places: dict[object, int | None] = {}
    for row, key in enumerate(known.tolist()):
        places[key] = None if key in places else row
    for each, key in zip(wanted, keys, strict=True):
        if key not in places:
            example = known[:1].tolist()[0] if known.dtype.kind != "M" else known[0]
            raise ValueError(f"No row has the id {each!r}. The ids are like {example!r}.")
        if places[key] is None:
            raise ValueError(f"Several rows have the id {each!r}.")
    return np.array([places[key] for key in keys], np.int64)


def _find_role(roles: Array, role: str) -> int | None:
    places = np.flatnonzero(roles == ROLES.index(role))
    return int(places[0]) if places.size else None


def _read_labels(target: Target, task: str, known: Spellings) -> tuple[Column, Spellings]:
    try:
        return _convert_labels(target, task, known)
    except UnsupportedCellError as error:
        raise TypeError(f"y cannot be read ({error}).") from None


def _convert_labels(target: Target, task: str, known: Spellings) -> tuple[Column, Spellings]:
    if task == "regress":
        column = column_of(target.cells)
        if column.kind == "category" and column.levels == FLAGS:
            column = Column("int64", column.values.astype(np.int64), column.is_missing)
        elif column.kind == "category":
            column = column_of_factors(factorize(target.cells))
        if column.values.dtype.kind == "f" and np.isinf(column.values).any():
            raise ValueError("Input y contains infinity.")
        return column, known
    factors = without_blanks(factorize(target.cells))
    check_classes(factors)
    return key_column(factors), known.including(factors.distinct)


@dataclass(eq=False, repr=False)
class TableModel:
    """Its fields are what a pickle holds."""

    native: _kith.Model
    resources: Resources
    n_columns_given: int  # of X, without y
    backend: str | None
    notes: list[str]
    spellings: Spellings
    ids: Array  # of each row
    tuning_scores: dict[str, float]
    date_names: frozenset[str] = frozenset()  # of the columns that X held as dates, not as text

    def __post_init__(self) -> None:
        self._guard = Guard()
        self.added: list[Added] = []
        self._refresh()

    def _refresh(self) -> None:
        self.info = self.native.describe()
        self.task: str = self.info["task"]
        self.numbers = np.empty(self.info["n_rows"], np.int64)
        targets = self.native.rows(self.numbers)
        self._targets = None if targets is None else np.frombuffer(targets, self.target_type)
        # In the library's order. `order` lists them in scikit-learn's.
        self.classes = self.spellings.restore(self.info["class_names"])
        self.order = sorting_order(self.classes)
        self.calibrations: dict[float, bytearray] = {}

    @property
    def target_type(self) -> type[np.generic]:
        return np.int32 if self.task == "classify" else np.float64

    # ---- Making ----

    @classmethod
    def create(
        cls,
        rows: Rows,
        y: Data,
        task: str,
        settings: dict[str, Any],
        text: TextOptions,
        parameters: dict[str, Any],
        n_threads: int,
    ) -> Self:
        """Give an unfitted model. `settings` are an estimator's parameters, and `parameters` those
        that the library will fit it with."""

        def refer(name: str) -> tuple[str, ...]:
            given = settings.get(name)
            is_one = name in ("id", "group", "time") or rows.find(given) is not None
            columns = [given] if is_one and given is not None else as_list(given)
            return tuple(rows.refer(name, column) for column in columns)

        if is_read_only_map(rows.matrix) and is_native(rows.matrix):
            rows.matrix = watched(rows.matrix)
        if rows.matrix is not None and text.missing:
            raise ValueError("missing applies to tables. In an array of numbers, make gaps NaN.")
        label_name, labels, label, spellings = "none", None, None, Spellings({})
        n_given = rows.n_columns
        if "label" in settings:  # which is only set aside
            [label_name] = refer("label") or [""]
        if task != "auto":
            target = read_target(rows, y)
            column, spellings = _read_labels(target, task, spellings)
            if rows.labels is None:
                labels = table_of("y", column, None, text)
            elif target.place is None:
                label_name = rows.free_name(target.name, "target")
                label = rows.n_columns, label_name, column
            else:
                label_name, n_given = str(target.name), n_given - 1
                label = target.place, label_name, column

        notes: list[str] = []
        drop, index = refer("drop"), rows.index_table() if rows.has_own_index else None
        [id_name], [group] = refer("id") or [None], refer("group") or [None]
        is_on_earth = settings["metric"] == "haversine"
        [time] = refer("time") or [None]
        lists = drop, refer("categorical"), refer("text")
        roles = (None if labels else label_name or None), id_name, group, time, *lists
        kind = task, is_on_earth, bool(settings.get("plain_folds"))
        with diagnosed(notes) as diagnostics:
            table = rows.table(text, unused=drop, label=label)
            names = rows.names or [str(place + 1) for place in range(len(rows.cells))]
            rows.refuse_unsupported(name not in drop for name in names)
            values = settings["spellings"], settings["keep_sentinels"]
            native = _kith.Model(
                table,
                labels,
                index,
                rows.key_table(text._replace(missing=())),
                (*roles, *kind),
                values,
                parameters,
                n_threads,
                diagnostics,
            )

        self = cls(native, Resources(), n_given, rows.backend, notes, spellings, np.empty(0), {})
        self.date_names = frozenset(rows.date_names)
        self._guard = Guard(mapped_file_of(rows.matrix))
        id_column = _find_role(self.roles, "id")
        self.ids = self.numbers - 1
        if self.info["has_ids"]:
            self.ids = Input(rows, table, id_column, None, spellings).ids[self.ids]
        return self

    def fit(self, parameters: dict[str, Any], resources: Resources, keeps_fit: bool) -> Self:
        with diagnosed():
            self.native.fit(parameters, keeps_fit, resources.memory_bytes, resources.n_threads)
        self.resources = resources
        self._refresh()
        if self.info["n_tuning_rows"]:
            self.tuning_scores = {name: x for name, x in self.info["scores"].items() if x == x}
        self._warn_of_index()
        return self

    def _warn_of_index(self) -> None:
        wanted, index = self.info["applied"]["algorithm"], self.info["index"]
        if wanted in APPROXIMATE:
            by_radius = not self.info["applied"]["k"] and "searches by radius always are"
            if reason := index["why_exact"] or by_radius:
                warn_of_exact_search(wanted, reason)
            else:
                measured = f"a recall of {index['recall']:.3f} on held-out rows"
                self.notes.append(f"{wanted.upper()} had {measured}")
        elif wanted not in ("auto", index["algorithm"]) and not index["is_in_blocks"]:
            warn(f"algorithm cannot serve this search; {index['engine']} gives the same answer.")

    @classmethod
    def load(cls, path: str | os.PathLike[str], resources: Resources) -> Self:
        native = open_model(path, resources.memory_bytes, resources.n_threads)
        info, table = native.describe(), native.describe_table()
        spellings = Spellings.of_file(info["class_names"], info["has_text_labels"])
        roles = np.frombuffer(table["roles"], np.int32)
        n_given = table["width"] - int(np.count_nonzero(roles == ROLES.index("label")))
        self = cls(native, resources, n_given, None, [], spellings, np.empty(0), {})
        self.ids = self._own_ids(np.arange(info["n_rows"], dtype=np.int64))
        return self

    def _own_ids(self, rows: Array) -> Array:
        """Give ids as far as the library knows them. Without any, rows count from 0."""
        if not self.info["has_ids"]:
            return np.asarray(self.numbers[rows] - 1)
        return parse_cells(self.native.ids(rows), self.info["has_text_ids"])

    def derive(self, native: _kith.Model) -> "TableModel":
        """Wrap a shrunken model of this one."""
        fields = self.resources, self.n_columns_given, self.backend, list(self.notes)
        model = TableModel(native, *fields, self.spellings, self.ids, {}, self.date_names)
        is_new = model.info["has_centres"] and not self.info["has_centres"]
        model.ids = model.numbers - 1 if is_new else self.ids_of(model.numbers)
        return model.fit({}, self.resources, keeps_fit=True)

    @reads
    def __getstate__(self) -> dict[str, Any]:
        model = self.committed(self.resources.n_threads)
        state = {name: getattr(model, name) for name in self.__dataclass_fields__}
        return state | {"native": model_bytes(model.native), "spellings": tuple(model.spellings)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        n_threads, memory_bytes = state["resources"]
        with diagnosed():
            native = _kith.Model.load(state["native"], TRAINING, memory_bytes, n_threads)
        self.__dict__.update(state, native=native, spellings=Spellings(*state["spellings"]))
        self.__post_init__()

    # ---- Describing ----

    @property
    def roles(self) -> Array:
        """Of the training table's columns, as places in ROLES."""
        return np.frombuffer(self.native.describe_table()["roles"], np.int32)

    @property
    def feature_names(self) -> list[str]:
        """The names of all columns but the label, if they have any."""
        named = zip(self.native.describe_table()["names"], self.roles, strict=False)
        return [name for name, role in named if ROLES[role] != "label"]

    def ids_of(self, numbers: Array) -> Array:
        return np.asarray(self.ids[np.searchsorted(self.numbers, numbers)])

    def labels_of(self, codes: Array) -> Array:
        """Give the classes that the library numbers so, and None for no class."""
        classes = self.classes if (codes >= 0).all() else object_array([*self.classes, None])
        return np.asarray(classes[codes])

    def targets_of(self, rows: Array) -> Array:
        if self._targets is None:
            return np.full(len(rows), None)
        targets = self._targets[rows]
        return self.labels_of(targets) if self.task == "classify" else targets

    def records_of(self, rows: Array, **more: Array) -> Records:
        """Name rows by their ids and targets."""
        targets = {} if self.task == "auto" else {"target": self.targets_of(rows)}
        return Records({"id": self.ids[rows], **targets, **more}, self.backend)

    def parse_column(self, name: str | None, texts: Sequence[str | None], is_text: bool) -> Array:
        dates = parse_dates(texts) if name in self.date_names else None
        return parse_cells(texts, is_text) if dates is None else dates

    def values_of(self, rows: Array) -> dict[str, Array]:
        """Give the rows' features and group, if those have names."""
        if not self.native.describe_table()["names"]:
            return {}
        columns = (self.native.column(c, rows) for c in range(self.info["n_columns"]))
        return {
            name: self.parse_column(name, cells, is_text)
            for name, role, _, is_text, cells in columns
            if name is not None and cells is not None and role in (*FEATURES, "group", "time")
        }

    # ---- Other tables ----

    @contextmanager
    def reading(
        self, X: Data, y: Data, text: TextOptions, owner: str, *, is_kept: bool = False
    ) -> Iterator[tuple[Input, list[Any]]]:
        """Match X to the model, and collect the diagnostics of the calls that use it."""
        rows = Rows(X)
        # Without names, a wider array would be taken to hold the label.
        if rows.labels is None and rows.n_columns != self.n_columns_given:
            raise ValueError(
                f"X has {rows.n_columns} features, but {owner} is expecting "
                f"{self.n_columns_given} features as input."
            )
        with diagnosed() as diagnostics:
            table = rows.table(text, like=self.native, borrow=not is_kept)
            id_column = None
            if rows.matrix is None or self.info["has_ids"]:
                roles = np.empty(rows.n_columns, np.int32)
                self.native.match(table, roles)
                used = (*FEATURES, "id", "group", "time") if is_kept else FEATURES
                rows.refuse_unsupported(ROLES[role] in used for role in roles)
                id_column = _find_role(roles, "id")
            labels, spellings = None, Spellings({}) if is_kept else self.spellings
            if y is not None:
                column, spellings = _read_labels(read_target(rows, y), self.task, spellings)
                labels = table_of("y", column, None, text)
            yield Input(rows, table, id_column, labels, spellings), diagnostics

    def refer(self, parameter: str, columns: object) -> tuple[str, ...]:
        """Spell columns' labels, or else their places from 0, as the library takes them."""
        names, width = self.native.describe_table()["names"], len(self.roles)

        def spell(column: object) -> str:
            if isinstance(column, str) or str(column) in names:
                return str(column)
            if not (isinstance(column, Integral) and 0 <= int(column) < width):
                raise ValueError(f"{parameter} has {column!r}, which is no column of X.")
            return str(names[int(column)] if names else int(column) + 1)

        is_one = parameter == "before" or str(columns) in names
        return (
            () if columns is None else tuple(map(spell, [columns] if is_one else as_list(columns)))
        )

    def column_filter(self, same: object, before: object) -> ColumnFilter:
        if same is None and before is None:
            return NO_FILTER
        return self.refer("same", same), next(iter(self.refer("before", before)), None)

    def cells_of(self, rows: Array, columns: object) -> dict[str, Array]:
        values = {}
        for column in () if columns is None else self.refer("show", columns):
            with diagnosed():
                name, is_text, cells = self.native.cells(column, rows)
            values[name or str(int(column) - 1)] = self.parse_column(name, cells, is_text)
        return values

    # ---- Changing ----

    def read_addition(
        self, given: Input, n_threads: int, diagnostics: list[Any]
    ) -> tuple["_kith.Addition", Added]:
        has_ids, first_number = self.info["has_ids"], self.native.next_number()
        goes_by_index = has_ids and _find_role(self.roles, "id") is None
        index = given.rows.index_table() if goes_by_index and given.rows.index is not None else None
        is_named = index is not None or (has_ids and given.id_column is not None)
        ids = given.ids
        native = self.native.read_addition(given.table, given.labels, index, n_threads, diagnostics)
        numbered = np.arange(len(ids)) + first_number - 1
        if not has_ids and given.rows.has_own_index and not np.array_equal(ids, numbered):
            warn(f"The model's rows go by number, so the new ones count from {first_number - 1}.")
        return native, Added(first_number, len(ids), ids if is_named else None, given.spellings)

    def take_addition(self, native: "_kith.Addition", added: Added, n_threads: int) -> None:
        """Change the model in place. Until it is `committed`, it can only be given more rows."""
        take = partial(self.native.take_addition, native, n_threads)
        with diagnosed():
            run_together([take, partial(self.added.append, added)])

    def committed(self, n_threads: int) -> Self:
        if not self.added:
            return self
        self._guard.check_file()
        spellings = self.spellings.joined([each.spellings for each in self.added])
        with diagnosed():
            model = replace(self, native=self.native.committed(n_threads), spellings=spellings)
        pieces = [self.ids]
        for first, n_rows, ids, _ in self.added:
            start, end = np.searchsorted(model.numbers, [first, first + n_rows])
            rows = np.arange(start, end, dtype=np.int64)
            pieces.append(model._own_ids(rows) if ids is None else ids[model.numbers[rows] - first])
        dtype = reduce(common_type, dict.fromkeys(piece.dtype for piece in pieces))
        model.ids = np.concatenate([piece.astype(dtype) for piece in pieces])
        model._guard = self._guard.handed_to(model._guard)
        return model

    def without_rows(self, ids: object, n_threads: int) -> Self:
        rows = find_rows(self.ids, ids, "remove")
        if len(np.unique(rows)) < len(rows):
            raise ValueError(f"The id {self.ids[np.bincount(rows).argmax()]} is listed twice.")
        if not len(rows):
            return self
        with diagnosed() as diagnostics:
            native = self.native.without(tuple(self.native.ids(rows)), n_threads, diagnostics)
        spellings = self.spellings.only(native.describe()["class_names"])
        return replace(self, native=native, spellings=spellings, ids=np.delete(self.ids, rows))

    def warn_of_empty(
        self, counts: dict[str, Any], n_queries: int, parameters: dict[str, Any]
    ) -> None:
        if n_rejected := counts["n_rejected"]:
            warn(
                f"{n_rejected} of {n_queries} queries were farther from their neighbours than "
                f"{100 * parameters['reject']:g}% of the training rows are, and got no prediction "
                "(reject)."
            )
        if (n_outside := counts["n_outside"]) and parameters["k"]:
            warn(
                f"{n_outside} of {n_queries} queries had no row that passes the filter, and got no "
                "prediction (same, before)."
            )
        elif n_outside:
            is_empty = parameters["outside"] == "empty"
            outcome = "no prediction" if is_empty else "the nearest row's target"
            warn(
                f"{n_outside} of {n_queries} queries had no row inside the radius, and got "
                f"{outcome} (outside)."
            )
