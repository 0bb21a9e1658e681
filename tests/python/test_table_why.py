"""Contributions, importances and curves of the table estimators, on a known formula."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from kithnn import TableClassifier, TableRegressor


@pytest.fixture(scope="module")
def houses():
    random, n = np.random.default_rng(2), 800
    frame = pd.DataFrame(
        {
            "price": 0.0,
            "noise": random.normal(size=n),
            "size": random.uniform(0, 10, n),
            "same": 1,
            "is_new": random.random(n) < 0.5,
            "built": pd.Timestamp("2000") + pd.to_timedelta(random.integers(0, 7000, n), "D"),
        },
        index=[f"h{i}" for i in range(n)],
    )
    frame["price"] = 10 * frame["size"] + 30 * frame["is_new"] + random.normal(size=n)
    frame["price"] += frame["built"].dt.year - 2010
    return frame


@pytest.fixture(scope="module")
def model(houses):
    return TableRegressor().fit(houses, "price")


def test_importances_follow_the_columns_of_x(model):
    importances = dict(zip(model.feature_names_in_, model.feature_importances_, strict=True))
    assert importances["size"] > importances["is_new"] > importances["noise"]
    assert importances["same"] == 0
    assert sum(importances.values()) == pytest.approx(1)


def test_curves_have_the_columns_own_values(model):
    curves = dict(iter(model.curves_.to_frame().groupby("column")))
    assert curves["size"]["effect"].is_monotonic_increasing
    flags = dict(zip(curves["is_new"]["value"], curves["is_new"]["effect"], strict=True))
    assert flags == pytest.approx({False: -15, True: 15}, abs=3)
    assert all(isinstance(each, dt.datetime) for each in curves["built"]["value"])


def test_a_plain_space_has_neither(houses):
    for plain in (TableRegressor(), TableRegressor(3).fit(houses, "price")):
        assert not hasattr(plain, "feature_importances_")
        assert not hasattr(plain, "curves_")


def test_rows_are_picked_by_id_and_their_contributions_add_up(model, houses):
    X = houses.drop(columns="price")
    first, second = model.explain(X, ["h7", "h2"])
    assert (first.id, second.id) == ("h7", "h2")
    parts = first.contributions.to_frame().set_index("column")
    assert parts.loc["size", "value"] == X.loc["h7", "size"]
    assert parts.loc["size", "contribution"] == pytest.approx(10 * X.loc["h7", "size"] - 50, abs=5)
    assert first.baseline + parts["contribution"].sum() == pytest.approx(model.predict(X)[7])
    assert "From a baseline of" in repr(first)
    with pytest.raises(ValueError, match="No row has the id 'x'"):
        model.explain(X, "x")


def test_the_probability_is_that_of_predict_proba(houses):
    X = houses.drop(columns="price")
    model = TableClassifier().fit(X, houses["price"] > 65)
    [why] = model.explain(X, "h3")
    assert why.probability == model.predict_proba(X[3:4]).max()
    assert why.baseline + why.contributions["contribution"].sum() == pytest.approx(why.probability)
    assert why.n_effective == pytest.approx(1 / (why.vote_shares**2).sum())
    assert set(model.curves_["class"]) == {True}
