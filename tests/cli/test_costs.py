"""Memory and files follow the values that a table has, and removed rows leave nothing behind."""

import resource
import struct

import kithnn
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

WIDTH = 2**22 - 8


@pytest.fixture
def capped(kith):
    """Arguments of a run that may allocate so many megabytes. Sanitizers need far more."""
    if b"__asan_init" in (kith.folder / kith.path).read_bytes():
        pytest.skip("AddressSanitizer cannot run under a limit on memory")
    return lambda megabytes: {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)
    }


@pytest.fixture
def wide(kith):
    """Rows over 400 indices, as train.svm, more.svm and test.svm, each with some of its own."""
    random = np.random.default_rng(0)
    X = random.random((200, 400)) * (random.random((200, 400)) < 0.02)
    X[:, 0], y = np.arange(200) % 2 + 1, np.arange(200) % 2
    X[:120, 1::7] = 0
    indices = np.append(np.sort(random.choice(WIDTH - 1, 399, replace=False)), WIDTH - 1)
    X[0, -1] = 1
    narrow = sparse.csr_matrix(X)
    rows = sparse.csr_matrix((narrow.data, indices[narrow.indices].astype("i4"), narrow.indptr))
    for name, part in {"train": np.s_[:120], "more": np.s_[120:160], "test": np.s_[160:]}.items():
        dump_svmlight_file(rows[part], y[part], str(kith.folder / f"{name}.svm"), zero_based=False)
    return X, rows, indices


def nearest(X, queries):
    distances = np.linalg.norm(queries[:, None] - X, axis=2)
    return distances.argmin(axis=1), distances.min(axis=1)


def test_high_indices_cost_nothing(kith, wide, capped):
    kith.run("fit", "train.svm", "-o", "m.kith", "--threads", 1, **capped(20))
    kith.run("add", "m.kith", "more.svm", "--threads", 1, **capped(20))
    assert (kith.folder / "m.kith").stat().st_size < 40_000
    assert kith.json("eval", "m.kith", "test.svm", "--threads", 1, **capped(20))["accuracy"] > 0.9


def test_narrowed_files_match_by_index(kith, wide):
    X, rows, indices = wide
    kith.run("fit", "train.svm", "-k", 1, "-o", "m.kith")
    for n_rows in 120, 160:
        found, distances = nearest(X[:n_rows], X[160:])
        header, *lines = kith.rows("search", "m.kith", "test.svm")
        assert [float(line[header.index("distance")]) for line in lines] == pytest.approx(distances)
        assert kith.rows("search", "m.kith", "test.svm", "--memory", "16K")[1:] == lines
        answer = kithnn.load(kith.folder / "m.kith").kneighbors(rows[160:])
        assert answer.ids.ravel().tolist() == found.tolist()
        assert answer.distances.ravel() == pytest.approx(distances)
        kith.run("add", "m.kith", "more.svm")
    most = abs(X[160] - X[found[0]]).argmax()
    assert f"index {indices[most] + 1}" in kith.run("explain", "m.kith", "test.svm", "--row", 1)[0]


def test_queries_with_high_indices_cost_nothing(kith, capped):
    (kith.folder / "train.svm").write_text("0 1:1\n1 2:1\n")
    (kith.folder / "test.svm").write_text(f"0 2:4 {WIDTH}:4\n")
    header, line = kith.rows(
        "search", "train.svm", "test.svm", "-k", 1, "--threads", 1, **capped(20)
    )
    assert float(line[header.index("distance")]) == 5


def test_centres_of_many_levels_are_refused_at_once(kith, capped):
    rows = [[i % 97, f"town {i % 10_000}", i % 2] for i in range(100_000)]
    table = kith.write("towns.csv", ["x", "town", "label"], rows)
    flags = "--categorical", "town", "-o", "m.kith", "--threads", 1
    message = kith.error("shrink", table, "--rows", "30%", *flags, code=2, **capped(100))
    assert "(town): it has 10000 levels" in message
    assert "--dims" in message


def test_an_audit_holds_a_batch_of_lists(kith, capped):
    X = np.random.default_rng(0).random((4_000, 2))
    table = kith.write("points.csv", ["a", "b", "label"], [[*x, int(x[0] > 0.5)] for x in X])
    arguments = "audit", table, "-k", 2_000, "--threads", 1
    assert kith.json(*arguments, **capped(64)) == kith.json(*arguments)  # 128 MB of lists


def test_tuning_leaves_mapped_rows_in_their_file(kith, capped):
    X = np.random.default_rng(0).random((100_000, 2)).repeat(200, axis=1).astype(np.float32)
    np.save(kith.folder / "X.npy", X)  # 160 MB
    np.save(kith.folder / "y.npy", (X[:, 0] > X[:, -1]).astype(np.uint8))
    np.save(kith.folder / "queries.npy", X[:20])
    arguments = "predict", "X.npy", "queries.npy", "--labels", "y.npy", "--metric", "euclidean"
    _, *lines = kith.rows(*arguments, "--threads", 1, **capped(80))
    assert [int(line[-1]) for line in lines] == (X[:20, 0] > X[:20, -1]).tolist()


@pytest.mark.parametrize("size", [("--dims", 2), ("--dims", 3, "--method", "edit")])
def test_a_projected_model_forgets_a_removed_row(kith, size):
    header, extreme = ["id", "x", "y", "town", "label"], 1234.5678
    rows = [[f"r{i}", i % 2 + i / 100, i % 7, "abc"[i % 3], "pq"[i % 2]] for i in range(60)]
    rows += [["r60", 1, extreme, "Zennor", "q"], ["r61", 1, 3, "Yelverton", "q"]]
    kith.run("shrink", kith.write("rows.csv", header, rows), *size, "-k", 1, "-o", "m.kith")
    kith.run("add", "m.kith", kith.write("more.csv", header, [["r62", 1, 4, "Yelverton", "only"]]))
    queries = kith.write("queries.csv", header[1:4], [[0.3, 2, "c"], [1.2, 5, "a"]])
    before = kith.rows("search", "m.kith", queries)

    def holds(secret):
        return secret.lower() in (kith.folder / "m.kith").read_bytes().lower()

    assert all(map(holds, [b"Zennor", b"Yelverton", b"only"]))
    assert not holds(struct.pack("<d", extreme))
    kith.run("remove", "m.kith", "--ids", "r60,r61")
    assert list(map(holds, [b"Zennor", b"Yelverton", b"only"])) == [False, True, True]
    kith.run("remove", "m.kith", "--ids", "r62")
    assert not any(map(holds, [b"Zennor", b"Yelverton", b"only"]))
    assert kith.rows("search", "m.kith", queries) == before
