"""A data frame gives what the command gives for its file, and each side opens the other's model."""

import gzip
import json

import kithnn
import numpy as np
import pytest
from kithnn import TableClassifier, TableNeighbors, TableRegressor
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_digits
from table_cases import BACKENDS, customers, kith, kith_frame, read_exactly

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def assert_answers_as(model, queries, expected):
    assert_array_equal(model.predict(queries), expected["prediction"].to_numpy())
    if isinstance(model, TableClassifier):
        shares = expected.iloc[:, -len(model.classes_) :].to_numpy()
        assert_array_equal(model.predict_proba(queries), shares)


def check_both_ways(model, X, y, queries, files, flags, folder):
    """`files` hold the training rows and the queries."""
    proba = ["--proba"] * isinstance(model, TableClassifier)
    kith("fit", files[0], *flags, "-o", folder / "command.kith")
    expected = kith_frame("predict", folder / "command.kith", files[1], *proba)
    assert_answers_as(model.fit(X, y), queries, expected)
    theirs = kithnn.load(folder / "command.kith")
    assert type(theirs) is type(model)
    assert_answers_as(theirs, queries, expected)
    assert theirs.choices_.params == model.choices_.params
    model.save(folder / "python.kith")
    assert_answers_as(
        model, queries, kith_frame("predict", folder / "python.kith", files[1], *proba)
    )


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "train.csv", tmp_path / "new.csv"
    customers().to_csv(paths[0], index=False)
    customers(40, 1, 5000).to_csv(paths[1], index=False)
    return paths


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(("kind", "label"), [(TableClassifier, "plan"), (TableRegressor, "spend")])
def test_defaults(kind, label, backend, files, tmp_path):
    train, new = customers(), BACKENDS[backend](customers(40, 1, 5000))
    X, y = BACKENDS[backend](train.drop(columns=label)), BACKENDS[backend](train)[label]
    if backend == "pyarrow":  # whose columns have no names of their own
        X, y = BACKENDS[backend](train), label
    check_both_ways(kind(), X, y, new, files, ["--label", label], tmp_path)


@pytest.mark.parametrize(
    ("parameters", "flags"),
    [
        ({"n_neighbors": 4, "ties": "lowest"}, "-k 4 --ties lowest"),
        ({"radius": 1.5, "outside": "nearest"}, "--radius 1.5 --outside nearest"),
        ({"metric": "l1", "balanced": True}, "--metric manhattan --balanced"),
        ({"p": 3, "scale": "minmax"}, "--metric minkowski --p 3 --scale minmax"),
        ({"weights": "linear", "algorithm": "scan"}, "--weights linear --algorithm brute"),
        ({"id": "name", "drop": ["spend", 6]}, "--id name --drop spend,7"),
        ({"group": "age", "random_state": 7}, "--group age --seed 7"),
        ({"categorical": "age", "missing": [30, "Lund"]}, "--categorical age --missing 30,Lund"),
    ],
    ids=str,
)
def test_settings(parameters, flags, files, tmp_path):
    model, flags = TableClassifier(**parameters), ["--label", "plan", *flags.split()]
    check_both_ways(model, customers(), "plan", customers(40, 1, 5000), files, flags, tmp_path)


@pytest.mark.parametrize(
    ("kind", "train", "test", "label"),
    [
        (TableClassifier, "titanic-train.csv", "titanic-test.csv", "Survived"),
        (TableClassifier, "penguins.csv", "penguins.csv", "species"),
        (TableRegressor, "housing.csv", "housing.csv", "median_house_value"),
    ],
)
def test_real_tables(kind, train, test, label, data, tmp_path):
    files = data / "tables" / train, data / "tables" / test
    X, queries = map(read_exactly, files)
    y = X.pop(label)
    check_both_ways(kind(), X, y, queries, files, ["--label", label], tmp_path)


def test_adult(data, tmp_path):
    files = data / "tables" / "adult.data", data / "tables" / "adult.test"
    X, queries = (
        read_exactly(files[0], header=None),
        read_exactly(files[1], header=None, skiprows=1),
    )
    y = X.pop(14).str.strip()
    check_both_ways(TableClassifier(), X, y, queries, files, ["--label", "last"], tmp_path)


def test_an_array_is_like_npy(tmp_path):
    X, y = load_digits(return_X_y=True)
    for name, array in {"X": X[:400], "y": y[:400], "new": X[400:450]}.items():
        np.save(tmp_path / f"{name}.npy", array)
    files, flags = (tmp_path / "X.npy", tmp_path / "new.npy"), ["--labels", tmp_path / "y.npy"]
    check_both_ways(TableClassifier(), X[:400], y[:400], X[400:450], files, flags, tmp_path)


