"""Ctrl-C, the GIL, thread limits, other processes, and changes that overlap searches."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
import threadpoolctl
from kithnn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    TableRegressor,
    _kith,
    _threads,
)
from numpy.testing import assert_array_equal


@pytest.fixture(scope="module")
def slow():
    """A model that takes minutes to search for all its rows."""
    X = np.random.default_rng(0).normal(size=(200_000, 16))
    return NearestNeighbors(algorithm="scan").fit(X)


COUNTS_THREADS = pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
FORKS = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")


def thread_ids():
    return set(os.listdir("/proc/self/task")) if sys.platform == "linux" else set()


def interrupt(search):
    """Press Ctrl-C during `search`. Give its number of threads, and the CPU seconds it ran on."""
    others, start, seen = thread_ids(), time.process_time(), {}

    def press():  # can only run if the search has released the GIL
        while time.process_time() < start + 0.25:
            time.sleep(0.01)
        # This thread stands in for the caller. Where none can be counted, all may be running.
        seen["n_threads"] = len(thread_ids() - others) or _kith.get_threads()
        seen["time"] = time.process_time()
        signal.raise_signal(signal.SIGINT)

    presser = threading.Thread(target=press)
    presser.start()
    with pytest.raises(KeyboardInterrupt):
        search()
    presser.join()
    return seen["n_threads"], time.process_time() - seen["time"]


@pytest.mark.parametrize("method", ["kneighbors", "radius_neighbors"])
def test_ctrl_c_stops_a_search(method, slow):
    n_threads, cpu_seconds = interrupt(getattr(slow, method))
    assert cpu_seconds / n_threads < 1
    assert slow.kneighbors(np.zeros((1, 16)))[1].shape == (1, 5)


def test_ctrl_c_stops_learning_a_space(rng):
    X = rng.normal(size=(20_000, 100)) * np.arange(1, 101)
    model = TableRegressor()
    n_threads, cpu_seconds = interrupt(lambda: model.fit(X, X[:, 0] * X[:, 1]))
    assert cpu_seconds / n_threads < 1
    assert not hasattr(model, "n_features_in_")


def test_threadpoolctl_finds_the_library():
    with threadpoolctl.threadpool_limits(7):
        assert _kith.get_threads() == 7


@COUNTS_THREADS
@pytest.mark.parametrize("limit", [1, 3])
@pytest.mark.parametrize("user_api", [None, "openmp"])
def test_threadpoolctl_limits_the_threads(limit, user_api, slow):
    before = _kith.get_threads()
    with threadpoolctl.threadpool_limits(limit, user_api):
        assert interrupt(slow.kneighbors)[0] == limit
    assert _kith.get_threads() == before


@COUNTS_THREADS
def test_n_jobs_and_joblib_set_the_threads(slow, monkeypatch):
    with joblib.parallel_config(n_jobs=3):
        assert interrupt(slow.kneighbors)[0] == 3
    monkeypatch.setattr(slow, "n_jobs", -2)
    with threadpoolctl.threadpool_limits(4):
        assert interrupt(slow.kneighbors)[0] == 3


def test_ctrl_c_stops_a_change_and_undoes_it(rng):
    model = KNeighborsClassifier(1, metric="haversine").fit([[0, 0]], [7])
    X = rng.random((4_000_000, 2))
    interrupt(lambda: model.partial_fit(X, np.zeros(len(X), int)))
    assert model.partial_fit([[1, 1]], [8]).predict([[0, 0], [0.9, 0.9]]).tolist() == [7, 8]


def count_shares():
    return _threads.count_threads(None), _threads.count_threads(-1), _threads.count_threads(7)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("backend", ["threading", pytest.param("multiprocessing", marks=FORKS)])
def test_joblibs_workers_share_the_cores(backend, monkeypatch):
    monkeypatch.setattr(_kith, "get_threads", lambda: 12)
    monkeypatch.setattr(_threads, "_count_cores", lambda: 12)
    shares = joblib.Parallel(3, backend)(joblib.delayed(count_shares)() for _ in range(6))
    assert shares == [(4, 4, 7)] * 6
    assert count_shares() == (0, 12, 7)


@pytest.fixture
def threaded(rng):
    """A model, and enough queries that it uses its threads."""
    X = rng.normal(size=(4_000, 64))
    return KNeighborsRegressor(n_jobs=2).fit(X, X[:, 0]), X[:500]


@pytest.mark.skipif(
    sys.platform == "win32" and "WINEPREFIX" in os.environ, reason="loky hangs under Wine"
)
def test_joblib_workers(threaded):
    model, queries = threaded
    with joblib.parallel_config("loky", inner_max_num_threads=3):
        calls = [joblib.delayed(model.predict)(queries), joblib.delayed(_kith.get_threads)()]
        predicted, n_threads = joblib.Parallel(2)(calls)
    assert_array_equal(predicted, model.predict(queries))
    assert n_threads == 3


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@FORKS
def test_a_child_forked_during_a_search_can_search_and_change(threaded):
    model, queries = threaded
    expected, context = model.predict(queries), multiprocessing.get_context("fork")
    is_inside, may_leave = threading.Event(), threading.Event()

    def wait(distances):
        is_inside.set()
        may_leave.wait()
        return np.ones_like(distances)

    def work():
        model.set_params(weights="uniform").partial_fit(queries[:1] + 99, [0]).remove(4_000)
        assert_array_equal(model.predict(queries), expected)

    with ThreadPoolExecutor() as pool:
        pool.submit(model.set_params(weights=wait).predict, queries)
        assert is_inside.wait(60)
        child = context.Process(target=work, daemon=True)
        child.start()
        may_leave.set()
    child.join(60)
    assert child.exitcode == 0


def test_searches_see_a_change_whole_or_not_at_all(rng):
    X, queries = rng.normal(size=(2_000, 8)), rng.normal(size=(100, 8))
    model = KNeighborsClassifier(1).fit(X, np.full(len(X), 1_000))
    is_done = threading.Event()

    def search():
        n_searches = 0
        while not is_done.is_set():
            assert len(set(model.predict(queries))) == 1
            n_searches += 1
        return n_searches

    with ThreadPoolExecutor() as pool:
        searches = [pool.submit(search) for _ in range(3)]
        try:
            for label in range(100):  # a new first class renumbers the other
                model.partial_fit(queries, np.full(len(queries), label))
                assert set(model.predict(queries)) == {label}
                model.remove(model.n_samples_fit_ - 1 - np.arange(len(queries)))
        finally:
            is_done.set()
    assert sum(each.result() for each in searches) > 0


def test_a_change_from_within_a_search_is_refused(sample):
    X, y, queries = sample
    model = KNeighborsRegressor(weights=lambda distances: model.remove(0)).fit(X, y)
    with pytest.raises(RuntimeError, match="within one of its own calls"):
        model.predict(queries)
