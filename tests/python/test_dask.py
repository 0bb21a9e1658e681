"""kithnn.dask gives one machine's bits, on the local scheduler and on worker processes."""

import os
import pickle
import signal
import time
from copy import copy

import dask
import dask.array as da
import dask.dataframe as dd
import kithnn
import kithnn.dask
import numpy as np
import pandas as pd
import pytest
from dask.sizeof import sizeof
from distributed import Client, LocalCluster, wait
from kithnn import _kith
from numpy.testing import assert_array_equal
from scipy import sparse

# Uneven, empty, smaller than k, and more than one task merges.
CHUNKS = (0, 90, 1, 0, 3, 60, *(2,) * 13, 20, 0)
QUERY_CHUNKS = (11, 0, 1, 18)


@pytest.fixture(scope="module")
def cluster_client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(cluster_client):
    cluster_client.wait_for_workers(2, timeout=60)
    with dask.config.set(scheduler="distributed"), cluster_client.as_current():
        yield cluster_client


@pytest.fixture(params=["local", "cluster"])
def anywhere(request):
    if request.param == "cluster":
        request.getfixturevalue("client")


@pytest.fixture
def grid(rng):
    """Rows on so few points that the kth place is tied across partitions, labels and queries."""
    return (
        rng.integers(0, 3, (200, 3)) / 7,
        rng.integers(0, 4, 200),
        rng.integers(0, 3, (30, 3)) / 7,
    )


def split(array, chunks=CHUNKS):
    return da.from_array(array, (chunks, *array.shape[1:]))


def assert_identical(lazy, expected):
    lazy, expected = (
        each if isinstance(each, tuple | list) else [each] for each in (lazy, expected)
    )
    assert all(isinstance(each, da.Array) for each in lazy)
    for promised, found, wanted in zip(lazy, dask.compute(*lazy), expected, strict=True):
        assert (promised.dtype, promised.shape[1:]) == (wanted.dtype, wanted.shape[1:])
        assert_array_equal(found, wanted, strict=True)


def both(name, **params):
    return getattr(kithnn.dask, name)(**params), getattr(kithnn, name)(**params)


@pytest.mark.parametrize(("metric", "k"), [("euclidean", 7), ("cosine", 40), ("manhattan", 200)])
def test_search(anywhere, metric, k, grid):
    X, _, queries = grid
    many, one = both("NearestNeighbors", n_neighbors=k, metric=metric)
    expected = one.fit(X).kneighbors(queries)
    assert (np.diff(expected[0]) == 0).mean() > 0.5
    assert_identical(many.fit(split(X)).kneighbors(split(queries, QUERY_CHUNKS)), expected)


def test_each_row_among_the_others(anywhere, grid):
    X, y, _ = grid
    many, one = both("KNeighborsClassifier", weights="linear")
    many.fit(split(X, (1, 0, 150, 3, 46)), y), one.fit(X, y)
    assert_identical(many.kneighbors(n_neighbors=199), one.kneighbors(n_neighbors=199))
    assert_identical(many.predict_proba(None), one.predict_proba(None))


def test_predictions(anywhere, grid):
    X, y, queries = grid
    for name in "KNeighborsClassifier", "KNeighborsRegressor":
        many, one = both(name, n_neighbors=12, weights="distance")
        many.fit(split(X), split(y, (7, 0, 193)))
        assert_identical(many.predict(split(queries, QUERY_CHUNKS)), one.fit(X, y).predict(queries))


