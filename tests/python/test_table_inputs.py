"""Every kind of column, label and index reaches the table model, and comes back as it was."""

import ctypes
import ctypes.util
import datetime as dt
import pickle
import re
import subprocess
import sys
import unicodedata
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from kithnn import TableClassifier, TableNeighbors, TableRegressor, _kith
from kithnn._common.fold import fold
from kithnn._common.remedies import REMEDIES
from numpy.testing import assert_array_equal
from table_cases import BACKENDS, customers

DAY = 86400
DATES = [dt.date(2020, 1, 1), dt.date(2020, 1, 2), dt.date(2020, 1, 4), None]
MOMENTS = [dt.datetime(2020, 1, 1, 0, 0, s, 500000) for s in (0, 1, 3)] + [None]
SPANS = [dt.timedelta(seconds=s) for s in (0, 1, 3)] + [None]
DECIMALS = [Decimal("0.5"), Decimal("1.5"), Decimal("3.5"), None]
WORDS = ["a", "b", "a", None]


def frame_of(column):
    if isinstance(column, pa.Array):
        return pa.table({"x": column})
    return column.rename("x").to_frame()


def name_of(value):
    kind = getattr(value, "dtype", getattr(value, "type", ""))
    return f"{type(value).__module__.partition('.')[0]}-{kind}"


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        *[(pd.Series([0, 1, 3, None], dtype=t), 1) for t in ("f4", "Int8", "UInt64", "Float64")],
        *[(pd.Series([0, 1, 3, None], dtype=t), 1) for t in (object, "int64[pyarrow]")],
        (pd.Series([0, 1, 3, None], dtype="Sparse[float]"), 1),
        (pd.Series([0, 1.0, "3", pd.NA], dtype=object), 1),
        (pd.Series(["0", "1", "3", "NA"]), 1),
        (pd.Series(["2020-01-01", "2020-01-02", "2020-01-04", None]), DAY),
        (pd.Series(DATES), DAY),
        (pd.Series(DATES, dtype="date32[pyarrow]"), DAY),
        (pd.Series(MOMENTS, dtype="M8[ns]"), 1),
        (pd.Series(MOMENTS).dt.tz_localize("Asia/Tokyo"), 1),
        (pd.Series(MOMENTS, dtype=object), 1),
        (pd.Series(SPANS), 1),
        (pd.Series(SPANS, dtype=object), 1),
        (pd.Series(DECIMALS), 1),
        *[(pl.Series([0, 1, 3, None], dtype=t), 1) for t in (pl.UInt8, pl.Int128, pl.Float32)],
        *[(make(DATES), DAY) for make in (pl.Series, pa.array)],
        *[(make(v), 1) for make in (pl.Series, pa.array) for v in (MOMENTS, SPANS, DECIMALS)],
        (pl.Series(MOMENTS).dt.replace_time_zone("Asia/Tokyo"), 1),
        (pl.Series([dt.time(0, 0, s) for s in (0, 1, 3)] + [None]), 1),
        (pa.array(MOMENTS, pa.timestamp("ms", "Asia/Tokyo")), 1),
        (pa.array([0, 1, 3, None], pa.int16()), 1),
    ],
    ids=name_of,
)
def test_amounts(column, unit):
    model = TableNeighbors(4, id="none", scale="none").fit(frame_of(column))
    assert model.choices_.roles == {"x": "number"}
    distances, rows = model.kneighbors(frame_of(column[:1]))
    assert rows.tolist() == [[0, 1, 3, 2]]  # the gap stands for the mean
    assert distances[0] / unit == pytest.approx([0, 1, 4 / 3, 3], rel=1e-6)


