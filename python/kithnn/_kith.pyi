from collections.abc import Callable
from typing import Any, Self, TypeAlias, TypedDict, final

from ._arrays import Array, Lists
from ._drop_in.inspection import ModelView, Output
from ._drop_in.voting import Vote
from ._metrics import Space

# Dense rows, or CSR rows as (values, row_starts, columns, n_columns).
_Rows: TypeAlias = (
    Array | tuple[Array, str] | tuple[Array, str, int] | tuple[Array, Array, Array, int]
)
# The bits of the rows allowed; and the starts and the rows of the lists excluded.
_Filter: TypeAlias = tuple[Array | None, Array | None, Array | None]
# kind, values, is_missing, levels
_Column: TypeAlias = tuple[str, Array, Array | None, tuple[str, ...]]
# same, before
_ColumnFilter: TypeAlias = tuple[tuple[str, ...], str | None]

class _Description(TypedDict):
    n_rows: int
    n_columns: int
    n_values: int
    n_segments: int
    n_bytes: int
    is_sparse: bool
    dtype: str
    algorithm: str
    engine: str
    isa: str
    recall: float
    why_exact: str | None
    is_in_blocks: bool

# The settings that are given, by the names of kith_parameters' fields.
_Parameters: TypeAlias = dict[str, Any]
# Calls append (is_warning, message, cause). A ValueError has such a `cause` too.
_Diagnostics: TypeAlias = list[Any]
# A result's fields, and its web page.
_Report: TypeAlias = tuple[dict[str, Any], bytes]

version: str
names: dict[str, list[str]]
default_ks: list[int]
audit_neighbours: int

@final
class Table: ...  # a capsule: this class exists only for type checkers

@final
class Addition: ...  # likewise

def create_table(
    source: str,
    columns: tuple[tuple[str | None, _Column], ...],
    n_rows: int,
    text: tuple[str | None, str | None, tuple[str, ...], int],  # as TextOptions
    like: Model | None,
    unused: tuple[str, ...],
    /,
) -> Table: ...
def find_gaps(model: Model, labels: Table, /) -> bytearray: ...
def table_from_matrix(source: str, rows: _Rows, borrow: bool, /) -> Table: ...

@final
class Model:
    def __new__(
        cls,
        table: Table,
        labels: Table | None,
        ids: Table | None,
        keys: Table | None,
        # label, id, group, time, drop, categorical, text, task, coordinates, plain_folds
        options: tuple[
            str | None,
            str | None,
            str | None,
            str | None,
            tuple[str, ...],
            tuple[str, ...],
            tuple[str, ...],
            str,
            bool,
            bool,
        ],
        values: tuple[str | None, bool],  # spellings, keeps_sentinels
        parameters: _Parameters,
        n_threads: int,
        diagnostics: _Diagnostics,
        /,
    ) -> Model: ...
    @classmethod
    def load(cls, file: bytes, source: str, memory_bytes: int, n_threads: int, /) -> Self: ...
    def fit(
        self, parameters: _Parameters, keeps_fit: bool, memory_bytes: int, n_threads: int, /
    ) -> None: ...
    @classmethod
    def map(
        cls, descriptor: int, source: str, memory_bytes: int, n_threads: int, /
    ) -> Self | None: ...
    def read_addition(
        self,
        table: Table,
        labels: Table | None,
        ids: Table | None,
        n_threads: int,
        diagnostics: _Diagnostics,
        /,
    ) -> Addition: ...
    def take_addition(self, addition: Addition, n_threads: int, /) -> None: ...
    def next_number(self) -> int: ...
    def committed(self, n_threads: int, /) -> Self: ...
    def without(
        self, ids: tuple[str, ...], n_threads: int, diagnostics: _Diagnostics, /
    ) -> Self: ...
    def save(self, write: Callable[[bytes], object], with_index: bool, /) -> None: ...
    @classmethod
    def for_vectors(cls, n_columns: int, dtype: str | None, parameters: _Parameters, /) -> Self: ...
    # n_rows, row_bound, dtype, fixes_type, next_id
    def describe_vectors(self) -> tuple[int, int, str, bool, int]: ...
    def name_vectors(self) -> bool: ...
    def add_vectors(self, rows: _Rows, ids: Table, n_threads: int, /) -> None: ...
    def remove_vectors(self, ids: tuple[str, ...], n_threads: int, /) -> None: ...
    def find(self, ids: Array | tuple[str, ...], rows: Array, /) -> None: ...
    def integer_ids(self, rows: Array, ids: Array, /) -> None: ...
    def copy_vectors(self, rows: Array, /) -> bytearray: ...
    def search_vectors(
        self, queries: _Rows, k: int, max_distance: float, rows: _Filter, n_threads: int, /
    ) -> tuple[bytearray | None, bytearray, bytearray]: ...
    # name, is_text, cells
    def cells(self, column: str, rows: Array, /) -> tuple[str | None, bool, list[str | None]]: ...
    def describe(self) -> dict[str, Any]: ...
    def describe_table(self) -> dict[str, Any]: ...
    # name, role, weight, is_text, cells
    def column(
        self, column: int, rows: Array, /
    ) -> tuple[str | None, str, float, bool, list[str | None] | None]: ...
    def ids(self, rows: Array, /) -> list[str]: ...
    def rows(self, numbers: Array, /) -> bytearray | None: ...
    def match(self, table: Table, roles: Array, /) -> None: ...
    def search(
        self,
        queries: Table | None,
        k: int,
        max_distance: float,
        columns: _ColumnFilter,
        n_threads: int,
        diagnostics: _Diagnostics,
        /,
    ) -> tuple[bytearray | None, bytearray, bytearray]: ...
    def calibrate(self, level: float, n_threads: int, /) -> bytearray: ...
    def predict(
        self,
        queries: Table,
        with_probabilities: bool,
        calibration: bytearray | None,
        columns: _ColumnFilter,
        n_threads: int,
        diagnostics: _Diagnostics,
        /,
    ) -> dict[str, Any]: ...
    def explain(
        self,
        queries: Table,
        row: int,
        columns: _ColumnFilter,
        n_threads: int,
        diagnostics: _Diagnostics,
        /,
    ) -> _Report: ...
    def importances(self, max_curves: int, /) -> list[dict[str, Any]]: ...
    def impute(
        self, k: int, seed: int, n_threads: int, diagnostics: list[Any], /
    ) -> list[tuple[int, bytearray, bytearray]]: ...
    def audit(self, k: int, max_listed: int, n_threads: int, /) -> _Report: ...
    def evaluate(
        self,
        test: Table | None,
        test_labels: Table | None,
        parameters: _Parameters,
        n_folds: int,
        holdout: float,
        level: float,
        memory_bytes: int,
        n_threads: int,
        diagnostics: _Diagnostics,
        is_for_scores: bool = False,
        /,
    ) -> _Report: ...
    def shrink(
        self,
        # dims, variance, projection, pruning, rows, row share, and max_loss or NaN
        size: tuple[int, float, str | None, str | None, int, float, float],
        parameters: dict[str, Any],
        test: Table | None,
        test_labels: Table | None,
        holdout: float,
        n_threads: int,
        diagnostics: _Diagnostics,
        /,
    ) -> _Report: ...