@pytest.mark.parametrize(
    "params",
    [
        {"weights": "linear", "class_weight": "balanced"},
        {"n_neighbors": 4, "ties": "nearest"},
        {"weights": lambda d: 1 / (1 + d), "p": 3, "metric_params": {"w": np.arange(6)}},
    ],
)
@pytest.mark.parametrize("n_outputs", [1, 2])
def test_votes(params, n_outputs, sample):
    X, y, queries = sample
    labels = np.array(["ant", "bee", "cat", "dodo"])[np.sort(y)]  # no partition has them all
    labels = labels if n_outputs == 1 else np.stack([labels, np.roll(labels, 99)], axis=1)
    many, one = both("KNeighborsClassifier", **params)
    many.fit(da.from_array(X, (70, 4)), da.from_array(labels, 70)), one.fit(X, labels)
    assert_array_equal(many.classes_, one.classes_)
    assert_identical(many.predict(queries), one.predict(queries))
    assert_identical(many.predict_proba(queries), one.predict_proba(queries))


@pytest.mark.parametrize("weights", ["uniform", "linear"])
@pytest.mark.parametrize("shape", [(300,), (300, 1), (300, 3)])
def test_means_keep_their_type_and_shape(weights, shape, sample, rng):
    X, _, queries = sample
    y = rng.normal(size=shape).astype(np.float32)
    many, one = both("KNeighborsRegressor", weights=weights)
    many.fit(da.from_array(X, 70), y), one.fit(X, y)
    assert_identical(many.predict(da.from_array(queries, 9)), one.predict(queries))
    assert many.score(da.from_array(X, 200), da.from_array(y)) == one.score(X, y)


def test_data_frames_of_unknown_lengths(anywhere, grid):
    X, y, _ = grid
    table = pd.DataFrame(X, columns=["a", "b", "c"]).assign(n=range(200), y=[f"y{i}" for i in y])
    lazy = dd.from_pandas(table, npartitions=5)
    table, lazy = (each[(each.n < 30) | (each.n > 117)] for each in (table, lazy))
    columns = ["a", "b", "c"]
    many, one = both("KNeighborsClassifier", class_weight={"y1": 3})
    many.fit(lazy[columns], lazy.y), one.fit(table[columns], table.y)
    assert_array_equal(many.feature_names_in_, columns)
    assert_identical(many.kneighbors(lazy[columns]), one.kneighbors(table[columns]))
    assert many.score(lazy[columns], lazy.y) == one.score(table[columns], table.y)
    many.fit(lazy[columns], table.y)
    assert_identical(many.predict(table[columns]), one.predict(table[columns]))
    with pytest.raises(ValueError, match="same order"):
        many.predict(lazy[columns[::-1]])


def test_sparse_blocks_and_pickles(grid):
    X, _, queries = grid
    many, one = both("NearestNeighbors")
    many.fit(split(X).map_blocks(sparse.csr_matrix))
    loaded = pickle.loads(pickle.dumps(many))
    assert_identical(loaded.kneighbors(queries.tolist()), one.fit(X).kneighbors(queries))


def test_queries_may_change_before_their_answers_are_computed(grid):
    X, y, queries = grid
    many, one = both("KNeighborsRegressor")
    lazy, expected = many.fit(split(X), y).predict(queries), one.fit(X, y).predict(queries)
    queries[:] = 0
    assert_identical(lazy, expected)


@pytest.mark.parametrize("copy", [True, False])
def test_an_index_reports_its_size(copy, rng):
    X = rng.normal(size=(2000, 64))
    model = kithnn.dask.NearestNeighbors(copy=copy).fit(da.from_array(X, -1))
    assert X.nbytes < sizeof(model._partitions[0].compute()) < 1.5 * X.nbytes


