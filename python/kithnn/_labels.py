"""One output's labels, as the class numbers that the library counts."""

from typing import Any, TypeAlias

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from ._arrays import Array, Growing

# The class_weight of one output.
OutputWeight: TypeAlias = str | dict[Any, float] | None

_SMALL_LABELS = 1024


def encode(labels: Array) -> tuple[Array, Array]:
    """Give the sorted classes and each label's place among them, refusing what are no labels."""
    kind = labels.dtype.kind
    if kind not in "iubUf":
        check_classification_targets(labels)
    if kind == "i" and labels.min() >= 0 and labels.max() < _SMALL_LABELS:  # spares a sort
        is_present = np.bincount(labels) > 0
        classes = is_present.nonzero()[0].astype(labels.dtype)
        codes = (is_present.cumsum(dtype=np.int32) - 1).take(labels)
    else:
        classes, codes = np.unique(labels, return_inverse=True)
    # scikit-learn refuses fractions, and warns if most labels are unique.
    if (kind == "f" and (classes % 1).any()) or 2 * len(classes) > len(labels) > 20:
        check_classification_targets(labels)
    return classes, codes.astype(np.int32, copy=False)


def weigh_classes(class_weight: str | dict[Any, float], classes: Array, totals: Array) -> Array:
    if isinstance(class_weight, str):  # "balanced"
        return np.asarray(totals.max() / np.where(totals > 0, totals, np.inf))
    return np.array([class_weight.get(label, 1) for label in classes], np.float64)


class Labels:
    """The classes are those of the remaining rows, as in a fresh fit, and any declared."""

    def __init__(self, labels: Array) -> None:
        self.classes, codes = encode(labels)
        self.codes = Growing(codes)  # meaningless for a removed row
        self.counts: Array = np.bincount(codes)  # of the remaining rows
        self._declared = self.classes[:0]

    def check_kind(self, labels: Array) -> None:
        if isinstance(labels[0], str) != isinstance(self.classes[0], str):
            raise ValueError(
                f"Mix of label input types (string and number): {labels[0]!r} cannot join classes "
                f"such as {self.classes[0]!r}."
            )

    def _renumber(self, classes: Array) -> None:
        is_kept = np.isin(self.classes, classes)
        places = np.where(is_kept, np.searchsorted(classes, self.classes), 0).astype(np.int32)
        counts = np.zeros(len(classes), self.counts.dtype)
        counts[places[is_kept]] = self.counts[is_kept]
        self.classes, self.counts = classes, counts
        self.codes = Growing(places[self.codes.values])

    def _admit(self, labels: Array) -> None:
        if (self.classes.take(self.classes.searchsorted(labels), mode="clip") != labels).any():
            self._renumber(np.union1d(self.classes, labels))

    def declare(self, classes: Array) -> None:
        self._declared = np.union1d(self._declared, classes)
        self._admit(classes)

    def add(self, labels: Array) -> None:
        self._admit(labels)
        codes = np.searchsorted(self.classes, labels)
        self.codes.append(codes)
        self.counts = self.counts + np.bincount(codes, minlength=len(self.classes))

    def remove(self, rows: Array) -> None:
        codes = self.codes.values[rows]
        self.counts = self.counts - np.bincount(codes, minlength=len(self.classes))

    def drop_empty_classes(self) -> None:
        if self.counts.all():
            return
        is_kept = (self.counts > 0) | np.isin(self.classes, self._declared)
        if is_kept.any() and not is_kept.all():
            self._renumber(self.classes[is_kept])

    def totals(self, vote_weights: Array | None, is_removed: Array) -> Array:
        """Give each class's total vote weight."""
        if vote_weights is None:
            return self.counts
        weights = np.where(is_removed, 0, vote_weights)
        return np.bincount(self.codes.values, weights, len(self.classes))

    def row_weights(
        self, class_weight: OutputWeight, vote_weights: Array | None, is_removed: Array
    ) -> Array | None:
        if class_weight is None:
            return vote_weights
        weights = weigh_classes(class_weight, self.classes, self.totals(vote_weights, is_removed))
        by_row: Array = weights[self.codes.values]
        return by_row if vote_weights is None else by_row * vote_weights
