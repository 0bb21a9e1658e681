"""Inputs that break careless code: the plain scan is right, and everything else agrees with it."""

import gzip
import itertools
import platform

import hard_cases
import numpy as np
import pytest
from kithnn import KNeighborsClassifier, NearestNeighbors
from sklearn.datasets import load_iris

ENGINES = {"scan": "brute", "filter": "filter", "kd_tree": "kdtree"}
X86_ISAS = ["avx512vnni", "avxvnni", "avx2"]
FAST_ISAS = {"x86_64": X86_ISAS, "AMD64": X86_ISAS, "aarch64": ["neondot"], "arm64": ["neondot"]}


@pytest.fixture
def search(monkeypatch):
    def search(case, algorithm, isa="", n_jobs=None):
        """Give the rows, their distances, and a description of the index."""
        monkeypatch.setenv("KITH_ISA", isa)
        model = NearestNeighbors(metric=case.metric, algorithm=algorithm, n_jobs=n_jobs)
        distances, rows = model.fit(case.train).kneighbors(case.queries, case.k)
        return rows, distances, model._searcher._index.describe()

    return search


@pytest.fixture
def isas(search):
    """The instruction sets that this CPU has."""
    case = hard_cases.Case("one row", np.zeros((1, 1)), np.zeros((1, 1)), 1, "euclidean")
    names = [*FAST_ISAS.get(platform.machine(), []), "portable"]
    return [isa for isa in names if search(case, "scan", isa)[2]["isa"] == isa]


def assert_exact_everywhere(case, search, isas):
    """Give the (algorithm asked for, engine used, instruction set) of each search."""
    rows, distances, _ = search(case, "scan")
    assert hard_cases.check(case, rows, distances) is None, case.name
    used = set()
    for i, (algorithm, isa) in enumerate(itertools.product(["auto", *ENGINES], isas)):
        found_rows, found_distances, index = search(case, algorithm, isa, n_jobs=1 + i % 4)
        assert np.array_equal(found_rows, rows), (case.name, algorithm, isa)
        assert found_distances.tobytes() == distances.tobytes(), (case.name, algorithm, isa)
        used.add((algorithm, index["algorithm"], index["isa"]))
    return used


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_hard_cases(seed, search, isas):
    used = set()
    for i, case in enumerate(hard_cases.cases(seed)):
        # The sets take turns, so that over the seeds each case meets every one.
        used |= assert_exact_everywhere(case, search, [isas[(seed + i) % len(isas)]])
    assert used >= {(*names, isa) for names in ENGINES.items() for isa in isas}


@pytest.mark.parametrize("metric", hard_cases.METRICS)
def test_iris_is_ordered_by_the_distance_as_returned(metric, search, isas):
    iris = load_iris().data
    rows, distances, _ = search(hard_cases.Case("iris", iris, iris, len(iris), metric), "scan")
    assert np.array_equal(np.lexsort((rows, distances)), np.indices(rows.shape)[1])
    case = hard_cases.Case("iris", iris, iris, 10, metric)
    assert np.array_equal(search(case, "scan")[0], rows[:, :10])
    assert_exact_everywhere(case, search, isas)


def read_mnist(folder, part):
    images = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
    return pixels / 255, np.frombuffer(labels, np.uint8, offset=8)


def test_mnist_over_255_scores_as_in_scikit_learn(data):
    model = KNeighborsClassifier(3).fit(*read_mnist(data / "mnist", "train"))
    assert model.score(*read_mnist(data / "mnist", "t10k")) == 0.9705
