"""The table estimators keep apart the rows that the command does."""

import pickle

import numpy as np
import pandas as pd
import pytest
from kithnn import TableClassifier, TableRegressor, evaluate, load
from scoring_cases import CASES, TUNED, K, columns_of


def case(name, **parameters):
    frame = pd.DataFrame(columns_of(name))
    y = frame.columns[-1]
    return (TableClassifier if y == "label" else TableRegressor)(**parameters), frame, y


def score(scores):
    return scores["accuracy"] if "accuracy" in scores else scores["r2"]


@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_table_gets_its_split_and_its_score(name):
    given = {} if name in TUNED else {"n_neighbors": K, "weights": "distance"}
    expected, result = CASES[name], evaluate(*case(name, **given))
    split = result.split
    assert (split["kind"], split["time"] or split["group"]) == (expected.kind, expected.column)
    assert expected.low <= score(result.scores) <= expected.high
    assert len(result.y_true) == len(result.y_pred) == result.n_test
    if expected.shuffled:
        assert score(result.shuffled) >= expected.shuffled
        assert split["description"] in repr(result)
        assert result.shuffled["description"] in repr(result)


@pytest.mark.parametrize("name", ["doubled", "panel_id", "walk"])
def test_plain_folds(name, tmp_path):
    model, frame, y = case(name, n_neighbors=1, plain_folds=True)
    model.fit(frame, y).save(tmp_path / "m")
    assert load(tmp_path / "m").plain_folds
    assert score(evaluate(load(tmp_path / "m")).scores) > 0.85


def test_forward_predictions_are_those_of_the_later_rows_in_their_order():
    model, frame, y = case("walk_back", n_neighbors=3)
    result = evaluate(model, frame, y)
    assert result.y_true.tolist() == frame[y][: result.n_test].tolist()
    assert result.target == "target"
    assert result.warnings == ["the model does no better than the mean of the scored rows"]
    assert "no better than the mean" in result.to_html()


def test_an_index_of_dates_orders_the_rows():
    model, frame, y = case("idle_date", n_neighbors=3)
    frame.index = pd.to_datetime(frame.pop("date")).dt.floor("7D")
    saved = pickle.loads(pickle.dumps(model.fit(frame, y)))
    assert evaluate(saved).split["kind"] == "forward"
    assert evaluate(TableRegressor(3, time="none"), frame, y).split["kind"] == "shuffled"


@pytest.mark.parametrize(
    "index",
    [
        lambda days: days,
        lambda days: pd.to_datetime(days).dt.date,
        lambda days: pd.to_datetime(days).dt.to_period("D"),
        lambda days: pd.MultiIndex.from_arrays([["a"] * len(days), pd.to_datetime(days)]),
    ],
    ids=["text", "objects", "periods", "level"],
)
def test_so_does_an_index_of_any_kind_of_dates(index):
    model, frame, y = case("idle_date", n_neighbors=3)
    frame.index = index(frame.pop("date"))
    assert evaluate(model, frame, y).split["kind"] == "forward"


def test_ambiguous_dates_in_an_index_stop_nothing():
    model, frame, y = case("idle_unsorted", n_neighbors=3)
    frame.index = [f"{i % 12 + 1}/{i % 11 + 1}/2020" for i in range(len(frame))]
    assert evaluate(model, frame, y).split["kind"] == "shuffled"


@pytest.mark.parametrize("levels", [["customer_id"], ["visit", "customer_id"]])
def test_an_id_in_the_index_groups_the_rows(levels):
    model, frame, y = case("panel_id", n_neighbors=3)
    frame = frame.assign(visit=np.arange(1200) % 8).set_index(levels)
    frame = frame.drop(columns="visit", errors="ignore")
    model.fit(frame[8:], y).partial_fit(frame[:8], y).remove(model.ids_[:1])
    for result in evaluate(pickle.loads(pickle.dumps(model))), evaluate(model.shrink(dims=3)):
        assert result.split["group"] == "index"
        assert result.scores["accuracy"] < 0.62 < 0.9 < result.shuffled["accuracy"]
    assert len(model.explain(frame[:1])[0].to_frame()) == 4
    assert evaluate(TableClassifier(3, plain_folds=True), frame, y).scores["accuracy"] > 0.9


def test_a_time_that_is_given_and_does_not_help_is_left_out(tmp_path):
    model, frame, y = case("idle_unsorted", n_neighbors=3, time="date")
    frame["date"] = pd.to_datetime(frame["date"])
    model.fit(frame[:400], y).partial_fit(frame[400:], y).save(tmp_path / "m")
    assert load(tmp_path / "m").time == "date"
    assert model.choices_.roles["date"] == "time"
    assert evaluate(model).left_out == {"date": "time"}
    assert model.score(frame.drop(columns="date"), y) > 0.85


def test_the_future_gets_the_reported_score_and_coverage():
    model, frame, y = case("sensor")
    reported = evaluate(model, frame[:900], y).scores["r2"]
    future = evaluate(model.fit(frame[:900], y), frame[900:], y, level=0.9).scores
    assert future["r2"] >= 0.6
    assert future["coverage"] >= 0.8
    assert reported == pytest.approx(future["r2"], abs=0.2)


def test_an_id_that_is_given_or_has_gaps_groups_the_rows_too():
    model, frame, y = case("panel_id", n_neighbors=1)
    assert evaluate(TableClassifier(1, id="customer_id"), frame, y).scores["accuracy"] < 0.62
    frame.loc[frame.index >= 900, "customer_id"] = None
    result = evaluate(model, frame, y)
    assert (result.y_true == result.y_pred)[:900].mean() < 0.62
    assert (
        model.fit(frame, y).partial_fit(frame[:5].drop(columns="customer_id"), y).ids_.size == 1205
    )


def test_the_result_names_a_column_that_gives_the_label_away():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["lag", "today"])
    with pytest.warns(UserWarning, match="'today'"):
        result = evaluate(TableClassifier(), frame, frame["today"] > 0)
    assert "given away by column 'today'" in repr(result)
