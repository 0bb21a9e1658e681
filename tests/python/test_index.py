"""kithnn.Index against a dictionary of vectors and a brute force in float64."""

import os
import pickle
import subprocess
import sys
import threading

import kithnn
import numpy as np
import pytest
from kithnn import Index
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

TYPES = ["float64", "float32", "float16", "bfloat16", "int8", "uint8", "bool"]
METRICS = ["euclidean", "sqeuclidean", "cosine", "inner_product", "manhattan", "chebyshev"]
ISAS = ["portable", "avx2", "avxvnni", "avx512", "avx512vnni", "neon", "neondot"]


def make_vectors(random, n, width, dtype, metric):
    """Values that the type holds exactly."""
    if dtype == "bool":
        return random.random((n, width)) < 0.4
    if dtype.endswith("int8"):
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max + 1, (n, width), dtype)
    values = random.normal(size=(n, width)) + 3 * random.integers(0, 3, (n, 1))
    if metric == "inner_product":
        values *= 10 ** random.uniform(-1.5, 1.5, (n, 1))
    if dtype == "bfloat16":
        return (values.astype(np.float32).view(np.uint32) & 0xFFFF0000).view(np.float32)
    return values.astype(dtype)


def distances_of(queries, rows, metric):
    queries, rows = np.asarray(queries, float), np.asarray(rows, float)
    if metric == "inner_product":
        return -queries @ rows.T
    return cdist(queries, rows, "cityblock" if metric == "manhattan" else metric)


def check_search(index, stored, queries, k, allow=None, exclude=None, max_distance=None):
    distances, found = index.search(
        queries, k, allow=allow, exclude=exclude, max_distance=max_distance
    )
    assert distances.shape == found.shape == (len(queries), k)
    ids, allowed = list(stored), set(stored if allow is None else allow)
    rows = np.reshape([stored[each] for each in ids], (len(ids), index.n_features))
    places = {each: place for place, each in enumerate(ids)}
    for query, truth in enumerate(distances_of(queries, rows, index.metric)):
        passing = allowed - set(() if exclude is None else exclude[query])
        passes = np.array([each in passing for each in ids], bool)
        passes &= truth <= (np.inf if max_distance is None else max_distance)
        expected, slack = np.sort(truth[passes])[:k], 1e-12 * np.abs(truth).max(initial=1)
        n = len(expected)
        own = [places[each] for each in found[query, :n]]
        assert_allclose(distances[query, :n], expected, atol=slack, rtol=0)
        assert_allclose(truth[own], expected, atol=slack, rtol=0)
        assert passes[own].all()
        assert list(zip(distances[query], own, strict=False)) == sorted(
            set(zip(distances[query], own, strict=False))
        )
        assert np.isinf(distances[query, n:]).all()
        assert set(found[query, n:]) <= {-1, None}


def run_changes(seed, metric, dtype, path, n_steps=14):
    random = np.random.default_rng(seed)
    width = int(random.choice([3, 21, 70]))
    width = 70 if dtype == "bool" else width
    name = (lambda n: f"doc {n}") if seed % 2 else (lambda n: int(n) * 7 - 20)
    index, stored = Index(width, metric, dtype), {}
    for step in range(n_steps):
        action = "add" if step == 0 else random.choice(["add", "add", "remove", "reopen"])
        if action == "add":
            ids = [name(n) for n in random.choice(3000, random.choice([1, 9, 150, 1200]), False)]
            vectors = make_vectors(random, len(ids), width, dtype, metric)
            index.add(vectors, ids)
            for each, vector in zip(ids, vectors, strict=True):
                stored.pop(each, None)
                stored[each] = vector
        elif action == "remove":
            share = random.choice([0.02, 0.02, 0.5, 1])
            ids = [each for each in stored if random.random() < share]
            index.remove(ids)
            stored = {each: stored[each] for each in stored if each not in set(ids)}
        else:
            index.save(path)
            index = Index.open(path)
        assert (len(index), index.dtype) == (len(stored), dtype)
        assert index.ids.tolist() == list(stored)
        assert_array_equal(index.get(list(stored)), np.reshape(list(stored.values()), (-1, width)))

        queries = make_vectors(random, 6, width, dtype, metric)
        share = random.choice([0.002, 0.05, 0.6])
        allow = [name(n) for n in range(3000) if random.random() < share]
        check_search(index, stored, queries, 5)
        nearest = index.search(queries, 8)
        exclude = [[each for each in ids[::2] if each in stored] for ids in nearest[1].tolist()]
        limit = np.median(nearest[0]) * (1 + 1e-7) + 1e-7
        check_search(index, stored, queries, 7, allow=allow)
        check_search(index, stored, queries, 3, exclude=exclude)
        check_search(index, stored, queries, 9, max_distance=limit)
        check_search(index, stored, queries, 4, allow, exclude, limit)


