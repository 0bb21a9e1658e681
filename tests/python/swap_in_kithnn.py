"""A pytest plugin that runs scikit-learn's tests of neighbours on our classes."""

import functools

import kithnn
import pytest
from sklearn import impute, neighbors

vars(neighbors).update({name: getattr(kithnn, name) for name in neighbors.__all__})
impute.KNNImputer = kithnn.KNNImputer

# A listed test must fail in its own way, so that no other fault can hide behind it.
PRIVATE, TIES, REFUSAL = AssertionError, AssertionError, pytest.fail.Exception
EXPECTED_FAILURES = {
    "test_auto_algorithm[kd_tree]": (PRIVATE, "reads _fit_method"),
    "test_auto_algorithm[ball_tree]": (PRIVATE, "reads _fit_method"),
    "test_k_and_radius_neighbors_duplicates": (TIES, "among equal rows we give the lowest"),
    "test_neighbors_minkowski_semimetric_algo_error": (REFUSAL, "every algorithm takes p < 1"),
    "test_neighbors_minkowski_semimetric_algo_warn": (REFUSAL, "so no fallback to warn of"),
    "test_neighbors_validate_parameters": (REFUSAL, "haversine takes sparse rows"),
    "test_precomputed_sparse_invalid": (REFUSAL, "a graph need not store its diagonal"),
    "test_predict_sparse_ball_kd_tree": (REFUSAL, "every algorithm takes sparse queries"),
    **{
        f"test_neighbors_metrics[{metric}]": (REFUSAL, "kd_tree takes every metric")
        for metric in "braycurtis canberra haversine mahalanobis minkowski seuclidean".split()  # noqa: SIM905
    },
}
TOLD_APART_BY = {"test_neighbors_metrics": "metric", "test_auto_algorithm": "expected_algo"}


def pytest_collection_modifyitems(items):
    for item in items:
        name = item.originalname
        if name in TOLD_APART_BY:
            name += f"[{item.callspec.params[TOLD_APART_BY[name]]}]"
        if name in EXPECTED_FAILURES:
            raises, reason = EXPECTED_FAILURES[name]
            item.add_marker(pytest.mark.xfail(raises=raises, reason=reason, strict=True))
        if name == "test_radius_neighbors_brute_backend":
            # Its comparison of 2,000 rows, in Python, would take as long as all other tests.
            item.obj = functools.partial(item.obj, n_samples=100)


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"swapped in: {neighbors.LocalOutlierFactor.__module__}")
