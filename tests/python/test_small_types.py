"""The drop-in classes on embeddings: small types, bits, and the metrics that go with them."""

import pickle

import numpy as np
import pytest
from kithnn import (
    CondensedNeighbors,
    KNeighborsClassifier,
    KNeighborsClassifierCV,
    KNeighborsRegressor,
    LocalOutlierFactor,
    NearestNeighbors,
    RadiusNeighborsRegressor,
)
from scipy import sparse
from scipy.spatial.distance import cdist
from test_vectors import FORMS, bfloat16_tensor

# Small integers, which every type holds, and whose sums are exact in any order.
ROWS = np.random.default_rng(0).integers(-9, 9, (600, 67)).astype(float)
LABELS = (ROWS[:, 0] > 0).astype(int)
TYPES = {
    "float16": (lambda rows: rows.astype(np.float16), 2),
    "bfloat16": (bfloat16_tensor, 2),
    "int8": (lambda rows: rows.astype(np.int8), 1),
}


def assert_nearest(model, queries, distances):
    order = distances.argsort(kind="stable")[:, :5]
    found, rows = model.kneighbors(queries)
    np.testing.assert_array_equal(rows, order)
    np.testing.assert_array_equal(found, np.take_along_axis(distances, order, 1))


def check_kept(dtype, metric, rows, convert, distances, row_bytes):
    model = NearestNeighbors(metric=metric).fit(convert(rows[:500]))
    model.partial_fit(convert(rows[500:]))
    for removed in ([], [3], range(100, 200)):
        model.remove(removed)
        distances[:, removed] = np.inf
        saved = pickle.dumps(model)
        assert len(saved) < len(rows) * row_bytes + 3000
        for each in (model, pickle.loads(saved)):
            assert each._searcher.describe()["dtype"] == dtype
            assert_nearest(each, convert(rows[:9]), distances)
            np.testing.assert_array_equal(each._fit_X[200:], rows[200:])


@pytest.mark.parametrize("metric", ["inner_product", "sqeuclidean", "cityblock"])
@pytest.mark.parametrize("dtype", TYPES)
def test_small_types_stay_as_they_are(dtype, metric):
    convert, n_bytes = TYPES[dtype]
    distances = -ROWS[:9] @ ROWS.T if metric == "inner_product" else cdist(ROWS[:9], ROWS, metric)
    check_kept(dtype, metric, ROWS, convert, distances, n_bytes * ROWS.shape[1])


@pytest.mark.parametrize("metric", ["hamming", "jaccard"])
def test_booleans_are_stored_as_bits(metric):
    flags = ROWS > 4
    flags[[1, 7]] = False
    check_kept("bool", metric, flags, np.asarray, cdist(flags[:9], flags, metric), 9)
    for rows in (flags, flags * 1.0, sparse.csr_array(flags)):
        model = NearestNeighbors(metric=metric).fit(rows)
        assert sparse.issparse(rows) or model._searcher.describe()["engine"] == "popcount"
        assert_nearest(model, rows[:9], cdist(flags[:9], flags, metric))


@pytest.mark.parametrize("first", [bfloat16_tensor, sparse.csr_array, TYPES["int8"][0]])
def test_added_rows_of_a_wider_type_lose_nothing(first):
    added = (ROWS[:9] + 2.0**-6).astype(np.float16)
    model = NearestNeighbors().fit(first(ROWS[:20].astype(np.int8))).partial_fit(added)
    rows = pickle.loads(pickle.dumps(model.partial_fit(added.astype(np.float32))))._fit_X
    rows = rows.toarray() if sparse.issparse(rows) else rows
    np.testing.assert_array_equal(rows, np.vstack([ROWS[:20], added, added]))


@pytest.mark.parametrize("form", FORMS)
def test_estimators_take_tensors_and_columns_of_arrays(form):
    expected = KNeighborsClassifier().fit(ROWS[9:], LABELS[9:]).predict_proba(ROWS[:9])
    model = KNeighborsClassifier().fit(FORMS[form](ROWS[9:]), LABELS[9:])
    np.testing.assert_array_equal(model.predict_proba(FORMS[form](ROWS[:9])), expected)


def test_votes_take_negative_distances():
    products, y = ROWS[:9] @ ROWS.T, ROWS[:, 1]
    within = RadiusNeighborsRegressor(-500, metric="inner_product").fit(ROWS, y)
    np.testing.assert_allclose(within.predict(ROWS[:9]), [y[p >= 500].mean() for p in products])
    order = (-products).argsort(kind="stable")[:, :6]
    best = np.take_along_axis(products, order, 1)
    weights = best - best[:, 5:]
    linear = KNeighborsRegressor(weights="linear", metric="inner_product").fit(ROWS, y)
    np.testing.assert_allclose(linear.predict(ROWS[:9]), np.average(y[order], 1, weights))
    lower, upper = linear.fit(ROWS[:400], y[:400]).predict_interval(ROWS[400:], level=0.9).T
    assert 0.8 < np.mean((lower <= y[400:]) & (y[400:] <= upper)) < 0.98
    tuned = KNeighborsClassifierCV(metric="inner_product").fit(ROWS, LABELS)
    assert tuned.score(ROWS, LABELS) > 0.6


def test_what_needs_distances_above_0_refuses_inner_product():
    model = KNeighborsClassifier(metric="inner_product").fit(ROWS, LABELS)
    for call in (
        lambda: model.set_params(weights="distance").predict(ROWS),
        lambda: model.fit(ROWS, LABELS),
        lambda: LocalOutlierFactor(metric="inner_product").fit(ROWS),
        lambda: CondensedNeighbors(metric="inner_product").fit_resample(ROWS, LABELS),
    ):
        with pytest.raises(ValueError, match="inner_product's may be negative"):
            call()
    with pytest.raises(ValueError, match="radius"):
        NearestNeighbors(radius=-1).fit(ROWS)
