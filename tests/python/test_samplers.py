"""The samplers, against textbook versions and inside imbalanced-learn."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks as sampler_checks
from kithnn import CondensedNeighbors, EditedNeighbors, KNeighborsClassifier, PrototypeReducer
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

PRUNERS = [EditedNeighbors(), CondensedNeighbors()]
SAMPLERS = [*PRUNERS, PrototypeReducer()]


@pytest.fixture
def table(rng):
    """Whole numbers, so that distances and votes tie; no row repeats. The classes overlap."""
    X = rng.permutation(np.indices((7, 7, 7)).reshape(3, -1).T)[:240].astype(float)
    return X, np.array(["owl", "ant", "eel"])[np.digitize(X[:, 0] + rng.normal(size=240), [2, 5])]


def winner(labels, ties):
    classes, counts = np.unique(labels, return_counts=True)
    is_tied = (counts == counts.max()).sum() > 1
    return winner(labels[:-1], ties) if is_tied and ties == "nearest" else classes[counts.argmax()]


@pytest.mark.parametrize(
    ("k", "ties", "metric"),
    [(3, "nearest", "euclidean"), (4, "nearest", "chebyshev"), (4, "lowest", "cityblock")],
)
def test_editing(k, ties, metric, table):
    X, y = table
    distances = cdist(X, X, metric) + np.diag(np.full(len(X), np.inf))
    is_kept = y == [winner(y[near], ties) for near in np.argsort(distances, kind="stable")[:, :k]]
    sampler = EditedNeighbors(k, ties=ties, metric=metric)
    rows, labels = sampler.fit_resample(X, y)
    assert_array_equal(sampler.sample_indices_, np.flatnonzero(is_kept))
    assert_array_equal(rows, X[is_kept])
    assert_array_equal(labels, y[is_kept])
    sampler.set_params(keep_classes=["eel"]).fit(X, y)
    assert_array_equal(sampler.sample_indices_, np.flatnonzero(is_kept | (y == "eel")))


def test_a_lost_or_misspelt_class_is_announced(table):
    X, y = table
    y[100] = "elk"
    with pytest.warns(UserWarning, match=r"kept no row of the classes \['elk'\]"):
        EditedNeighbors().fit(X, y)
    with pytest.warns(UserWarning, match="keep_classes names {'Owl'}"):
        EditedNeighbors(keep_classes=["elk", "Owl"]).fit(X, y)


@pytest.mark.parametrize("params", [{}, {"p": 1, "metric_params": {"w": [4, 1, 2]}}])
def test_condensing(params, table):
    X, y = table
    distances = cdist(X * [4, 1, 2], X * [4, 1, 2], "cityblock") if params else cdist(X, X)
    kept, n_before = [0], 0
    while n_before < len(kept):
        n_before = len(kept)
        for row in range(len(X)):
            if y[kept[distances[row, kept].argmin()]] != y[row]:
                kept = sorted([*kept, row])
    sampler = CondensedNeighbors(**params)
    assert KNeighborsClassifier(1, **params).fit(*sampler.fit_resample(X, y)).score(X, y) == 1
    assert sampler.sample_indices_.tolist() == kept


@pytest.mark.parametrize(("size", "n_centres"), [(0.1, 24), (30, 30), (1, 3), (1.0, 240)])
def test_prototypes_are_the_means_of_their_class_s_nearest_rows(size, n_centres, table):
    X, y = table
    sampler = PrototypeReducer(size)
    centres, labels = sampler.fit_resample(X, y)
    owners = sampler.assignments_
    assert_array_equal(labels[owners], y)
    assert_allclose(centres, [X[owners == i].mean(axis=0) for i in range(n_centres)])
    distances = np.where(y[:, None] == labels, cdist(X, centres), np.inf)
    assert (distances[np.arange(240), owners] <= distances.min(axis=1) + 1e-5).mean() > 0.95
    for label in np.unique(y):
        assert abs((labels == label).sum() - n_centres * (y == label).mean()) < 1.5


def test_prototypes_follow_the_seed_and_not_the_threads(table):
    first, again, other = (
        PrototypeReducer(random_state=seed, n_jobs=n_jobs).fit_resample(*table)[0]
        for seed, n_jobs in [(0, 1), (0, 3), (1, 1)]
    )
    assert first.tobytes() == again.tobytes() != other.tobytes()


@pytest.mark.parametrize("sampler", SAMPLERS, ids=repr)
def test_tables_and_sparse_rows_keep_their_form(sampler, table):
    X, y = table
    rows, labels = sampler.fit_resample(X, y)
    frame = pd.DataFrame(X, columns=list("abc"), index=np.arange(240)[::-1]).astype({"a": "int8"})
    series = pd.Series(y, frame.index, "category", name="kind")
    new_frame, new_series = sampler.fit_resample(frame, series)
    assert_array_equal(new_frame, rows)
    assert_array_equal(new_series, labels)
    assert list(new_frame) == list(sampler.get_feature_names_out()) == list("abc")
    assert (new_series.name, new_series.dtype) == ("kind", series.dtype)
    assert new_series.index.equals(new_frame.index)
    assert hasattr(sampler, "sample_indices_") == (sampler in PRUNERS)
    if sampler in PRUNERS:
        pd.testing.assert_frame_equal(new_frame, frame.iloc[sampler.sample_indices_])
    for form, kind in (sparse.coo_array, sparse.csr_array), (sparse.csc_matrix, sparse.csr_matrix):
        found, _ = sampler.fit_resample(form(X), y)
        assert type(found) is kind
        assert_allclose(found.toarray(), rows)


@pytest.mark.parametrize("sampler", SAMPLERS, ids=repr)
def test_in_a_pipeline_only_training_rows_are_resampled(sampler, table):
    X, y = table
    pipeline = make_pipeline(StandardScaler(), sampler, KNeighborsClassifier())
    search = GridSearchCV(pipeline, {"kneighborsclassifier__n_neighbors": [1]}, cv=2).fit(X, y)
    scaled = StandardScaler().fit_transform(X)
    model = KNeighborsClassifier(1).fit(*clone(sampler).fit_resample(scaled, y))
    assert search.best_estimator_[-1].n_samples_fit_ == model.n_samples_fit_ < len(X)
    assert_array_equal(search.predict(X), model.predict(scaled))


def test_imbalanced_learn_is_not_needed():
    code = "kithnn.PrototypeReducer().fit([[0]], [0]); assert 'imblearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"import sys, kithnn; {code}"], check=True)


@pytest.mark.parametrize(
    ("sampler", "change", "words"),
    [
        (EditedNeighbors(240), lambda X, y: (X, y), "n_neighbors < n_samples_fit"),
        (CondensedNeighbors(metric="canberra"), lambda X, y: (X, y), "runs in C"),
        (CondensedNeighbors(), lambda X, y: (X, y[1:]), "inconsistent numbers"),
        (PrototypeReducer(10.0), lambda X, y: (X, y), "'n_prototypes' parameter"),
        (PrototypeReducer(), lambda X, y: (X * np.nan, y), "contains NaN"),
        (PrototypeReducer(), lambda X, y: (X, np.c_[y, y]), "y has 2 columns"),
    ],
)
def test_refusals(sampler, change, words, table):
    with pytest.raises(ValueError, match=words):
        sampler.fit_resample(*change(*table))
    assert not hasattr(sampler, "n_features_in_")


@pytest.mark.filterwarnings("ignore:.*kept no row")
@estimator_checks.parametrize_with_checks(SAMPLERS)
def test_check(estimator, check):
    check(estimator)


# The others ask for sampling_strategy, one-hot labels, its own tags, or a refusal of one class.
@pytest.mark.parametrize("sampler", SAMPLERS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        sampler_checks.check_target_type,
        sampler_checks.check_samplers_sparse,
        sampler_checks.check_samplers_pandas,
        sampler_checks.check_samplers_pandas_sparse,
        sampler_checks.check_samplers_list,
        sampler_checks.check_samplers_2d_target,
        sampler_checks.check_samplers_preserve_dtype,
        sampler_checks.check_sampler_get_feature_names_out,
        sampler_checks.check_sampler_get_feature_names_out_pandas,
    ],
)
def test_imbalanced_learn_s_check(sampler, check):
    check(type(sampler).__name__, sampler)