@final
class Index:
    def __new__(
        cls,
        rows: _Rows,
        space: Space,
        algorithm: str,
        borrow: bool,
        n_threads: int,
        memory_bytes: int = 0,
        approximate: tuple[float, int, int] = ...,  # recall, k, seed
        /,
    ) -> Index: ...
    def add(self, rows: _Rows, n_threads: int, /) -> None: ...
    def remove(self, numbers: Array, /) -> None: ...
    def describe(self) -> _Description: ...
    def needs_compaction(self) -> bool: ...
    def segment_ends(self) -> list[int]: ...
    # Sparse rows put their starts in `out`, and give their values and columns.
    def copy_rows(self, places: Array, out: Array, /) -> tuple[bytearray, bytearray] | None: ...
    def search(
        self,
        queries: _Rows | None,
        row_filter: _Filter,
        k: int,
        n_threads: int,
        rows: Array,
        distances: Array,
        /,
    ) -> None: ...
    def search_radius(
        self,
        queries: _Rows | None,
        row_filter: _Filter,
        radius: float,
        most_neighbours: int,
        n_threads: int,
        /,
    ) -> tuple[bytearray, bytearray, bytearray]: ...

def merge(parts: tuple[Lists, ...], k: int, rows: Array, distances: Array, /) -> None: ...
def classify(
    vote: Vote,
    row_weights: Array | None,
    classes: Array,
    n_classes: int,
    ties: str,
    predicted: Array,
    probabilities: Array | None,
    /,
) -> None: ...
def regress(
    vote: Vote,
    row_weights: Array | None,
    targets: Array,
    shape: tuple[int, ...],
    predicted: Array,
    /,
) -> None: ...
def tune(
    rows: Array,
    distances: Array,
    targets: Array,
    truth: Array,
    n_classes: int,
    ks: Array,
    weighting: str,
    ties: str,
    n_threads: int,
    scores: Array,
    /,
) -> None: ...
def calibrate(view: ModelView, level: float, n_threads: int, /) -> bytearray: ...
def predict_bounded(
    view: ModelView,
    calibration: bytearray,
    queries: _Rows,
    n_threads: int,
    predicted: Array,
    bounds: Array,
    /,
) -> None: ...
def vote_shares(vote: Vote, output: Output, shares: Array, is_tied: Array, /) -> None: ...
def column_shares(space: Space, query_and_rows: _Rows, shares: Array, /) -> None: ...
def audit_labels(lists: Lists, first: int, output: Output, checks: Array, /) -> None: ...
def mean_reachabilities(
    lists: Lists, k_distances: Array, floor: float, means: Array, /
) -> None: ...
def outlier_factors(
    lists: Lists, row_means: Array, query_means: Array, factors: Array, /
) -> None: ...
def impute(
    index: Index,
    donors: Array,
    k: int,
    weighting: str,
    queries: Array,
    n_threads: int,
    values: Array,
    /,
) -> None: ...
def covariance(
    rows: Array, means: Array, variances: Array | None, covariance: Array | None, /
) -> None: ...
def factorise(matrix: Array, n_columns: int, is_inverse: bool, /) -> bool: ...
def whiten(rows: Array, centre: Array, matrix: Array, n_threads: int, points: Array, /) -> None: ...
def audit_outliers(lists: Lists, scores: Array, /) -> None: ...
def prune(
    rows: _Rows,
    classes: Array,
    n_classes: int,
    space: Space,
    k: int,
    ties: str,
    n_threads: int,
    is_kept: Array,
    /,
) -> None: ...
def centres(
    rows: _Rows,
    classes: Array,
    n_classes: int,
    n_centres: int,
    share: float,
    seed: int,
    n_threads: int,
    /,
) -> tuple[bytearray, bytearray]: ...
def map_file(descriptor: int, n_bytes: int, name: bytes, /) -> tuple[int, object] | None: ...
def replace_file(path: bytes, write: Callable[[int], object], /) -> None: ...
def memory_budget() -> int: ...
def get_threads() -> int: ...
def set_threads(n_threads: int, /) -> None: ...
