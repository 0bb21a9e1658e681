"""What a learned space learns, when it is the default, and how it takes changes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from kithnn import TableClassifier, TableRegressor, load
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits


def normal(n_rows, n_columns, seed=0):
    values = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    return pd.DataFrame(values).add_prefix("x")


def shop(n_rows, seed=0):
    """Two columns that matter together, a category, a telling gap, and junk."""
    random = np.random.default_rng(seed)
    X = normal(n_rows, 10, seed + 100).assign(town=random.choice(list("abcd"), n_rows))
    X.loc[random.random(n_rows) < 0.2, "x2"] = np.nan
    y = X.x0 * X.x1 + 2 * X.x2.isna() + 1.5 * (X.town == "c") + random.normal(0, 0.3, n_rows)
    return X, y.to_numpy()


def scale_of(model):
    return model.choices_.params["scale"]


@pytest.fixture(scope="module")
def model():
    return TableRegressor().fit(*shop(1000))


def test_it_beats_a_tuned_plain_space(model):
    plain = TableRegressor(weights="linear").fit(*shop(1000))
    assert (scale_of(model), scale_of(plain) == "learned") == ("learned", False)
    assert model.score(*shop(1000, 1)) > max(0.85, plain.score(*shop(1000, 1)) + 0.2)


@pytest.mark.parametrize(
    "given", [{"n_neighbors": 5}, {"radius": 9}, {"metric": "manhattan"}, {"scale": "auto"}]
)
def test_any_setting_keeps_a_plain_space(given):
    assert scale_of(TableRegressor(**given).fit(*shop(150))) != "learned"


def test_few_rows_get_it_only_on_request():
    assert scale_of(TableRegressor().fit(*shop(99))) != "learned"
    assert scale_of(TableRegressor().fit(*shop(100))) == "learned"
    params = TableRegressor(scale="learned", n_neighbors=7).fit(*shop(20)).choices_.params
    assert [params[name] for name in ("n_neighbors", "metric", "weights")] == [
        7,
        "manhattan",
        "exponential",
    ]


def test_pixels_embeddings_and_sparse_rows_stay_plain_but_a_wide_table_does_not():
    assert scale_of(TableClassifier().fit(*load_digits(return_X_y=True, as_frame=True))) == "none"
    topics = normal(300, 16).to_numpy()
    embedded = pd.DataFrame(topics @ normal(16, 96, 1).to_numpy()).add_prefix("e")
    assert scale_of(TableClassifier().fit(embedded, topics[:, 0] > 0)) != "learned"
    assert scale_of(TableClassifier().fit(sparse.csr_matrix(topics), topics[:, 0] > 0)) != "learned"
    wide = normal(300, 96)
    assert scale_of(TableClassifier().fit(wide, wide.x0 + wide.x1 > 0)) == "learned"


@pytest.mark.parametrize(
    ("given", "X", "y", "message"),
    [
        ({"metric": "cosine"}, normal(9, 2), [0, 1, 1] * 3, "Manhattan distance, not cosine"),
        ({}, sparse.eye(9, format="csr"), [0, 1, 1] * 3, "needs rows that are not sparse"),
        ({}, normal(9, 2), [1] * 9, "needs two classes"),
        ({}, normal(3, 2), [0, 1, 1], "needs four rows"),
    ],
)
def test_refusals(given, X, y, message):
    with pytest.raises(ValueError, match=message):
        TableClassifier(scale="learned", **given).fit(X, y)


def test_noise_gets_chance_and_the_prior():
    random = np.random.default_rng(0)
    X, y = normal(3000, 8), random.random(3000) < 0.3
    probabilities = TableClassifier().fit(X[:1500], y[:1500]).predict_proba(X[1500:])[:, 1]
    assert np.abs(probabilities - 0.3).mean() < 0.06
    assert np.mean((probabilities > 0.5) == y[1500:]) == pytest.approx(0.7, abs=0.03)
    y = random.normal(size=3000)
    assert abs(TableRegressor().fit(X[:1500], y[:1500]).score(X[1500:], y[1500:])) < 0.03


def test_copies_do_not_make_it_sure_of_noise():
    X, y = normal(1400, 6), np.random.default_rng(1).random(1400) < 0.5
    twice = TableClassifier().fit(pd.concat([X[:400]] * 2, ignore_index=True), np.tile(y[:400], 2))
    assert np.abs(twice.predict_proba(X[400:]) - 0.5).mean() < 0.08


def test_intervals_cover_though_the_scores_were_fitted_to_the_rows():
    X, y = normal(3300, 40), np.random.default_rng(1).normal(size=3300)
    y += X.x0.to_numpy() + X[X.columns[1:21]].sum(axis=1).to_numpy() / 2
    lower, upper = TableRegressor().fit(X[:300], y[:300]).predict_interval(X[300:]).T
    assert 0.87 < np.mean((lower <= y[300:]) & (y[300:] <= upper)) < 0.96


def test_the_audit_finds_planted_labels_better_than_in_a_plain_space():
    X, y = shop(1500)
    labels = y > np.median(y)
    labels[:60] = ~labels[:60]

    def n_found(**given):
        suspects = TableClassifier(**given).fit(X, labels).audit(top=60).labels.to_frame()
        return np.sum(suspects["id"] < 60)

    assert n_found() >= max(35, n_found(n_neighbors=15) + 10)


def test_a_huge_value_is_an_outlier_and_is_rejected_though_the_space_is_flat_there():
    X, y = shop(500)
    far = X[:1].assign(x5=1e9)
    with pytest.warns(UserWarning, match="far outside"):
        assert np.isnan(TableRegressor(reject=0.99).fit(X, y).predict(far)).all()
    X.loc[7, "x5"] = 40
    assert TableRegressor().fit(X, y).audit().outliers.to_frame()["id"][0] == 7


@pytest.mark.parametrize("sign", [1, -1])
def test_a_slip_in_a_column_does_not_flatten_its_tail(sign):
    X = normal(3000, 4)
    X["x0"] = sign * np.exp(X.x0)
    y = 3 * X.x0 + X.x1
    X.loc[3, "x0"] = sign * 1e6
    assert TableRegressor().fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.93


def test_a_slip_in_the_targets_does_not_spoil_the_space(model):
    (X, y), (queries, truth) = shop(1000), shop(1000, 1)
    y = np.where(X.index == 7, 1e4, y)
    errors = [
        np.median(abs(m.predict(queries) - truth)) for m in (TableRegressor().fit(X, y), model)
    ]
    assert errors[0] < 1.2 * errors[1]


@pytest.mark.parametrize("seed", range(5))
def test_one_large_claim_does_not_decide_for_the_rows_near_it(seed):
    X, random = normal(3000, 8), np.random.default_rng(seed)
    risk = 1 / (1 + np.exp(3.5 - X.x0))
    claims = (random.random(3000) < risk) * random.lognormal(0, 1.2, 3000)
    predicted = TableRegressor().fit(X[:1000], claims[:1000]).predict(X[1000:])
    assert predicted.max() < claims[:1000].max() / 4


def test_hundreds_of_classes():
    random = np.random.default_rng(0)
    y = random.integers(0, 200, 3000)
    X = normal(3000, 10)
    X.iloc[:, :6] = X.iloc[:, :6] / 3 + random.normal(size=(200, 6))[y]
    model = TableClassifier().fit(X[:2500], y[:2500])
    assert scale_of(model) == "learned"
    plain = TableClassifier(scale="standard").fit(X[:2500], y[:2500])
    assert model.score(X[2500:], y[2500:]) > max(0.75, plain.score(X[2500:], y[2500:]) + 0.1)


@pytest.mark.parametrize("unit", [2.0**-1000, 2.0**1000])
def test_the_units_of_columns_and_targets_change_nothing(unit):
    X, y = normal(200, 3), normal(200, 3).x0.to_numpy() ** 2
    expected = TableRegressor().fit(X, y).predict(X[:20] * 0.9)
    actual = TableRegressor().fit(X * unit, y * unit).predict(X[:20] * 0.9 * unit)
    assert_array_equal(actual, expected * unit)


def test_a_file_and_a_pickle_answer_alike(model, tmp_path):
    queries = shop(50, 1)[0]
    model.save(tmp_path / "m.kith")
    for copy in load(tmp_path / "m.kith"), pickle.loads(pickle.dumps(model)):
        assert_array_equal(copy.predict_interval(queries), model.predict_interval(queries))


def test_removing_rows_that_named_the_levels_first_moves_no_other_row(model):
    queries = shop(20, 1)[0]
    distances, ids = model.kneighbors(queries, 40)
    smaller = pickle.loads(pickle.dumps(model)).remove(range(10))
    for query, (found, found_ids) in enumerate(zip(*smaller.kneighbors(queries, 20), strict=True)):
        kept = ids[query] >= 10
        assert_array_equal(found_ids, ids[query][kept][:20])
        assert_array_equal(found, distances[query][kept][:20])


def test_adding_and_then_removing_rows_with_a_new_level_changes_nothing(model):
    queries, (X, y) = shop(50, 1)[0], shop(30, 2)
    changed = pickle.loads(pickle.dumps(model)).partial_fit(X.assign(town="new"), y + 50)
    assert changed.predict(X.assign(town="new")).mean() > 10
    changed.remove(range(1000, 1030))
    assert_array_equal(changed.predict(queries), model.predict(queries))


def test_k_follows_the_rows():
    model = TableRegressor().fit(*shop(200)).remove(range(150))
    assert model.choices_.params["n_neighbors"] == 49


def test_a_new_class_is_learned():
    X = normal(1500, 6)
    y = np.where(X.x5 > 0.8, "new", np.where(X.x0 > 0, "a", "b"))
    old, added = (y != "new") & (X.index < 1000), (y == "new") & (X.index < 1000)
    model = TableClassifier().fit(X[old], y[old]).partial_fit(X[added], y[added])
    assert model.score(X[1000:], y[1000:]) > 0.95


@pytest.mark.filterwarnings("ignore:.*column.*customer")
def test_a_space_that_is_learned_afresh_knows_its_customers_as_a_new_fit_does():
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(150), 8)
    X = normal(150, 4).iloc[who].reset_index(drop=True) + normal(1200, 4, 1) / 10
    X["customer"], y = [f"C{i:03}" for i in who], random.integers(0, 2, 150)[who]
    grown = TableClassifier().fit(X[:200], y[:200])
    grown.partial_fit(X[200:].reset_index(drop=True), y[200:])
    assert_array_equal(grown.predict_proba(X), TableClassifier().fit(X, y).predict_proba(X))


@pytest.mark.parametrize("given", [{}, {"scale": "standard"}])
def test_a_constant_column_that_starts_with_a_gap_counts_once_it_varies(given):
    X = normal(900, 3)
    X.loc[:299, "x0"] = 0
    y = 3 * X.x0 + X.x1 + X.x2
    X.loc[0, "x0"] = np.nan
    model = TableRegressor(**given).fit(X[:300], y[:300])
    model.partial_fit(X[300:600].reset_index(drop=True), y[300:600])
    assert model.score(X[600:], y[600:]) > 0.9


def test_a_removed_rows_extreme_value_is_no_knot(tmp_path):
    X, y = shop(200)
    X.loc[0, "x0"] = 7.123456789
    TableRegressor().fit(X, y).remove([0]).save(tmp_path / "m.kith")
    assert np.float64(7.123456789).tobytes() not in (tmp_path / "m.kith").read_bytes()
