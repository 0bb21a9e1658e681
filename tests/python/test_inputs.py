"""Every form of the same rows gives the same answer; who owns the rows; saving a model."""

import pickle
import weakref

import joblib
import numpy as np
import pandas as pd
import pytest
from kithnn import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from kithnn._drop_in import base, voting
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone


def assert_same_search(model, queries, reference, reference_queries):
    found, expected = model.kneighbors(queries), reference.kneighbors(reference_queries)
    assert_array_equal(found, expected, strict=True)


def unaligned(X):
    return np.frombuffer(b"\0" + X.astype(float).tobytes(), float, offset=1).reshape(X.shape)


def untidy_csr(X):
    """Each value is stored as two halves, and columns descend."""
    columns = np.tile(np.arange(X.shape[1])[::-1], 2 * len(X))
    starts = np.arange(len(X) + 1) * 2 * X.shape[1]
    return sparse.csr_matrix((np.tile(X[:, ::-1] / 2, 2).ravel(), columns, starts), X.shape)


DTYPES = "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 g >f8 >i4 O"
FORMS = {
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in DTYPES.split()},
    "fortran": lambda X: np.asfortranarray(X, float),
    "strided": lambda X: np.repeat(X[::-1], 2, axis=1).astype(float)[::-1, ::2],
    "unaligned": unaligned,
    "list": np.ndarray.tolist,
    "table": lambda X: pd.DataFrame(X).astype({0: float, 1: "Int64"}),
    "csc": sparse.csc_array,
    "coo": sparse.coo_matrix,
    "untidy csr": untidy_csr,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_of_rows_or_queries(form, rng):
    X, queries = rng.integers(0, 100, (60, 5)), rng.integers(0, 100, (9, 5))
    plain = NearestNeighbors().fit(X.astype(float))
    assert_same_search(NearestNeighbors().fit(form(X)), queries, plain, queries)
    assert_same_search(plain, form(queries), plain, queries.astype(float))


def test_booleans_and_integers_beyond_float32():
    flags = np.array([[True, True], [False, True]])
    assert NearestNeighbors(p=1).fit(flags).kneighbors(~flags, 1)[0].tolist() == [[1], [1]]
    large = np.array([[2**24], [2**24 + 1]])
    assert NearestNeighbors().fit(large).kneighbors(n_neighbors=1)[0].tolist() == [[1], [1]]


@pytest.mark.parametrize(
    "form", [np.array, list, sparse.csr_array, lambda X: pd.DataFrame(X).astype({0: float})]
)
def test_integers_that_float64_would_merge_are_refused(form):
    with pytest.raises(ValueError, match=f"Row 1, column 1 is {2**53 + 1}"):
        NearestNeighbors().fit(form([[0, 2**53], [0, 2**53 + 1]]))


def test_dates_are_refused():
    with pytest.raises(TypeError, match="convert it to numbers"):
        NearestNeighbors().fit(np.zeros((2, 1), "datetime64[s]"))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("metric", ["euclidean", "canberra"])
def test_values_that_are_not_finite_are_refused(metric, bad, sample):
    X, y, queries = sample
    model = KNeighborsClassifier(metric=metric).fit(X, y)
    queries[7, 2] = bad
    for call in (model.predict, model.kneighbors, lambda Q: model.fit(Q, y[:40])):
        with pytest.raises(ValueError, match=r"Input X contains (NaN|infinity)"):
            call(queries)


def test_plain_arrays_skip_scikit_learns_validators(sample, monkeypatch):
    X, y, queries = sample
    expected = KNeighborsClassifier().fit(X.tolist(), y.tolist()).predict(queries.tolist())
    for owner, name in (
        (base, "validate_data"),
        (base, "check_array"),
        (base, "check_is_fitted"),
        (voting, "check_array"),
        (KNeighborsClassifier, "_validate_params"),
    ):
        monkeypatch.setattr(owner, name, None)
    model = KNeighborsClassifier().fit(X, y)
    assert_array_equal(model.predict(queries), expected)
    assert model.kneighbors(queries[:1])[1].shape == (1, 5)


def test_a_parameter_that_equals_a_good_one_is_still_checked(sample):
    NearestNeighbors(n_neighbors=5).fit(sample[0])
    with pytest.raises(ValueError, match="'n_neighbors' parameter"):
        NearestNeighbors(n_neighbors=5.0).fit(sample[0])


