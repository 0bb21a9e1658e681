"""Exact k-nearest neighbours in C: for tables, for embeddings, and as ``sklearn.neighbors``."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _threads  # noqa: F401  It tells threadpoolctl of the library.
from ._kith import version as __version__

if TYPE_CHECKING:
    from ._classification import KNeighborsClassifier, RadiusNeighborsClassifier
    from ._drop_in.unchanged import (
        VALID_METRICS,
        VALID_METRICS_SPARSE,
        KernelDensity,
        NearestCentroid,
        NeighborhoodComponentsAnalysis,
        sort_graph_by_row_values,
    )
    from ._explanation import Explanation
    from ._graph import (
        KNeighborsTransformer,
        RadiusNeighborsTransformer,
        kneighbors_graph,
        radius_neighbors_graph,
    )
    from ._imputer import KNNImputer
    from ._index import Index
    from ._outliers import LocalOutlierFactor
    from ._regression import KNeighborsRegressor, RadiusNeighborsRegressor
    from ._samplers import CondensedNeighbors, EditedNeighbors, PrototypeReducer
    from ._table.estimators import TableClassifier, TableNeighbors, TableRegressor, load
    from ._table.evaluation import evaluate
    from ._table.imputing import impute
    from ._trees import BallTree, KDTree
    from ._tuning import KNeighborsClassifierCV, KNeighborsRegressorCV
    from ._unsupervised import NearestNeighbors

# A module is imported on first use, so that Index needs no scikit-learn.
_NAMES_BY_MODULE = {
    "_classification": ("KNeighborsClassifier", "RadiusNeighborsClassifier"),
    "_explanation": ("Explanation",),
    "_graph": (
        "KNeighborsTransformer",
        "RadiusNeighborsTransformer",
        "kneighbors_graph",
        "radius_neighbors_graph",
    ),
    "_regression": ("KNeighborsRegressor", "RadiusNeighborsRegressor"),
    "_samplers": ("CondensedNeighbors", "EditedNeighbors", "PrototypeReducer"),
    "_table.estimators": ("TableClassifier", "TableNeighbors", "TableRegressor", "load"),
    "_table.evaluation": ("evaluate",),
    "_tuning": ("KNeighborsClassifierCV", "KNeighborsRegressorCV"),
    "_index": ("Index",),
    "_imputer": ("KNNImputer",),
    "_outliers": ("LocalOutlierFactor",),
    "_table.imputing": ("impute",),
    "_trees": ("BallTree", "KDTree"),
    "_drop_in.unchanged": (
        "VALID_METRICS",
        "VALID_METRICS_SPARSE",
        "KernelDensity",
        "NearestCentroid",
        "NeighborhoodComponentsAnalysis",
        "sort_graph_by_row_values",
    ),
    "_unsupervised": ("NearestNeighbors",),
}


def __getattr__(name: str) -> Any:  # noqa: ANN401
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f".{module}", __name__), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


__all__ = [
    "VALID_METRICS",
    "VALID_METRICS_SPARSE",
    "BallTree",
    "CondensedNeighbors",
    "EditedNeighbors",
    "Explanation",
    "Index",
    "KDTree",
    "KNNImputer",
    "KNeighborsClassifier",
    "KNeighborsClassifierCV",
    "KNeighborsRegressor",
    "KNeighborsRegressorCV",
    "KNeighborsTransformer",
    "KernelDensity",
    "LocalOutlierFactor",
    "NearestCentroid",
    "NearestNeighbors",
    "NeighborhoodComponentsAnalysis",
    "PrototypeReducer",
    "RadiusNeighborsClassifier",
    "RadiusNeighborsRegressor",
    "RadiusNeighborsTransformer",
    "TableClassifier",
    "TableNeighbors",
    "TableRegressor",
    "__version__",
    "evaluate",
    "impute",
    "kneighbors_graph",
    "load",
    "radius_neighbors_graph",
    "sort_graph_by_row_values",
]
