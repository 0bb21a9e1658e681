"""Public tables are read, without flags, with the roles that their users would give them."""

import csv

import pytest

# The label, and a letter for each column: number, category, label, id, group, or - if left out.
TABLES = {
    "tables/iris.data": ("5", "nnnnl"),
    "tables/Iris.csv": ("Species", "innnnl"),
    "tables/penguins.csv": ("species", "lcnnnncn"),
    "tables/penguins_raw.csv": ("Species", "c-lcccgcnnnnncnnc"),
    "tables/titanic-train.csv": ("Survived", "iln-cnnn-n-c"),
    "tables/titanic-test.csv": ("none", "in-cnnn-n-c"),
    "tables/winequality-red.csv": ("quality", "n" * 11 + "l"),
    "tables/winequality-white.csv": ("quality", "n" * 11 + "l"),
    "tables/adult.data": ("15", "ncncncccccnnncl"),
    "tables/adult.test": ("15", "ncncncccccnnncl"),
    "tables/abalone.data": ("9 --task regress", "cnnnnnnnl"),
    "tables/letter-recognition.data": ("1", "l" + "n" * 16),
    "tables/wdbc.data": ("2", "il" + "n" * 30),
    "tables/pendigits.tra": ("17", "n" * 16 + "l"),
    "tables/pendigits.tes": ("17", "n" * 16 + "l"),
    "tables/housing.csv": ("median_house_value", "nnnnnnnnlc"),
    "tables/auto-mpg.data": ("1", "lnnnnnnn-"),
    "tables/AirQualityUCI.csv": ("NO2(GT)", "nnnnnnnnnlnnnnn"),
    "tables/world.cities.csv": ("country.etc", "i-lnnnn"),
    "tables/credit-g.arff": ("class", "cnccnccnccncnccncnccl"),
    "tables/vote.arff": ("Class", "c" * 16 + "l"),
    "tables/heart_scale": ("1", "l" + "n" * 13),
    "tables/a1a": ("1", "l" + "n" * 119),
    "tables/a1a.t": ("1", "l" + "n" * 119),
    "ratings/ml-latest-small/ratings.csv": ("rating", "g-ln"),
    "vectors/sift-dataset-5k.tsv": ("none", "n" * 128 + "i"),
}
LETTERS = {"left out": "-", "time": "n"}  # a date that only orders the rows is still a number


def describe(kith, *arguments):
    columns = kith.json("info", *arguments)["columns"]
    return "".join(LETTERS.get(each["role"], each["role"][0]) for each in columns)


@pytest.mark.parametrize("name", TABLES)
def test_a_published_table(kith, data, name):
    label, roles = TABLES[name]
    arguments = data / name, "--label", *label.split()
    assert describe(kith, *arguments) == roles
    _, err = kith.run("info", *arguments)
    assert "given away" not in err
    assert ("taken for a gap" in err) == ("AirQuality" in name)


def test_the_benchmark_tables(kith, data):
    # The index counts text, but an id of five stores is a category, and mar-2018 is a date.
    corrections = {"orange_juice": 1, "loan_rate": -1}
    with (data / "benchmark-tables/index.csv").open(newline="", encoding="utf-8") as file:
        tables = list(csv.DictReader(file))
    assert len(tables) == 24
    for table in tables:
        arguments = data / f"benchmark-tables/{table['name']}.csv.gz", "--task", table["task"]
        n_categories = int(table["categorical"]) + corrections.get(table["name"], 0)
        expected = "c" * n_categories + "l" + "n" * (int(table["columns"]) - n_categories)
        assert "".join(sorted(describe(kith, *arguments))) == expected, table["name"]
        assert "warning" not in kith.run("info", *arguments)[1], table["name"]
