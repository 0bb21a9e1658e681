"""Conformal intervals and label sets, against a plain version and against their promise."""

import pickle

import numpy as np
import pandas as pd
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsClassifierCV,
    KNeighborsRegressor,
    KNeighborsRegressorCV,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
    _kith,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError

N_SURROUNDING = 20


def draw(rng, n):
    """Rows, values whose noise grows with the first column, and labels cut from those."""
    X = rng.uniform(0, 1, (n, 3))
    values = 3 * X[:, 1] + rng.normal(size=n) * (0.1 + X[:, 0])
    return X, values, np.array(["owl", "ant", "eel"])[np.digitize(values, [1, 2])]


def bounds(model, X, level=0.9):
    return (model.predict_set if is_classifier(model) else model.predict_interval)(X, level)


def surrounding(X, queries):
    """Each query's nearest rows; without queries, each row's among the others."""
    distances = cdist(X if queries is None else queries, X)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    return np.argsort(distances)[:, :N_SURROUNDING]


def conformal_limit(scores, level):
    return np.sort(scores)[int(np.ceil(level * (len(scores) + 1))) - 1]


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_are_the_plain_ones(level, rng):
    X, y, _ = draw(rng, 200)
    queries, weights = draw(rng, 30)[0], rng.uniform(0.5, 2, 200)

    def forecast(asked):
        near = surrounding(X, asked)
        means = np.average(y[near[:, :7]], weights=weights[near[:, :7]], axis=1)
        return means, np.abs(y[near] - means[:, None]).mean(axis=1)

    means, spreads = forecast(None)
    errors = np.abs(y - means)
    floor = errors.mean()
    limit = conformal_limit(errors / (spreads + floor), level)
    means, spreads = forecast(queries)
    expected = means[:, None] + np.outer(limit * (spreads + floor), [-1, 1])
    model = KNeighborsRegressor(7).fit(X, y, vote_weight=weights)
    assert_allclose(model.predict_interval(queries, level), expected, atol=1e-12)


def test_sets_are_the_plain_ones(rng):
    X, _, y = draw(rng, 200)
    queries, vote_weights = draw(rng, 60)[0], rng.uniform(0.5, 2, 200)
    weights, members = vote_weights * np.where(y == "eel", 3, 1), y[:, None] == np.unique(y)

    def doubts(asked):
        near = surrounding(X, asked)
        votes = members[near] * weights[near, None]
        shares, by_rank = votes[:, :7].sum(1), (votes / np.arange(1, 21)[:, None]).sum(1)
        shares, by_rank = (each / each.sum(1, keepdims=True) for each in (shares, by_rank))
        return np.where(shares == shares.max(1, keepdims=True), 0, 2 - shares - by_rank / 1024)

    expected = doubts(queries) <= conformal_limit(doubts(None)[members], 0.9)
    model = KNeighborsClassifier(7, class_weight={"eel": 3}).fit(X, y, vote_weight=vote_weights)
    assert_array_equal(model.predict_set(queries), expected, strict=True)
    assert {1, 2} <= set(expected.sum(axis=1))


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsRegressor(1),
        KNeighborsRegressor(15, weights="linear", metric="manhattan"),
        RadiusNeighborsRegressor(0.25, weights="distance"),
        KNeighborsRegressorCV([5, 25], cv=2),
        KNeighborsClassifier(4, ties="nearest", class_weight="balanced"),
        RadiusNeighborsClassifier(0.25),
        KNeighborsClassifierCV([5, 25], cv=2),
    ],
    ids=repr,
)
def test_the_level_is_reached_on_new_rows(model, rng):
    (X, values, labels), (queries, true_values, true_labels) = draw(rng, 2000), draw(rng, 3000)
    if is_classifier(model):
        sets = model.fit(X, labels).predict_set(queries)
        covered = sets[model.classes_ == true_labels[:, None]]
        assert sets[model.classes_ == model.predict(queries)[:, None]].all()
    else:
        lower, upper = model.fit(X, values).predict_interval(queries).T
        covered, widths = (lower <= true_values) & (true_values <= upper), upper - lower
        assert_allclose((lower + upper) / 2, model.predict(queries), atol=1e-12)
        assert widths[queries[:, 0] > 0.8].mean() > 1.3 * widths[queries[:, 0] < 0.2].mean()
    assert 0.875 < covered.mean() < 0.925


