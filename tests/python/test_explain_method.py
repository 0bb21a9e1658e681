"""Explanations agree with the search, the vote and plain arithmetic, and read well."""

import numpy as np
import pandas as pd
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsClassifierCV,
    KNeighborsRegressor,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

W = np.arange(6.0)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


@pytest.mark.parametrize(
    ("params", "terms"),
    [
        ({}, lambda q, rows: (rows - q) ** 2),
        ({"metric": "manhattan"}, lambda q, rows: abs(rows - q)),
        ({"p": 3, "metric_params": {"w": W}}, lambda q, rows: W * abs(rows - q) ** 3),
        ({"p": np.inf}, lambda q, rows: abs(rows - q) == abs(rows - q).max(1, keepdims=True)),
        ({"metric": "cosine"}, lambda q, rows: (unit(rows) - unit(q)) ** 2),
        ({"metric": "hamming"}, lambda q, rows: rows != q),
    ],
)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_neighbours_and_columns(params, terms, form, sample):
    X, y, queries = sample
    X[:, 2] = queries[:, 2] = 0
    shown = np.arange(6) if form is np.asarray else [0, 1, 3, 4, 5]
    model = KNeighborsRegressor(weights="linear", **params).fit(form(X), y)
    answers = model.explain(form(queries)), *model.kneighbors(queries), model.predict(queries)
    for query, why, distances, rows, mean in zip(queries, *answers, strict=True):
        assert_array_equal(why.rows, rows)
        assert_array_equal(why.distances, distances)
        assert why.prediction == mean == pytest.approx(why.vote_shares @ y[rows])
        assert_array_equal(why.columns, shown)
        assert_array_equal([why.query, *why.values], np.vstack([query, X[rows]])[:, shown])
        parts = terms(query, X[rows])[:, shown]
        assert_allclose(why.column_shares, parts / parts.sum(axis=1, keepdims=True), atol=1e-12)


@pytest.mark.parametrize(
    ("model", "weigh"),
    [
        (KNeighborsClassifier(4, ties="nearest"), np.ones_like),
        (KNeighborsClassifier(weights="distance"), np.reciprocal),
        (KNeighborsClassifier(weights=np.cosh, metric="canberra"), np.cosh),
        (RadiusNeighborsClassifier(3, weights="linear"), lambda d: 3 - d),
    ],
    ids=["uniform", "distance", "callable", "radius"],
)
def test_votes(model, weigh, sample, rng):
    X, y, queries = sample
    labels, weights = np.array(["owl", "ant", "eel", "bear"])[y], rng.integers(0, 3, len(y))
    model.set_params(class_weight={"eel": 2}).fit(X, labels, vote_weight=weights)
    explanations = model.explain(queries)
    assert [why.prediction for why in explanations] == model.predict(queries).tolist()
    for why in explanations:
        assert_array_equal(why.targets, labels[why.rows])
        votes = weigh(why.distances) * weights[why.rows] * np.where(why.targets == "eel", 2, 1)
        assert_allclose(why.vote_shares, votes / votes.sum())
        totals = {label: votes[why.targets == label].sum() for label in why.targets}
        assert why.votes == pytest.approx({c: total / votes.sum() for c, total in totals.items()})
        assert next(iter(why.votes)) == why.prediction
        assert why.is_tied == (list(totals.values()).count(max(totals.values())) > 1)
    assert any(why.is_tied for why in explanations) == (weigh is np.ones_like)


def test_each_remaining_row_by_the_others(sample):
    X, y, _ = sample
    model = KNeighborsClassifier().fit(X[:200], y[:200]).partial_fit(X[200:], y[200:]).remove(0)
    explanations = model.explain(None)
    assert_array_equal([why.query for why in explanations], X[1:])
    assert_array_equal([why.values for why in explanations], X[model.kneighbors()[1]])


def test_the_text():
    X = pd.DataFrame({"age": [30, 34, 50, 70], "fare": [10, 13, 80, 8.5], "deck": 1})
    model = KNeighborsClassifier(2, ties="nearest").fit(X, ["lost", "saved", "saved", "lost"])
    [why] = model.explain(pd.DataFrame({"age": [34], "fare": [13.5], "deck": 1}))
    assert str(why).splitlines() == [
        "Prediction: saved",
        "Vote: saved 50%, lost 50%",
        "The vote was tied, so the tie rule decided.",
        "",
        "  row  target  distance  vote  fare  age",
        "query                          13.5   34",
        "    1   saved       0.5   50%    13   34",
        "    0    lost   5.31507   50%    10   30",
        "",
        "Share of the distances: fare 72%, age 28%",
    ]


def test_text_stays_short_and_harmless(sample):
    X, y, _ = sample
    labels = np.array(["\x1b[2J", "two\nlines", "x" * 500, "é"])[y]
    text = str(KNeighborsClassifier(99).fit(X, labels).explain(X[:1])[0])
    assert all(line.isprintable() and len(line) < 100 for line in text.split("\n"))
    assert "and 84 more" in text


def test_where_there_is_less_to_show(sample):
    X, y, queries = sample
    [why] = RadiusNeighborsRegressor().fit(X, y).explain(queries[:1] + 99)
    assert (why.prediction, why.rows.size) == (None, 0)
    assert str(why) == "No prediction: no neighbour has any weight."
    [why] = RadiusNeighborsClassifier(outlier_label=-7).fit(X, y).explain(queries[:1] + 99)
    assert str(why) == "Prediction: -7, the outlier_label, since no neighbour has any weight"

    model = KNeighborsClassifier(metric="precomputed").fit(cdist(X, X), y)
    [why] = model.explain(cdist(queries[:1], X))
    assert_array_equal(why.rows, np.argsort(cdist(queries[:1], X)[0])[:5])
    assert why.values is why.column_shares is None
    assert str(why).startswith(f"Prediction: {why.prediction}\n")

    zeros = sparse.csr_array((2, 5))
    [why] = KNeighborsRegressor(2).fit(zeros, [1, 2]).explain(zeros[:1])
    assert (why.prediction, why.column_shares.shape) == (1.5, (2, 0))
    assert "Share" not in str(why)


def test_a_tuned_model_explains_its_best(sample):
    X, y, queries = sample
    search = KNeighborsClassifierCV([3, 9], cv=2).fit(X, y)
    assert len(search.explain(queries)[0].rows) == search.best_params_["n_neighbors"]


def test_several_outputs_are_refused(sample):
    X, y, queries = sample
    with pytest.raises(ValueError, match="explain needs a y of one column, but the fit had 2"):
        KNeighborsClassifier().fit(X, np.c_[y, y]).explain(queries)
