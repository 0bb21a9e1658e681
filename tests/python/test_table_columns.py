"""A data frame's columns are read as their user means them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from kithnn import TableClassifier, TableNeighbors, TableRegressor
from numpy.testing import assert_array_equal
from table_cases import BACKENDS

N = 120
RANDOM = np.random.default_rng(0)
NOISE, OTHER, THIRD = RANDOM.normal(size=(3, N)).round(3)
COINS = RANDOM.choice(["heads", "tails"], N)
DAYS = np.arange(N) * 11 % 28 + 1
IS_CODED = np.arange(N) % 10 == 3


def distances(model, **columns):
    saved = pickle.loads(pickle.dumps(model))
    return saved.kneighbors(pd.DataFrame(columns)).distances[:, 0].tolist()


@pytest.mark.parametrize("backend", BACKENDS)
def test_roles(backend):
    columns = {
        "income": (RANDOM.choice(10**5, N, replace=False), "number"),
        "ticket": (RANDOM.integers(1, 99, N).cumsum(), "id"),
        "loss": ([f"({x})" if x % 2 else f"{x}" for x in RANDOM.integers(1, 999, N)], "number"),
        "paid": ([f"3/{d}/2019" if d > 12 else f"03-{d:02}-2019" for d in DAYS], "number"),
        "plan_id": (np.arange(N) % 5, "category"),
        "patient_id": (np.arange(N) % 41, "group"),
        "engine": ([f"{x} CC" for x in RANDOM.integers(900, 3000, N)], "number"),
        "kids": (RANDOM.choice(["0", "1", "2", "3+"], N), "category"),
        "seen": ([f"201405{day:02}T000000" for day in RANDOM.integers(1, 29, N)], "number"),
        "label": (np.repeat([*"abc"], N // 3), "label"),
    }
    X = BACKENDS[backend](pd.DataFrame({name: each[0] for name, each in columns.items()}))
    roles = TableClassifier(3).fit(X, "label").choices_.roles
    assert roles == {name: each[1] for name, each in columns.items()}


def test_units():
    model = TableNeighbors(1).fit(pd.DataFrame({"w": ["$1,200", "($30.50)", "$7"]}))
    assert distances(model, w=["-$30", "$1,201"]) == distances(model, w=[-30, 1201]) == [0.5, 1]
    with pytest.raises(ValueError, match=r"'€'.*'\$'"):
        distances(model, w=["€5"])
    with pytest.raises(ValueError, match=r"'lb'.*'kg'.*'v'.*drop="):
        model.fit(pd.DataFrame({name: ["1 kg", "2 kg", "3 lb"] for name in "wv"}))


def test_integers_that_would_round_are_refused():
    with pytest.raises(ValueError, match="cannot hold the integer '1700000000000000001'"):
        TableNeighbors(1).fit(pd.DataFrame({"t": [1700000000000000001, 1700000000000000002]}))


def test_names_match_whatever_parts_their_words():
    model = TableClassifier(1).fit(pd.DataFrame({"SibSp": [0, 5], "x": [1, 1]}), [*"ab"])
    assert model.predict(pd.DataFrame({"x": [1, 1], "Sib Sp": [5, 0]})).tolist() == [*"ba"]


def test_sentinels():
    X = pd.DataFrame({"a": NOISE, "b": OTHER, "y": THIRD})
    X[IS_CODED] = -200
    with pytest.warns(UserWarning, match="-200 is far|without a label"):
        model = TableRegressor(5).fit(X, "y")
    assert model.n_samples_fit_ == N - 12
    assert distances(model, a=[-200], b=[1]) == distances(model, a=[np.nan], b=[1])
    with pytest.warns(UserWarning, match="without a label"):
        assert model.score(X, X["y"], np.ones(N)) < 0.6
    assert TableRegressor(5, keep_sentinels=True).fit(X, "y").score(X, X["y"]) > 0.99


def test_missing_can_name_a_column():
    X = pd.DataFrame({"kids": np.arange(N) % 3, "pressure": np.where(IS_CODED, 0, 70 + NOISE)})
    model = TableClassifier(1, missing={"pressure": 0}).fit(X, np.arange(N) % 2)
    assert model.classes_.tolist() == [0, 1]
    assert distances(model, kids=[0, 1], pressure=[0, 70]) < [0.1, 0.1]


@pytest.mark.parametrize(
    "labels", [["1.1", "1.10"], ["Yes", "yes"], ["a", "a."], ["1", "01"], ["NA", "EU"]]
)
@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.filterwarnings("ignore:.*no training row has")
def test_a_frames_values_are_never_merged(labels, dtype):
    values, X = pd.Series(labels, dtype=dtype), pd.DataFrame({"x": [0.5, 1.5]})
    assert TableClassifier(1).fit(X, values).predict(X).tolist() == labels
    added = TableClassifier(1).fit(X[:1], values[:1]).partial_fit(X[1:], values[1:])
    assert added.predict(X).tolist() == labels
    X = values.to_frame("x")
    assert TableClassifier(1, categorical="x").fit(X, [7, 8]).predict(X).tolist() == [7, 8]


@pytest.mark.parametrize(("fitted", "asked"), [(bool, int), (bool, float), (int, bool)])
@pytest.mark.filterwarnings("error")
def test_flags_match_ones_and_zeros(fitted, asked):
    X = pd.DataFrame({"member": [0, 1]})
    model = TableClassifier(1).fit(X.astype(fitted), ["out", "in"])
    assert distances(model, member=X["member"].astype(asked)) == [0, 0]
    model.partial_fit(X.astype(asked), ["out", "in"]).remove([0, 1])
    assert_array_equal(model.predict(X.astype(fitted)), ["out", "in"])


def test_a_search_with_dates_is_standardised():
    sold = pd.Timestamp("2023-01-01") + pd.to_timedelta(RANDOM.permutation(N), "D")
    model = TableNeighbors(1).fit(pd.DataFrame({"sold": sold, "SqFt": NOISE * 500}))
    assert distances(model, sold=sold[:1] + pd.Timedelta("9D"), sq_ft=NOISE[:1] * 500) < [0.3]


def test_a_leak_is_named():
    with pytest.warns(UserWarning, match="given away by column 'today'"):
        TableClassifier(3).fit(pd.DataFrame({"lag": OTHER, "today": NOISE}), NOISE > 0)


@pytest.mark.filterwarnings("ignore:.*(no training row has|given away)")
def test_a_column_that_was_constant_counts_once_it_varies():
    X = pd.DataFrame({"x": NOISE, "fault": 0})
    model = TableClassifier(3, scale="relevance").fit(X, np.where(NOISE > 0, "ok", "worn"))
    for row in range(20):
        model.partial_fit(pd.DataFrame({"x": [OTHER[row]], "fault": 1}), ["broken"])
    assert set(model.predict(X.assign(x=NOISE / 2, fault=1))) == {"broken"}