@pytest.mark.parametrize(
    "column",
    [
        *[pd.Series(WORDS, dtype=t) for t in (object, "str", "string", "category")],
        pd.Series([1, 2, 1, None], dtype="category"),
        pd.Series([True, False, True, None], dtype="boolean"),
        pd.Series([True, False, True, None], dtype=object),
        pd.Series(["a", (1, 2), "a ", None]),
        *[pl.Series(WORDS, dtype=t) for t in (pl.String, pl.Categorical, pl.Enum(["z", "b", "a"]))],
        pl.Series([True, False, True, None]),
        pa.array(WORDS),
        pa.array(WORDS, pa.large_string()),
        pa.array(WORDS).dictionary_encode(),
        pa.array([1, 2, 1, None]).dictionary_encode(),
        pa.array([True, False, True, None]),
    ],
    ids=name_of,
)
@pytest.mark.filterwarnings("ignore:.*spell")
def test_categories(column):
    model = TableNeighbors(4).fit(frame_of(column))
    assert model.choices_.roles == {"x": "category"}
    distances, rows = model.kneighbors(frame_of(column[:1]))
    assert rows.tolist() == [[0, 2, 1, 3]]
    assert distances.tolist() == [[0, 0, 2**0.5, 2**0.5]]


def test_a_moment_is_the_same_in_every_zone():
    moments = pd.DataFrame({"x": pd.date_range("2021-03-27", periods=4, tz="Europe/Oslo")})
    elsewhere = pl.from_pandas(moments).with_columns(pl.col("x").dt.convert_time_zone("Asia/Tokyo"))
    assert not TableNeighbors(1).fit(moments).kneighbors(elsewhere).distances.any()


def test_strings_follow_the_decimal_mark_and_the_date_format():
    X = pd.DataFrame({"x": ["1,500", "2,500"], "day": ["01/02/2020", "01/03/2020"]})
    with pytest.raises(ValueError, match="decimal="):
        TableNeighbors(1, date_format="%d/%m/%Y").fit(X)
    with pytest.raises(ValueError, match="date_format="):
        TableNeighbors(1, decimal=",").fit(X)
    model = TableNeighbors(1, decimal=",", date_format="%m/%d/%Y", metric="l1", scale="none").fit(X)
    assert model.kneighbors().distances[0, 0] == DAY + 1


@pytest.mark.parametrize(
    "y",
    [
        np.array([10, 9, -1], np.int8),
        np.array([2**63 + 1, 2**63 + 2, 5], np.uint64),
        np.array([3.0, 1e20, -2.0]),
        np.array([3, 1e10, 2], np.float32),
        np.array([True, False, True]),
        np.array(["10", "9", "NA"]),
        np.array([" b", "a ", "É"], object),
        np.array([3, 20, 1], object),
        np.array(["2020-01-02", "2020-01-01", "2021-01-01"], "M8[s]"),
        pd.Series([10, 9, 1], dtype="category"),
        pd.Series([10, 9, 1], dtype="Int32"),
        pd.Series(pd.Categorical(["low", "mid", "high"], ["low", "mid", "high", "top"], True)),
        pl.Series(["b", "a", "c"], dtype=pl.Categorical),
        pl.Series([3, 2, 1], dtype=pl.UInt8),
        pa.array([10, 9, 1]),
        pa.chunked_array([["b"], ["a", "c"]]),
    ],
    ids=name_of,
)
@pytest.mark.parametrize("X", [np.eye(3), pd.DataFrame(np.eye(3))], ids=["array", "frame"])
@pytest.mark.filterwarnings("ignore:.*(restate|label)")
def test_classes_keep_their_type_and_are_sorted(X, y):
    model, expected = TableClassifier(1).fit(X, y), np.asarray(y)
    expected = (
        expected.astype(object) if isinstance(y, pl.Series) and y.dtype != pl.UInt8 else expected
    )
    assert_array_equal(model.classes_, np.unique(expected), strict=True)
    assert_array_equal(model.predict(X), expected, strict=True)
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], expected)
    assert model.score(X, y) == 1


