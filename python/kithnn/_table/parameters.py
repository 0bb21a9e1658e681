"""An estimator's parameters as kith_parameters, and back."""

from numbers import Integral, Real
from typing import Any

from sklearn.utils._param_validation import Interval, StrOptions

from .. import _kith
from .._common.remedies import PARAMETER_NAMES
from .._drop_in.base import ALGORITHMS, NeighborsBase
from .._drop_in.queries import draw_seed
from .._metrics import NATIVE_NAMES
from .._searcher import APPROXIMATE
from .columns import object_array, spell

_SETTINGS = """k radius outside metric p scale weighting ties balanced positive threshold reject
    algorithm recall seed"""
_PARAMETERS = {setting: PARAMETER_NAMES[setting] for setting in _SETTINGS.split()}
_ALGORITHMS = {**ALGORITHMS, "kdtree": "kdtree"}
_ALGORITHM_NAMES = {"brute": "scan", "kdtree": "kd_tree"}

_SCALES_BY_METRIC = {"mahalanobis": "whiten", "seuclidean": "standard"}  # which make it Euclidean

_COLUMN = [str, Integral, tuple, None]
_COLUMNS = [*_COLUMN, set, frozenset, "array-like"]

CONSTRAINTS: dict[str, Any] = {
    **{
        name: NeighborsBase._parameter_constraints[name]
        for name in ("n_neighbors", "p", "n_jobs", "memory", "random_state")
    },
    "radius": [Real, None],  # below 0 for an inner product
    "outside": [StrOptions(set(_kith.names["outside"])), None],
    "metric": [StrOptions({*NATIVE_NAMES, *_SCALES_BY_METRIC}), None],
    "scale": [StrOptions(set(_kith.names["scale"])), None],
    "weights": [StrOptions(set(_kith.names["weighting"])), None],
    "ties": [StrOptions(set(_kith.names["ties"])), None],
    "balanced": ["boolean"],
    "positive": "no_validation",
    "threshold": [Interval(Real, 0, 1, closed="right"), None],
    "reject": [Interval(Real, 0, 1, closed="neither"), None],
    "algorithm": [StrOptions(set(_ALGORITHMS)), None],
    "recall": [Interval(Real, 0, 1, closed="right"), None],
    "id": _COLUMN,
    "group": _COLUMN,
    "time": _COLUMN,
    "plain_folds": ["boolean"],
    "drop": _COLUMNS,
    "categorical": _COLUMNS,
    "text": _COLUMNS,
    "spellings": [StrOptions({"auto", "merge", "exact"}), None],
    "missing": [Real, dict, *_COLUMNS],
    "keep_sentinels": ["boolean"],
    "date_format": [str, None],
    "decimal": [StrOptions({".", ","}), None],
}


def to_library(parameters: dict[str, Any]) -> dict[str, Any]:
    """Give the settings that are not left to the library."""
    named = ((setting, parameters.get(name)) for setting, name in _PARAMETERS.items())
    given = {setting: value for setting, value in named if value is not None and value is not False}
    if (positive := parameters.get("positive")) is not None:  # False may be a class
        given["positive"] = spell(object_array([positive]))[0].strip()
    if "k" in given and "radius" in given:
        raise ValueError("Give either n_neighbors or radius, not both.")
    if scale := _SCALES_BY_METRIC.get(given.get("metric", "")):
        if given.setdefault("scale", scale) != scale:
            raise ValueError(f"metric={given['metric']!r} brings its own scaling: leave out scale.")
        given["metric"] = "euclidean"
    if "metric" in given or "p" in given:
        given["metric"] = NATIVE_NAMES[given.get("metric", "minkowski")]
    if given.get("metric") == "minkowski":
        given.setdefault("p", 2)  # as in scikit-learn
    if "algorithm" in given:
        given["algorithm"] = _ALGORITHMS[given["algorithm"]]
    if "seed" in given:
        given["seed"] = draw_seed(given["seed"])
    return given


def from_library(settings: dict[str, Any], task: str) -> dict[str, Any]:
    """Give the parameters that ask for these settings, without those that have no effect."""
    is_approximate = settings.get("algorithm") in APPROXIMATE
    idle = {"k"} if settings.get("k") == 0 else {"radius", "outside"}
    idle |= set() if settings.get("metric") == "minkowski" else {"p"}
    idle |= set() if is_approximate and settings.get("recall") else {"recall"}
    idle |= set() if task == "classify" else {"balanced"}
    idle |= {"ties"} if task == "regress" and settings.get("ties") == "nearest" else set()
    idle |= {name for name in ("positive", "threshold", "reject") if not settings.get(name)}
    idle |= {"weighting", "outside", "ties", "reject"} if task == "auto" else set()
    kept = {_PARAMETERS[name]: value for name, value in settings.items() if name not in idle}
    if "algorithm" in kept:
        kept["algorithm"] = _ALGORITHM_NAMES.get(kept["algorithm"], kept["algorithm"])
    return kept