CASES = [(m, t) for m in METRICS for t in TYPES[:-1]] + [("hamming", "bool"), ("jaccard", "bool")]
CASES += [("hamming", "uint8"), ("euclidean", "bool")]


@pytest.mark.parametrize(("metric", "dtype"), CASES)
def test_changes_match_a_brute_force(metric, dtype, tmp_path):
    run_changes(CASES.index((metric, dtype)), metric, dtype, tmp_path / "x.kith", 10)


def has_isa(name, monkeypatch):
    monkeypatch.setenv("KITH_ISA", name)
    try:
        Index(1).add([0.5])
    except ValueError:
        return False
    return True


@pytest.mark.parametrize("isa", ISAS)
def test_every_instruction_set_does(isa, monkeypatch, tmp_path):
    if not has_isa(isa, monkeypatch):
        pytest.skip("this CPU lacks it")
    for seed, (metric, dtype) in enumerate(CASES):
        run_changes(100 + seed, metric, dtype, tmp_path / "x.kith", 3)


@pytest.mark.parametrize(("metric", "dtype"), [*CASES[1::5], ("hamming", "bool")])
def test_a_file_answers_the_same_under_every_instruction_set(metric, dtype, monkeypatch, tmp_path):
    vectors = make_vectors(np.random.default_rng(0), 3000, 70, dtype, metric)
    isas, answers = [isa for isa in ISAS if has_isa(isa, monkeypatch)], []
    for saver in isas:
        monkeypatch.setenv("KITH_ISA", saver)
        index = Index(70, metric, dtype)
        index.add(vectors)
        index.save(tmp_path / "x.kith")
        for opener in isas:
            monkeypatch.setenv("KITH_ISA", opener)
            answers.append(Index.open(tmp_path / "x.kith").search(vectors[:40], 10))
    assert "portable" in isas
    for distances, ids in answers:
        assert_array_equal(distances, answers[0][0])
        assert_array_equal(ids, answers[0][1])


@pytest.fixture
def line():
    index = Index(2)
    index.add([[0.0, 0], [1, 0], [3, 0], [7, 0]])
    return index


def test_one_query_gives_just_its_matches_and_a_batch_is_padded(line):
    assert [each.tolist() for each in line.search([2.5, 0], 9)] == [
        [0.5, 1.5, 2.5, 4.5],
        [2, 1, 0, 3],
    ]
    assert line.search([0, 0], 3, exclude=[0, 99])[1].tolist() == [1, 2, 3]
    assert line.search([0, 0], 3, allow=3)[1].tolist() == [3]
    assert line.search([0, 0], 3, allow=[])[1].tolist() == []
    assert line.search([[0, 0]] * 2, 1, exclude=[0, 1])[1].tolist() == [[1], [0]]
    assert line.search([[0, 0]] * 2, 1, exclude={0, 1})[1].tolist() == [[2], [2]]
    distances, ids = line.search([[0, 0], [7, 0]], 3, max_distance=1)
    assert distances.tolist() == [[0, 1, np.inf], [0, np.inf, np.inf]]
    assert ids.tolist() == [[0, 1, -1], [3, -1, -1]]
    assert line.search(np.empty((0, 2)), 3)[1].shape == (0, 3)


def test_an_empty_index_searches_and_saves(tmp_path):
    Index(3, "cosine", "float16").save(tmp_path / "x.kith")
    index = Index.open(tmp_path / "x.kith")
    assert repr(index) == "<kithnn.Index(3, metric='cosine', dtype='float16') of 0 vectors>"
    assert index.search([1, 2, 3])[1].shape == (0,)
    assert index.search([[1, 2, 3]], 2)[1].tolist() == [[-1, -1]]
    index.add([1, 2, 3], "a")
    assert index.search([[1, 2, 3]], 2)[1].tolist() == [["a", None]]


