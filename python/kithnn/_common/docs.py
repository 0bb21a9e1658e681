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
    A neighbour's weight. 'distance' is 1 / d, and if any d is 0 only those rows vote. 'linear' is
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
    Any that scikit-learn takes, or 'inner_product', which is minus the dot product. That one, the
    Minkowski family, sqeuclidean, cosine, Hamming, Jaccard, haversine, nan_euclidean, seuclidean
    and mahalanobis run in C, and the others through scikit-learn's pairwise distances. The last two
    estimate their parameters if none are given. With 'precomputed', X holds distances, of which a
    sparse graph's stored entries alone count.
p : float, default=2
    Minkowski's power, above 0.
metric_params : dict, default=None
    The metric's own arguments, such as Minkowski's column weights `w`.
n_jobs : int, default=None
    The number of threads. None and -1 mean all that joblib, threadpoolctl and
    ``OMP_NUM_THREADS`` allow, and -2 one fewer.""",
    "index": """\
algorithm : {'auto', 'ball_tree', 'kd_tree', 'brute', 'filter', 'scan', 'ivf', 'lsh'}, \
default='auto'
    'ivf' and 'lsh' are approximate, and need `n_neighbors`. All the others give the same answer.
    'kd_tree', 'filter' and 'scan' ask for those engines, and the others leave the choice to the
    library.
leaf_size : int, default=30
    Has no effect.
copy : bool, default=True
    If False, `fit` may use X in place of a copy, and X must then never change.
memory : number, str or None, default=None
    The bytes, such as '512M', that the index of rows used in place may take: those of a read-only
    memory map, or with ``copy=False``. Past that, each search indexes them a block at a time. None
    gives a map half of what the process can still allocate.""",
    "approximate": """\
recall : float, default=0.95
    With 'ivf' or 'lsh', the share of each query's true `n_neighbors` to find.
random_state : int, RandomState or None, default=0
    Seeds those two. An integer gives the same answers on every machine.""",
    "recall": """\
recall_ : float
    The recall that was measured on held-out rows, or 1 if the search is exact.""",
    "partitioned": """\
algorithm : {'auto', 'ball_tree', 'kd_tree', 'brute', 'filter', 'scan', 'ivf', 'lsh'}, \
default='auto'
    Each partition's engine. All give the same answer, but for the approximate 'ivf' and 'lsh',
    whose misses depend on the partitions.
metric : str, default='minkowski'
    Any that runs in C, such as Euclidean, Manhattan, Minkowski, cosine, Hamming or Jaccard.
p : float, default=2
    Minkowski's power, above 0.
metric_params : dict, default=None
    The metric's own arguments, such as Minkowski's column weights `w`.
n_jobs : int, default=None
    The threads of one task. None means 1, since Dask runs a task on each of a worker's threads.
copy : bool, default=True
    If False, an index may use its block of X in place of a copy, which must then never change.""",
    "native_metric": """\
metric : str, default='minkowski'
    Any that runs in C, such as Euclidean, Manhattan, Minkowski, cosine, Hamming or Jaccard.
p : float, default=2
    Minkowski's power, above 0.
metric_params : dict, default=None
    The metric's own arguments, such as Minkowski's column weights `w`.""",
    "n_jobs": """\
n_jobs : int, default=None
    The number of threads. None and -1 mean all that joblib, threadpoolctl and
    ``OMP_NUM_THREADS`` allow, and -2 one fewer.""",
    "kept": """\
sample_indices_ : ndarray of shape (n_kept,)
    The positions in X of the rows that were kept, ascending.""",
    "sampled": """\
classes_ : ndarray of shape (n_classes,)
    The labels in y, sorted.
n_features_in_ : int
    The number of columns.
feature_names_in_ : ndarray of shape (n_features_in_,)
    Their names, if X had strings for them.""",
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
    "table_space": """\
n_neighbors : int, default=None
    How many neighbours a query gets. Given this or a radius, nothing is tuned.
radius : float, default=None
    In place of `n_neighbors`, how far a neighbour may be, inclusive.
metric : str, default=None
    Euclidean, Manhattan, Chebyshev, Minkowski, cosine, Hamming or haversine, which takes the
    columns of latitude and longitude in degrees, and gives kilometres. If not tuned, Euclidean.
    'mahalanobis' and 'seuclidean' are Euclidean with the scales 'whiten' and 'standard'.
p : float, default=None
    Minkowski's power.
