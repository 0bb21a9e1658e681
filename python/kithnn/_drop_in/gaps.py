"""Search among rows with gaps, by ``metric='nan_euclidean'``."""

from collections.abc import Iterator

import numpy as np

from .._arrays import Lists
from .._metrics import Space
from .._searcher import NativeSearcher, Queries

NAN_EUCLIDEAN = Space("nan_euclidean")


class GapSearcher(NativeSearcher):
    """Rows that share no column are at a distance of NaN, and no neighbours."""

    def nearest(self, queries: Queries, k: int) -> Lists:
        lists = super().nearest(queries, k)
        lists.distances[lists.rows < 0] = np.nan
        return lists

    def nearest_in_blocks(self, queries: Queries, k: int) -> Iterator[Lists]:
        return map(Lists.without_gaps, super().nearest_in_blocks(queries, k))
