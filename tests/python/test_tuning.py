"""The CV estimators against GridSearchCV over the plain ones."""

import kithnn
import numpy as np
import pandas as pd
import pytest
from kithnn import KNeighborsClassifierCV, KNeighborsRegressorCV, _kith, _searcher
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import model_selection
from sklearn.base import is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.utils import estimator_checks

GRID = {
    "n_neighbors": [6, 1, 2],
    "weights": ["uniform", "distance", "linear"],
    "metric": ["euclidean", "manhattan"],
}
SMALL = {"n_neighbors": [4, 1], "weights": ["linear", "uniform"], "metric": ["manhattan"]}


@pytest.fixture
def table():
    """Coarse rows, so that rows repeat and distances and votes tie; labels; values."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (90, 3)).astype(float)
    values = X[:, 0] * X[:, 1] + rng.normal(size=90)
    return X, np.array(["b", "c", "a"])[np.digitize(values, [1, 4])], values


def assert_same(search_class, X, y, grid=SMALL, fit_params=None, fixed=None, **options):
    fit_params, fixed, options = fit_params or {}, fixed or {}, {"cv": 3} | options
    ours = search_class(**grid, **fixed, **options).fit(X, y, **fit_params)
    plain = kithnn.KNeighborsClassifier if is_classifier(ours) else kithnn.KNeighborsRegressor
    fixed = {"class_weight": "balanced"} if "balanced" in fixed else fixed
    model = plain(metric=grid["metric"][0], **fixed)
    theirs = model_selection.GridSearchCV(model, grid, **options).fit(X, y, **fit_params)
    expected = {key: value for key, value in theirs.cv_results_.items() if "time" not in key}
    assert ours.cv_results_.keys() == expected.keys()
    for key, value in expected.items():
        if key.startswith(("param", "rank")):
            assert list(ours.cv_results_[key]) == list(value), key
        else:
            np.testing.assert_allclose(ours.cv_results_[key], value, 1e-12, 1e-14, err_msg=key)
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    assert ours.score(X, y) == theirs.score(X, y)


@pytest.mark.parametrize("ties", ["lowest", "nearest"])
def test_classifier_scores(table, ties):
    scoring = ["accuracy", "balanced_accuracy", "f1_macro", "f1_micro", "neg_log_loss"]
    options = {"scoring": scoring, "refit": "f1_macro", "fixed": {"ties": ties}}
    assert_same(KNeighborsClassifierCV, *table[:2], GRID, **options)


def test_regressor_scores(table):
    errors = ["mean_absolute", "mean_squared", "root_mean_squared", "median_absolute"]
    scoring = {"fit": "r2"} | {name: f"neg_{name}_error" for name in errors}
    assert_same(KNeighborsRegressorCV, table[0], table[2], GRID, scoring=scoring, refit="fit")


@pytest.mark.parametrize(
    "cv",
    [
        model_selection.ShuffleSplit(3, train_size=0.4, test_size=0.3, random_state=0),
        model_selection.TimeSeriesSplit(3),
        [(np.arange(90) > 30, np.arange(90) <= 30), ([5, 5, 4, 80, 7], [1])],
    ],
    ids=["shuffled", "in time", "masks and lists"],
)
def test_any_splits(table, cv):
    assert_same(KNeighborsClassifierCV, *table[:2], cv=cv, return_train_score=True)


def test_groups_and_a_class_that_a_split_lacks(table):
    X, labels, _ = table
    cv = model_selection.LeaveOneGroupOut()
    groups = np.where(labels == "a", 0, np.arange(90) % 3)
    assert_same(
        KNeighborsClassifierCV, X, labels, SMALL, {"groups": groups}, cv=cv, scoring="f1_macro"
    )


def test_weights_of_votes_and_of_scores(table, rng):
    X, labels, values = table
    weights = rng.integers(0, 3, 90)
    grid = SMALL | {"metric": ["chebyshev", "manhattan"]}
    assert_same(KNeighborsClassifierCV, X, labels, grid, {"vote_weight": weights})
    search = KNeighborsRegressorCV(cv=3).fit(X, values, vote_weight=weights)
    assert search.cv_results_["param_n_neighbors"].max() < 47
    assert search.score(X, values, weights) == search.best_estimator_.score(X, values, weights)


def test_any_rows_and_targets(table):
    X, labels, values = table
    assert_same(KNeighborsClassifierCV, sparse.coo_matrix(X), labels.tolist())
    assert_same(KNeighborsClassifierCV, X, np.c_[labels == "a", labels == "b"])
    assert_same(KNeighborsClassifierCV, X, labels, fixed={"balanced": True})
    assert_same(KNeighborsRegressorCV, X, values.astype(np.float32))
    assert_same(KNeighborsRegressorCV, X, np.c_[values, X[:, 2]])
    assert_same(KNeighborsRegressorCV, cdist(X, X), values, SMALL | {"metric": ["precomputed"]})
    unusual = {"metric": ["canberra", "cosine"], "weights": [None, lambda d: 1 / (1 + d)]}
    assert_same(KNeighborsRegressorCV, X, values, SMALL | unusual)


def test_a_scorer_may_ask_about_other_rows(table):
    def scorer(model, X, y):
        shifted = X.assign(a=X["a"] + 1)
        return model.score(X, y) + model.score(shifted, y) + model.n_neighbors / 100

    frame = pd.DataFrame(table[0], columns=list("abc"), index=np.arange(90)[::-1])
    assert_same(KNeighborsClassifierCV, frame, pd.Series(table[1]), scoring=scorer)


@pytest.mark.parametrize(("scoring", "n_votes"), [(None, 0), ("f1_macro", 0), ("f1_weighted", 54)])
def test_one_search_serves_each_metric_and_split(table, monkeypatch, scoring, n_votes):
    calls = []
    for owner, name in [(_searcher.NativeSearcher, "nearest"), (_kith, "classify")]:

        def counted(*arguments, name=name, real=getattr(owner, name)):  # noqa: B008
            calls.append(name)
            return real(*arguments)

        monkeypatch.setattr(owner, name, counted)
    KNeighborsClassifierCV(**GRID, cv=3, scoring=scoring).fit(*table[:2])
    assert (calls.count("nearest"), calls.count("classify")) == (2 * 3, n_votes)


def test_k_beyond_the_training_rows(table):
    X, _, values = table
    assert KNeighborsRegressorCV(cv=3).fit(X, values).cv_results_["param_n_neighbors"].max() == 47
    with pytest.warns(FitFailedWarning, match="only 60 training rows"):
        search = KNeighborsRegressorCV([61, 60], cv=3, weights="linear").fit(X, values)
    assert np.isnan(search.cv_results_["mean_test_score"]).tolist() == [True, False] * 2
    assert search.best_params_["n_neighbors"] == 60


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_neighbors": [100]}, "too few for any"),
        ({"n_neighbors": []}, "n_neighbors is empty"),
        ({"n_neighbors": [3, 0]}, "'n_neighbors' parameter"),
        ({"n_neighbors": [3, None]}, "must list integers"),
        ({"weights": ["uniform", "near"]}, "'weights' parameter"),
        ({"metric": ["euclidean", "precomputed"]}, "cannot be compared"),
        ({"scoring": ["r2", "max_error"]}, "refit must name"),
        ({"cv": []}, "no splits"),
        ({"cv": [([0, 1], [2]), ([0, 1], [])]}, "Split 1 has 2 training and 0 test rows"),
        ({"metric": {"euclidean", "cosine"}}, "not a set"),
        ({"n_neighbors": iter([1, 2])}, "one value or a list"),
        ({"scoring": lambda *_: {"a": 1}}, "one number"),
        ({"algorithm": "lsh"}, "calibrated for one k"),
    ],
)
def test_refusals(table, options, message):
    search = KNeighborsRegressorCV().fit(table[0], table[2]).set_params(**options)
    before = search.predict(table[0])
    with pytest.raises((TypeError, ValueError), match=message):
        search.fit(table[0], -table[2])
    np.testing.assert_array_equal(search.predict(table[0]), before)


@estimator_checks.parametrize_with_checks(
    [
        KNeighborsClassifierCV([1, 5], weights="linear", metric="euclidean"),
        KNeighborsRegressorCV([1, 5], weights="linear", metric="euclidean"),
    ]
)
def test_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("search", [KNeighborsClassifierCV(), KNeighborsRegressorCV()], ids=repr)
def test_column_names(search):
    estimator_checks.check_dataframe_column_names_consistency(type(search).__name__, search)
