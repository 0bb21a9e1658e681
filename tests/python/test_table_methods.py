"""Each method of the table estimators, on plain and on projected models."""

import copy
import gzip
import html
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kithnn
import numpy as np
import pandas as pd
import polars as pl
import pytest
from kithnn import TableClassifier, TableNeighbors, TableRegressor
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks
from table_cases import BACKENDS, customers

TRAIN, NEW = customers(), customers(40, 1, 5000)
LABELS = {TableClassifier: "plan", TableRegressor: "spend"}


@pytest.fixture(params=["plain", "pca"])
def shape(request):
    return lambda model: model.shrink(dims=4) if request.param == "pca" else model


@pytest.fixture(params=LABELS)
def model(request, shape):
    return shape(request.param().fit(TRAIN, LABELS[request.param]))


def label_of(model):
    return LABELS[type(model)]


def assert_shows_its_page(result):
    assert result.to_html().lower().startswith("<!doctype html>")
    assert "--label" not in result.to_html()
    assert html.escape(result.to_html()) in result._repr_html_()
    assert repr(result)
    frames = [result.to_frame(backend) for backend in ("pandas", "polars", "pyarrow")]
    assert len({frame.shape for frame in frames}) == 1
    assert pickle.loads(pickle.dumps(result)).to_html() == result.to_html()


@estimator_checks.parametrize_with_checks([TableClassifier(), TableRegressor(), TableNeighbors()])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_check(estimator, check):
    check(estimator)


def test_model_selection():
    X, y = TRAIN.drop(columns="plan"), TRAIN["plan"]
    pipeline = make_pipeline(
        FunctionTransformer(lambda X: X.drop(columns="town")), TableClassifier()
    )
    assert cross_val_score(pipeline, X, y, cv=3).min() > 0.8
    assert (
        cross_val_score(TableClassifier(), pl.from_pandas(X), y, cv=3, scoring="roc_auc_ovr").min()
        > 0.9
    )
    search = GridSearchCV(TableRegressor(), {"n_neighbors": [5, 150]}, cv=3)
    assert search.fit(TRAIN.drop(columns="spend"), TRAIN["spend"]).best_params_ == {
        "n_neighbors": 5
    }


def test_choices():
    model = TableClassifier(drop="spend", weights="linear").fit(TRAIN, "plan")
    choices = model.choices_
    assert [choices.roles[name] for name in ("customer_id", "age", "town", "plan")] == [
        "id",
        "number",
        "category",
        "label",
    ]
    assert "'name' (text=, categorical=)" in repr(choices)
    assert choices.scores["accuracy"] > 0.7
    assert choices.to_frame().set_index("column")["weight"]["age"] > 0
    same = TableClassifier(drop="spend", **choices.params).fit(TRAIN, "plan")
    assert_array_equal(same.predict(NEW), model.predict(NEW))
    assert same.choices_.scores == {}
    with pytest.raises(NotFittedError):
        _ = TableClassifier().choices_


def test_error_bars(model):
    truth = NEW[label_of(model)].to_numpy()
    if isinstance(model, TableClassifier):
        is_covered = model.predict_set(NEW)[np.arange(40), model.classes_.searchsorted(truth)]
    else:
        lower, upper = model.predict_interval(NEW).T
        is_covered = (lower <= truth) & (truth <= upper)
    assert is_covered.mean() > 0.75
    assert model.score(NEW, label_of(model)) > 0.6


def test_kneighbors(model):
    distances, ids = neighbours = model.kneighbors(NEW, 3)
    assert distances.shape == ids.shape == (40, 3)
    frame = neighbours.to_frame()
    assert_array_equal(frame["query"], NEW["customer_id"].repeat(3), strict=True)
    assert_array_equal(
        frame["target"], TRAIN.set_index("customer_id")[label_of(model)][ids.ravel()]
    )
    assert_array_equal(model.kneighbors(NEW, 3, return_distance=False), ids)
    assert not (model.kneighbors(None, 2).ids == model.ids_[:, None]).any()
    assert_array_equal(pickle.loads(pickle.dumps(neighbours)).to_frame(), frame)


