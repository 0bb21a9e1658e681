"""Estimators that release 0.1 pickled must load, answer as they did, and take changes."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

# Never remake these files: they stand for the estimators that users have saved. Beside each
# pickle are made-up rows and queries, and what 0.1 answered before it pickled the estimator.
PICKLES = Path(__file__).with_name("pickles")
SAVED = {path.stem: json.loads(path.read_text()) for path in sorted(PICKLES.glob("*.json"))}

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*(lsh|LSH)"),  # which is exact for so few rows
    pytest.mark.filterwarnings("ignore:.*no neighbors within"),
]

CALLS = {
    "predict": lambda model, X: model.predict(X),
    "predict_proba": lambda model, X: model.predict_proba(X),
    "kneighbors": lambda model, X: model.kneighbors(X),
    "radius_neighbors": lambda model, X: model.radius_neighbors(X, sort_results=True),
    "transform": lambda model, X: model.transform(X),
    "predict_set": lambda model, X: model.predict_set(X, level=0.8),
    "predict_interval": lambda model, X: model.predict_interval(X, level=0.8),
    "outlier_scores": lambda model, X: model.outlier_scores(X, n_neighbors=4),
    "explain": lambda model, X: [[why.rows, why.vote_shares] for why in model.explain(X)],
    "mean_test_score": lambda model, X: model.cv_results_["mean_test_score"],
}


def having(key):
    return [name for name, saved in SAVED.items() if key in saved]


def load(name):
    return pickle.loads((PICKLES / f"{name}.pickle").read_bytes())


def table(saved, key):
    """Stored rows, in the form that the estimator was fitted to."""
    rows = np.array(saved[key], saved["dtype"])
    if saved["form"] == "frame":
        return pd.DataFrame(rows, columns=saved["columns"])
    return sparse.csr_matrix(rows) if saved["form"] == "sparse" else rows


def plain(value):
    """As JSON would hold it."""
    if sparse.issparse(value):
        value = value.toarray()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def ask(model, what, queries):
    return plain(CALLS[what](model, queries) if what in CALLS else getattr(model, what))


def assert_same(found, expected, what):
    if isinstance(expected, list):
        assert len(found) == len(expected), what
        for one, other in zip(found, expected, strict=True):
            assert_same(one, other, what)
    elif isinstance(expected, float):  # whose last bits may be NumPy's or scikit-learn's
        assert found == pytest.approx(expected, rel=1e-12, abs=1e-14, nan_ok=True), what
    else:
        assert found == expected, what


def assert_answers(model, saved, stage):
    for what, expected in saved[stage].items():
        assert_same(ask(model, what, table(saved, "queries")), expected, f"{stage}: {what}")


def test_each_pickle_has_its_answers():
    assert SAVED
    assert {path.stem for path in PICKLES.glob("*.pickle")} == set(SAVED)


@pytest.mark.parametrize("name", SAVED)
def test_it_keeps_its_parameters(name):
    model, saved = load(name), SAVED[name]
    assert type(model).__name__ == saved["class"]
    assert repr(model).startswith(saved["class"])
    found = plain(clone(model).get_params())
    assert {key: found[key] for key in saved["parameters"]} == saved["parameters"]


@pytest.mark.parametrize("name", having("answers"))
def test_it_answers_as_before(name):
    assert_answers(load(name), SAVED[name], "answers")


@pytest.mark.parametrize("name", having("answers"))
def test_it_can_be_pickled_again(name):
    assert_answers(pickle.loads(pickle.dumps(load(name))), SAVED[name], "answers")


@pytest.mark.parametrize("name", having("after_partial_fit"))
def test_rows_can_be_added_and_removed(name):
    model, saved = load(name), SAVED[name]
    model.partial_fit(table(saved, "more_rows"), np.array(saved["more_targets"]))
    assert_answers(model, saved, "after_partial_fit")
    model.remove(saved["rows_to_remove_then"])
    assert_answers(model, saved, "after_both")


@pytest.mark.parametrize("name", having("after_remove"))
def test_rows_can_be_removed(name):
    model, saved = load(name), SAVED[name]
    model.remove(saved["rows_to_remove"])
    assert_answers(model, saved, "after_remove")


@pytest.mark.parametrize("name", having("after_fit"))
def test_it_can_be_fitted(name):
    model, saved = load(name), SAVED[name]
    model.fit(table(saved, "rows"), np.array(saved["targets"]))
    assert_answers(model, saved, "after_fit")


@pytest.mark.parametrize("name", having("resampled"))
def test_a_sampler_resamples_as_before(name):
    saved = SAVED[name]
    found = load(name).fit_resample(table(saved, "rows"), np.array(saved["targets"]))
    assert_same(plain(found), saved["resampled"], "fit_resample")
