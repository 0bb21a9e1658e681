"""Memory, pickles and work follow the rows that a model has, not its history."""

import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from kithnn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    RadiusNeighborsRegressor,
    TableClassifier,
    TableRegressor,
    _labels,
    _searcher,
)
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import pairwise_distances


def count_stored(model):
    return len(model._searcher.is_removed)


def gap(a, b):
    return abs(a - b).sum()


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("model", "form"),
    [
        (KNeighborsClassifier(), np.asarray),
        (KNeighborsRegressor(), sparse.csr_array),
        (KNeighborsRegressor(metric="canberra"), np.asarray),
        (KNeighborsRegressor(metric=gap), sparse.csr_array),
    ],
    ids=range(4),
)
def test_a_window_stays_as_small_as_a_fresh_fit(model, form, rng):
    n_live, n_step = 200, 10
    X, y = rng.random((6_000, 2), np.float32), np.arange(6_000) // 50
    model = clone(model).fit(form(X[:n_live]), y[:n_live], np.ones(n_live))
    for end in range(n_live + n_step, len(X) + 1, n_step):
        model.partial_fit(form(X[end - n_step : end]), y[end - n_step : end])
        model.remove(np.arange(n_step) + end - n_step - n_live)
        assert count_stored(model) < 1.35 * n_live
    fresh = clone(model).fit(form(X[-n_live:]), y[-n_live:], np.ones(n_live))
    assert len(pickle.dumps(model)) < 1.2 * len(pickle.dumps(fresh))
    for each in model, pickle.loads(pickle.dumps(model)):
        assert_array_equal(each.predict(X[:3]), fresh.predict(X[:3]))
        assert_array_equal(each.kneighbors(X[:3])[1], fresh.kneighbors(X[:3])[1] + len(X) - n_live)
        assert each.kneighbors_graph(X[:3]).shape == (3, len(X))


@pytest.mark.parametrize("copy", [True, False])
def test_half_of_the_rows_go_at_once(copy, sample):
    X, y, queries = sample
    model, fresh = KNeighborsClassifier(copy=copy), KNeighborsClassifier().fit(X[150:], y[150:])
    for each in clone(model).fit(X, y).remove(range(150)), model.fit(X, y, np.arange(300) >= 150):
        assert count_stored(each) == 150
        assert_array_equal(each.explain(queries)[0].rows, fresh.explain(queries)[0].rows + 150)
        assert_array_equal(each.label_issues()["row"], fresh.label_issues()["row"] + 150)
        assert_array_equal(each.predict_set(queries), fresh.predict_set(queries))
        assert_array_equal(NearestNeighbors().fit(each).kneighbors()[1], each.kneighbors()[1])
        with pytest.raises(ValueError, match="Row 7 is already removed"):
            each.remove([200, 7])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_precomputed_distances_keep_their_columns(form, sample):
    X, _, queries = sample
    model = NearestNeighbors(metric="precomputed").fit(form(pairwise_distances(X)))
    plain = NearestNeighbors().fit(X)
    for gone in range(0, 300, 2), [5]:
        model, plain = pickle.loads(pickle.dumps(model.remove(gone))), plain.remove(gone)
        for each in model, clone(model).fit(model):
            found = each.kneighbors(form(pairwise_distances(queries, X)))[1]
            assert_array_equal(found, plain.kneighbors(queries)[1])
            assert_array_equal(each.kneighbors()[1], plain.kneighbors()[1])


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsRegressor(),
        KNeighborsRegressor(copy=False),
        KNeighborsRegressor(metric="canberra"),
        KNeighborsClassifier(),
        TableRegressor(5),
        TableClassifier(5),
    ],
    ids=range(6),
)
def test_a_pickle_has_nothing_of_a_removed_row(model, sample):
    X, y, _ = sample
    y = y.astype(str).astype(object) if hasattr(model, "predict_proba") else X[:, 0] / 3
    y[7] = "the only one" if y.dtype == object else y[7]
    secrets = [X[7, 1].tobytes(), y[7].encode() if y.dtype == object else y[7].tobytes()]
    model = clone(model).fit(X, y)
    assert all(secret in pickle.dumps(model) for secret in secrets)
    model.remove([7])
    assert not any(secret in pickle.dumps(model) for secret in secrets)


