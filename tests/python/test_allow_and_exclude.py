"""`allow` and `exclude`, against masking a matrix of all distances."""

import numpy as np
import pytest
from kithnn import KNeighborsClassifier, NearestNeighbors, _pairwise, _searcher
from scipy import sparse
from scipy.spatial.distance import cdist

N, K = 400, 4
FORMS = {
    "lists": lambda mask: [np.flatnonzero(row).tolist() for row in mask],
    "sets": lambda mask: [set(np.flatnonzero(row)) for row in mask],
    "padded": lambda mask: np.where(mask, np.arange(mask.shape[1]), -1),
    "mask": lambda mask: mask,
    "sparse": lambda mask: sparse.coo_array(mask * 2.5),
}


def all_distances(queries, rows, metric):
    return -queries @ rows.T if metric == "inner_product" else cdist(queries, rows, metric)


@pytest.mark.parametrize("n_removed", [0, 5, 150])
@pytest.mark.parametrize("are_own", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "inner_product", "jaccard", "braycurtis"])
def test_filtered_searches_equal_a_brute_force(metric, are_own, n_removed, monkeypatch):
    monkeypatch.setattr(_searcher, "BLOCK_ENTRIES", 7 * N)
    monkeypatch.setattr(_pairwise, "CHUNK_ENTRIES", 5 * N)
    random = np.random.default_rng(n_removed)
    rows = random.integers(0, 4, (N + 20, 12)).astype(float)
    model = NearestNeighbors(n_neighbors=K, metric=metric).fit(rows[:300])
    is_left = np.ones(N, bool)
    is_left[random.choice(300, n_removed, replace=False)] = False
    model.remove(np.flatnonzero(~is_left)).partial_fit(rows[300:N])
    X = None if are_own else rows[N:]
    distances = all_distances(rows[:N][is_left] if are_own else X, rows[:N], metric)
    if are_own:
        distances[np.arange(len(distances)), np.flatnonzero(is_left)] = np.inf

    for number, form in enumerate(FORMS.values()):
        allowed = random.random(N) < (0.1, 0.6)[number % 2]
        excluded = random.random(distances.shape) < 0.1 * random.random((len(distances), 1))
        given = {"allow": allowed if number < 3 else np.flatnonzero(allowed)}
        given["exclude"] = form(excluded)
        left = np.where(is_left & allowed & ~excluded, distances, np.inf)
        order = left.argsort(kind="stable")[:, :K]
        found, neighbours = model.kneighbors(X, **given)
        np.testing.assert_array_equal(neighbours, order)
        np.testing.assert_array_equal(found, np.take_along_axis(left, order, 1))
        np.testing.assert_array_equal(model.kneighbors_graph(X, **given).indices, order.ravel())
        for radius in (found[0, -1], found[:, -1]):
            graph = model.radius_neighbors_graph(X, radius, **given).toarray()
            np.testing.assert_array_equal(graph, left <= np.reshape(radius, (-1, 1)))
        lists = model.radius_neighbors(X, found[0, -1], return_distance=False, **given)
        assert lists[0].tolist() == np.flatnonzero(left[0] <= found[0, -1]).tolist()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_precomputed_distances_are_filtered(form):
    distances = np.add.outer(np.arange(5.0), np.arange(1, 6))
    model = NearestNeighbors(n_neighbors=2, metric="precomputed").fit(form(distances))
    rows = model.kneighbors(form(distances[:2]), allow=[1, 2, 4], exclude=np.array([1, 4]))[1]
    assert rows.tolist() == [[2, 4], [1, 2]]


@pytest.mark.parametrize(
    ("given", "error", "words"),
    [
        ({"allow": [1, 2], "exclude": [[], [2]]}, ValueError, "leave query 1 only 1 rows"),
        ({"allow": []}, ValueError, "leave query 0 only 0 rows"),
        ({"allow": [True, False]}, ValueError, "mask of shape"),
        ({"allow": [0.5]}, TypeError, "integers"),
        ({"allow": [-1]}, ValueError, "allow has row -1"),
        ({"allow": [[0, 1], [2, 3]]}, ValueError, "one list for all queries"),
        ({"exclude": [[0]]}, ValueError, "2 queries, but exclude has rows for 1"),
        ({"exclude": [[0], [6]]}, ValueError, "exclude has row 6"),
        ({"exclude": 3}, TypeError, "for each query"),
        ({"exclude": sparse.eye(2)}, ValueError, "6 columns"),
    ],
)
def test_bad_filters_are_named(given, error, words):
    model = KNeighborsClassifier(2).fit(np.eye(6), [0, 1] * 3)
    with pytest.raises(error, match=words):
        model.kneighbors(np.eye(6)[:2], **given)
