"""Mapped rows stay in their file, however large it is."""

import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from kithnn import KNeighborsClassifier, NearestNeighbors, TableClassifier, _kith
from kithnn._common.memory import MappedFile, parse_memory, unwatched
from numpy.testing import assert_array_equal
from sklearn.base import clone


@pytest.fixture
def mapped(tmp_path):
    def save_and_map(X, mode="r"):
        np.save(tmp_path / "X.npy", X)
        return np.load(tmp_path / "X.npy", mmap_mode=mode)

    return save_and_map


CHANGES_A_MAPPED_FILE = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows lets nobody cut short or replace NumPy's mapped file"
)
READS_PROC = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's /proc")


def is_in_blocks(model):
    return model._searcher.describe()["engine"].startswith("blocks")


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
@pytest.mark.parametrize("view", [np.s_[:], np.s_[5:, :-1], np.s_[::2, 1:]], ids=str)
@pytest.mark.parametrize("memory", [None, "200K"])
def test_a_map_and_its_slices_are_not_copied(dtype, view, memory, mapped, rng):
    X = mapped(rng.uniform(0, 255, (6000, 70)).astype(dtype))[view]
    tracemalloc.start()
    model = NearestNeighbors(memory=memory).fit(X)
    found = model.kneighbors(X[:40])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    assert np.shares_memory(unwatched(model._searcher.rows_to_read()), X)
    assert is_in_blocks(model) == (memory is not None)
    assert_array_equal(found, NearestNeighbors().fit(np.array(X)).kneighbors(np.array(X[:40])))


@pytest.mark.parametrize("view", [np.s_[::-1], np.s_[:, ::2]], ids=str)
def test_other_slices_are_copied(view, mapped, sample):
    X = mapped(sample[0])[view]
    expected = NearestNeighbors().fit(np.array(X)).kneighbors()
    assert_array_equal(NearestNeighbors().fit(X).kneighbors(), expected)


def test_rows_in_blocks_vote_change_and_pickle(mapped, sample):
    X, y, queries = sample
    model = KNeighborsClassifier(memory=2000).fit(mapped(X), y)
    whole = KNeighborsClassifier().fit(X, y)
    assert is_in_blocks(model)
    assert_array_equal(model.predict_proba(None), whole.predict_proba(None))
    for each in model, whole:
        each.partial_fit(queries[:9], y[:9]).remove([4, 301])
    for each in model, pickle.loads(pickle.dumps(model)):
        assert_array_equal(each.kneighbors(queries), whole.kneighbors(queries))


MAPPING_MODELS = [
    KNeighborsClassifier(),
    KNeighborsClassifier(metric="canberra"),
    TableClassifier(5),
]


@CHANGES_A_MAPPED_FILE
@pytest.mark.parametrize("n_rows", [300, 3])
@pytest.mark.parametrize("model", MAPPING_MODELS, ids=range(3))
def test_a_file_that_is_written_over_is_named(model, n_rows, mapped, sample):
    X, y, queries = sample
    model = clone(model).fit(rows := mapped(X), y)
    np.save(rows.filename, -X[:n_rows])
    for call in (
        lambda: model.predict(queries),
        lambda: model.remove(list(range(200))),
        lambda: pickle.dumps(model),
    ):
        with pytest.raises(RuntimeError, match=r"X\.npy has been written to"):
            call()
    assert_array_equal(model.fit(X, y).predict(queries), clone(model).fit(X, y).predict(queries))


@pytest.mark.parametrize("model", MAPPING_MODELS, ids=range(3))
def test_a_file_that_is_written_into_is_named(model, mapped, sample):
    X, y, queries = sample
    model = clone(model).fit(rows := mapped(X), y)
    with open(rows.filename, "r+b") as file:
        file.seek(rows.offset)
        file.write(bytes(80))
    with pytest.raises(RuntimeError, match=r"X\.npy has been written to"):
        model.predict(queries)


