"""The rest of ``sklearn.neighbors``, to which we add nothing, so that one import serves for all."""

from sklearn.neighbors import (
    VALID_METRICS,
    VALID_METRICS_SPARSE,
    KernelDensity,
    NearestCentroid,
    NeighborhoodComponentsAnalysis,
    sort_graph_by_row_values,
)

__all__ = [
    "VALID_METRICS",
    "VALID_METRICS_SPARSE",
    "KernelDensity",
    "NearestCentroid",
    "NeighborhoodComponentsAnalysis",
    "sort_graph_by_row_values",
]