@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "hamming"]
)
def test_sparse_equals_dense(metric, rng):
    X = rng.normal(size=(400, 50)) * (rng.random((400, 50)) < 0.08)
    model = NearestNeighbors(metric=metric, p=3)
    dense, packed = clone(model).fit(X[30:]), model.fit(sparse.csr_array(X[30:]))
    assert packed._searcher._index.describe()["is_sparse"]
    assert_same_search(packed, sparse.csr_array(X[:30]), dense, X[:30])
    assert_same_search(packed, None, dense, None)
    radius = np.median(dense.kneighbors(X[:30])[0])
    graphs = [each.radius_neighbors_graph(X[:30], radius, "distance") for each in (packed, dense)]
    assert_array_equal(graphs[0].indices, graphs[1].indices)
    assert_array_equal(graphs[0].data, graphs[1].data)


def test_sparse_rows_too_wide_to_be_dense():
    n = 20_000
    X = sparse.csr_array((np.arange(1.0, n + 1), np.arange(n) * 50, np.arange(n + 1)), (n, 2**20))
    model = NearestNeighbors(n_neighbors=2, metric="manhattan").fit(X)
    assert_array_equal(model.kneighbors(X[[700]]), [[[0, 702]], [[700, 0]]])


@pytest.mark.parametrize("metric", ["euclidean", "canberra"])
def test_a_model_owns_what_it_was_given(metric, sample):
    X, y, queries = sample
    y, weights = y.astype(float), np.ones(len(y))
    model = KNeighborsRegressor(metric=metric).fit(X[:200], y[:200], weights[:200])
    before = model.partial_fit(X[200:], y[200:], weights[200:]).predict(queries)
    model.fit(X[:200], y[:200], weights[:200]).partial_fit(X[200:], y[200:], weights[200:])
    X[:], y[:], weights[:] = 0, 0, 0
    assert_array_equal(model.predict(queries), before)


@pytest.mark.parametrize(
    ("mode", "copy", "is_borrowed"), [("r", True, True), ("r+", True, False), ("r+", False, True)]
)
def test_rows_are_borrowed_from_a_read_only_map_or_on_request(
    mode, copy, is_borrowed, tmp_path, rng
):
    X = rng.normal(size=(2_000, 64))
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode=mode)
    model, alive = NearestNeighbors(copy=copy).fit(mapped), weakref.ref(mapped)
    del mapped
    assert (alive() is not None) == is_borrowed
    assert (model._searcher._index.describe()["n_bytes"] < X.nbytes) == is_borrowed
    assert_same_search(model, X[:9], NearestNeighbors().fit(X), X[:9])
    del model
    assert alive() is None


@pytest.mark.parametrize("metric", ["minkowski", "cosine", "sqeuclidean"])
@pytest.mark.parametrize("mmap_mode", [None, "r"])
def test_a_saved_model_answers_and_changes_as_before(metric, mmap_mode, sample, tmp_path):
    X, y, queries = sample
    params = {"w": np.arange(6.0)} if metric == "minkowski" else None
    model = KNeighborsClassifier(metric=metric, metric_params=params, class_weight="balanced")
    model.fit(sparse.csr_array(X) if metric == "cosine" else X, y, 1.0 + y)
    model.partial_fit(queries[:3], [7, 7, 0]).remove([1, 301])
    joblib.dump(model, tmp_path / "model")
    loaded = joblib.load(tmp_path / "model", mmap_mode)
    assert_array_equal(loaded.predict_proba(None), model.predict_proba(None))
    for each in (model, loaded):
        each.remove([2, 300]).partial_fit(queries[3:5], [8, 1])
    assert_same_search(loaded, queries, model, queries)
    assert_array_equal(loaded.predict_proba(queries), model.predict_proba(queries))


def test_a_refused_fit_keeps_the_last(sample):
    X, _, queries = sample
    model = NearestNeighbors().fit(X)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(np.full((2, 1), np.nan))
    assert_same_search(model, queries, NearestNeighbors().fit(X), queries)


def test_a_pickle_holds_the_rows_once(rng):
    X = rng.normal(size=(1_000, 64))
    assert X.nbytes < len(pickle.dumps(NearestNeighbors(copy=False).fit(X))) < 1.01 * X.nbytes


@pytest.mark.parametrize("dtype", ["string", "category", object])
def test_a_missing_label_is_named(dtype):
    labels = pd.Series(["a", "b", None], dtype=dtype)
    with pytest.raises(ValueError, match="missing value, first in row 2"):
        KNeighborsClassifier(1).fit([[0], [1], [2]], labels)
