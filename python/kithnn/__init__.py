"""Exact k-nearest neighbours in C: for tables as they are, and as ``sklearn.neighbors``."""

from . import _pickles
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
from ._table.estimators import TableClassifier, TableNeighbors, TableRegressor, load
from ._table.evaluation import evaluate
from ._tuning import KNeighborsClassifierCV, KNeighborsRegressorCV
from ._unsupervised import NearestNeighbors

_pickles.admit_old_names()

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
    "TableClassifier",
    "TableNeighbors",
    "TableRegressor",
    "__version__",
    "evaluate",
    "kneighbors_graph",
    "load",
    "radius_neighbors_graph",
]
