"""--same, --before, --show, --keep and --ids-from, and files that Python's Index shares."""

import numpy as np
import pandas as pd
import pytest
from kithnn import Index, TableNeighbors, TableRegressor

FILTER = "--same", "city", "--before", "sold"
PLAIN = "--label", "price", "--task", "regress", "--drop", "city,sold", "--scale", "none"


def make_houses(seed, n):
    random = np.random.default_rng(seed)
    days = pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 60, n), "D")
    return pd.DataFrame(
        {
            "city": random.choice(["Oslo", "Bodø", "Mo", None], n, p=[0.7, 0.2, 0.05, 0.05]),
            "sold": days.where(random.random(n) > 0.05),
            "area": random.uniform(20, 200, n),
            "age": random.uniform(0, 90, n),
            "price": random.integers(100, 900, n),
        }
    )


@pytest.fixture
def houses(kith):
    frames = make_houses(0, 1500), make_houses(1, 60).drop(columns="price")
    for name, frame in zip(("houses.csv", "new.csv"), frames, strict=True):
        frame.to_csv(kith.folder / name, index=False)
    return frames


def nearest(known, query, k=5, radius=np.inf):
    passing = known[(known.city == query.city) & (known.sold < query.sold)]
    distances = np.hypot(passing.area - query.area, passing.age - query.age)
    return distances[distances <= radius].sort_values().index[:k].tolist()


def listed(rows):
    lists = {}
    for row in rows:
        lists.setdefault(row["query"] - 1, []).append(row["neighbor"] - 1)
    return lists


def expected(known, queries, **limits):
    lists = {i: nearest(known, query, **limits) for i, query in queries.iterrows()}
    return {i: rows for i, rows in lists.items() if rows}


SEARCH = "search", "houses.csv", *PLAIN[:2], *PLAIN[4:], *FILTER


@pytest.mark.parametrize("algorithm", ["auto", "brute", "filter", "kdtree"])
def test_a_filtered_search_is_that_of_the_rows_that_pass(kith, houses, algorithm):
    known, new = houses
    rows = kith.json(
        *SEARCH, "new.csv", "--algorithm", algorithm, "--show", "price", "--keep", "city"
    )
    assert listed(rows) == expected(known, new)
    assert list(rows[0]) == ["query", "city", "rank", "neighbor", "distance", "price"]
    for row in rows:
        assert int(row["price"]) == known.price[row["neighbor"] - 1]
        assert row["city"] == new.city[row["query"] - 1]


def test_own_rows_are_filtered_and_a_radius_bounds_k(kith, houses):
    known, _ = houses
    rows = kith.json(*SEARCH, "-k", 3, "--radius", 6, "--show", "city", "--keep", "city")
    assert listed([row for row in rows if row["query"] <= 80]) == expected(
        known, known[:80], k=3, radius=6
    )
    assert all(row["city"] == row["query_city"] for row in rows)


def test_predictions_and_explanations_use_the_same_rows(kith, houses):
    known, new = houses
    lists, flags = expected(known, new), ("houses.csv", "new.csv", *PLAIN, *FILTER, "-k", 5)
    means = [known.price[lists[i]].mean() if i in lists else None for i in range(len(new))]
    assert [row["prediction"] for row in kith.json("predict", *flags)] == pytest.approx(means)
    n_empty = means.count(None)
    assert (
        f"{n_empty} of 60 queries had no row that passes the filter"
        in kith.run("predict", *flags)[1]
    )
    for query in list(lists)[:3]:
        why = kith.json("explain", *flags, "--row", query + 1)
        assert [each["row"] - 1 for each in why["neighbors"]] == lists[query]
        parts = why["baseline"] + sum(each["contribution"] for each in why["contributions"])
        assert parts == pytest.approx(means[query])
    out, _ = kith.run("explain", *flags, "--row", means.index(None) + 1, "--report", "why.html")
    assert "No row of houses.csv passes the filter" in out
    assert "no row that passes the filter" in (kith.folder / "why.html").read_text()


def test_a_learned_model_file_filters_by_its_features(kith, houses):
    known, new = houses
    kith.run(
        "fit",
        "houses.csv",
        "--label",
        "price",
        "--task",
        "regress",
        "--scale",
        "learned",
        "-o",
        "m.kith",
    )
    rows = kith.json("search", "m.kith", "new.csv", *FILTER, "--show", "city,sold", "-k", 5)
    assert {i: len(each) for i, each in listed(rows).items()} == {
        i: len(each) for i, each in expected(known, new).items()
    }
    for row in rows:
        assert row["city"] == new.city[row["query"] - 1]
        assert pd.Timestamp(row["sold"]) < new.sold[row["query"] - 1]