def test_spellings_merge_and_unlabelled_rows_are_left_out():
    X, y = np.arange(5.0)[:, None], pd.Series(["Yes", "no", None, "yes", "no"])
    with pytest.warns(UserWarning, match="without a label|yes") as caught:
        model = TableClassifier(1, spellings="merge").fit(X, y)
    assert {each.filename for each in caught} == {__file__}
    assert model.classes_.tolist() == ["Yes", "no"]
    assert model.ids_.tolist() == [0, 1, 3, 4]
    assert model.score(X, y) == 1
    assert model.score(X, ["YES.", "yes", None, "yes", "no"], [1, 3, 9, 1, 1]) == 0.5
    assert model.remove(0).predict([[3]]).tolist() in (["Yes"], ["yes"])


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([7, 3, 2**60 + 1, 0]),
        pd.RangeIndex(1, 5),
        pd.Index(["007", "7b", "NA", ""], name="x"),
        pd.Index(["a", "A", "1", "1.0"]),
        pd.Index([0.5, 1.5, 0.1, 9]),
        pd.date_range("2020-01-01", periods=4, freq="ns"),
        pd.date_range("2020-01-01", periods=4, tz="Europe/Oslo"),
        pd.MultiIndex.from_product([["a", "b"], [1, 2]]),
    ],
    ids=name_of,
)
def test_an_index_names_the_rows(index):
    X = pd.DataFrame({"x": [0.0, 1, 3, 7]}, index)
    model = TableRegressor(1).fit(X[:3], [1.5, 9, 3]).partial_fit(X[3:], [4])
    model = pickle.loads(pickle.dumps(model))
    neighbours = model.kneighbors(X).to_frame()
    assert list(neighbours["query"]) == list(neighbours["id"]) == list(index)
    assert_array_equal(model.remove(index[1]).remove(index[[3]]).ids_, index[[0, 2]].to_numpy())


def test_without_ids_rows_go_by_their_place():
    X = pd.DataFrame({"x": [0.0, 1, 3, 7]}, index=[5, 5, 6, 6])
    model = TableNeighbors(1).fit(X).remove([3, 0])
    with pytest.warns(UserWarning, match="count from 4"):
        model.partial_fit(X[:1])
    assert model.ids_.tolist() == [1, 2, 4]
    assert model.kneighbors(X).to_frame()["query"].tolist() == [5, 5, 6, 6]


def test_columns_match_by_name():
    train, new = customers(), customers(20, 1)
    model = TableClassifier(5).fit(train, "plan")
    others = new.iloc[:, ::-1].rename(columns=str.upper).assign(tags=[["a"]] * 20)
    assert_array_equal(model.predict(others), model.predict(new))
    with pytest.raises(ValueError, match="lacks the column 'age'"):
        model.predict(new.drop(columns="age"))
    assert model.feature_names_in_.tolist() == train.columns.drop("plan").tolist()


def test_names_fold_as_in_the_command():
    model = TableNeighbors(1).fit(pd.DataFrame({"Straße": ["Århus", "Oslo"] * 2}))
    assert not model.kneighbors(pd.DataFrame({"STRASSE": ["A\u030aRHUS"]})).distances.any()


def test_folding_agrees_with_utf8proc():
    if not (path := ctypes.util.find_library("utf8proc")):
        pytest.skip("needs utf8proc")
    library = ctypes.CDLL(path)
    library.utf8proc_NFKC_Casefold.restype = ctypes.c_char_p
    assigned = (chr(c) for c in range(1, sys.maxunicode))
    assigned = [c for c in assigned if unicodedata.category(c) not in ("Cn", "Cs", "Co")]
    for start in range(0, len(assigned), 50):
        for text in (glue.join(assigned[start : start + 50]) for glue in (" ", "", "\u0301")):
            assert fold(text) == library.utf8proc_NFKC_Casefold(text.encode()).decode()


