"""label_issues and outlier_scores, against plain versions."""

import numpy as np
import pandas as pd
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    _searcher,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits


def among_others(X, metric="euclidean"):
    return cdist(X, X, metric) + np.diag(np.full(len(X), np.inf))


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsClassifier(1, metric="euclidean", class_weight="balanced"),
        RadiusNeighborsClassifier(0.1, metric="canberra", weights="distance"),
    ],
    ids=["k", "radius"],
)
def test_classes(model, sample, rng):
    X, y, _ = sample
    classes, weights = np.array(["ant", "bear", "eel", "owl"]), rng.uniform(1, 2, 300)
    weights[::7] = 0
    model.fit(X, pd.Series(classes[y]), vote_weight=weights)
    rows = np.flatnonzero(weights)
    near = rows[np.argsort(among_others(X[rows], model.metric))[:, :15]]
    votes = np.einsum("rn,rnc->rc", weights[near] * np.arange(15, 0, -1), np.eye(4)[y[near]])
    scores = 1 - votes[np.arange(len(rows)), y[rows]] / votes.sum(axis=1)
    order = np.argsort(-scores)
    expected = pd.DataFrame(
        {
            "row": rows,
            "target": classes[y[rows]],
            "suggested": classes[votes.argmax(axis=1)],
            "score": scores,
        }
    ).iloc[order]
    suspects = expected[expected.target != expected.suggested]
    for found, wanted in [
        (model.label_issues(only_suspects=False), expected),
        (model.label_issues(), suspects),
    ]:
        assert (np.diff(found["score"]) <= 0).all()
        found, wanted = (
            pd.DataFrame(each).set_index("row").sort_index() for each in (found, wanted)
        )
        pd.testing.assert_frame_equal(found, wanted)


def test_values(sample):
    X = sample[0]
    y = X[:, 0] + np.bincount([17, 230], [9, -14], 300)
    around = y[np.argsort(among_others(X))[:, :8]]
    medians = np.median(around, axis=1)
    errors = abs(y - medians)
    scores = errors / (abs(around - medians[:, None]).mean(axis=1) + errors.mean())
    issues = KNeighborsRegressor().fit(sparse.csr_array(X), y).label_issues(8)
    assert issues["row"].tolist() == np.argsort(-scores)[: (scores > 3).sum()].tolist() == [230, 17]
    for field, column in ("target", y), ("suggested", medians), ("score", scores):
        assert_allclose(issues[field], column[issues["row"]])


def test_flipped_digits_come_first(rng):
    X, y = load_digits(return_X_y=True)
    flipped, noisy = rng.choice(len(y), 90, replace=False), y.copy()
    noisy[flipped] = (y[flipped] + rng.integers(1, 10, 90)) % 10
    top = KNeighborsClassifier().fit(X, noisy).label_issues()[:90]
    assert np.isin(top["row"], flipped).mean() >= 0.9
    assert (top["suggested"] == y[top["row"]]).mean() >= 0.9


@pytest.mark.parametrize("metric", ["cityblock", "canberra"])
def test_outlier_scores(metric, sample, monkeypatch):
    X, _, queries = sample
    monkeypatch.setattr(_searcher, "BLOCK_ENTRIES", 500)
    model = NearestNeighbors(metric=metric).fit(X).remove(0)
    assert_allclose(model.outlier_scores(), np.sort(among_others(X[1:], metric))[:, :15].mean(1))
    expected = np.sort(cdist(queries, X[1:], metric))[:, :3].mean(axis=1)
    assert_allclose(model.outlier_scores(queries, 3), expected)


def test_few_rows_and_refusals():
    model = KNeighborsClassifier().fit([[0], [1], [5]], ["a", "a", "a"])
    assert_array_equal(model.outlier_scores(), [3, 2.5, 4.5])
    assert pd.DataFrame(model.label_issues()).shape == (0, 4)
    for call, words in [
        (lambda: model.label_issues(3), "n_neighbors < n_samples_fit"),
        (lambda: model.outlier_scores(np.array([[np.nan]])), "contains NaN"),
        (lambda: model.remove([0, 1]).outlier_scores(), "n_samples_fit = 1"),
        (lambda: model.fit([[0], [1]], np.eye(2)).label_issues(), "a y of one column"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


def test_of_equal_scores_the_clearer_suggestion_comes_first():
    X = np.c_[[0, 1, 2, 3, 100, 101, 102, 103]]
    issues = KNeighborsClassifier(1).fit(X, list("abccabbb")).label_issues(3)
    assert issues["row"][issues["score"] == 1].tolist() == [4, 0, 1]
