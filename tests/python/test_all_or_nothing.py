"""A change that fails at any point leaves the model as it was, or else is complete."""

import copy
import itertools
import pickle
import sys
import warnings
from pathlib import Path

import kithnn
import numpy as np
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsClassifierCV,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsClassifier,
    TableClassifier,
    TableRegressor,
)
from sklearn.base import clone

PACKAGE = str(Path(kithnn.__file__).parent)
X = np.arange(48.0).reshape(-1, 1)
y = np.arange(48) % 3 + np.arange(48) // 12 * 3

MODELS = [
    KNeighborsClassifier(1, class_weight="balanced"),
    RadiusNeighborsClassifier(0.5, outlier_label="most_frequent"),
    KNeighborsRegressor(1, metric="canberra"),
    NearestNeighbors(n_neighbors=1),
    TableClassifier(1),
    TableRegressor(1),
]
CHANGES = {
    "partial_fit": lambda model: model.partial_fit(X[32:40], -y[32:40]),
    "remove": lambda model: model.remove([4]),
    "remove many": lambda model: model.remove(list(range(12))),
    "fit": lambda model: model.fit(X[20:40], y[20:40]),
}


class InjectedError(BaseException):
    pass


def fails(change, model, n_points):
    """Raise at the nth place where a signal handler could: as a function starts or C returns."""
    points = itertools.count()

    def profile(frame, event, _):
        is_ours = frame.f_code.co_filename.startswith(PACKAGE)
        if is_ours and event in ("call", "c_return") and next(points) == n_points:
            raise InjectedError

    try:
        sys.setprofile(profile)
        change(model)
    except InjectedError:
        return True
    finally:
        sys.setprofile(None)
    return next(points) > n_points  # it was raised in a generator that was being closed


def answers(model):
    """What it says now, and after it has gone on to learn more."""
    found = []
    for _ in range(2):
        found.append(model.predict(X) if hasattr(model, "predict") else model.kneighbors(X)[1])
        found.append([getattr(model, "n_samples_fit_", 0), *getattr(model, "classes_", ())])
        if hasattr(model, "partial_fit"):
            model.partial_fit(X[40:], y[40:])
    return [np.ravel(each).tolist() for each in found]


def check_every_point(fitted, change, step=1):
    before, after = answers(copy.deepcopy(fitted)), answers(change(copy.deepcopy(fitted)))
    assert before != after
    for n_points in itertools.count(0, step):
        model = copy.deepcopy(fitted)
        if not fails(change, model, n_points):
            break
        assert answers(model) in (before, after), n_points
    assert n_points > 10


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_a_failure_anywhere(model, change):
    check_every_point(clone(model).fit(X[:32], y[:32]), CHANGES[change])


@pytest.mark.filterwarnings("ignore")
def test_a_failure_while_tuning():
    model = KNeighborsClassifierCV([1], weights="uniform", metric="euclidean", cv=2)
    check_every_point(model.fit(X[:32], y[:32]), CHANGES["fit"], step=29)


@pytest.mark.filterwarnings("ignore")
def test_a_failure_among_weights_and_declared_classes():
    def change(model):
        return model.partial_fit(X[32:36], y[32:36], classes=[-1], vote_weight=[0, 2, 0, 1])

    check_every_point(KNeighborsClassifier(1).fit(X[:32], y[:32]), change)


def test_refused_classes_leave_it_unfitted():
    model = KNeighborsClassifier(1)
    with pytest.raises(ValueError, match="string and number"):
        model.partial_fit(X, y, classes=["a"])
    assert vars(model) == vars(clone(model))


def test_a_warning_that_is_an_error_adds_no_row():
    model = TableClassifier(1).fit([[0, "a"], [1, "b"]], [0, 1])
    before = pickle.dumps(model)
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning):
        model.partial_fit([[2, "a"], [3, "b"]], [0, None])
    assert pickle.dumps(model) == before
