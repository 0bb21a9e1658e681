from typing import TypeAlias, TypedDict, final

from ._arrays import Array, Lists
from ._inspection import Output, Predictor
from ._metrics import Space
from ._voting import Poll

# Dense rows, or CSR rows as (values, row_starts, columns, n_columns).
_Rows: TypeAlias = Array | tuple[Array, Array, Array, int]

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
    is_in_blocks: bool

version: str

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
        lsh: tuple[float, int, int] = ...,  # recall, k, seed
        /,
    ) -> Index: ...
    def add(self, rows: _Rows, n_threads: int, /) -> None: ...
    def remove(self, numbers: Array, /) -> None: ...
    def describe(self) -> _Description: ...
    def copy_rows(
        self, values: Array, row_starts: Array | None = None, columns: Array | None = None, /
    ) -> None: ...
    def search(
        self,
        queries: _Rows | None,
        excluded: Array | None,
        k: int,
        n_threads: int,
        rows: Array,
        distances: Array,
        /,
    ) -> None: ...
    def search_radius(
        self, queries: _Rows | None, excluded: Array | None, radius: float, n_threads: int, /
    ) -> tuple[bytearray, bytearray, bytearray]: ...

def merge(parts: tuple[Lists, ...], k: int, rows: Array, distances: Array, /) -> None: ...
def classify(
    poll: Poll,
    row_weights: Array | None,
    classes: Array,
    n_classes: int,
    ties: str,
    predicted: Array,
    probabilities: Array | None,
    /,
) -> None: ...
def regress(
    poll: Poll,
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
def calibrate(predictor: Predictor, level: float, n_threads: int, /) -> bytes: ...
def predict_bounded(
    predictor: Predictor,
    calibration: bytes,
    queries: _Rows,
    n_threads: int,
    predicted: Array,
    bounds: Array,
    /,
) -> None: ...
def vote_shares(poll: Poll, output: Output, shares: Array, is_tied: Array, /) -> None: ...
def column_shares(space: Space, query_and_rows: _Rows, shares: Array, /) -> None: ...
def audit_labels(lists: Lists, output: Output, checks: Array, /) -> None: ...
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
def get_threads() -> int: ...
def set_threads(n_threads: int, /) -> None: ...