@pytest.mark.filterwarnings("ignore:.*passes the filter")
def test_the_table_estimators_filter_alike(houses):
    known, new = houses
    lists, columns = expected(known, new), {"same": "city", "before": "sold"}
    model = TableRegressor(5, drop=["city", "sold"], scale="none").fit(known, "price")
    found = model.kneighbors(new, show=["sold", "area"], **columns)
    assert found.ids.tolist() == [(lists.get(i, []) + [None] * 5)[:5] for i in range(len(new))]
    frame = found.to_frame()
    assert frame.sold.tolist() == known.sold[frame.id].tolist()
    means = [known.price[lists.get(i, [])].mean() for i in range(len(new))]
    np.testing.assert_allclose(model.predict(new, **columns), means)
    first = next(iter(lists))
    assert model.explain(new, first, **columns)[0].rows.tolist() == lists[first]
    by_place = TableNeighbors(2, scale="none").fit([[1, 0], [2, 0.1], [1, 9]])
    assert by_place.kneighbors([[2, 0]], same=0, radius=5).ids.tolist() == [[1, None]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--same", "town"], "town"),
        (["--before", "city"], "is no number or date"),
        (["--same", "price"], "new.csv lacks the column"),
        (["--show", "town"], "--show"),
    ],
)
def test_a_column_that_cannot_serve_is_named(kith, houses, flags, message):
    process = kith.start("search", "houses.csv", "new.csv", "--label", "price", *flags)
    out, err = process.communicate()
    assert (process.returncode in (1, 2), out) == (True, b"")
    assert message in err.decode().splitlines()[-1]


@pytest.fixture
def vectors(kith):
    values = np.random.default_rng(0).normal(size=(300, 24)).astype(np.float16)
    np.save(kith.folder / "rows.npy", values)
    np.save(kith.folder / "queries.npy", values[:4])
    return values


@pytest.mark.parametrize(
    ("name", "header", "spell"),
    [
        ("ids.txt", "", 'a "b", {}'.format),
        ("ids.txt", "", "{:04}".format),
        ("ids.txt", "", "2020-01-01 x{}".format),
        ("ids.txt", "name\n", "doc {}".format),
        ("ids.csv", "\ufeffid\r\n", lambda n: 10**17 + n),
    ],
)
def test_ids_from_a_file_name_the_rows(kith, vectors, name, header, spell):
    ids = [spell(n) for n in range(300)]
    (kith.folder / name).write_text(header + "".join(f"{each}\n" for each in ids))
    kith.run("fit", "rows.npy", "--label", "none", "--ids-from", name, "-o", "x.kith")
    index = Index.open(kith.folder / "x.kith")
    assert (index.dtype, index.ids.tolist()) == ("float16", ids)
    rows = kith.json("search", "x.kith", "queries.npy", "-k", 1)
    assert [row["neighbor"] for row in rows] == list(map(str, ids[:4]))


def test_too_few_ids_are_refused(kith, vectors):
    (kith.folder / "ids.txt").write_text("a\nb\n")
    assert "300" in kith.error("search", "rows.npy", "--ids-from", "ids.txt")


def test_the_command_changes_and_searches_an_index(kith, vectors):
    path = kith.folder / "x.kith"
    Index(24, "inner_product", "float16").save(path)
    assert kith.json("info", "x.kith")["n_rows"] == 0
    for command in ["search", "x.kith"], ["search", "x.kith", "queries.npy"], ["audit", "x.kith"]:
        assert "x.kith has no rows" in kith.error(*command)
    (kith.folder / "ids.txt").write_text("".join(f"d{n}\n" for n in range(300)))
    kith.run("add", "x.kith", "rows.npy", "--ids-from", "ids.txt")
    kith.run("remove", "x.kith", "--ids", "d0,d1")
    distances, ids = Index.open(path).search(vectors[:4], 3)
    rows = kith.json("search", "x.kith", "queries.npy", "-k", 3)
    assert [(row["distance"], row["neighbor"]) for row in rows] == list(
        zip(distances.flat, ids.flat, strict=True)
    )
    assert not {"d0", "d1"} & set(ids.flat)


def test_an_index_opens_a_table_of_numbers_and_rows_without_ids(kith, vectors):
    kith.write("t.csv", ["name", "x", "y"], [["a", 1, 2.5], ["b", 3, 4], ["c", 0.1, 0]])
    kith.run("fit", "t.csv", "--label", "none", "--id", "name", "-k", 1, "-o", "t.kith")
    assert Index.open(kith.folder / "t.kith").search([3, 3], 2)[1].tolist() == ["b", "a"]
    kith.run("fit", "rows.npy", "--label", "none", "-o", "x.kith")
    index = Index.open(kith.folder / "x.kith")
    assert index.search(vectors[7], 1)[1].tolist() == [7]
    assert index.add(vectors[0]).tolist() == [300]


def test_inner_product_serves_every_command(kith):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 120)
    rows = np.eye(3)[labels] + 0.2 * random.normal(size=(120, 3))
    kith.write(
        "t.csv", ["a", "b", "c", "label"], [[*x, y] for x, y in zip(rows, labels, strict=True)]
    )
    flags = "t.csv", "--metric", "inner_product"
    assert kith.json("eval", *flags)["accuracy"] > 0.9
    assert {each["weights"] for each in kith.json("tune", *flags)["candidates"]} == {
        "uniform",
        "linear",
    }
    assert "below 0" in kith.error("tune", *flags, "--weights", "distance", code=2)
    why = kith.json("explain", *flags, "t.csv", "--row", 1, "--report", "why.html")
    assert (why["prediction"], why["neighbors"][0]["distance"] < 0) == (str(labels[0]), True)
    assert "nan" not in (kith.folder / "why.html").read_text().lower().split('"')
    assert (
        kith.json("shrink", *flags, "--method", "edit", "-o", "s.kith")["shrunken"]["score"] > 0.8
    )
    found = kith.json("search", *flags, "--radius", -1.2)
    assert len(found) == np.count_nonzero(np.triu(rows @ rows.T, 1) >= 1.2) * 2
    assert "the radius must be 0 or more" in kith.error("search", "t.csv", "--radius", -1, code=2)