def test_bad_input_is_named(grid):
    X, y, queries = grid
    model = kithnn.dask.KNeighborsClassifier().fit(split(X), y)
    broken = np.where(np.arange(200)[:, None] == 92, np.nan, X)
    for call, words in [
        (lambda: model.fit(split(broken), y), r"(?s)NaN.*partition 4 of the training"),
        (lambda: model.predict(split(broken)).compute(), r"(?s)NaN.*block 4 of the queries"),
        (lambda: model.fit(split(X), y[1:]), "X has 200 rows, but y has 199"),
        (lambda: model.fit(split(X), y + 0.5), "continuous"),
        (lambda: model.fit(split(X)[:0], y[:0]), "no rows"),
        (lambda: model.kneighbors(queries, 201), "n_samples_fit = 200"),
        (lambda: model.predict(split(X)[:, :2]), "2 features"),
        (lambda: model.predict(3), "the one value 3"),
        (lambda: copy(model).set_params(ties="first").predict(queries), "'ties' parameter"),
        (lambda: kithnn.dask.NearestNeighbors(metric="canberra").fit(X), "runs in C"),
        (lambda: kithnn.dask.NearestNeighbors().kneighbors(X), "not fitted"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    assert_identical(
        model.predict(queries), kithnn.KNeighborsClassifier().fit(X, y).predict(queries)
    )


def make_spy():
    """Give a function that records each index built in its process, and slows each search. It is
    local, so that it reaches the workers by value."""

    def spy():
        from kithnn import _searcher

        if hasattr(_searcher, "built"):
            built, _searcher.built = _searcher.built, []
            return built
        cls, _searcher.built = _searcher.NativeSearcher, []
        build, nearest = cls._build, cls.nearest

        def recorded_build(self, rows, recipe, borrow):
            _searcher.built.append((len(rows), recipe.n_jobs))
            build(self, rows, recipe, borrow)

        def slow_nearest(self, queries, k):
            assert queries.n_jobs == 1
            time.sleep(0.02)
            return nearest(self, queries, k)

        cls._build, cls.nearest = recorded_build, slow_nearest
        return []

    return spy


def test_the_local_scheduler_indexes_each_partition_once(grid, monkeypatch):
    built, index = [], _kith.Index
    monkeypatch.setattr(_kith, "Index", lambda *args: built.append(len(args[0])) or index(*args))
    X, y, queries = grid
    model = kithnn.dask.KNeighborsClassifier().fit(split(X), y)
    dask.compute(model.predict(split(queries, QUERY_CHUNKS)), model.kneighbors(queries))
    assert sorted(built) == sorted(filter(None, CHUNKS))


def test_partitions_are_indexed_once_where_they_lie_and_never_move(client, grid):
    """One worker holds every partition, while the other holds the queries and is idle."""
    X, y, queries = grid
    holder, idler = client.scheduler_info()["workers"]
    rows = client.persist(split(X, (120, 50, 30)) + 0, workers=[holder])
    asked = client.persist(da.from_array(queries, (3, 3)) + 0, workers=[idler])
    wait([rows, asked])
    client.run(make_spy())
    many, one = both("KNeighborsClassifier")
    many.fit(rows, y)
    assert_identical(many.predict(asked), one.fit(X, y).predict(queries))
    assert_identical(many.kneighbors(asked), one.kneighbors(queries))
    built = client.run(make_spy())
    assert (sorted(built[holder]), built[idler]) == ([(30, 1), (50, 1), (120, 1)], [])
    places = client.who_has(client.futures_of(many._partitions))
    assert [list(workers) for workers in places.values()] == [[holder]] * 3


def test_a_worker_killed_during_the_query(client, grid, tmp_path):
    X, y, queries = grid
    many, one = both("KNeighborsClassifier", n_neighbors=9)
    many.fit(split(X, (90, 0, 3, 60, 47)), y)
    victim = next(iter(client.who_has(client.futures_of(many._partitions)).values()))[0]
    last_words = tmp_path / "killed"

    def die_in_second_search():
        from kithnn._searcher import NativeSearcher

        nearest, calls = NativeSearcher.nearest, []

        def doomed(*arguments):
            if calls:
                last_words.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            calls.append(1)
            return nearest(*arguments)

        NativeSearcher.nearest = doomed

    client.run(die_in_second_search, workers=[victim])
    lazy = *many.kneighbors(split(queries, QUERY_CHUNKS)), many.predict_proba(queries)
    assert_identical(lazy, (*one.fit(X, y).kneighbors(queries), one.predict_proba(queries)))
    assert last_words.exists()
    assert victim not in client.scheduler_info()["workers"]