scale : {'auto', 'none', 'standard', 'minmax', 'whiten', 'relevance', 'learned'}, default=None
    How columns are brought to one scale. If none of these settings nor `weights` is given, a
    labelled table of enough rows gets 'learned'. If not tuned, 'auto'.""",
    "table_vote": """\
weights : {'uniform', 'distance', 'linear', 'exponential'}, default=None
    How much each neighbour counts. If not tuned, 'uniform', or in a learned space 'exponential'.
outside : {'empty', 'nearest', 'error'}, default=None
    What a query gets if no row is inside the radius. None is 'empty'.
ties : {'nearest', 'lowest'}, default=None
    None is 'nearest': rows at the k-th distance share the places that are left, and an even vote
    drops the farthest neighbours. 'lowest' takes exactly k rows, and then the lowest class.
reject : float, default=None
    Predicts nothing for a query that is farther from its neighbours than this share of the
    training rows are, such as 0.99.""",
    "table_columns": """\
id : column or 'none', default=None
    The column that names the rows, and is no feature. None finds it. A column is a frame's label,
    or else a place from 0.
group : column, default=None
    Rows that agree in this column, such as a patient's, never score each other.
drop, categorical : column or list of columns, default=None
    Columns to leave out, and columns whose values are only equal or unequal.
text : column, list of columns or 'none', default=None
    Columns of free text, to compare by their words. None takes them if there is no other feature,
    or if they clearly add to the others in a learned space.
spellings : {'auto', 'merge', 'exact'}, default=None
    With 'merge', labels and categories such as 'Yes' and 'yes' are one. Otherwise they stay apart.
missing : value, list of values or dict, default=None
    More ways to write a gap, such as ``[-999, 'unknown']``, or ``{'pressure': 0}`` for one column.
keep_sentinels : bool, default=False
    Whether a number such as -999, far from all others, stays a value instead of becoming a gap.
date_format : str, default=None
    How dates in strings are written, such as '%d/%m/%Y'. None detects it.
decimal : {'.', ','}, default=None
    The decimal mark of numbers in strings. None detects it.""",
    "table_scoring": """\
time : column or 'none', default=None
    Rows are scored, tuned and calibrated only by earlier ones in this column, which is a feature
    only if that helps. None takes a date, or an index of dates, that the rows are sorted by.
plain_folds : bool, default=False
    Lets any row score any other, whatever their copies, ids and dates. `group` and `time` still
    hold if they are given.""",
    "table_running": """\
algorithm : {'auto', 'kd_tree', 'filter', 'scan', 'ivf', 'lsh'}, default=None
    All but 'ivf' and 'lsh' give the same answer. None, 'brute' and 'ball_tree' leave it to the
    library.
recall : float, default=None
    The share of the true neighbours to find, by 'ivf' unless the algorithm is 'lsh'. None is 0.95
    with those two, and otherwise exact.
random_state : int, RandomState or None, default=None
    Seeds every sample, split and hash. None is 0, as in the command.
n_jobs : int, default=None
    The number of threads. None and -1 mean all that joblib, threadpoolctl and
    ``OMP_NUM_THREADS`` allow, and -2 one fewer.
memory : number, str or None, default=None
    The bytes, such as '512M', past which each search indexes the rows a block at a time.""",
    "table_learned": """\
feature_importances_ : ndarray of shape (n_features_in_,)
    Only with a learned space: each column's share of what makes two rows' scores differ.
curves_ : Records
    Likewise: for some values of each column, their effect on the log odds of a class or on the
    target, and their place on its axis. A number's value None has what a gap adds.""",
    "table_attributes": """\
choices_ : Choices
    The parameters as they were applied, each column's role, and the reasons.
ids_ : ndarray of shape (n_samples_fit_,)
    What results call each row: its id, its label in the index, or its place in X.
costs_ : Costs
    Only in an estimator that `shrink` made: what that cost.
n_features_in_ : int
    The number of columns of X, without y.
feature_names_in_ : ndarray of shape (n_features_in_,)
    Their names, if X had strings for them.
n_samples_fit_ : int
    The number of rows that the model holds.""",
}


def shared_docs(documented: Documented) -> Documented:
    """Replace each ``$name`` in the docstring with that part."""
    if text := documented.__doc__:
        margin = text[: text.index("$")].rpartition("\n")[2]
        parts = {name: indent(part, margin).lstrip() for name, part in _PARTS.items()}
        documented.__doc__ = Template(text).substitute(parts)
    return documented