def test_names_that_are_no_strings(rng):
    X = pd.DataFrame(rng.normal(size=(30, 4)), columns=[3, 1, ("a", "b"), "a, b"])
    model = TableRegressor(3, drop=[1, "a, b"]).fit(X, 3)
    assert list(model.choices_.roles.values()) == [
        "label",
        _kith.names["role"][0],
        "number",
        _kith.names["role"][0],
    ]
    assert not hasattr(model, "feature_names_in_")
    assert TableRegressor(3, drop=("a", "b")).fit(X, 3).n_features_in_ == 3


def test_y_takes_a_free_name(rng):
    X = pd.DataFrame(rng.normal(size=(30, 2)), columns=["Target", "x"])
    roles = TableRegressor(3).fit(X, rng.normal(size=30)).choices_.roles
    assert roles == {"Target": "number", "x": "number", "target_": "label"}


@pytest.mark.parametrize("backend", BACKENDS)
def test_y_that_is_a_column_of_x_is_no_feature(backend):
    X = BACKENDS[backend](customers())
    roles = TableClassifier(3).fit(X, X["plan"]).choices_.roles
    assert roles == TableClassifier(3).fit(X, "plan").choices_.roles
    assert TableRegressor(3).fit(X, X["age"][::-1]).choices_.roles["age"] == "number"


def test_a_missing_feature_is_named():
    model = TableClassifier(3).fit(customers(), "plan")
    with pytest.raises(ValueError, match="X lacks the column 'age' of X_train"):
        model.predict(customers().drop(columns="age"))


def test_lists_and_object_arrays_are_tables_without_names():
    frame = customers().drop(columns=["customer_id", "name"])
    y = frame.pop("plan")
    expected = TableClassifier().fit(frame, y).predict_proba(frame)
    for X in frame.to_numpy(), frame.to_numpy().tolist():
        assert_array_equal(TableClassifier().fit(X, y).predict_proba(X), expected)
    assert TableClassifier(3, drop=-1).fit(X, y).choices_.roles[2] == "category"


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_column_of_lists_must_be_dropped(make):
    X = make({"x": [0.5, 1.5], "tags": [["a"], ["b", "c"]]})
    with pytest.raises(TypeError, match=r"'tags' cannot be read.*drop="):
        TableNeighbors(1).fit(X)
    assert TableNeighbors(1, drop="tags").fit(X).kneighbors(X).ids.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("parameters", "y", "message"),
    [
        ({"n_neighbors": 999}, "plan", "n_neighbors="),
        ({"n_neighbors": 3, "radius": 1}, "plan", "not both"),
        ({"metric": "cosine"}, "plan", "drop=.*metric="),
        ({"drop": "height"}, "plan", "height.*drop"),
        ({"drop": 99}, "plan", "no column of X"),
        ({"scale": "big"}, "plan", "'scale' parameter"),
        ({}, "height", "has the columns"),
        ({}, "spend", "TableRegressor"),
        ({}, [1, 2], "300 rows"),
    ],
    ids=str,
)
def test_mistakes_are_told_in_pythons_terms(parameters, y, message):
    with pytest.raises(ValueError, match=message) as caught:
        TableClassifier(**parameters).fit(customers(), y)
    assert "--" not in str(caught.value)


def test_a_word_among_numbers_is_found():
    X = customers().astype({"age": object})
    X.loc[250, "age"] = "4o"
    with pytest.raises(ValueError, match=r"row 251.*age.*missing="):
        TableClassifier().fit(X, "plan")
    assert TableClassifier(3, missing="4o").fit(X, "plan").choices_.roles["age"] == "number"


def test_forms_that_are_refused():
    with pytest.raises(TypeError, match="collect"):
        TableNeighbors().fit(pl.LazyFrame({"x": [1]}))
    with pytest.raises(ValueError, match=r"iloc\[\[i\]\]"):
        TableNeighbors().fit(customers()).explain(customers().iloc[0])
    with pytest.raises(ValueError, match="make gaps NaN"):
        TableNeighbors(1, missing=-1).fit(np.eye(2))
    with pytest.raises(ValueError, match="needs a row"):
        TableNeighbors().fit(customers()[:0])


