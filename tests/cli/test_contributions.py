"""What moved a prediction, and what a learned space makes of each column, where both are known."""

import datetime as dt

import numpy as np
import pytest

HEADER = ["id", "size", "noise", "town", "built", "price"]
TOWNS = {"north": 20, "south": 0, "<i>west": -20}


@pytest.fixture
def houses(kith):
    """The price is 10 for each unit of size, the town's part, and 1 for each year from 2010."""
    random = np.random.default_rng(3)
    rows = []
    for i in range(900):
        size, town = round(random.uniform(0, 10), 2), list(TOWNS)[i % 3]
        days = int(random.integers(-3650, 3650))
        built = dt.date(2010, 1, 1) + dt.timedelta(days)
        price = 10 * size + TOWNS[town] + days / 365 + random.normal()
        rows.append([f"h{i}", size, round(random.normal(), 3), town, built, round(price, 2)])
    kith.write("houses.csv", HEADER, rows)
    queries = [["a", 2, 0, "north", "2010-01-01"], ["b", 9, 1.5, "<i>west", "2015-01-01"]]
    kith.write("new.csv", HEADER[:-1], queries)
    kith.run("fit", "houses.csv", "--label", "price", "-o", "model")


def amounts(why):
    return {each["name"]: each["contribution"] for each in why["contributions"]}


def total(why):
    return why["baseline"] + sum(amounts(why).values()) + why["other_contribution"]


def test_contributions_to_a_sum_are_its_terms(kith, houses):
    why = kith.json("explain", "model", "new.csv", "--row-id", "b")
    assert (why["row"], why["id"]) == (2, "b")
    assert list(amounts(why)) == ["size", "town", "built", "noise"]
    assert amounts(why) == pytest.approx({"size": 40, "town": -20, "built": 5, "noise": 0}, abs=3)
    assert why["baseline"] == pytest.approx(50, abs=3)
    assert total(why) == pytest.approx(kith.json("predict", "model", "new.csv")[1]["prediction"])
    shares = np.array([each["vote_share"] for each in why["neighbors"]])
    assert why["n_effective"] == pytest.approx(1 / (shares**2).sum())
    assert why == kith.json("explain", "model", "new.csv", "--row", 2, "--threads", 1)


@pytest.mark.parametrize("flags", ["", "-k 9", "--radius 0.4", "-k 9 --reject 0.9 --balanced"])
def test_contributions_add_up_to_the_probability(kith, flags):
    x = np.random.default_rng(4).normal(size=(600, 3))
    labels = np.where(x[:, 0] + x[:, 0] ** 3 / 9 + x[:, 1] / 3 > 0, "yes", "no")
    kith.write("t.csv", [*"abc", "label"], [[*r, y] for r, y in zip(x, labels, strict=True)])
    kith.write("q.csv", [*"abc"], [[0.9, -0.6, 0]])
    why = kith.json("explain", "t.csv", "q.csv", *flags.split())
    assert why["prediction"] == "yes"
    assert total(why) == pytest.approx(why["probability"])
    assert why["votes"][0]["probability"] == why["probability"]
    assert why["baseline"] == pytest.approx(0.5, abs=0.06)
    assert amounts(why)["a"] > 0.35
    assert amounts(why)["b"] < 0.02
    assert abs(amounts(why)["c"]) < 0.06


def test_the_least_of_many_columns_count_together(kith):
    x = np.random.default_rng(5).normal(size=(500, 40)).round(3)
    names = [f"c{i}" for i in range(40)]
    kith.write("t.csv", [*names, "y"], np.column_stack([x, 5 * x[:, 37] + x[:, 38]]).tolist())
    kith.write("q.csv", names, [[0.1] * 37 + [1.5, 0, 0]])
    why = kith.json("explain", "t.csv", "q.csv", "--label", "y")
    assert len(why["contributions"]) == 31
    assert why["contributions"][0]["name"] == "c37"
    assert amounts(why)["c37"] == pytest.approx(7.5, abs=1.5)
    assert total(why) == pytest.approx(why["prediction"])


def test_a_sampled_row_does_not_vote_for_itself(kith):
    """Among many columns it would stay the nearest row, whatever became of the one that counts."""
    random = np.random.default_rng(9)
    x = np.column_stack([np.arange(2000) % 2 * 3, random.normal(size=(2000, 30)).round(2)])
    names = [f"c{i}" for i in range(31)]
    kith.write("t.csv", [*names, "y"], [[*row, "yes" if row[0] else "no"] for row in x.tolist()])
    kith.write("q.csv", names, [[3, *random.normal(size=30)]])
    why = kith.json("explain", "t.csv", "q.csv", "-k", 1, "--scale", "none", "--label", "y")
    assert amounts(why)["c0"] == pytest.approx(0.5, abs=0.07)


