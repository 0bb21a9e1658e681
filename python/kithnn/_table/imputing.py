"""Filling the gaps in a table as it is."""

import narwhals as nw
import numpy as np

from .._arrays import Array, Data
from .._common.remedies import diagnosed
from .._drop_in.queries import Seed
from .base import ColumnName, ColumnNames
from .estimators import TableNeighbors
from .inputs import Rows
from .model import TableModel
from .parameters import to_library


def _with_cells_from(X: Data, rows: Rows, sources: dict[int, Array]) -> Data:
    """Give a copy in which each of those columns has the cells of those rows."""
    if rows.backend == "pandas":
        filled = X.copy()
        for column, source in sources.items():
            filled.isetitem(column, X.iloc[source, column].set_axis(X.index))
        return filled
    if rows.backend:
        frame = nw.from_native(X, eager_only=True)
        return frame.with_columns(frame[:, c][source] for c, source in sources.items()).to_native()
    filled = np.column_stack(rows.cells) if rows.matrix is None else rows.matrix.copy()
    for column, source in sources.items():
        filled[:, column] = filled[source, column]
    return filled


def impute(
    X: Data,
    n_neighbors: int | None = None,
    *,
    label: ColumnName = None,
    id: ColumnName = None,
    drop: ColumnNames = None,
    categorical: ColumnNames = None,
    spellings: str | None = None,
    missing: object = None,
    keep_sentinels: bool = False,
    date_format: str | None = None,
    decimal: str | None = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Data:
    """Give a copy of a table with its gaps filled from neighbours, as ``kith impute`` does.

    Each gap gets a value that its column already has, so the columns keep their types. The label,
    ids and free text are not filled, and play no part in filling.

    Parameters
    ----------
    X : data frame or array
        The table.
    n_neighbors : int, default=None
        How many rows fill a gap. None tunes it for each column.
    label : column or 'none', default=None
        What will be predicted later. None takes a column with a name such as 'label' or 'target'.
    id, drop, categorical, spellings, missing, keep_sentinels, date_format, decimal
        As in `TableNeighbors`.
    random_state, n_jobs
        Likewise.

    Returns
    -------
    filled : data frame or array
        Of the same kind as X.

    Examples
    --------
    >>> impute([[1, "a"], [2, "a"], [8, "b"], [9, "b"], [9, None]], 2)[-1].tolist()
    [9, 'b']
    """
    settings = {name: value for name, value in locals().items() if name not in ("X", "label")}
    search, rows = TableNeighbors(**settings), Rows(X)
    search._validate_params()
    settings, n_threads = search.get_params(), search._n_threads
    parameters, text = to_library(settings), search._text_options()
    settings["label"] = label
    model = TableModel.create(rows, None, "auto", settings, text, parameters, n_threads)
    with diagnosed() as diagnostics:
        k, seed = n_neighbors or 0, parameters.get("seed", 0)
        columns = model.native.impute(k, seed, n_threads, diagnostics)
    sources = {column: np.arange(rows.n_rows) for column, _, _ in columns}
    for column, gaps, donors in columns:
        sources[column][np.frombuffer(gaps, np.intp)] = np.frombuffer(donors, np.intp)
    return _with_cells_from(X, rows, sources)
