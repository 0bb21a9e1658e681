"""Our search as UMAP's index. UMAP looks for the class of pynndescent, which it depends on."""

import copy
from typing import TYPE_CHECKING, Any

import numpy as np
from pynndescent import NNDescent

from .._arrays import Array, Data

if TYPE_CHECKING:
    from .._unsupervised import NearestNeighbors


class UmapIndex(NNDescent):  # type: ignore[misc]
    """Has what UMAP's `transform` and `update` use, and none of pynndescent's own state."""

    _angular_trees = False

    def __init__(self, search: "NearestNeighbors", k: int) -> None:
        # UMAP adds rows to its index, and must not see those that the caller adds or removes.
        self._search, self._k = copy.deepcopy(search), k
        self._search.__dict__.pop("feature_names_in_", None)  # UMAP passes arrays

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)

    @property
    def neighbor_graph(self) -> tuple[Array, Array]:
        """Each row's neighbours, of which it is the first, and their distances."""
        distances, rows = self._search.kneighbors(None, self._k - 1)
        return (
            np.column_stack([np.arange(len(rows)), rows]).astype(np.int32),
            np.column_stack([np.zeros(len(rows)), distances]).astype(np.float32),
        )

    def query(self, query_data: Data, k: int = 10, epsilon: float = 0.1) -> tuple[Array, Array]:
        distances, rows = self._search.kneighbors(query_data, k)
        return rows.astype(np.int32), distances.astype(np.float32)

    def prepare(self) -> None:
        """Nothing is left to build."""

    def update(self, xs_fresh: Data) -> None:
        self._search.partial_fit(xs_fresh)