def test_a_text_contributes_by_its_words(kith):
    random = np.random.default_rng(7)
    filler = ["the", "room", "was", "on", "a", "quiet", "street", "near", "our", "old", "station"]
    rows = [
        [random.normal(), " ".join([*random.choice(filler, 12), word]), label]
        for word, label in [("lovely", "good"), ("awful", "bad")] * 200
    ]
    kith.write("t.csv", ["x", "review", "label"], rows)
    review = "our room near the old station was on a quiet street and awful"
    kith.write("q.csv", ["x", "review"], [[0, review]])
    why = kith.json("explain", "t.csv", "q.csv", "--text", "review")
    assert why["prediction"] == "bad"
    assert amounts(why) == pytest.approx({"review": 0.5, "x": 0}, abs=0.08)
    assert f"query  {review}\n" in kith.run("explain", "t.csv", "q.csv", "--text", "review")[0]


def test_importances_and_curves_are_those_of_the_formula(kith, houses):
    columns = {each["name"]: each for each in kith.json("info", "model")["importances"]}
    assert list(columns) == ["size", "town", "built", "noise"]
    assert sum(each["importance"] for each in columns.values()) == pytest.approx(1)
    assert columns["noise"]["importance"] < 0.05
    sizes, effects = np.array([[p["value"], p["effect"]] for p in columns["size"]["curve"]]).T
    assert (np.diff(effects) > 0).all()
    assert effects == pytest.approx(10 * (sizes - 5), abs=6)
    assert {p["value"]: p["effect"] for p in columns["town"]["curve"]} == pytest.approx(
        TOWNS, abs=2
    )
    assert max(abs(p["effect"]) for p in columns["noise"]["curve"]) < 2
    dates = [dt.date.fromisoformat(p["value"]) for p in columns["built"]["curve"]]
    assert dates == sorted(dates)
    assert (dates[8].year, dates[-1].year) in [(2009, 2019), (2010, 2019)]
    assert "<i>west < south < north" in kith.run("info", "model")[0]


def test_a_curve_is_for_the_class_that_its_column_moves(kith):
    random = np.random.default_rng(8)
    rows = [
        [random.normal(2 * (c == "y")), "" if c == "z" and i % 2 else random.normal(), c]
        for i, c in enumerate("xyz" * 300)
    ]
    kith.write("t.csv", ["a", "b", "label"], rows)
    kith.run("fit", "t.csv", "-o", "model")
    columns = {each["name"]: each for each in kith.json("info", "model")["importances"]}
    assert columns["a"]["class"] == "y"
    assert columns["a"]["curve"][-1]["effect"] > 1 > -1 > columns["a"]["curve"][0]["effect"]
    assert columns["a"]["missing_effect"] is None
    assert columns["b"]["class"] == "z"
    assert columns["b"]["missing_effect"] > 1


def test_a_plain_space_has_no_importances(kith, pets):
    kith.run("fit", pets[0], "-k", 1, "-o", "model")
    assert "importances" not in kith.json("info", "model")


@pytest.mark.parametrize(
    "command",
    ["explain model new.csv --row 2", "eval houses.csv --label price --folds 2"],
)
def test_reports_show_the_columns_as_text(kith, houses, command):
    kith.run(*command.split(), "--report", "page.html")
    page = (kith.folder / "page.html").read_text()
    assert ("What moved the prediction" in page) == command.startswith("explain")
    curves = page[page.index("The learned curves") :]
    assert curves.count("The learned curve of a column") == 3
    assert "&lt;i&gt;west" in curves
    assert "<i>west" not in page


def test_an_outlier_does_not_squeeze_a_drawn_curve(kith):
    values = np.random.default_rng(0).normal(size=300)
    kith.write("t.csv", ["x", "y"], [[9e8, 0], *zip(values, np.sin(values), strict=True)])
    kith.run("explain", "t.csv", "t.csv", "--label", "y", "--row", 2, "--report", "page.html")
    curves = (kith.folder / "page.html").read_text().split("The learned curves")[1]
    assert curves.count("Off the chart") == 1
    assert "at 900000000." in curves
    assert "200M" not in curves


def test_an_id_must_name_one_row(kith, houses):
    def refusal(queries, *flags):
        return kith.run("explain", "model", queries, "--row-id", *flags, code=2)[1]

    row = [2, 0, "north", "2010-01-01"]
    kith.write("twice.csv", HEADER[:-1], [["a", *row], ["a", *row]])
    kith.write("bare.csv", HEADER[1:-1], [row])
    assert "no row of new.csv has the id 'c'" in refusal("new.csv", "c")
    assert "give one of them" in refusal("new.csv", "a", "--row", 1)
    assert "rows 1 and 2 of twice.csv" in refusal("twice.csv", "a")
    assert "bare.csv has none" in refusal("bare.csv", "1")
