"""Weights, tie rules, and queries on which no neighbour has any weight."""

import numpy as np
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    _searcher,
)
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter

LINE = [[0.0], [1.0], [2.0], [4.0]]


def test_tie_rules():
    labels = ["b", "a", "a", "b"]
    assert KNeighborsClassifier(2).fit(LINE, labels).predict([[0.1]]) == ["a"]
    assert KNeighborsClassifier(2, ties="nearest").fit(LINE, labels).predict([[0.1]]) == ["b"]
    assert KNeighborsClassifier(4, ties="nearest").fit(LINE, labels).predict([[0.1]]) == ["a"]


@pytest.mark.parametrize("weights", ["uniform", "distance", np.exp])
def test_vote_weight_scales_each_vote(weights, sample, rng):
    X, y, queries = sample
    own = rng.uniform(0.1, 5, len(X))
    regressor = KNeighborsRegressor(weights=weights).fit(X, y, vote_weight=own)
    classifier = KNeighborsClassifier(weights=weights).fit(X, y, vote_weight=own)
    d, rows = regressor.kneighbors(queries)
    votes = own[rows] * {"uniform": 1, "distance": 1 / d, np.exp: np.exp(d)}[weights]
    votes /= votes.sum(axis=1, keepdims=True)
    shares = np.einsum("qk,qkc->qc", votes, np.eye(4)[y[rows]])
    assert_allclose(regressor.predict(queries), (votes * y[rows]).sum(axis=1))
    assert_allclose(classifier.predict_proba(queries), shares)
    assert_array_equal(classifier.predict(queries), shares.argmax(axis=1))


def test_a_vote_weight_of_zero_removes_the_row(sample):
    X, y, queries = sample
    model = KNeighborsClassifier().fit(X, y, vote_weight=y != 1)
    fresh = KNeighborsClassifier().fit(X[y != 1], y[y != 1])
    assert_array_equal(model.classes_, [0, 2, 3])
    assert_array_equal(model.predict_proba(queries), fresh.predict_proba(queries))
    rows = np.flatnonzero(y != 1)[fresh.kneighbors(queries)[1]]
    assert_array_equal(model.kneighbors(queries)[1], rows)


def test_bagging_finds_no_sample_weight():
    assert not has_fit_parameter(KNeighborsClassifier(), "sample_weight")


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1, 1], r"shape \(3,\), but X has 4 rows"),
        ([1, -1, 1, 1], "-1.0 for row 1"),
        ([1, 1, np.nan, 1], "nan for row 2"),
        ([0, 0, 0, 0], "zero for every row"),
    ],
)
def test_bad_vote_weight(weights, message):
    with pytest.raises(ValueError, match=message):
        KNeighborsRegressor(1).fit(LINE, [1, 2, 3, 4], vote_weight=weights)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3, 2: 0.5}])
@pytest.mark.parametrize(
    "make", [KNeighborsClassifier, lambda **more: RadiusNeighborsClassifier(3.5, **more)]
)
def test_class_weight_is_a_vote_weight_for_each_class(make, class_weight, sample):
    X, y, queries = sample
    y = np.where(X[:, 0] > 0, 0, y)
    shares = make(class_weight=class_weight).fit(X, y).predict_proba(queries)
    by_row = compute_sample_weight(class_weight, y)
    assert_allclose(shares, make().fit(X, y, by_row).predict_proba(queries))
    assert not np.allclose(shares, make().fit(X, y).predict_proba(queries))


def test_class_weight_for_each_output(sample):
    X, y, queries = sample
    outputs, tables = np.c_[y, y[::-1]], [{0: 3}, {1: 7}]
    together = KNeighborsClassifier(class_weight=tables).fit(X, outputs).predict_proba(queries)
    for shares, column, table in zip(together, outputs.T, tables, strict=True):
        alone = KNeighborsClassifier(class_weight=table).fit(X, column)
        assert_array_equal(shares, alone.predict_proba(queries))


@pytest.mark.parametrize(
    ("table", "message"),
    [({"A": 2}, "which y lacks"), ({"a": -1}, "at least 0"), ([{}, {}], "one dict for each")],
)
def test_bad_class_weight(table, message):
    with pytest.raises(ValueError, match=message):
        KNeighborsClassifier(class_weight=table).fit(LINE, list("aabb"))


def test_linear_weights_fall_to_zero_at_the_next_neighbour_or_the_radius():
    y = [10, 20, 40, 80]

    def predict(model):
        return model.set_params(weights="linear").fit(LINE, y).predict([[0.0]])[0]

    assert predict(KNeighborsRegressor(3)) == pytest.approx((4 * 10 + 3 * 20 + 2 * 40) / 9)
    assert predict(RadiusNeighborsRegressor(3)) == pytest.approx((3 * 10 + 2 * 20 + 40) / 6)
    assert predict(KNeighborsRegressor(4)) == np.mean(y)  # there is no next neighbour
    model = KNeighborsClassifier(2, weights="linear").fit(LINE, list("abbb"))
    assert_allclose(model.predict_proba([[0.0]]), [[2 / 3, 1 / 3]])


@pytest.mark.parametrize("dtype", [np.int64, np.uint8, np.float32, bool])
@pytest.mark.parametrize("weights", ["uniform", "distance", "linear", lambda d: 1 / (1 + d)])
def test_a_radius_regressor_without_neighbours_gives_nan(dtype, weights):
    model = RadiusNeighborsRegressor(0.5, weights=weights).fit(LINE, np.ones(4, dtype))
    with pytest.warns(UserWarning, match="no neighbors within specified radius"):
        assert_array_equal(model.predict([[9.0], [1.0]]), [np.nan, 1])


@pytest.mark.parametrize(
    ("weights", "message"), [(np.negative, "0 or more"), (lambda d: np.ones(7), "gave the shape")]
)
def test_bad_callable_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        KNeighborsRegressor(2, weights=weights).fit(LINE, [1, 2, 3, 4]).predict([[0.5]])


@pytest.mark.parametrize("metric", ["euclidean", "canberra"])
@pytest.mark.parametrize("model", [KNeighborsClassifier(), RadiusNeighborsClassifier(6.0)])
def test_voting_in_blocks_changes_nothing(model, metric, sample, monkeypatch):
    X, y, queries = sample
    model.set_params(metric=metric, weights="linear").fit(X, y).remove([3, 200])
    whole = [model.predict_proba(Q) for Q in (queries, None)]
    monkeypatch.setattr(_searcher, "BLOCK_ENTRIES", 100)
    assert len(list(model._votes_by_block(model._check_queries(queries)))) > 2
    for Q, shares in zip((queries, None), whole, strict=True):
        assert_array_equal(model.predict_proba(Q), shares)


def test_a_bad_setting_after_the_fit_is_named(sample):
    X, y, queries = sample
    model = KNeighborsRegressor().fit(X, y).set_params(weights="near")
    with pytest.raises(ValueError, match="'weights' parameter"):
        model.predict(queries)
