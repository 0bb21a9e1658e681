"""An index of vectors with ids. It imports only NumPy."""

import math
import operator
import os
from collections.abc import Mapping, Set
from typing import Any, NamedTuple, Self

import numpy as np

from . import _kith
from ._common.files import model_bytes, open_model, write_atomically
from ._common.filters import RowFilter, pad_lists, starts_of
from ._common.remedies import diagnosed
from ._common.vectors import Array, Data, DenseRows, Vectors, as_vectors
from ._ids import Ids, UnknownIdError, as_texts, is_one_id, read_ids, table_of_ids
from ._threads import Guard, count_threads, reads, writes

_TYPES = ("float64", "float32", "float16", "bfloat16", "int8", "uint8", "bool")
_METRICS = tuple(name for name in _kith.names["metric"] if name not in ("minkowski", "haversine"))
_BINARY_METRICS = ("hamming", "jaccard")


class _State(NamedTuple):
    n_rows: int
    row_bound: int  # above every row, as removed ones keep their places for a while
    dtype: str
    fixes_type: bool
    next_id: int


def _check_count(value: int, name: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < 1:
        raise ValueError(f"{name} must be a whole number from 1, but it is {value!r}.")
    return operator.index(value)


def _type_name(dtype: object) -> str:
    """Take a name, or a type of NumPy's or PyTorch's."""
    name = str(dtype).removeprefix("torch.")
    if name not in _TYPES:
        try:
            name = np.dtype(dtype).name  # type: ignore[call-overload]
        except TypeError:
            name = ""
    if name not in _TYPES:
        raise ValueError(f"dtype must be one of {list(_TYPES)}, but it is {dtype!r}.")
    return name


def _why_no_index(native: _kith.Model) -> str | None:
    info, table = native.describe(), native.describe_table()
    roles = {_kith.names["role"][role] for role in np.frombuffer(table["roles"], np.int32)}
    if info["task"] != "auto" or "label" in roles:
        return "it has labels"
    if info["holds_points"] or info["applied"]["scale"] != "none":
        return "it scales or projects its rows"
    if info["applied"]["metric"] == "haversine":
        return "its rows are places on the globe"
    if info["index"]["is_sparse"] or roles & {"category", "text", "group", "time"}:
        return "its rows are not just dense numbers"
    return None


class Index:
    """Finds the nearest vectors, such as embeddings, and knows them by their ids.

    Any number of threads may use one index.

    Parameters
    ----------
    n_features : int
        The length of each vector. For packed bits, their number.
    metric : str, default='euclidean'
        'euclidean', 'sqeuclidean', 'cosine', 'inner_product', 'manhattan', 'chebyshev', 'hamming'
        or 'jaccard'. For 'inner_product', the distance is minus the dot product.
    dtype : str or type, default=None
        How vectors are stored: 'float64', 'float32', 'float16', 'bfloat16', 'int8', 'uint8' or
        'bool'. Floats are rounded to it, and the other types refuse what they cannot hold. None
        stores them as they come, and rounds nothing.
    recall : float, default=None
        Search approximately, for this share of each query's true neighbours. Distances stay
        exact. None searches exactly, as does an index for which that is as fast.
    k : int, default=10
        The neighbours that the recall is calibrated for. It holds for any other k, but a larger one
        takes longer than necessary.
    seed : int, default=0
        With one seed, an approximate index gives the same answers on every machine.
    n_jobs : int, default=None
        The threads of each call. None uses all cores.

    Examples
    --------
    >>> index = Index(2)
    >>> _ = index.add([[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]], ids=["a", "b", "c"])
    >>> index.search([0.0, 0.0], 2, exclude=["a"])
    (array([ 5., 10.]), array(['b', 'c'], dtype=object))
    """

    def __init__(
        self,
        n_features: int,
        metric: str = "euclidean",
        dtype: object = None,
        *,
        recall: float | None = None,
        k: int = 10,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        if metric not in _METRICS:
            raise ValueError(f"metric must be one of {list(_METRICS)}, but it is {metric!r}.")
        shape = _check_count(n_features, "n_features"), None if dtype is None else _type_name(dtype)
        settings: dict[str, Any] = {"metric": metric}
        if recall is not None:
            if isinstance(recall, bool) or not 0 < recall <= 1:
                raise ValueError(f"recall must be above 0 and at most 1, but it is {recall!r}.")
            settings |= {"algorithm": "ivf", "recall": recall}
            settings |= {"k": _check_count(k, "k"), "seed": operator.index(seed)}
        self._adopt(_kith.Model.for_vectors(*shape, settings), n_jobs)

    def _adopt(self, native: _kith.Model, n_jobs: int | None) -> Self:
        count_threads(n_jobs)  # to refuse 0 at once
        info = native.describe()
        self.n_jobs = n_jobs
        self._native, self._guard = native, Guard()
        self._n_features: int = info["n_features"]
        self._parameters: dict[str, Any] = info["applied"]
        self._has_text_ids = not native.name_vectors()
        return self

    # ---- Describing ----

    @property
    def _state(self) -> _State:
        return _State(*self._native.describe_vectors())

    @property
    def n_features(self) -> int:
        """The length of each vector."""
        return self._n_features

    @property
    def metric(self) -> str:
        """The name of the distance."""
        return str(self._parameters["metric"])

    @property
    def recall(self) -> float | None:
        """The recall that was asked for; None for an exact index."""
        if self._parameters.get("algorithm") not in ("ivf", "lsh"):
            return None
        return float(self._parameters.get("recall") or 0.95)

    @property
    @reads
    def measured_recall(self) -> float:
        """The recall of vectors that were held out of their own searches; 1 if it is exact."""
        return float(self._native.describe()["index"]["recall"]) if len(self) else 1.0

    @property
    @reads
    def why_exact(self) -> str | None:
        """Why it searches exactly for now, if it was given a recall; otherwise None."""
        if self.recall is not None and not len(self):
            return "there are no vectors"
        reason: str | None = self._native.describe()["index"]["why_exact"]
        return reason

    @property
    @reads
    def dtype(self) -> str | None:
        """The name of the type that the vectors are stored in; None until that is known."""
        state = self._state
        return state.dtype if state.fixes_type or state.row_bound else None

    @property
    @reads
    def ids(self) -> Array:
        """The id of each vector, in the order in which they were added."""
        ids = self._ids_of(np.arange(self._state.row_bound, dtype=np.int64))
        return np.asarray(ids[self._find(read_ids(ids, "ids"), "ids") == np.arange(len(ids))])

    @reads
    def __len__(self) -> int:
        return self._state.n_rows

    @reads
    def __contains__(self, id: object) -> bool:
        try:
            return is_one_id(id) and bool(self._find(read_ids(id, "id"), "id")[0] >= 0)
        except (TypeError, ValueError):  # as it could be no id of this index
            return False

    def __repr__(self) -> str:
        settings = f"{self.n_features}, metric={self.metric!r}, dtype={self.dtype!r}"
        settings += "" if self.recall is None else f", recall={self.recall}"
        return f"<kithnn.Index({settings}) of {len(self):,} vectors>"

    # ---- Converting ----

    def _read(self, given: Data, name: str) -> tuple[DenseRows, int, bool]:
        """Give the rows as the extension takes them, their number, and whether one came alone."""
        vectors = as_vectors(given)
        is_one, width = vectors.array.ndim == 1, vectors.array.shape[-1]
        if is_one and not width:
            return np.empty((0, self.n_features)), 0, False
        n_rows, n_bytes = 1 if is_one else len(vectors.array), -(-self.n_features // 8)
        if width == self.n_features:
            return vectors.native, n_rows, is_one
        takes_bits = self.metric in _BINARY_METRICS or self.dtype == "bool"
        if takes_bits and vectors.dtype == "uint8" and width == n_bytes:
            packed = np.atleast_2d(vectors.array)
            if n_spare := -self.n_features % 8:
                packed = packed.copy()
                packed[:, -1] &= 0xFF << n_spare & 0xFF
            return (np.ascontiguousarray(packed), "bool", self.n_features), n_rows, is_one
        other = f", or {n_bytes} of uint8 if they are packed bits" if takes_bits else ""
        raise ValueError(
            f"The {name} have {width} values each, but the index takes {self.n_features}{other}."
        )

    def _check_kind(self, ids: Ids, name: str) -> None:
        if len(ids) and isinstance(ids, tuple) != self._has_text_ids and self._state.n_rows:
            own = "strings" if self._has_text_ids else "integers"
            raise TypeError(f"{name} has {ids[0]!s}, but the ids of this index are {own}.")

    def _find(self, ids: Ids, name: str) -> Array:
        """Give each id's row, or -1."""
        self._check_kind(ids, name)
        rows = np.empty(len(ids), np.int64)
        self._native.find(ids, rows)
        return rows

    def _find_listed(self, given: Data, name: str) -> Array:
        """Likewise for a filter, which may come from an earlier search, with its padding."""
        return self._find(read_ids(given, name, skips_none=True), name)

    def _require(self, ids: Ids) -> Array:
        rows = self._find(ids, "ids")
        if (unknown := np.flatnonzero(rows < 0)).size:
            first = ids[unknown[0]] if isinstance(ids, tuple) else int(ids[unknown[0]])
            more = f", nor {unknown.size - 1} more of these" if unknown.size > 1 else ""
            raise UnknownIdError(f"No vector has the id {first!r}{more}.")
        return rows

    def _ids_of(self, rows: Array) -> Array:
        if self._has_text_ids:
            return np.array(self._native.ids(rows), object)
        ids = np.empty_like(rows)
        self._native.integer_ids(rows, ids)
        return ids

    def _filter(self, allow: Data, exclude: Data, n_queries: int, is_one: bool) -> RowFilter:
        allowed, is_for_all = None, isinstance(exclude, Set) and not is_one
        if allow is not None or is_for_all:
            allowed = np.full(self._state.row_bound + 1, allow is None)  # -1 goes to the last
            if allow is not None:
                allowed[self._find_listed(allow, "allow")] = True
            if is_for_all:
                allowed[self._find_listed(exclude, "exclude")] = False
            allowed = allowed[:-1]
        if exclude is None or is_for_all:
            return RowFilter(allowed)
        if isinstance(exclude, Mapping) and not is_one:
            raise TypeError("exclude takes a list of ids for each query, or a set, not a mapping.")
        each = [exclude] if is_one or is_one_id(exclude) else list(exclude)
        if len(each) != n_queries:
            raise ValueError(
                f"There are {n_queries} queries, but exclude has ids for {len(each)}. To exclude "
                "the same from all, give a set."
            )
        lists = [self._find_listed(ids, "exclude") for ids in each]
        starts = starts_of([len(rows) for rows in lists])
        return RowFilter(allowed, starts, np.concatenate([np.empty(0, np.int64), *lists]))

    # ---- Changing ----

    @writes
    def add(self, vectors: Data, ids: Data = None) -> Array:
        """Add vectors, in time that follows their own number. If it fails, nothing has changed.

        Parameters
        ----------
        vectors : array-like of shape (n_vectors, n_features) or (n_features,)
            Also a tensor, an Arrow list of fixed size, or a column of arrays. They are copied.
        ids : integers or strings, default=None
            One for each vector, which replaces any that has its id. None counts on from the
            highest id so far, or from 0.

        Returns
        -------
        ids : ndarray of shape (n_vectors,)
        """
        rows, n_rows, _ = self._read(vectors, "vectors")
        state = self._state
        if ids is None and self._has_text_ids and state.n_rows:
            raise ValueError("The ids of this index are strings, so new vectors need ids too.")
        if ids is None:
            ids = _count_from(state.next_id, n_rows)
        own = read_ids(ids, "ids")
        self._check_kind(own, "ids")
        if len(own) != n_rows:
            raise ValueError(f"There are {n_rows} vectors, but {len(own)} ids.")
        if n_rows:
            self._has_text_ids = isinstance(own, tuple)
            with diagnosed():
                self._native.add_vectors(rows, table_of_ids(own), count_threads(self.n_jobs))
        return np.array(own, object if isinstance(own, tuple) else np.int64)

    @writes
    def remove(self, ids: Data) -> None:
        """Remove the vectors with these ids. An unknown one raises KeyError, and none is removed.

        Parameters
        ----------
        ids : id or list of ids
        """
        own = read_ids(ids, "ids")
        if self._require(own).size:
            with diagnosed():
                distinct = tuple(dict.fromkeys(as_texts(own)))
                self._native.remove_vectors(distinct, count_threads(self.n_jobs))

    # ---- Asking ----

    @reads
    def get(self, ids: Data) -> Array:
        """Give the vectors with these ids, as they are stored. An unknown id raises KeyError.

        Parameters
        ----------
        ids : id or list of ids

        Returns
        -------
        vectors : ndarray of shape (n_ids, n_features), or (n_features,) for one id
            bfloat16 comes as float32, and bits as booleans.
        """
        vectors = self._vectors_of(self._require(read_ids(ids, "ids"))).numbers()
        return np.asarray(vectors[0] if is_one_id(ids) else vectors)

    def _vectors_of(self, rows: Array) -> Vectors:
        return Vectors.of_bytes(self._native.copy_vectors(rows), self._state.dtype, self.n_features)

    @reads
    def search(
        self,
        queries: Data,
        k: int = 10,
        *,
        allow: Data = None,
        exclude: Data = None,
        max_distance: float | None = None,
    ) -> tuple[Array, Array]:
        """Find each query's k nearest vectors, nearest first, and the earlier added among equals.

        Parameters
        ----------
        queries : array-like of shape (n_queries, n_features) or (n_features,)
            In any form that `add` takes. They are not rounded.
        k : int, default=10
        allow : ids, default=None
            Only these may be found. Here and in `exclude`, unknown ids are passed over.
        exclude : ids for each query, default=None
            These are not found for that query. A set applies to every query.
        max_distance : float, default=None
            Nothing farther is found.

        Returns
        -------
        distances, ids : ndarrays of shape (n_queries, k)
            A query with too few matches is padded with a distance of inf, and an id of -1, or None
            among strings. One 1-D query gives 1-D arrays of just its matches.
        """
        k = _check_count(k, "k")
        native, n_queries, is_one = self._read(queries, "queries")
        if max_distance is not None and math.isnan(max_distance):
            raise ValueError("max_distance is NaN.")
        limit = math.nan if max_distance is None else max_distance
        row_filter = self._filter(allow, exclude, n_queries, is_one).native
        answer = self._native.search_vectors(
            native, min(k, 2**31), limit, row_filter, count_threads(self.n_jobs)
        )
        distances, ids = np.frombuffer(answer[2]), self._ids_of(np.frombuffer(answer[1], np.int64))
        if is_one:
            return distances, ids
        no_id = None if self._has_text_ids else -1
        return pad_lists(answer[0], n_queries, k, distances, ids, no_id)

    # ---- Saving ----

    @reads
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `Index.open` and the `kith` command read.

        Parameters
        ----------
        path : str or path
            The file appears whole or not at all, and whoever has the old one open keeps that. It
            replaces only a model, or a file named *.kith.
        """
        with diagnosed():  # saving would do this too, but on all cores
            whole = self._native.committed(count_threads(self.n_jobs))
        write_atomically(path, whole)

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, n_jobs: int | None = None) -> Self:
        """Open a file that `save` wrote, or ``kith fit --label none``.

        It is mapped into memory, and each block is checked on first use, so any later call may
        raise ValueError for damage. Changes reach the file only through `save`.

        Parameters
        ----------
        path : str or path
        n_jobs : int, default=None

        Returns
        -------
        index : Index
        """
        native = open_model(path, 0, count_threads(n_jobs), may_map=True)
        if reason := _why_no_index(native):
            raise ValueError(f"{path} is a model of a table, as {reason}: use kithnn.load.")
        opened = cls.__new__(cls)._adopt(native, n_jobs)
        return opened if native.describe()["is_of_vectors"] else opened._as_vectors(path)

    def _as_vectors(self, path: object) -> Self:
        """Give an index with the rows of a model that keeps them as a table's cells."""
        rows = np.arange(len(self), dtype=np.int64)
        vectors = self._vectors_of(rows).numbers()
        if np.isnan(vectors).any():
            raise ValueError(f"{path} is a model of a table, as it has gaps: use kithnn.load.")
        native = _kith.Model.for_vectors(self.n_features, None, self._parameters)
        index = type(self).__new__(type(self))._adopt(native, self.n_jobs)
        index.add(vectors, self._ids_of(rows))
        return index

    @reads
    def __getstate__(self) -> dict[str, Any]:
        return {"file": model_bytes(self._native), "n_jobs": self.n_jobs}

    def __setstate__(self, state: dict[str, Any]) -> None:
        n_threads = count_threads(state["n_jobs"])
        self._adopt(_kith.Model.load(state["file"], "the index", 0, n_threads), state["n_jobs"])


def _count_from(first: int, n: int) -> Array:
    if first + n > np.iinfo(np.int64).max:
        raise ValueError("No integer is left above the highest id: give the ids.")
    return np.arange(first, first + n, dtype=np.int64)