def test_the_last_row_goes_too():
    model = KNeighborsRegressor(1).fit([[np.pi]], [np.e]).remove(0)
    assert not any(np.float64(x).tobytes() in pickle.dumps(model) for x in (np.pi, np.e))
    assert model.partial_fit([[1]], [2]).kneighbors([[np.pi]])[1] == [[1]]


def test_new_classes_cost_one_renumbering(monkeypatch):
    renumber, calls = _labels.Labels._renumber, []
    monkeypatch.setattr(_labels.Labels, "_renumber", lambda *a: calls.append(renumber(*a)))
    model = KNeighborsClassifier(1).fit([[0]], [0])
    for i in range(1, 500):
        model.partial_fit([[i]], [-i])
    assert_array_equal(model.predict(np.arange(500)[:, None]), -np.arange(500))
    assert len(calls) == 1


@pytest.mark.parametrize("model", [KNeighborsClassifier(1), TableClassifier(1)], ids=range(2))
@pytest.mark.parametrize("first", [2**60, -(2**60)])
@pytest.mark.parametrize("later", [2**60 + 2, 2**63 + 2])
@pytest.mark.filterwarnings("ignore:.*no training row has")
def test_large_labels_of_two_types_stay_apart(model, first, later):
    model = clone(model).fit([[0], [1]], np.array([first, first + 1], np.int64))
    model.partial_fit([[2], [3]], np.array([later, later + 1], np.uint64))
    labels = [first, first + 1, later, later + 1]
    assert model.predict([[0], [1], [2], [3]]).tolist() == model.classes_.tolist() == labels


def test_radius_blocks_stay_small_when_queries_turn_from_far_to_near(monkeypatch, rng):
    monkeypatch.setattr(_searcher, "BLOCK_ENTRIES", 10_000)
    model = RadiusNeighborsRegressor(2).fit(rng.random((1_000, 2)), np.ones(1_000))
    queries = model._check_queries(np.repeat([[9.0, 9.0], [0.5, 0.5]], [1_500, 500], axis=0))
    blocks = list(model._searcher.within_in_blocks(queries, 2))
    assert max(len(lists.starts) for lists in blocks) > 500
    assert max(len(lists.rows) for lists in blocks) <= 20_000
    assert sum(len(lists.rows) for lists in blocks) == 500 * 1_000


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_explain_copies_only_the_neighbours(form, rng):
    X = rng.random((20_000, 20))
    model = KNeighborsRegressor().fit(form(X), X[:, 0])
    assert peak_bytes(lambda: model.explain(X[:2])) < X.nbytes / 20
    assert_array_equal((why := model.explain(X[:2])[1]).values, X[why.rows])


def test_label_issues_hold_a_block_of_lists(monkeypatch, rng):
    X = rng.random((1_000, 2))
    model = KNeighborsRegressor().fit(X, X[:, 0] ** 9)
    whole = model.label_issues(500, only_suspects=False)
    monkeypatch.setattr(_searcher, "BLOCK_ENTRIES", 10_000)
    assert peak_bytes(lambda: model.label_issues(500)) < 1_000 * 500 * 16 / 4
    assert_array_equal(model.label_issues(500, only_suspects=False), whole)


def test_calls_keep_their_references_to_none(sample):
    X, y, queries = sample
    model = KNeighborsClassifier().fit(X, y)
    model.predict(queries)
    before = sys.getrefcount(None)
    for _ in range(500):
        model.predict(queries)
    assert sys.getrefcount(None) > before - 100


