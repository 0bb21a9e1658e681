"""Mahalanobis and standardised Euclidean distance."""

import pickle

import numpy as np
import pytest
from kithnn import KNeighborsClassifier, NearestNeighbors
from kithnn._pairwise import PairwiseSearcher
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

METRICS = ["mahalanobis", "seuclidean"]


@pytest.fixture
def mixed(rng):
    X = rng.normal(size=(430, 9)) @ rng.normal(size=(9, 9)) * np.logspace(-3, 3, 9) + 1e4
    return X[:400], X[400:]


def spread_of(metric, X):
    return (
        {"V": X.var(axis=0, ddof=1)}
        if metric == "seuclidean"
        else {"VI": np.linalg.inv(np.cov(X.T))}
    )


@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize("metric", METRICS)
def test_distances_are_scipys(mixed, metric, is_given):
    X, queries = mixed
    params = spread_of(metric, X)
    search = NearestNeighbors(metric=metric, metric_params=params if is_given else None).fit(X)
    assert not isinstance(search._searcher, PairwiseSearcher)
    expected = cdist(queries, X, metric, **params)
    distances, rows = search.kneighbors(queries)
    assert_array_equal(rows, expected.argsort()[:, :5])
    assert_allclose(distances, np.sort(expected)[:, :5], rtol=1e-8)
    assert list(map(len, search.radius_neighbors(queries, 3)[1])) == list(
        (expected <= 3).sum(axis=1)
    )
    assert not search.kneighbors(X, 1)[0].any()


@pytest.mark.parametrize("metric", METRICS)
def test_the_estimate_stays_as_rows_come_and_go(mixed, metric):
    X, queries = mixed
    y = np.arange(400) % 3
    grown = KNeighborsClassifier(metric=metric).fit(X[:200], y[:200]).partial_fit(X[200:], y[200:])
    for removed in [0, 1], range(2, 100):
        grown = pickle.loads(pickle.dumps(grown.remove(removed)))
    fresh = KNeighborsClassifier(metric=metric, metric_params=spread_of(metric, X[:200]))
    fresh.fit(X[100:], y[100:])
    assert_array_equal(grown.kneighbors(queries)[1], fresh.kneighbors(queries)[1] + 100)
    assert_array_equal(grown.predict(None), fresh.predict(None))
    assert_array_equal(grown._fit_X[100:], X[100:])


@pytest.mark.parametrize("metric", METRICS)
def test_columns_that_add_nothing_count_for_nothing(sample, metric):
    X = sample[0]
    extra = [np.full(300, 0.1)] + [X[:, 0] - 2 * X[:, 1]] * (metric == "mahalanobis")
    plain, wider = (
        NearestNeighbors(metric=metric).fit(each) for each in (X, np.column_stack([*extra, X]))
    )
    assert_allclose(wider.kneighbors(), plain.kneighbors())


def test_a_singular_matrix_that_is_given_is_used_as_it_is(sample):
    X, _, queries = sample
    params = {"VI": np.diag([1.0, 0, 2, 0, 1, 1])}
    distances, _ = (
        NearestNeighbors(metric="mahalanobis", metric_params=params).fit(X).kneighbors(queries)
    )
    assert_allclose(distances, np.sort(cdist(queries, X, "mahalanobis", **params))[:, :5])


@pytest.mark.parametrize("metric", METRICS)
def test_refusals(sample, metric):
    X, search = sample[0], NearestNeighbors(metric=metric)
    for rows, message in (X[:1], "1 sample"), (X * 1e200, "overflow"), (X * np.nan, "NaN"):
        with pytest.raises(ValueError, match=message):
            search.fit(rows)


@pytest.mark.parametrize("metric", [*METRICS, "nan_euclidean"])
def test_filters_apply(sample, metric):
    X, _, queries = sample
    search = NearestNeighbors(metric=metric).fit(X)
    everything = search.kneighbors(queries, 300)[1]
    even = np.array([rows[rows % 2 == 0][:5] for rows in everything])
    assert_array_equal(search.kneighbors(queries, allow=np.arange(300) % 2 == 0)[1], even)


@pytest.mark.parametrize("metric", ["mahalanobis", "seuclidean"])
def test_columns_whose_variances_underflow_are_not_taken_for_constant(sample, metric):
    with pytest.raises(ValueError, match="underflow"):
        NearestNeighbors(metric=metric).fit(sample[0] * 1e-170)
