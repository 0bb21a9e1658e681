"""KDTree and BallTree beside scikit-learn's."""

import copy
import pickle

import kithnn
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.metrics import DistanceMetric

CASES = [
    ("KDTree", {}),
    ("KDTree", {"p": 3}),
    ("KDTree", {"metric": "manhattan"}),
    ("KDTree", {"metric": "infinity"}),
    ("BallTree", {}),
    ("BallTree", {"p": 1.5, "w": np.arange(1.0, 7)}),
    ("BallTree", {"metric": "seuclidean", "V": np.arange(1.0, 7)}),
    ("BallTree", {"metric": "mahalanobis", "V": np.eye(6) + 0.5}),
    ("BallTree", {"metric": "canberra"}),
    ("BallTree", {"metric": DistanceMetric.get_metric("manhattan")}),
]


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0]}-{'-'.join(case[1])}")
def trees(request, sample):
    name, settings = request.param
    return [getattr(module, name)(sample[0], **settings) for module in (kithnn, neighbors)]


def test_query(trees, sample):
    ours, theirs = (tree.query(sample[2], k=7) for tree in trees)
    assert_allclose(ours[0], theirs[0], rtol=1e-12)
    assert_array_equal(ours[1], theirs[1])
    assert_array_equal(trees[0].query(sample[2], return_distance=False), theirs[1][:, :1])


@pytest.mark.parametrize("is_each", [False, True])
def test_query_radius(trees, sample, is_each):
    queries = sample[2]
    radii = trees[1].query(queries, k=5)[0][:, -1] * 1.01
    r = radii if is_each else np.median(radii)
    ours, theirs = (tree.query_radius(queries, r, True, sort_results=True) for tree in trees)
    assert_array_equal(np.concatenate(ours[0]), np.concatenate(theirs[0]))
    assert_allclose(np.concatenate(ours[1]), np.concatenate(theirs[1]), rtol=1e-12)
    assert_array_equal(*(tree.query_radius(queries, r, count_only=True) for tree in trees))
    assert [set(rows) for rows in trees[0].query_radius(queries, r)] == list(map(set, theirs[0]))


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda tree: pickle.loads(pickle.dumps(tree))]
)
def test_copies(trees, sample, duplicate):
    again = duplicate(trees[0])
    assert type(again) is type(trees[0])
    assert_array_equal(again.query(sample[2], 3), trees[0].query(sample[2], 3))
    assert_array_equal(again.data, trees[1].data)
    assert len(again.get_arrays()) == 4


def test_scikit_learns_tree_is_built_only_for_its_own_methods(sample):
    X, weights, queries = sample
    ours, theirs = (m.KDTree(X, 10, sample_weight=weights + 1) for m in (kithnn, neighbors))
    ours.query(queries), ours.query_radius(queries, 1), ours.data, pickle.dumps(ours)
    assert not ours._is_built
    assert_array_equal(ours.kernel_density(queries, 0.5), theirs.kernel_density(queries, 0.5))
    assert_array_equal(*(tree.two_point_correlation(queries, [1, 2]) for tree in (ours, theirs)))
    assert_array_equal(ours.get_arrays()[1], theirs.get_arrays()[1])


def test_every_public_name_of_theirs_is_ours_or_builds_their_tree():
    names = {name for name in dir(neighbors.KDTree) if not name.startswith("_")}
    assert names - kithnn._trees._THEIR_NAMES == {"data", "query", "query_radius", "valid_metrics"}


@pytest.mark.parametrize("module", [kithnn, neighbors])
def test_estimators_fit_a_tree(module, sample):
    X, _, queries = sample
    tree = kithnn.KDTree(X)
    assert_array_equal(
        module.NearestNeighbors().fit(tree).kneighbors(queries), tree.query(queries, 5)
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda tree, X: tree(X, leaf_size=0),
        lambda tree, X: tree(X, metric="cosine"),
        lambda tree, X: tree(X[:0]),
        lambda tree, X: tree(X * np.nan),
        lambda tree, X: tree(X).query(X[0]),
        lambda tree, X: tree(X).query(X[:, :2]),
        lambda tree, X: tree(X).query(X * np.nan),
        lambda tree, X: tree(X).query(X, k=301),
        lambda tree, X: tree(X).query_radius(X, [1, 2]),
        lambda tree, X: tree(X).query_radius(X, 1, True, True),
        lambda tree, X: tree(X).query_radius(X, 1, sort_results=True),
    ],
)
def test_both_refuse(call, sample):
    for module in kithnn, neighbors:
        with pytest.raises(ValueError):  # noqa: PT011
            call(module.KDTree, sample[0])


def test_the_power_and_the_state_are_as_in_scikit_learn(sample):
    X, _, queries = sample
    ours, theirs = (module.KDTree(data=X, metric="p", p=3) for module in (kithnn, neighbors))
    assert_allclose(ours.query(queries, 3), theirs.query(queries, 3))
    assert_array_equal(ours.__getstate__()[0], X)
    with pytest.raises(TypeError, match="minkowski"):
        kithnn.KDTree(X, metric="euclidean", p=1)