@pytest.mark.filterwarnings("ignore:.*no training row has")
def test_small_additions_to_a_table_model_rebuild_it_seldom(rng):
    """Each call brings a new class. The library rebuilds when it has to, which `describe` shows."""
    X = pd.DataFrame({"id": [f"r{n}" for n in range(4_600)], "x": rng.random(4_600)})
    y = np.concatenate([np.arange(4_000) % 2, np.arange(2, 602)])
    model = TableClassifier(1, id="id").fit(X[:4_000], y[:4_000])
    n_classes = set()
    for row in range(4_000, 4_600):
        model.partial_fit(X[row : row + 1], y[row : row + 1])
        n_classes.add(len(model._stored.native.describe()["class_names"]))
    assert (model.n_samples_fit_, len(n_classes)) == (4_600, 2)
    assert_array_equal(model.predict(X), y)
    assert model.ids_.tolist() == X.id.tolist()


@pytest.mark.filterwarnings("ignore:.*without a label")
def test_added_rows_keep_their_ids_beside_one_without_a_label():
    model = TableClassifier(1).fit(pd.DataFrame({"x": [0, 1]}, index=["a", "b"]), ["p", "q"])
    model.partial_fit(pd.DataFrame({"x": [2, 3]}, index=["c", "d"]), [None, "q"])
    model.partial_fit(pd.DataFrame({"x": [4]}, index=["e"]), ["p"])
    with pytest.raises(ValueError, match="duplicate id"):
        model.partial_fit(pd.DataFrame({"x": [5]}, index=["e"]), ["p"])
    assert pickle.loads(pickle.dumps(model)).ids_.tolist() == model.ids_.tolist() == list("abde")


@pytest.mark.filterwarnings("ignore")
def test_deferred_additions_of_very_wide_rows_do_not_pile_up():
    X = sparse.csr_array((np.ones(30), np.arange(30), np.arange(31)), shape=(30, 2**17))
    model, n_classes = TableClassifier(1).fit(X[:20], np.arange(20)), set()
    for row in range(20, 30):
        model.partial_fit(X[row : row + 1], [row])
        n_classes.add(len(model._stored.native.describe()["class_names"]))
    assert len(n_classes) > 2


@pytest.mark.filterwarnings("ignore")
def test_an_addition_that_could_not_be_committed_is_refused_at_once():
    model = TableClassifier(1).fit(sparse.identity(3, format="csr"), [0, 1, 2])
    model.partial_fit([[0, 0, 5]], [3])
    with pytest.raises(ValueError, match="missing"):
        model.partial_fit([[0, np.nan, 0]], [4])
    assert model.predict([[0, 0, 4]]).tolist() == [3]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["learned", "projected", "text", "sparse", "grouped"])
def test_small_additions_give_the_model_of_one(kind, rng, tmp_path):
    X = pd.DataFrame({"x": rng.random(340), "city": rng.choice(list("abc"), 340)})
    X["note"] = [" ".join(rng.choice(["red", "old", "big", "sea", "hut"], 6)) for _ in X.x]
    X.loc[[305, 330], ["city", "note"]] = "rare", "a new pool"
    y = (X.x > 0.5).to_numpy(int)
    X = X[["note"]] if kind == "text" else X.drop(columns="note")
    X = sparse.random(340, 50, 0.1, "csr", random_state=0) if kind == "sparse" else X
    settings = {"learned": {"scale": "learned"}, "grouped": {"group": "city"}}.get(kind, {})
    model = TableClassifier(3, **settings).fit(X[:300], y[:300])
    model = model.shrink(2) if kind == "projected" else model
    for step in 2, 40:
        changed = pickle.loads(pickle.dumps(model))
        for row in range(300, 340, step):
            changed.partial_fit(X[row : row + step], y[row : row + step])
        changed.save(tmp_path / f"{step}.kith")
    assert (tmp_path / "2.kith").read_bytes() == (tmp_path / "40.kith").read_bytes()
