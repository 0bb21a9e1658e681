"""Exact k-nearest neighbours in C: a drop-in for ``sklearn.neighbors``."""

from ._classification import KNeighborsClassifier, RadiusNeighborsClassifier
from ._explanation import Explanation
from ._graph import (
    KNeighborsTransformer,
    RadiusNeighborsTransformer,
    kneighbors_graph,
    radius_neighbors_graph,
)
from ._kith import version as __version__
from ._regression import KNeighborsRegressor, RadiusNeighborsRegressor
from ._samplers import CondensedNeighbors, EditedNeighbors, PrototypeReducer
from ._tuning import KNeighborsClassifierCV, KNeighborsRegressorCV
from ._unsupervised import NearestNeighbors

__all__ = [
    "CondensedNeighbors",
    "EditedNeighbors",
    "Explanation",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "KNeighborsTransformer",
    "NearestNeighbors",
    "PrototypeReducer",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "RadiusNeighborsTransformer",
    "__version__",
    "kneighbors_graph",
    "radius_neighbors_graph",
]