def test_explain(model):
    explanations = model.explain(NEW[:5])
    assert [why.prediction for why in explanations] == model.predict(NEW[:5]).tolist()
    why = explanations[1]
    assert why.id == NEW["customer_id"][1]
    assert_array_equal(why.rows, model.kneighbors(NEW[1:2]).ids[0])
    assert why.vote_shares.sum() == pytest.approx(1)
    assert why.column_shares.sum(axis=1) == pytest.approx(1)
    assert_shows_its_page(why)
    assert len(explanations.to_frame("polars")) == 5 * (1 + len(why.rows))
    assert explanations._repr_html_().count("<iframe") == 3


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_an_explanation_shows_original_values(backend):
    model = TableClassifier(30).fit(BACKENDS[backend](TRAIN), "plan")
    frame = model.explain(BACKENDS[backend](NEW[:1])).to_frame()
    assert type(frame) is type(BACKENDS[backend](TRAIN))
    frame = frame if backend == "pandas" else frame.to_pandas()
    expected = pd.concat([NEW, TRAIN]).set_index("customer_id").loc[frame["id"]]
    for name in "age", "income", "town", "member":
        pd.testing.assert_series_equal(frame[name], expected[name], check_index=False)
    assert frame["joined"].tolist() == expected["joined"].tolist()


def test_audit(shape):
    rows = pd.concat([TRAIN, TRAIN[7:8].assign(customer_id=1, name="Twin")], ignore_index=True)
    wrong = rows["spend"].idxmax()
    rows.loc[wrong, "plan"] = "basic"
    audit = shape(TableClassifier().fit(rows, "plan")).audit(top=5)
    worst = audit.labels.to_frame().iloc[0]
    assert (worst["id"], worst["target"], worst["suggested"]) == (
        rows["customer_id"][wrong],
        "basic",
        "top",
    )
    assert audit.outliers.n_rows == 5
    assert audit.duplicates["id"].tolist() == [TRAIN["customer_id"][7], 1]
    assert set(audit.to_frame()["issue"]) == {"label", "outlier", "duplicate"}
    assert_shows_its_page(audit)


def test_an_audit_shows_original_values():
    outliers = TableRegressor().fit(TRAIN, "spend").audit().outliers
    expected = TRAIN.set_index("customer_id").loc[outliers["id"]]
    assert_array_equal(outliers["income"], expected["income"])
    assert outliers["joined"].tolist() == expected["joined"].tolist()
    assert_array_equal(outliers["target"], expected["spend"])


def test_evaluate(model):
    label = label_of(model)
    result = kithnn.evaluate(model, NEW, NEW[label], level=0.9)
    assert_array_equal(result.y_true, NEW[label])
    assert_array_equal(result.y_pred, model.predict(NEW))
    assert next(x for n, x in result.scores.items() if n in ("accuracy", "r2")) == pytest.approx(
        model.score(NEW, label)
    )
    assert result.scores["coverage"] > 0.75
    assert_shows_its_page(result)
    for rows, each in (NEW, result), (TRAIN, kithnn.evaluate(model, folds=2)):
        truth = rows.set_index("customer_id")[label]
        assert each.mistakes.n_rows
        assert_array_equal(each.mistakes["target"], truth[each.mistakes["id"]])
    with pytest.raises(ValueError, match="clone"):
        kithnn.evaluate(model, NEW, label, folds=3)


def test_cross_validation_leaves_the_estimator_unfitted():
    model = TableClassifier()
    result = kithnn.evaluate(model, TRAIN.drop(columns="plan"), TRAIN["plan"], folds=3)
    assert not hasattr(model, "classes_")
    assert len(result.params_by_fold) == 3
    assert result.confusion.sum() == result.classes["n_true"].sum() == 300
    assert_shows_its_page(result)


def test_a_weak_model_is_told(rng):
    X, y = rng.normal(size=(200, 2)), np.arange(200) < 8
    with pytest.warns(UserWarning, match="balanced=True|baseline"):
        kithnn.evaluate(TableClassifier(30), X, y)


