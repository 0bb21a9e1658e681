"""partial_fit and remove: row numbers stay, and answers equal a fresh fit's."""

import copy
import pickle

import numpy as np
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    kneighbors_graph,
)
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone

MODELS = [
    KNeighborsClassifier(ties="nearest", class_weight="balanced"),
    KNeighborsClassifier(metric="cosine", weights="distance"),
    KNeighborsRegressor(weights="linear", algorithm="kd_tree"),
    KNeighborsRegressor(metric=lambda a, b: abs(a - b).sum()),
    RadiusNeighborsClassifier(1.5, outlier_label="most_frequent"),
    RadiusNeighborsRegressor(9.0, algorithm="filter"),
]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("model", MODELS, ids=range(len(MODELS)))
def test_any_history_gives_a_fresh_fit(model, form, rng):
    n = 24 if callable(model.metric) else 200
    X, queries = rng.integers(0, 4, (n, 4)), rng.integers(0, 4, (3, 4))  # with many ties
    y = rng.integers(0, 3, n) + 3 * np.arange(n) // n  # so that classes come and go
    weights = rng.integers(1, 4, n) * (np.arange(n) % 11 != 5)
    model, is_there, start = clone(model), np.zeros(n, bool), 0
    for end in (n // 2, n // 2 + 1, n - 3, n):
        model.partial_fit(form(X[start:end]), y[start:end], vote_weight=weights[start:end])
        is_there[start:end], start = weights[start:end] > 0, end
        gone = np.flatnonzero(is_there & ((y == 0) | (rng.random(n) < 0.05)))
        is_there[gone] = False
        model.remove(gone)

        kept = np.flatnonzero(is_there)
        fresh = clone(model).fit(X[kept], y[kept], weights[kept])
        assert model.n_samples_fit_ == end
        for method in {"predict", "predict_proba"} & set(dir(model)):
            for Q in (queries, None):
                assert_array_equal(getattr(model, method)(Q), getattr(fresh, method)(Q))
        search = "kneighbors" if hasattr(model, "kneighbors") else "radius_neighbors"
        found, expected = (getattr(each, search)(queries)[1] for each in (model, fresh))
        assert_array_equal(np.concatenate(found), kept[np.concatenate(expected)])


def test_adding_a_row_leaves_the_index_built(sample):
    X, _, queries = sample
    model = NearestNeighbors().fit(X)
    index = model._searcher._index
    model.partial_fit(queries[:1])
    assert model._searcher._index is index
    assert index.describe()["n_segments"] == 2
    assert model.kneighbors(queries[:1], 1)[1] == [[len(X)]]


def test_added_rows_may_have_a_wider_type_and_longer_labels():
    model = KNeighborsClassifier(1).fit(np.array([[0], [1]], np.uint8), ["b", "c"])
    model.partial_fit([[0.5], [-300.0]], ["aardvark", "bb"])
    assert model.predict([[0.4], [0.1], [0.9], [-200]]).tolist() == ["aardvark", "b", "c", "bb"]


def test_declared_classes_keep_their_columns():
    model = KNeighborsClassifier(1).partial_fit([[0], [1]], [1, 2], classes=[0, 1, 2]).remove(0)
    assert_array_equal(model.predict_proba([[0]]), [[0, 0, 1]])


def test_graphs_keep_a_column_for_each_removed_row():
    model = NearestNeighbors().fit([[0], [1], [3]]).remove(1)
    assert_array_equal(kneighbors_graph(model, 1).toarray(), [[0, 0, 1], [1, 0, 0]])
    graph = kneighbors_graph(model, 1, include_self=True)
    assert_array_equal(graph.toarray(), [[1, 0, 0], [0, 0, 1]])


def test_all_rows_can_go_and_others_come():
    model = KNeighborsClassifier(1).fit([[0], [1]], ["a", "b"]).remove([0, 1])
    with pytest.raises(ValueError, match="n_samples_fit = 0"):
        model.predict([[0]])
    assert model.partial_fit([[5]], ["c"]).predict([[0]]) == ["c"]
    assert model.classes_.tolist() == ["c"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.fit(np.full((2, 1), np.nan), ["a", "b"]), "NaN"),
        (lambda m: m.remove([1, 300]), "no row 300"),
        (lambda m: m.remove([1, -1]), "no row -1"),
        (lambda m: m.remove([1, 0]), "Row 0 is already removed"),
        (lambda m: m.remove([1, 1]), "Row 1 is listed twice"),
        (lambda m: m.remove([False, True]), "flatnonzero"),
        (lambda m: m.partial_fit(np.full((1, 6), np.nan), [9]), "NaN"),
        (lambda m: m.partial_fit(np.ones((1, 5)), [9]), "has 5 features"),
        (lambda m: m.partial_fit(np.ones((1, 6)), [9, 9]), "inconsistent numbers"),
        (lambda m: m.partial_fit(np.ones((1, 6)), ["a"]), "string and number"),
        (lambda m: m.partial_fit(np.ones((1, 6)), [0.5]), "continuous"),
        (lambda m: m.partial_fit(np.ones((1, 6)), [[1, 2]]), "2 outputs"),
        (lambda m: m.partial_fit(np.ones((1, 6)), [9], vote_weight=[-1]), "at least 0"),
    ],
)
def test_a_refused_change_changes_nothing(change, message, sample):
    model = KNeighborsClassifier().fit(*sample[:2]).remove(0)
    before = pickle.dumps(model)
    with pytest.raises((ValueError, TypeError), match=message):
        change(model)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_changes_alone(duplicate, sample):
    X, y, queries = sample
    model = KNeighborsClassifier().fit(X, y)
    before = model.predict_proba(queries)
    duplicate(model).remove(range(100)).partial_fit(queries, y[: len(queries)])
    assert_array_equal(model.predict_proba(queries), before)
