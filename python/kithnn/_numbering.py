"""Row numbers, which never change, and the places at which the rows are stored.

Searchers, targets and weights go by place. The two are the same until removed rows are erased.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ._arrays import Array, Matrix


class Numbering(NamedTuple):
    kept: Array = np.empty(0, np.int64)  # the numbers at the first places; later ones follow on
    n_erased: int = 0

    def __reduce__(self) -> tuple[Any, ...]:
        steps = np.diff(self.kept, prepend=self.kept[:1])
        narrow = steps.astype(np.min_scalar_type(steps.max(initial=0)))
        return _from_steps, (int(self.kept[:1].sum()), narrow, self.n_erased)

    def numbers(self, places: Array) -> Array:
        """Give the numbers of stored rows, and -1 for -1."""
        if not self.n_erased:
            return places
        listed = self.kept.take(places, mode="clip")
        numbers = np.where(places < len(self.kept), listed, places + self.n_erased)
        return np.where(places < 0, places, numbers)

    def places(self, numbers: Array) -> Array:
        """Give the places of numbers that have been given out, and -1 for an erased row."""
        if not self.n_erased:
            return numbers
        found = self.kept.searchsorted(numbers)
        listed = np.where(self.kept.take(found, mode="clip") == numbers, found, -1)
        return np.where(numbers < len(self.kept) + self.n_erased, listed, numbers - self.n_erased)

    def keeping(self, places: Array, n_stored: int) -> "Numbering":
        return Numbering(self.numbers(places), self.n_erased + n_stored - len(places))

    def spread(self, stored: Matrix) -> Matrix:
        """Give the stored rows at their numbers, and zeros for the erased ones."""
        if not self.n_erased:
            return stored
        numbers = self.numbers(np.arange(stored.shape[0]))
        shape = len(numbers) + self.n_erased, stored.shape[1]
        if sparse.issparse(stored):
            stored, lengths = stored.tocsr(), np.zeros(shape[0] + 1, np.int64)
            lengths[numbers + 1] = np.diff(stored.indptr)
            return sparse.csr_matrix((stored.data, stored.indices, lengths.cumsum()), shape)
        rows = np.zeros(shape, stored.dtype)
        rows[numbers] = stored
        return rows


def _from_steps(first: int, steps: Array, n_erased: int) -> Numbering:
    return Numbering(first + np.cumsum(np.asarray(steps), dtype=np.int64), n_erased)
