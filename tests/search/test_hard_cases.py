"""Inputs that break careless code: the plain scan is right, and everything else agrees with it."""

import itertools
import platform
from pathlib import Path

import hard_cases
import libkith
import numpy as np
import pytest

FAST_ISAS = {"x86_64": ["avx512vnni", "avx2"], "aarch64": ["neondot"]}
ISAS = [*FAST_ISAS.get(platform.machine(), []), "portable"]


def assert_all_agree(case, rows, distances):
    for i, (algorithm, isa) in enumerate(itertools.product(libkith.ALGORITHMS, ISAS)):
        found = libkith.search(
            case.train, case.queries, case.k, case.metric, algorithm, isa, 1 + i % 4
        )
        assert np.array_equal(found[0], rows), (case.name, algorithm, isa)
        assert found[1].tobytes() == distances.tobytes(), (case.name, algorithm, isa)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_hard_cases(seed):
    for case in hard_cases.cases(seed):
        rows, distances = libkith.search(case.train, case.queries, case.k, case.metric, "brute")
        assert hard_cases.check(case, rows, distances) is None, case.name
        assert_all_agree(case, rows, distances)


@pytest.mark.parametrize("metric", hard_cases.METRICS)
def test_iris_is_ordered_by_the_distance_as_returned(metric):
    path = Path(__file__).parents[2] / "examples" / "iris.csv"
    iris = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(4))
    all_rows, all_distances = libkith.search(iris, iris, len(iris), metric, "brute")
    assert np.array_equal(np.lexsort((all_rows, all_distances)), np.indices(all_rows.shape)[1])
    case = hard_cases.Case("iris", iris, iris, 10, metric)
    assert hard_cases.check(case, all_rows[:, :10], all_distances[:, :10]) is None
    assert_all_agree(case, all_rows[:, :10], all_distances[:, :10])