@pytest.mark.parametrize(
    "size", [{"dims": 3}, {"rows": 30}, {"method": "edit"}, {"max_loss": 20}], ids=str
)
def test_shrink(size):
    model = TableClassifier().fit(TRAIN, "plan")
    before = model.predict_proba(NEW)
    small = model.shrink(**size, X_test=NEW, y_test="plan")
    assert_array_equal(model.predict_proba(NEW), before)
    assert small.costs_.shrunken["file_bytes"] < small.costs_.full["file_bytes"]
    assert small.costs_.shrunken["score"] == small.score(NEW, "plan")
    assert small.n_samples_fit_ == small.costs_.shrunken["n_rows"]
    assert_shows_its_page(small.costs_)
    assert repr(small.choices_)
    assert not hasattr(small.fit(TRAIN, "plan"), "costs_")


def test_shrinking_tunes_k_again_unless_it_was_given():
    given, tuned = (TableClassifier(k).fit(TRAIN, "plan").shrink(rows=30) for k in (25, None))
    assert given.choices_.params["n_neighbors"] == 25 > tuned.choices_.params["n_neighbors"]
    assert given.costs_.sizes["method"].tolist() == ["none", "centres"]
    by_radius = TableClassifier(radius=3).fit(TRAIN, "plan").shrink(dims=3)
    assert by_radius.choices_.params["radius"] == 3


def test_adding_and_removing(model):
    before, label = model.predict(NEW), label_of(model)
    model.partial_fit(NEW.drop(columns=label), NEW[label])
    assert_array_equal(model.kneighbors(NEW, 1).ids.ravel(), NEW["customer_id"])
    for change in (
        lambda: model.partial_fit(NEW, label),
        lambda: model.remove([5000, 77]),
        lambda: model.remove([5000, 5000]),
    ):
        with pytest.raises(ValueError, match="id"):
            change()
        assert model.n_samples_fit_ == 340
    assert_array_equal(model.remove(NEW["customer_id"]).predict(NEW), before)
    assert_array_equal(model.ids_, TRAIN["customer_id"], strict=True)


def test_classes_come_and_go(shape):
    model = shape(TableClassifier(1).fit(TRAIN, "plan"))
    model.partial_fit(NEW[:1], ["free"])
    assert model.classes_.tolist() == ["basic", "free", "plus", "top"]
    assert model.predict_set(NEW[:1])[0, 1]
    assert model.remove(NEW["customer_id"][0]).classes_.tolist() == ["basic", "plus", "top"]


def test_copies(model, tmp_path):
    model.save(tmp_path / "model.kith")
    loaded = kithnn.load(tmp_path / "model.kith")
    for other in loaded, pickle.loads(pickle.dumps(model)), copy.copy(model):
        assert_array_equal(other.predict(NEW), model.predict(NEW), strict=True)
        assert_array_equal(other.kneighbors(NEW).ids, model.kneighbors(NEW).ids, strict=True)
        assert other.choices_.roles == model.choices_.roles
        other.remove(1000)
    assert model.n_samples_fit_ == 300
    refitted = [clone(each).fit(TRAIN, label_of(model)).predict(NEW) for each in (loaded, model)]
    assert_array_equal(*refitted)


@pytest.mark.skipif(os.name != "posix", reason="it needs links and modes")
def test_saving_is_atomic(tmp_path, monkeypatch):
    model, path = TableNeighbors().fit(TRAIN), tmp_path / "model.kith"
    path.write_bytes(b"old")
    path.chmod(0o600)
    (link := tmp_path / "link").symlink_to(path)

    def fail(model, file):
        file.write(bytes(100_000))
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("kithnn._common.files._write", fail)
        with pytest.raises(OSError, match=r"No space.*link"):
            model.save(link)
    assert path.read_bytes() == b"old"
    model.save(link)
    assert sorted(tmp_path.iterdir()) == [link, path]
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)


def test_damaged_files_are_refused(tmp_path):
    TableNeighbors().fit(TRAIN).save(path := tmp_path / "model.kith")
    whole = path.read_bytes()
    for content in b"", b"a,b\n1,2\n", whole[:-9], gzip.compress(whole)[:-9]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"model\.kith"):
            kithnn.load(path)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("cli/**/*.kith")), ids=lambda path: path.stem
)
def test_version_1_files_open(path):
    model = kithnn.load(path)
    assert len(model.kneighbors(None, 1).ids) == model.n_samples_fit_
    assert repr(model.choices_)
    assert_shows_its_page(model.audit())