def test_every_code_has_a_remedy_without_flags():
    header = (Path(__file__).parents[2] / "include" / "kith" / "core.h").read_text("utf-8")
    codes = re.findall(r"^ +KITH_CODE_(\w+),", header, re.M)[1:]
    assert codes == _kith.names["code"]
    assert set(codes) == set(REMEDIES)
    assert not any("--" in remedy for remedy in REMEDIES.values())


def test_no_frame_library_is_needed():
    script = """
import sys
sys.modules.update(pandas=None, polars=None, pyarrow=None)
import kithnn
model = kithnn.TableClassifier(1).fit([[1, "a"], [5, "b"], [6, "a"]], ["x", "y", "y"])
print(model.explain([[2, "a"]]), model.audit(), model.choices_)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize("cells", [[b"\xff", b"a"], ["a\0b", "a"], ["\udc80", "a"], [1j, 2j]])
def test_an_unreadable_column_matters_only_where_it_is_used(cells):
    plain = pd.DataFrame({"x": [0.5, 1.5]})
    X = plain.assign(odd=pd.Series(cells, dtype=complex if cells[0] == 1j else object))
    with pytest.raises(TypeError, match=r"'odd' cannot be read.*drop="):
        TableNeighbors(1).fit(X)
    with pytest.raises(TypeError, match="y cannot be read"):
        TableRegressor(1).fit(plain, X["odd"])
    for model in TableNeighbors(1, drop="odd").fit(X), TableNeighbors(1).fit(plain):
        assert model.kneighbors(X).ids.tolist() == [[0], [1]]
    grouped = TableNeighbors(1, group="odd").fit(plain.assign(odd=["a", "b"]))
    with pytest.raises(TypeError, match="'odd' cannot be read"):
        grouped.partial_fit(X)


@pytest.mark.parametrize("backend", ["polars", "pyarrow"])
@pytest.mark.parametrize(
    ("index", "first"),
    [
        (pd.MultiIndex.from_tuples([(1, "a"), (2, "b")]), "(1, 'a')"),
        (pd.period_range("2020-01", periods=2, freq="M"), "2020-01"),
        (pd.interval_range(0, 2), "(0, 1]"),
        (pd.date_range("2020-01-01", periods=2, unit="ns"), dt.datetime(2020, 1, 1)),
    ],
)
def test_any_index_goes_into_any_frame(index, first, backend):
    X = pd.DataFrame({"x": [0.5, 1.5]}, index)
    model = TableClassifier(1).fit(X, ["a", "b"])
    for result in model.kneighbors(X), model.explain(X):
        assert pa.table(result.to_frame(backend))["id"][0].as_py() == first


@pytest.mark.parametrize("gap", [None, "NA", -999])
def test_weights_of_a_score_skip_the_rows_without_a_target(gap):
    X = pd.DataFrame({"x": [0.5, 1.5, 2.5, 3.5]})
    model = TableRegressor(1, missing=-999).fit(X, [1.5, 2.5, 3.5, 4.5])
    y = pd.Series([1.5, gap, 2.5, 4.5], dtype=object)
    with pytest.warns(UserWarning, match="left out 1 row"):
        score = model.score(X, y, sample_weight=[1, 100, 2, 1])
    assert score == pytest.approx(1 - 2 / 4.75)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("gap", ["", " ", "unknown"])
def test_a_blank_label_is_no_class(gap, make):
    X = make({"x": [0.5, 1.5, 2.5, 3.5, 4.5], "y": ["b", gap, "a", None, "b"]})
    with pytest.warns(UserWarning, match="left out 2 rows"):
        model = TableClassifier(1, missing="unknown").fit(X, "y")
    assert model.classes_.tolist() == ["a", "b"]
    assert model.ids_.tolist() == [0, 2, 4]