def test_ids_count_on_and_are_not_used_again(line, tmp_path):
    assert line.add([[8, 0]], [100]).tolist() == [100]
    line.remove(100)
    line.save(tmp_path / "x.kith")
    assert Index.open(tmp_path / "x.kith").add([9, 0]).tolist() == [101]
    assert (3 in line, 100 in line, "3" in line) == (True, False, False)


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "7.0", " 7", "1e3"],
        ["", "NA", "nan", "?", "null"],
        ["Émile", "émile", "a,b", 'q"', "two\nlines"],
        ["2020-01-01", "2020-01-02", "2020-01-03", "true", "$5"],
        [-(2**63), 2**63 - 1, 2**53, 2**53 + 1, -1],
        [-999, 0, 1, 9999, 10**15],
    ],
)
def test_ids_come_back_as_they_were_given(ids, tmp_path):
    index, vectors = Index(1), np.arange(5.0)[:, None]
    for each, vector in zip(ids, vectors, strict=True):
        index.add(vector, each)
    index.save(tmp_path / "x.kith")
    for each in index, Index.open(tmp_path / "x.kith"), pickle.loads(pickle.dumps(index)):
        assert each.search([0], 5)[1].tolist() == ids
        assert_array_equal(each.get(ids), vectors)
        each.add(vectors + 1, ids)
        assert_array_equal(each.get(ids), vectors + 1)


def test_without_a_type_nothing_is_rounded():
    index = Index(2)
    assert index.dtype is None
    for dtype in "float16", "float32", "float64":
        vector = np.array([1, 1 / 3], dtype)
        [own] = index.add(vector)
        assert index.dtype == dtype
        assert index.get(own).tolist() == vector.tolist()


def test_packed_bits_are_booleans():
    bits = np.random.default_rng(0).random((50, 19)) < 0.5
    index = Index(19, "hamming")
    index.add(np.packbits(bits, axis=1) | np.uint8([0, 0, 31]))
    assert index.dtype == "bool"
    assert_array_equal(index.get(range(50)), bits)
    assert_array_equal(index.search(np.packbits(bits, axis=1), 4), index.search(bits, 4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.add([[1, 2, 3]]), "have 3 values each, but the index takes 2"),
        (lambda x: x.add([[1, 2], [3, np.nan]]), "row 2, column 2: the value is NaN"),
        (lambda x: x.add([[1, np.inf]], [0]), "row 1, column 2: the value is infinite"),
        (lambda x: x.add([[1, 1e308]], [0]), "overflow"),
        (lambda x: x.add([[1, 2]] * 2, [9, 9]), "duplicate id"),
        (lambda x: x.add(iter([[1, 2]])), "Expected dense vectors"),
        (lambda x: x.add([[1, 2]] * 2, [9]), "2 vectors, but 1 ids"),
        (lambda x: x.add([[1, 2]], ["a"]), "the ids of this index are integers"),
        (lambda x: x.add([[1, 2]] * 2, [1, "a"]), "all integers or all strings"),
        (lambda x: x.add([[1, 2]], [1.5]), "all integers or all strings"),
        (lambda x: x.add([[1, 2]], [2**63]), "int64 cannot hold"),
        (lambda x: x.remove([0, 8, 9]), "No vector has the id 8, nor 1 more"),
        (lambda x: x.get(-1), "No vector has the id -1"),
        (lambda x: x.search([0, np.nan]), "query 0, column 1 is NaN"),
        (lambda x: x.search([0, 0], 0), "k must be"),
        (lambda x: x.search([0, 0], allow=np.ones(4, bool)), "not a mask"),
        (lambda x: x.search([[0, 0]] * 3, exclude=[1, 2]), "3 queries, but exclude has ids for 2"),
        (lambda x: Index(2, dtype="int8").add([1, 0.5]), "stores int8, which cannot hold 0.5"),
        (lambda x: Index(2, dtype=np.float16).add([1, 1e6]), "cannot hold 1000000"),
        (lambda x: Index(2, dtype="int32"), "dtype must be one of"),
        (lambda x: Index(2, "dot"), "metric must be one of"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(line, call, message):
    before = pickle.dumps(line)
    with pytest.raises((ValueError, TypeError), match=message):
        call(line)
    assert pickle.dumps(line) == before


@pytest.fixture
def saved(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(3000, 64)).astype(np.float32)
    index = Index(64)
    index.add(vectors)
    index.save(tmp_path / "x.kith")
    return tmp_path / "x.kith", vectors, index.search(vectors[::10], 5)


def test_damage_anywhere_gives_an_error_or_the_right_answer(saved):
    path, vectors, answer = saved
    whole, n_late = path.read_bytes(), 0
    for at in [*range(0, len(whole), 9001), len(whole) - 1]:
        index = None  # as Windows lets nobody write to an open one
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x40]) + whole[at + 1 :])
        try:
            index = Index.open(path)
            assert_array_equal(index.search(vectors[::10], 5), answer)
            assert_array_equal(index.get(range(3000)), vectors)
            index.save(path.with_name("copy.kith"))
        except ValueError as error:
            assert "x.kith" in str(error)  # noqa: PT017
            n_late += index is not None
        else:
            pytest.fail(f"the damage at {at} was saved again")
    assert n_late > 50  # so opening did not read it all