def test_a_sparse_matrix_is_like_libsvm(tmp_path):
    X, y = load_digits(return_X_y=True)
    X, y, path = sparse.csr_array(X[:300, 1:]), y[:300], tmp_path / "digits.svm"
    dump_svmlight_file(X, y, str(path), zero_based=False)
    kith("fit", path, "-o", tmp_path / "command.kith")
    expected = kith_frame("predict", tmp_path / "command.kith", path, "--proba")
    assert_answers_as(TableClassifier().fit(X, y), X, expected)
    assert_answers_as(kithnn.load(tmp_path / "command.kith"), X, expected)


def test_haversine(tmp_path, rng):
    places = customers().assign(lon=rng.uniform(5, 20, 300), lat=rng.uniform(50, 60, 300))
    places.to_csv(path := tmp_path / "places.csv", index=False)
    model, flags = TableRegressor(metric="haversine"), ["--label", "spend", "--metric", "haversine"]
    check_both_ways(model, places, "spend", places, (path, path), flags, tmp_path)


def test_intervals(files):
    expected = kith_frame("predict", *files, "--label", "spend", "--interval", 0.8)
    model = TableRegressor().fit(customers(), "spend")
    assert_array_equal(model.predict_interval(customers(40, 1, 5000), 0.8), expected.iloc[:, -2:])


@pytest.mark.parametrize(
    ("split", "flags"),
    [({}, []), ({"folds": 3}, ["--folds", 3]), ({"holdout": 0.3}, ["--holdout", 0.3])],
    ids=str,
)
@pytest.mark.parametrize(
    ("kind", "label", "score"),
    [(TableClassifier, "plan", "macro_f1"), (TableRegressor, "spend", "rmse")],
)
def test_evaluate(kind, label, score, split, flags, files):
    expected = json.loads(kith("eval", files[0], "--label", label, *flags, "--json"))
    assert kithnn.evaluate(kind(), customers(), label, **split).scores[score] == expected[score]
    if not split:
        expected = json.loads(kith("eval", *files, "--label", label, "--json"))
        result = kithnn.evaluate(kind().fit(customers(), label), customers(40, 1, 5000), label)
        assert result.scores[score] == expected[score]


@pytest.mark.parametrize(
    ("size", "flags"),
    [
        ({"dims": 3}, "--dims 3"),
        ({"dims": 0.8, "rows": 0.2}, "--dims 80% --rows 20%"),
        ({"method": "condense"}, "--method condense"),
    ],
    ids=str,
)
def test_shrink(size, flags, files, tmp_path):
    kith("fit", files[0], "--label", "plan", "-o", tmp_path / "full.kith")
    kith("shrink", tmp_path / "full.kith", *flags.split(), "-o", tmp_path / "small.kith")
    expected = kith_frame("predict", tmp_path / "small.kith", files[1], "--proba")
    ours = TableClassifier().fit(customers(), "plan").shrink(**size)
    for model in ours, kithnn.load(tmp_path / "small.kith"):
        assert_answers_as(model, customers(40, 1, 5000), expected)


def test_each_side_adds_to_the_file_of_the_other(files, tmp_path):
    train, new = customers(), customers(40, 1, 5000)
    model = TableClassifier().fit(train.drop(columns="plan"), train["plan"])
    model.save(tmp_path / "python.kith")
    kith("eval", tmp_path / "python.kith", files[1])
    kith("add", tmp_path / "python.kith", files[1])
    expected = kith_frame("predict", tmp_path / "python.kith", files[0], "--proba")
    assert_answers_as(model.partial_fit(new, "plan"), train, expected)
    kith("fit", files[0], "--label", "plan", "-o", tmp_path / "command.kith")
    theirs = kithnn.load(tmp_path / "command.kith").partial_fit(new.drop(columns="plan"), new.plan)
    assert_answers_as(theirs, train, expected)
    assert_array_equal(theirs.ids_, model.ids_)


def test_a_gzipped_file_without_labels_searches(files, tmp_path):
    kith("fit", files[0], "--label", "none", "-o", path := tmp_path / "search.kith")
    expected = kith_frame("search", path, files[1])
    path.write_bytes(gzip.compress(path.read_bytes()))
    for model in kithnn.load(path), TableNeighbors().fit(customers()):
        assert isinstance(model, TableNeighbors)
        assert_array_equal(model.kneighbors(customers(40, 1, 5000)).to_frame(), expected)
