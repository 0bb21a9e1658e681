"""The parts of docstrings that several estimators share."""

from collections.abc import Callable
from string import Template
from textwrap import indent
from typing import Any, TypeVar

Documented = TypeVar("Documented", bound=Callable[..., Any])

_PARTS = {
    "n_neighbors": """\
n_neighbors : int, default=5
    How many neighbours a query gets.""",
    "radius": """\
radius : float, default=1.0
    How far a neighbour may be, inclusive.""",
    "mode": """\
mode : {'distance', 'connectivity'}, default='distance'
    Whether the graph holds distances or ones.""",
    "graph": """\
mode : {'connectivity', 'distance'}, default='connectivity'
    Whether the graph holds ones or distances.
include_self : bool or 'auto', default=False
    Whether a row can be its own neighbour. 'auto' allows it for 'connectivity'.""",
    "weights": """\
weights : {'uniform', 'distance', 'linear'}, callable or None, default='uniform'
    A neighbour's say. 'distance' is 1 / d, and if any d is 0 only those rows vote. 'linear' is
    the distance of neighbour k + 1, or the radius, minus d. A callable maps an array of
    distances to weights of 0 or more, in the same shape.""",
    "votes": """\
ties : {'lowest', 'nearest'}, default='lowest'
    Who wins a tied vote: the first in `classes_`, as in scikit-learn, or the class that leads
    once enough of the farthest neighbours are dropped.
class_weight : dict, list of dicts, 'balanced' or None, default=None
    Multiplies the votes of each class; a list has a dict for each output. 'balanced' gives all
    classes the same total weight.""",
    "metric": """\
metric : str, callable or DistanceMetric, default='minkowski'
    Any that scikit-learn takes. Euclidean, Manhattan, Chebyshev, Minkowski, cosine, Hamming and
    haversine run in C, and the others through scikit-learn's pairwise distances. With
    'precomputed', X holds distances, of which a sparse graph's stored entries alone count.
p : float, default=2
    Minkowski's power, above 0.
metric_params : dict, default=None
    The metric's own arguments, such as Minkowski's column weights `w`.
n_jobs : int, default=None
    The number of threads. None and -1 mean all that joblib, threadpoolctl and
    ``OMP_NUM_THREADS`` allow, and -2 one fewer.""",
    "index": """\
algorithm : {'auto', 'ball_tree', 'kd_tree', 'brute', 'filter', 'scan'}, default='auto'
    All give the same answer. 'kd_tree', 'filter' and 'scan' ask for those engines, and the others
    leave the choice to the library.
leaf_size : int, default=30
    Has no effect.
copy : bool, default=True
    If False, `fit` may use X in place of a copy, and X must then never change.""",
    "attributes": """\
effective_metric_ : str or callable
    The metric, with Minkowski's special cases under their own names.
effective_metric_params_ : dict
    Its arguments.
n_features_in_ : int
    The number of columns.
feature_names_in_ : ndarray of shape (n_features_in_,)
    Their names, if X had strings for them.
n_samples_fit_ : int
    The number of rows ever added, removed ones included.""",
    "classes": """\
classes_ : ndarray of shape (n_classes,), or a list with one for each output
    The labels, sorted.
outputs_2d_ : bool
    Whether y had several columns.""",
}


def shared_docs(documented: Documented) -> Documented:
    """Replace each ``$name`` in the docstring with that part."""
    if text := documented.__doc__:
        margin = text[: text.index("$")].rpartition("\n")[2]
        parts = {name: indent(part, margin).lstrip() for name, part in _PARTS.items()}
        documented.__doc__ = Template(text).substitute(parts)
    return documented