def test_saving_does_not_disturb_an_open_index(saved):
    path, vectors, answer = saved
    reader, writer = Index.open(path), Index.open(path)
    writer.remove(range(2000))
    writer.save(path)
    assert_array_equal(reader.search(vectors[::10], 5), answer)
    assert len(Index.open(path)) == 1000


def test_a_file_that_is_cut_short_while_open_gives_an_error(saved):
    path, vectors, _ = saved
    index = Index.open(path)
    if sys.platform == "win32":
        with pytest.raises(PermissionError):
            os.truncate(path, 100)
        return
    os.truncate(path, 100)
    for call in lambda: index.search(vectors[0]), lambda: index.get(2000):
        with pytest.raises(ValueError, match=r"x\.kith"):
            call()


@pytest.mark.parametrize(("dtype", "most"), [("float16", 3.7), ("int8", 2.7)])
def test_small_types_stay_small(dtype, most, tmp_path):
    index = Index(384, "cosine", dtype)
    index.add(make_vectors(np.random.default_rng(0), 20000, 384, dtype, "cosine"))
    index.save(tmp_path / "x.kith")
    assert (tmp_path / "x.kith").stat().st_size <= most * 20000 * 384


def test_threads_search_while_one_changes(line):
    failures, is_done = [], threading.Event()

    def search():
        while not is_done.is_set():
            if line.search([0, 0], 2)[1].tolist() != [0, 1]:
                failures.append(True)

    threads = [threading.Thread(target=search) for _ in range(3)]
    for thread in threads:
        thread.start()
    for n in range(100):
        line.remove(line.add([[50.0 + n, 0]] * 3)[:2])
    is_done.set()
    for thread in threads:
        thread.join()
    assert (failures, len(line)) == ([], 104)


def test_it_needs_neither_scikit_learn_nor_scipy(tmp_path):
    script = """import sys, kithnn
index = kithnn.Index(2)
index.add([[1, 2]], ["a"])
index.save(sys.argv[1])
assert kithnn.Index.open(sys.argv[1]).search([0, 0], allow=["a"])[1].tolist() == ["a"]
assert not {"sklearn", "scipy", "joblib", "narwhals"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "x.kith"], check=True)


def test_a_model_of_a_table_is_refused_and_an_index_loads_as_one(line, tmp_path):
    kithnn.TableClassifier(1).fit([[0], [1]], ["a", "b"]).save(tmp_path / "x.kith")
    with pytest.raises(ValueError, match=r"it has labels: use kithnn\.load"):
        Index.open(tmp_path / "x.kith")
    line.save(tmp_path / "x.kith")
    assert kithnn.load(tmp_path / "x.kith").kneighbors([[2.5, 0]], 2).ids.tolist() == [[2, 1]]


def test_what_could_be_no_id_is_not_in_the_index(line):
    assert not any(each in line for each in (True, 2**70, 1.0, None, "a\0", [1]))


def test_padded_results_can_be_excluded():
    index = Index(1)
    index.add([[0], [1], [2]], list("abc"))
    seen = index.search([[0], [9]], 2, max_distance=0.5)[1]
    assert index.search([[0], [9]], 1, exclude=seen)[1].tolist() == [["b"], ["c"]]
    assert index.search([0], 2, allow=seen[0])[1].tolist() == ["a"]


@pytest.mark.parametrize(
    ("settings", "last", "reason"), [({"metric": "haversine"}, 4, "globe"), ({}, np.nan, "gaps")]
)
def test_a_table_that_is_no_vectors_is_refused(settings, last, reason, tmp_path):
    kithnn.TableNeighbors(1, **settings).fit([[1, 2], [3, last]]).save(tmp_path / "x.kith")
    with pytest.raises(ValueError, match=rf"{reason}: use kithnn\.load"):
        Index.open(tmp_path / "x.kith")


def test_a_table_estimator_takes_vectors_as_an_index_does():
    pa, pd = pytest.importorskip("pyarrow"), pytest.importorskip("pandas")
    vectors = make_vectors(np.random.default_rng(0), 50, 4, "float16", "euclidean")
    lists = pa.FixedSizeListArray.from_arrays(vectors.ravel(), 4)
    found = kithnn.TableNeighbors(3, scale="standard").fit(lists).kneighbors(pd.Series([*vectors]))
    scaled = vectors / vectors.std(axis=0, dtype=float)
    assert_allclose(found.distances, np.sort(cdist(scaled, scaled))[:, :3], atol=1e-12)