@pytest.mark.parametrize("model", [KNeighborsRegressor(), KNeighborsClassifier()], ids=repr)
def test_any_form_of_rows_and_several_outputs(model, rng, tmp_path):
    X, *targets = draw(rng, 150)
    y, queries = targets[is_classifier(model)], draw(rng, 20)[0]
    expected = bounds(model.fit(X, y), queries)
    np.save(tmp_path / "X.npy", X)
    assert_array_equal(bounds(model.fit(np.load(tmp_path / "X.npy", "r"), y), queries), expected)
    for form in sparse.csr_array, lambda rows: pd.DataFrame(rows, columns=list("abc")):
        assert_array_equal(bounds(model.fit(form(X), pd.Series(y)), form(queries)), expected)
    with pytest.raises(ValueError, match="same order"):
        bounds(model, pd.DataFrame(queries, columns=list("cba")))
    both = bounds(model.fit(X, np.c_[y[::-1], y]), queries)
    first, second = both if is_classifier(model) else both.swapaxes(0, 1)
    assert_array_equal(second, expected)
    assert_array_equal(first, bounds(model.fit(X, y[::-1]), queries))


@pytest.mark.parametrize("model", [KNeighborsRegressor(), KNeighborsClassifier()], ids=repr)
def test_a_calibration_lasts_until_the_model_changes(model, rng, monkeypatch):
    X, *targets = draw(rng, 400)
    y, queries = targets[is_classifier(model)], draw(rng, 200)[0]
    y[200:] = rng.permutation(y[200:])
    calls, calibrate = [], _kith.calibrate
    monkeypatch.setattr(_kith, "calibrate", lambda *args: calls.append(1) or calibrate(*args))
    for change, rows in [
        (lambda: model.fit(X[:200], y[:200]), np.s_[:200]),
        (lambda: model.partial_fit(X[200:], y[200:]), np.s_[:]),
        (lambda: model.remove(range(150)), np.s_[150:]),
        (lambda: model.set_params(n_neighbors=2), np.s_[150:]),
        (lambda: model.set_params(weights="linear"), np.s_[150:]),
        (lambda: model.fit(X[:250], y[:250]), np.s_[:250]),
    ]:
        change()
        expected = bounds(clone(model).fit(X[rows], y[rows]), queries, 0.8)
        calls.clear()
        for _ in range(2):
            assert_array_equal(bounds(model, queries, 0.8), expected)
        assert len(calls) == 1
    assert (bounds(model, queries, 0.95) != expected).any()
    assert_array_equal(bounds(pickle.loads(pickle.dumps(model)), queries, 0.8), expected)


def test_queries_without_neighbours(rng):
    X, values, labels = draw(rng, 200)
    queries = [[0.5, 0.5, 0.5], [9, 9, 9]]
    with pytest.warns(UserWarning, match="no neighbors"):
        intervals = RadiusNeighborsRegressor(0.3).fit(X, values).predict_interval(queries)
    assert np.isnan(intervals).tolist() == [[False, False], [True, True]]
    assert RadiusNeighborsClassifier(0.3).fit(X, labels).predict_set(queries)[1].all()


@pytest.mark.parametrize(
    ("params", "queries", "level", "words"),
    [
        ({}, [[0, 0, 0]], 90, "between 0 and 1"),
        ({}, [[0, 0, 0]], np.nan, "between 0 and 1"),
        ({}, [[0, 0, 0]], 0.99, "needs 99 training rows"),
        ({}, None, 0.9, "cannot be None"),
        ({}, np.full((1, 3), np.nan), 0.9, "contains NaN"),
        ({}, [[0, 0]], 0.9, "2 features"),
        ({"n_neighbors": 51}, [[0, 0, 0]], 0.9, "n_samples_fit = 50"),
        ({"metric": "canberra"}, [[0, 0, 0]], 0.9, "runs in C"),
        ({"weights": np.ones_like}, [[0, 0, 0]], 0.9, "need weights of"),
    ],
)
def test_refusals(params, queries, level, words, rng):
    model = KNeighborsRegressor(**params)
    with pytest.raises(NotFittedError):
        model.predict_interval(queries)
    with pytest.raises(ValueError, match=words):
        model.fit(*draw(rng, 50)[:2]).predict_interval(queries, level)
