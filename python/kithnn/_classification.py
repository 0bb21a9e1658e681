"""Classifiers."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import neighbors

from ._arrays import Array
from ._common.docs import shared_docs
from ._drop_in.class_votes import ClassifierBase, ClassWeight, Label
from ._drop_in.queries import Seed
from ._drop_in.voting import KNeighborsVoter, RadiusNeighborsVoter, Weights
from ._metrics import Metric


@shared_docs
class KNeighborsClassifier(KNeighborsVoter, ClassifierBase, neighbors.KNeighborsClassifier):  # type: ignore[misc]
    """Classifies by the vote of the k nearest rows.

    Parameters
    ----------
    $n_neighbors
    $weights
    $votes
    $metric
    $index
    $approximate

    Attributes
    ----------
    $classes
    $attributes
    $recall

    Examples
    --------
    >>> model = KNeighborsClassifier(3).fit([[0], [1], [2], [3]], ["a", "a", "b", "b"])
    >>> model.predict([[1.1]])
    array(['a'], dtype='<U1')
    """

    def __init__(
        self,
        n_neighbors: int | None = 5,
        *,
        weights: Weights = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        ties: str = "lowest",
        class_weight: ClassWeight = None,
        copy: bool = True,
        memory: float | str | None = None,
        recall: float = 0.95,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs, copy, memory)
        self.n_neighbors = n_neighbors
        self.recall = recall
        self.random_state = random_state
        self.weights = weights
        self.ties = ties
        self.class_weight = class_weight

    def _outlier_label(self, output: int, outliers: Array) -> Label:
        raise ValueError(
            "All neighbors of some sample is getting zero weights. Please modify 'weights' to "
            "avoid this case if you are using a user-defined function. The first is query "
            f"{outliers[0]}; a class_weight of 0, or a distance of NaN to every row, can be the "
            "cause too."
        )


@shared_docs
class RadiusNeighborsClassifier(
    RadiusNeighborsVoter,
    ClassifierBase,
    neighbors.RadiusNeighborsClassifier,  # type: ignore[misc]
):
    """Classifies by the vote of the rows within a radius.

    Parameters
    ----------
    $radius
    $weights
    outlier_label : label, list with one for each output, 'most_frequent' or None, default=None
        What a query without neighbours gets. With None it is an error.
    $votes
    $metric
    $index

    Attributes
    ----------
    $classes
    outlier_label_ : list or None
        The outliers' label for each output.
    $attributes
    """

    def __init__(
        self,
        radius: float | None = 1.0,
        *,
        weights: Weights = "uniform",
        outlier_label: ArrayLike | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Metric = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        ties: str = "lowest",
        class_weight: ClassWeight = None,
        copy: bool = True,
        memory: float | str | None = None,
    ) -> None:
        super().__init__(algorithm, leaf_size, metric, p, metric_params, n_jobs, copy, memory)
        self.radius = radius
        self.weights = weights
        self.outlier_label = outlier_label
        self.ties = ties
        self.class_weight = class_weight

    def _start_targets(self, y: Array, is_complete: bool) -> None:
        super()._start_targets(y, is_complete)
        given, n_outputs = self.outlier_label, len(self._labels)
        self._follows_majority = isinstance(given, str) and given == "most_frequent"
        self.outlier_label_ = None
        if given is None or self._follows_majority:
            return
        chosen: Any = [given] * n_outputs if np.isscalar(given) else given
        if len(chosen) != n_outputs:
            raise ValueError(
                f"outlier_label has {len(chosen)} labels, but y has {n_outputs} outputs."
            )
        for labels, label in zip(self._labels, chosen, strict=True):
            if np.ndim(label):
                raise TypeError(f"An output's outlier_label must be a scalar, not {label}.")
            is_same_kind = isinstance(label, str) == isinstance(labels.classes[0], str)
            if not is_same_kind and labels.classes.dtype != object:
                raise TypeError(
                    f"The dtype of outlier_label {label} is inconsistent with classes "
                    f"{labels.classes} in y."
                )
        self.outlier_label_ = chosen

    def _rows_changed(self) -> None:
        super()._rows_changed()
        if self._follows_majority:
            self.__dict__.pop("outlier_label_", None)

    @cached_property
    def outlier_label_(self) -> list[Label] | None:
        """The outliers' label for each output."""
        return [each.classes[each.counts.argmax()] for each in self._labels]

    def _outlier_label(self, output: int, outliers: Array) -> Label:
        if self.outlier_label_ is None:
            raise ValueError(
                f"No neighbors found for test samples {outliers!r}: use a larger radius, or set "
                "outlier_label."
            )
        return self.outlier_label_[output]
