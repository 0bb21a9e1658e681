"""Each of scikit-learn's metrics, whether it runs in C or through pairwise distances."""

import numpy as np
import pytest
import sklearn
from kithnn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    KNeighborsTransformer,
    NearestNeighbors,
    _pairwise,
)
from kithnn._searcher import NativeSearcher
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import clone, neighbors
from sklearn.metrics import DistanceMetric

NATIVE = "chebyshev cosine euclidean hamming haversine manhattan minkowski nan_euclidean seuclidean"
NATIVE += " jaccard sqeuclidean"
ALIASES = "cityblock infinity l1 l2 p"
BOOLEAN = "dice jaccard rogerstanimoto russellrao sokalmichener sokalsneath yule"
PARAMS = {
    "mahalanobis": {"VI": np.eye(6) + 0.3},
    "minkowski": {"p": 3, "w": np.arange(6.0)},
    "p": {"p": 1.5},
    "pyfunc": {"func": lambda a, b: abs(a - b).sum()},
    "seuclidean": {"V": np.arange(1.0, 7)},
}
NAMES = sorted(set().union(*neighbors.VALID_METRICS.values()) - {"precomputed"})


@pytest.mark.parametrize("metric", NAMES)
def test_distances_are_scikit_learns_and_the_order_is_ours(metric, rng):
    X = rng.random((70, 2 if metric == "haversine" else 6))
    if metric in BOOLEAN.split():
        X = (X < 0.5) | (np.arange(6) == 0)
    parameters = {"n_neighbors": 60, "metric": metric, "metric_params": PARAMS.get(metric)}
    ours = NearestNeighbors(p=None, **parameters).fit(X[:60])
    algorithm = "brute" if metric in neighbors.VALID_METRICS["brute"] else "ball_tree"
    theirs = neighbors.NearestNeighbors(p=None, algorithm=algorithm, **parameters).fit(X[:60])
    assert isinstance(ours._searcher, NativeSearcher) == (
        metric in NATIVE.split() + ALIASES.split()
    )
    distances, rows = ours.kneighbors(X[60:])
    everything = theirs.kneighbors_graph(X[60:], mode="distance").toarray()
    assert_allclose(distances, np.take_along_axis(everything, rows, axis=1), atol=1e-12)
    assert_array_equal(np.lexsort((rows, distances)), np.indices(rows.shape)[1])
    assert_array_equal(ours.kneighbors(X[60:], 7)[1], rows[:, :7])


@pytest.mark.parametrize(
    "metric", ["precomputed", lambda a, b: abs(a - b).sum(), DistanceMetric.get_metric("l1")]
)
def test_other_ways_to_give_a_distance_agree_with_the_library_on_ties(metric, rng):
    X, queries = rng.integers(0, 3, (50, 3)), rng.integers(0, 3, (9, 3))
    native = NearestNeighbors(metric="manhattan").fit(X).remove([0, 7])
    given = (lambda Q: cdist(Q, X, "cityblock")) if metric == "precomputed" else np.asarray
    other = NearestNeighbors(metric=metric).fit(given(X)).remove([0, 7])
    for ours, theirs in ((queries, given(queries)), (None, None)):
        assert_array_equal(other.kneighbors(theirs), native.kneighbors(ours))
        found, expected = other.radius_neighbors_graph(theirs), native.radius_neighbors_graph(ours)
        assert_array_equal(found.indptr, expected.indptr)
        assert_array_equal(found.indices, expected.indices)


def test_chunks_are_bounded_and_change_nothing(sample, monkeypatch):
    model = NearestNeighbors(metric="canberra").fit(sample[0])
    whole, sizes, measure = model.kneighbors(), [], _pairwise.pairwise_distances

    def record(A, B, **options):
        sizes.append(len(A) * len(B))
        return measure(A, B, **options)

    monkeypatch.setattr(_pairwise, "pairwise_distances", record)
    with sklearn.config_context(working_memory=1):
        assert_array_equal(model.kneighbors(), whole)
    assert sum(sizes) == 300**2
    assert max(sizes) <= 2**20 // 64


def test_a_sparse_precomputed_graph(sample):
    X, y, queries = sample
    graphs = KNeighborsTransformer(n_neighbors=8).fit(X)
    model = KNeighborsClassifier(metric="precomputed").fit(graphs.transform(X), y)
    direct = KNeighborsClassifier().fit(X, y)
    assert_array_equal(model.predict(graphs.transform(queries)), direct.predict(queries))
    assert_array_equal(model.kneighbors(), direct.kneighbors())
    with pytest.raises(ValueError, match="10 neighbors per samples are required"):
        model.kneighbors(n_neighbors=9)


def test_a_row_at_an_undefined_distance_is_no_neighbour():
    X, queries = [[np.nan, 1], [4, 0], [1, np.nan]], [[0, np.nan], [1, 0.5]]
    model = NearestNeighbors(metric="nan_euclidean").fit(X)
    assert model.kneighbors(queries, 3)[1].tolist() == [[2, 1, -1], [2, 0, 1]]
    assert model.kneighbors_graph(queries, 3).toarray().tolist() == [[0, 1, 1], [1, 1, 1]]
    assert model.radius_neighbors(queries, np.inf)[1][0].tolist() == [1, 2]
    assert model.outlier_scores(queries, 3)[0] == pytest.approx(2.5 * np.sqrt(2))


@pytest.mark.parametrize("weights", ["uniform", "distance", "linear", lambda d: 1 / (1 + d)])
def test_a_row_at_an_undefined_distance_has_no_vote(weights):
    X, queries = np.array([[np.nan, 1], [4, 0], [1, np.nan]]), [[0, np.nan], [1, 0.5]]
    for kind, y in (KNeighborsRegressor, [900.0, 1, 2]), (KNeighborsClassifier, ["a", "c", "b"]):
        model = kind(3, metric="nan_euclidean", weights=weights).fit(X, y)
        without = clone(model).set_params(n_neighbors=2).fit(X[1:], y[1:])
        assert model.predict(queries)[0] == without.predict(queries)[0]
        assert model.explain(queries)[0].rows.tolist() == [2, 1]


@pytest.mark.parametrize("degrees", [[50, 8], [0.3, 32], [-90, 0]])
def test_haversine_refuses_degrees(degrees):
    corners = np.radians([[90, 180], [-90, -180], [0, 360]]).astype(np.float32)
    model = NearestNeighbors(n_neighbors=1, metric="haversine").fit(corners)
    for call in model.fit, model.partial_fit, model.kneighbors, model.radius_neighbors:
        with pytest.raises(ValueError, match=r"Row 1 has a l\w+ of .* in radians"):
            call([[0, 0], degrees])


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float16])
def test_a_callable_gets_float64(dtype):
    model = NearestNeighbors(metric=lambda a, b: ((a - b) ** 3).sum() ** 2)
    distances, _ = model.fit(np.array([[0], [100]], dtype)).kneighbors(n_neighbors=1)
    assert distances.tolist() == [[1e12], [1e12]]


@pytest.mark.parametrize(
    "build", [neighbors.BallTree, lambda X, metric: NearestNeighbors(metric=metric).fit(X)]
)
def test_the_metric_of_an_index_given_to_fit_is_not_dropped_silently(build):
    index = build([[0, 0], [3, 4]], metric="manhattan")
    with pytest.raises(ValueError, match="not Euclidean"):
        NearestNeighbors().fit(index)
    assert NearestNeighbors(p=1).fit(index).kneighbors(n_neighbors=1)[0].tolist() == [[7], [7]]
