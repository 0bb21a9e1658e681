"""scikit-learn's ways of naming a distance, and the library's space for each."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.metrics import DistanceMetric
from sklearn.neighbors import VALID_METRICS, VALID_METRICS_SPARSE

from ._arrays import Array, Matrix

Metric: TypeAlias = str | Callable[..., float] | DistanceMetric

METRIC_NAMES = frozenset({"inner_product"}).union(*VALID_METRICS.values())

NATIVE_NAMES = {
    "euclidean": "euclidean",
    "l2": "euclidean",
    "manhattan": "manhattan",
    "cityblock": "manhattan",
    "l1": "manhattan",
    "chebyshev": "chebyshev",
    "infinity": "chebyshev",
    "minkowski": "minkowski",
    "p": "minkowski",
    "cosine": "cosine",
    "hamming": "hamming",
    "haversine": "haversine",
    "inner_product": "inner_product",
    "sqeuclidean": "sqeuclidean",
    "jaccard": "jaccard",
}
_NAMED_POWERS = {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}


class Space(NamedTuple):
    metric: str
    p: float = 0.0
    weights: Array | None = None


def effective_metric(
    metric: Metric, p: float | None, params: dict[str, Any] | None
) -> tuple[Metric, dict[str, Any]]:
    """Give scikit-learn's `effective_metric_` and `effective_metric_params_`."""
    params = dict(params or {})
    if metric != "minkowski":
        return metric, params
    p, w = params.pop("p", p), params.pop("w", None)
    if p is None:
        raise ValueError("The Minkowski metric needs a power: set p.")
    if w is None and p in _NAMED_POWERS:
        return _NAMED_POWERS[p], params
    return metric, {**params, "p": p, "w": w}


def refuse_signed(metric: Metric, what: str) -> None:
    if metric == "inner_product":
        raise ValueError(
            f"{what} needs distances of at least 0, but inner_product's may be negative. For rows "
            "of length 1, metric='cosine' finds the same neighbours."
        )


def takes_sparse(metric: Metric) -> bool:
    if not isinstance(metric, str):
        return True
    return metric in NATIVE_NAMES or metric in VALID_METRICS_SPARSE["brute"]


def check_radians(rows: Matrix) -> None:
    """Refuse points that are off the sphere. The margin lets float32 round a pole's latitude up."""
    if rows.shape[1] != 2:  # which the library refuses
        return
    angles = rows.toarray() if sparse.issparse(rows) else rows
    limits = np.array([math.pi / 2, 2 * math.pi]) * (1 + 1e-6)
    is_off = ((angles > limits) | (angles < -limits)) & np.isfinite(angles)
    if is_off.any():
        row, column = np.argwhere(is_off)[0]
        raise ValueError(
            f"Row {row} has a {('latitude', 'longitude')[column]} of {angles[row, column]:g}, but "
            "haversine takes (latitude, longitude) in radians. For degrees, pass np.radians(X)."
        )


def _column_weights(w: ArrayLike, n_columns: int) -> Array:
    weights = np.array(w, dtype=np.float64)
    if weights.shape != (n_columns,):
        raise ValueError(f"w has the shape {weights.shape}, but X has {n_columns} features.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("w cannot contain negative weights, NaN or infinity.")
    return weights


def _standardised_space(params: dict[str, Any], n_columns: int) -> Space | None:
    variances = np.asarray(params.get("V", ()), dtype=np.float64)
    if variances.shape != (n_columns,) or not (variances > 0).all():
        return None
    return Space("euclidean", weights=1 / np.sqrt(variances))


def native_space(metric: Metric, params: dict[str, Any], n_columns: int) -> Space | None:
    """Give the space of an effective metric, or None if the library has none."""
    if metric == "seuclidean":
        return _standardised_space(params, n_columns)
    name = NATIVE_NAMES.get(metric) if isinstance(metric, str) else None
    if name is None:
        return None
    known = ("p", "w") if name in ("minkowski", "hamming") else ("p",)
    if any(key not in known and value is not None for key, value in params.items()):
        if name == "inner_product":  # which scikit-learn lacks
            raise ValueError("inner_product takes no metric_params.")
        return None
    weights = None if params.get("w") is None else _column_weights(params["w"], n_columns)
    if name != "minkowski":
        return Space(name, weights=weights)
    p = float(params.get("p", 2))
    if weights is not None and p > 0:
        # scikit-learn weighs a difference's power, and the library the difference itself.
        weights = np.sign(weights) if p == math.inf else weights ** (1 / p)
    return Space(name, p, weights)


def foreign_metric_error(where: str, metric: Metric) -> ValueError:
    return ValueError(
        f"{where} the metric must be a plain one that runs in C, not {metric!r}: euclidean, "
        "manhattan, chebyshev, minkowski, sqeuclidean, cosine, inner_product, hamming, jaccard or "
        "haversine. Only minkowski and hamming take w."
    )


def runs_in_c(metric: Metric) -> bool:
    return isinstance(metric, str) and metric in (*NATIVE_NAMES, "mahalanobis", "seuclidean")
