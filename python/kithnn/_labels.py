"""One output's labels, as the class numbers that the library counts."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from ._arrays import Array, Growing
from ._common.changes import shallow_copy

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


def join_labels(parts: Sequence[Array]) -> Array:
    """Concatenate in a type that keeps them apart. NumPy's own for int64 and uint64 is a float."""
    joined, are_floats = np.concatenate(parts), [part.dtype.kind == "f" for part in parts]
    if (
        joined.dtype.kind != "f"
        or all(are_floats)
        or (any(are_floats) and abs(joined).max() < 2**53)
    ):
        return joined
    exact = [int(label) for part in parts for label in part.tolist()]
    for limits in np.iinfo(np.int64), np.iinfo(np.uint64):
        if limits.min <= min(exact) and max(exact) <= limits.max:
            return np.array(exact, limits.dtype)
    return np.array(exact, object)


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

    def _admit(self, parts: list[Array]) -> Array:
        """Give the labels' class numbers."""
        n_classes, joined = len(self.classes), join_labels([self.classes, *parts])
        known, labels = joined[:n_classes], joined[n_classes:]
        if (known.take(known.searchsorted(labels), mode="clip") == labels).all():
            return known.searchsorted(labels)
        self.classes = known
        self._renumber(np.unique(joined))
        return self.classes.searchsorted(labels)

    def changed(self, added: list[Array], removed: list[Array], declared: list[Array]) -> Self:
        """Give these labels after rows have come, and the rows at some places have gone."""
        new = shallow_copy(self)
        if declared:
            new._declared = np.unique(join_labels([self._declared, *declared]))
            new._admit(declared)
        if added:
            codes = new._admit(added)
            new.codes = new.codes.extended(codes)
            new.counts = new.counts + np.bincount(codes, minlength=len(new.classes))
        if removed:
            codes = new.codes.values[np.concatenate(removed)]
            new.counts = new.counts - np.bincount(codes, minlength=len(new.classes))
        if not new.counts.all():
            both = join_labels([new.classes, new._declared])
            is_declared = np.isin(both[: len(new.classes)], both[len(new.classes) :])
            is_kept = (new.counts > 0) | is_declared
            if is_kept.any() and not is_kept.all():
                new._renumber(new.classes[is_kept])
        return new

    def keeping(self, places: Array) -> Self:
        new = shallow_copy(self)
        new.codes = Growing(self.codes.values[places])
        return new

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


class LabelChange(NamedTuple):
    """Each field but `removed` has an array for each output, or is empty."""

    added: Sequence[Array] = ()
    removed: Sequence[Array] = ()  # one array of places
    declared: Sequence[Array] = ()


class LabelHistory(NamedTuple):
    """Each output's labels, and the changes since.

    A class that comes or goes renumbers every row. So changes wait until the labels are needed, and
    any number of them then cost one pass.
    """

    start: list[Labels]
    changes: tuple[Any, LabelChange] | None = None  # (the earlier ones or None, the last)

    def then(self, change: LabelChange) -> "LabelHistory":
        return LabelHistory(self.start, (self.changes, change))

    def replay(self) -> list[Labels]:
        earlier, changes = self.changes, []
        while earlier:
            earlier, change = earlier
            changes.append(change)
        changes.reverse()
        removed = [places for change in changes for places in change.removed]
        return [
            labels.changed(
                [change.added[i] for change in changes if change.added],
                removed,
                [change.declared[i] for change in changes if change.declared],
            )
            for i, labels in enumerate(self.start)
        ]
