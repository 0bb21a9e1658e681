"""algorithm="lsh": its recall, its seed, its pickles, and where it searches exactly."""

import pickle

import numpy as np
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    KNeighborsTransformer,
    NearestNeighbors,
    RadiusNeighborsRegressor,
)
from numpy.testing import assert_array_equal
from scipy import sparse

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def families():
    """Rows around random centres, enough for LSH to run, and queries."""
    rng = np.random.default_rng(0)
    centres = 3 * rng.normal(size=(400, 64))
    X = (np.tile(centres, (92, 1)) + rng.normal(size=(36_800, 64))).astype(np.float32)
    return X[:36_400], X[36_400:]


def hashing(**params):
    return NearestNeighbors(algorithm="lsh", recall=0.8, **params)


def test_recall_is_met_and_reported_and_follows_the_seed(families):
    X, queries = families
    exact = NearestNeighbors().fit(X)
    truth = exact.kneighbors(queries)[1]
    model = hashing().fit(X)
    rows = model.kneighbors(queries)[1]
    assert 0.78 <= (rows[:, :, None] == truth[:, None]).any(axis=2).mean() < 1
    assert 0.78 <= model.recall_ < exact.recall_ == 1
    voter = KNeighborsClassifier(algorithm="lsh", recall=0.8).fit(X, np.arange(len(X)) % 400)
    assert_array_equal(voter.kneighbors(queries)[1], rows)
    assert (hashing(random_state=1).fit(X).kneighbors(queries)[1] != rows).any()


@pytest.mark.parametrize("copy", [True, False])
def test_a_pickle_misses_the_same_neighbours(copy, families):
    X, queries = families
    model = hashing(copy=copy, random_state=None).fit(X[:36_000])
    model.partial_fit(X[36_000:36_300].astype(float)).partial_fit(X[36_300:])
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.recall_ == model.recall_ < 1
    assert_array_equal(loaded.kneighbors(queries), model.kneighbors(queries))
    without_one = pickle.loads(pickle.dumps(model.remove(3)))  # whose rows are hashed afresh
    assert 0.8 <= without_one.recall_ < 1
    assert without_one.kneighbors(X[[3, 4]], 1)[1].ravel().tolist()[1:] == [4]


def test_rows_in_blocks_are_searched_exactly_even_after_pickling(families):
    X, queries = families
    with pytest.warns(UserWarning, match="searches exactly.*would not fit in memory"):
        model = hashing(copy=False, memory="4M").fit(X)
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.recall_ == 1
    assert_array_equal(loaded.kneighbors(queries), NearestNeighbors().fit(X).kneighbors(queries))


@pytest.mark.parametrize("estimator", [KNeighborsRegressor, KNeighborsTransformer])
@pytest.mark.parametrize(
    ("metric", "form", "reason"),
    [
        ("euclidean", np.asarray, "would be no faster"),
        ("cosine", sparse.csr_array, "does not serve sparse rows"),
        ("manhattan", np.asarray, "only the Euclidean and cosine"),
        ("canberra", np.asarray, "only the Euclidean and cosine"),
    ],
)
def test_an_exact_search_is_announced(estimator, metric, form, reason, sample):
    X, y, queries = sample
    with pytest.warns(UserWarning, match=f"searches exactly.*{reason}") as caught:
        model = estimator(algorithm="lsh", metric=metric).fit(form(X), y)
    assert (model.recall_, caught[0].filename) == (1, __file__)
    exact = estimator(metric=metric).fit(X, y)
    assert_array_equal(model.kneighbors(queries), exact.kneighbors(queries))


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (NearestNeighbors(algorithm="lsh", recall=95), "'recall' parameter"),
        (NearestNeighbors(algorithm="lsh", recall=0), "'recall' parameter"),
        (hashing(n_neighbors=None), "needs n_neighbors"),
        (RadiusNeighborsRegressor(algorithm="lsh"), "needs n_neighbors"),
    ],
)
def test_bad_settings_are_refused(model, words, sample):
    with pytest.raises(ValueError, match=words):
        model.fit(*sample[:2])