def test_queries_outside_the_radius():
    X, y = np.array([[0.0], [1], [5]]), [7, 8, 8]
    model = TableClassifier(radius=1).fit(X, y)
    with pytest.warns(UserWarning, match="1 of 2 queries had no row inside"):
        assert model.predict([[5], [3]]).tolist() == [8, None]
    assert [each.tolist() for each in model.kneighbors([[0], [3]]).ids] == [[0, 1], []]
    assert model.explain([[3]]).to_frame()["rank"].tolist() == [0]
    with pytest.raises(ValueError, match="outside='nearest'"):
        model.set_params(outside="error").fit(X, y).predict([[3]])


def test_lsh_says_when_it_is_exact():
    with pytest.warns(UserWarning, match="searches exactly"):
        TableNeighbors(algorithm="lsh").fit(np.eye(9))


def test_an_array_is_copied_and_a_map_is_kept_alive(sample, tmp_path):
    X, y, queries = sample
    np.save(tmp_path / "X.npy", X)
    models = [
        TableClassifier(3, memory=m).fit(rows, y)
        for rows, m in [(X, None), (np.load(tmp_path / "X.npy", "r"), "2K")]
    ]
    X[:] = 0
    assert_array_equal(*(each.predict_proba(queries) for each in models))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_changes_do_not_disturb_other_threads():
    model = TableClassifier(1).fit(TRAIN, "plan")

    def change():
        for _ in range(10):
            model.partial_fit(NEW, ["new"] * 40).remove(NEW["customer_id"])

    def ask():
        for _ in range(10):
            assert_array_equal(model.predict(TRAIN), TRAIN["plan"])
            assert_array_equal(model.kneighbors(TRAIN).ids.ravel(), TRAIN["customer_id"])
            pickle.dumps(model)

    with ThreadPoolExecutor(3) as pool:
        for task in [pool.submit(each) for each in (change, ask, ask)]:
            task.result()


def test_a_new_fit_waits_for_a_call_that_is_under_way():
    model = TableClassifier(1).fit([[0.5], [1.5]], ["a", "b"])
    refit = threading.Thread(target=model.fit, args=([[0.5], [1.5], [2.5]], ["x", "y", "z"]))

    class SlowQueries:
        def __array__(self, dtype=None, copy=None):
            refit.start()
            refit.join(0.5)
            return np.array([[0.5], [1.5], [1.5]])

    assert model.predict_proba(SlowQueries()).tolist() == [[1, 0], [0, 1], [0, 1]]
    refit.join()
    assert model.classes_.tolist() == ["x", "y", "z"]


@pytest.mark.parametrize("call", ["fit", "predict", "evaluate", "audit"])
def test_ctrl_c_stops_a_long_call(call, rng):
    X, y = rng.normal(size=(60_000, 40)), rng.integers(0, 2, 60_000)
    model = TableClassifier(3, p=2.5, algorithm="scan", n_jobs=1).fit(X, y)
    calls = {
        "fit": lambda: model.set_params(n_neighbors=None).fit(X, y),
        "predict": lambda: model.predict(X),
        "evaluate": lambda: kithnn.evaluate(model),
        "audit": model.audit,
    }
    # The timer's thread can run only if the call has released the GIL.
    timer, start = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]), time.monotonic()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        calls[call]()
    assert time.monotonic() - start < 10
    assert model.predict(X[:1]).shape == (1,)


@pytest.mark.filterwarnings("ignore:.*no row inside the radius")
def test_a_score_leaves_out_queries_without_a_neighbour():
    model = TableRegressor(radius=0.5, scale="none").fit([[0], [1], [2]], [0.0, 10, 20])
    X, y = [[0], [2], [50]], [2.0, 18, 500]
    with pytest.warns(UserWarning, match="1 of 3 queries had no row inside the radius"):
        assert model.score(X, y) == pytest.approx(1 - 8 / 128)
    assert model.score(X, y, [1, 1, 9]) == model.score(X[:2], y[:2])
    assert np.isnan(model.score(X[2:], y[2:]))