@CHANGES_A_MAPPED_FILE
@pytest.mark.parametrize("model", MAPPING_MODELS, ids=range(3))
def test_a_file_that_is_replaced_gives_the_old_answers(model, mapped, sample, tmp_path):
    X, y, queries = sample
    model = clone(model).fit(mapped(X), y)
    before = model.predict(queries)
    np.save(tmp_path / "new.npy", -X)
    (tmp_path / "new.npy").replace(tmp_path / "X.npy")
    assert_array_equal(model.predict(queries), before)


@READS_PROC
def test_a_file_that_is_cut_short_during_a_call_is_named(mapped, rng):
    rows = mapped(rng.random((5_000, 4)))

    def cut_short_and_measure(a, b):
        os.truncate(rows.filename, 0)
        return abs(a - b).sum()

    model = NearestNeighbors(metric=cut_short_and_measure).fit(rows)
    with pytest.raises(RuntimeError, match=r"X\.npy has been written to"):
        model.kneighbors([[0, 0, 0, 0]])
    with pytest.raises(RuntimeError, match=r"X\.npy has been written to"):
        NearestNeighbors().fit(rows)


@READS_PROC
@pytest.mark.parametrize("model", [KNeighborsClassifier(), TableClassifier(5)], ids=range(2))
def test_the_library_survives_a_file_that_is_cut_short(model, mapped, rng, monkeypatch):
    model = clone(model).fit(rows := mapped(rng.random((5_000, 4))), np.arange(5_000) % 2)
    monkeypatch.setattr(MappedFile, "check", lambda _: os.truncate(rows.filename, 0))
    with pytest.raises(ValueError, match=r"X\.npy: it was changed while in use"):
        model.predict(np.zeros((1, 4)))


def test_mapped_rows_are_copied_only_once_they_fit(mapped, sample):
    model = NearestNeighbors(memory=4000).fit(X := mapped(sample[0])).remove(range(200))
    assert np.shares_memory(unwatched(model._searcher.rows_to_read()), X)
    assert len(model.remove(range(200, 290))._searcher.rows_to_read()) == 10


CAPPED = """
import re, resource, sys
import numpy as np
from kithnn import NearestNeighbors

X = np.load(sys.argv[1], mmap_mode="r")
used = int(re.search(r"VmData:\\s+(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (used + X.nbytes // 2, resource.RLIM_INFINITY))
model = NearestNeighbors(n_jobs=1).fit(X)
assert model._searcher.describe()["engine"].startswith("blocks")
np.save(sys.argv[2], model.kneighbors(X[:20]))
"""


@READS_PROC
def test_a_file_larger_than_memory_needs_no_setting(mapped, rng, tmp_path):
    X = mapped(rng.integers(0, 256, (500_000, 64), np.uint8))
    subprocess.run([sys.executable, "-c", CAPPED, X.filename, tmp_path / "found.npy"], check=True)
    expected = NearestNeighbors(algorithm="scan").fit(X).kneighbors(X[:20])
    assert_array_equal(np.load(tmp_path / "found.npy"), expected)


@pytest.mark.parametrize(
    ("dtype", "mode", "remedy"), [("float64", "r+", "mode 'r'"), ("int16", "r", "Save it as")]
)
def test_a_copy_that_cannot_fit_is_explained(dtype, mode, remedy, mapped, sample, monkeypatch):
    monkeypatch.setattr(_kith, "memory_budget", lambda: 500)
    with pytest.raises(MemoryError, match=remedy):
        NearestNeighbors().fit(mapped(sample[0].astype(dtype), mode))


def test_sizes(sample):
    sizes = [4096, 4.096e3, "4096", "4k", "512M", "1.5 GiB", "2TB"]
    assert list(map(parse_memory, sizes)) == [4096] * 4 + [512 << 20, 3 << 29, 2 << 40]
    for size in "lots", "0", "-1G", "1,5G", 0:
        with pytest.raises(ValueError, match="memory"):
            NearestNeighbors(memory=size).fit(sample[0])
