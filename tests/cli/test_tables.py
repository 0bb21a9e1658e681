"""Public tables, as they were published, from the file to a saved model."""

import csv

import pytest

# Each table's flags, and a floor on its held-out accuracy or R².
TABLES = {
    "iris.data": ("--label last", 0.9),
    "Iris.csv": ("--label Species", 0.9),
    "penguins.csv": ("--label species", 0.95),
    "penguins_raw.csv": ("--label Species", 0.95),
    "titanic-train.csv": ("--label Survived", 0.75),
    "winequality-red.csv": ("--label quality", 0.56),
    "winequality-white.csv": ("--label quality", 0.53),
    "adult.data": ("--label last", 0.84),
    "abalone.data": ("--label last --task regress", 0.48),
    "letter-recognition.data": ("--label 1", 0.94),
    "wdbc.data": ("--label 2", 0.93),
    "pendigits.tra": ("--label last", 0.98),
    "housing.csv": ("--label median_house_value", 0.72),
    "auto-mpg.data": ("--label 1", 0.8),
    "AirQualityUCI.csv": ("--label C6H6(GT)", 0.9),
    "world.cities.csv": ("--label country.etc --metric haversine", 0.9),
    "credit-g.arff": ("", 0.7),
    "vote.arff": ("", 0.9),
    "heart_scale": ("", 0.75),
    "a1a": ("", 0.78),
}
OTHERS = {"adult.test", "pendigits.tes", "a1a.t", "titanic-test.csv", "SMSSpamCollection"}


@pytest.fixture
def tables(data):
    return data / "tables"


def test_every_table_is_tried(tables):
    assert {file.name for file in tables.iterdir() if file.suffix != ".readme"} == {
        *TABLES,
        *OTHERS,
    }


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_a_good_model_that_saves(kith, tables, name):
    flags, floor = TABLES[name]
    scores = kith.json("eval", tables / name, *flags.split(), "--holdout", 0.3)
    assert scores.get("accuracy", scores.get("r2")) >= floor

    chosen = ["-k", scores["k"], *(f"--{key}={scores[key]}" for key in ("scale", "weights"))]
    job = [*flags.split(), *chosen]
    kith.run("fit", tables / name, *job, "-o", "m")
    lines = (tables / name).read_bytes().splitlines(keepends=True)
    (kith.folder / "q").write_bytes(b"".join(lines[:1000]))
    assert kith.run("predict", "m", "q")[0] == kith.run("predict", tables / name, "q", *job)[0]


@pytest.mark.parametrize(
    ("train", "test", "flags", "n_test", "floor"),
    [
        ("adult.data", "adult.test", ["--label", "last"], 16281, 0.84),
        ("pendigits.tra", "pendigits.tes", ["--label", "last"], 3498, 0.97),
        ("a1a", "a1a.t", [], 30956, 0.8),
    ],
)
def test_published_test_files(kith, tables, train, test, flags, n_test, floor):
    kith.run("fit", tables / train, *flags, "-o", "m")
    out, err = kith.run("eval", "m", tables / test)
    assert f"{n_test:,} test" in out
    assert float(out.split("Accuracy")[1].split("%")[0]) >= 100 * floor
    assert ("a final dot: '<=50K.', '>50K.'" in err) == (test == "adult.test")


def test_kaggles_iris_does_not_use_its_ids(kith, tables):
    kaggle = kith.json("eval", tables / "Iris.csv", "--label", "Species")
    names = {"target": "Species", "left_out": [{"column": "Id", "role": "id"}]}
    assert kaggle == kith.json("eval", tables / "iris.data", "--label", "last") | names
    assert kaggle["n_features"] == 4


def test_titanic_gets_its_predictions_in_any_column_order(kith, tables):
    train, test = tables / "titanic-train.csv", tables / "titanic-test.csv"
    expected = kith.rows("predict", train, test)
    assert expected[0] == ["PassengerId", "prediction"]
    assert [row[0] for row in expected[1:]] == [str(id) for id in range(892, 1310)]
    assert {row[1] for row in expected[1:]} == {"0", "1"}

    with test.open(newline="") as file:
        header, *rows = (row[::-1] for row in csv.reader(file))
    mirrored = kith.write("q.csv", [name.upper() for name in header], rows)
    kith.run("fit", train, "--label", "Survived", "-o", "m")
    for source in [train, "m"]:
        assert kith.rows("predict", source, mirrored)[1:] == expected[1:]


def test_messages_need_only_their_label(kith, tables):
    assert "--label 1" in kith.error("eval", tables / "SMSSpamCollection")
