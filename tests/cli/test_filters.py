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


def test_a_shown_column_that_the_queries_lack_is_no_feature(kith, houses):
    flags = "houses.csv", "new.csv", *FILTER, "--show", "price,area"
    assert kith.rows("search", *flags) == kith.rows("search", *flags, "--label", "price")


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
        (["--before", "city"], "is not a number or date"),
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


def test_before_tells_long_integers_apart(kith):
    kith.write("t.csv", ["t", "x"], [[1_700_000_000_000_000_000 + n, n / 2] for n in (2, 0, 1, 1)])
    rows = kith.json("search", "t.csv", "--drop", "t", "--before", "t", "-k", 3)
    assert listed(rows) == {0: [2, 3, 1], 2: [1], 3: [1]}


def test_before_reads_the_numbers_of_a_category():
    known = pd.DataFrame({"year": pd.Categorical([2001, 999, None, 2000]), "x": [0, 1, 2, 9]})
    found = TableNeighbors(3, scale="none").fit(known).kneighbors(known[:1], before="year")
    assert found.ids.tolist() == [[1, 3, None]]


@pytest.mark.parametrize("role", [[], ["--drop", "city"]])
def test_same_merges_spellings_whatever_the_role(kith, role):
    kith.write("t.csv", ["city", "x"], [["Oslo", 1], ["oslo", 2], ["Bergen", 3], ["Oslo", 5]] * 3)
    kith.write("q.csv", ["city", "x"], [["OSLO", 2]])
    flags = "search", "t.csv", "q.csv", "--same", "city", "-k", 12
    assert len(kith.json(*flags, *role)) == 9
    assert kith.json(*flags, "--drop", "city", "--spellings", "exact") == []


def test_same_compares_numbers_beside_a_word(kith):
    kith.write("t.csv", ["zip", "x"], [[1234, 1], [77, 2]])
    kith.write("q.csv", ["zip", "x"], [["1234.0", 2], ["unknown", 2], ["077", 2]])
    rows = kith.json("search", "t.csv", "q.csv", "--drop", "zip", "--same", "zip")
    assert listed(rows) == {0: [0], 2: [1]}


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("ids.txt", "NA\r\nnull\r\n?\r\n\r\n", ["NA", "null", "?"]),
        ("ids.txt", "the\n the\na\tb ", ["the", " the", "a\tb"]),
        ("ids.txt", '{"a":1}\n{"a":2}\n@data\n', ['{"a":1}', '{"a":2}', "@data"]),
        ("ids.txt", "-1\n0\n-0\n", ["-1", "0", "-0"]),
        ("-", "key\n7\n-8\n9\n", [7, -8, 9]),
        ("IDS.CSV", 'doc 1\n"doc,2"\nNA\n', ["doc 1", "doc,2", "NA"]),
        ("ids.csv", ",user_id,id\n0,5,a\n1,5,b\n2,6,c\n", ["a", "b", "c"]),
        ("ids.csv", "title;doc_id\nx;1\ny;2\nz;3\n", [1, 2, 3]),
    ],
)
def test_any_text_is_an_id(kith, name, text, ids):
    np.save(kith.folder / "rows.npy", np.eye(3))
    (kith.folder / name).write_bytes(text.encode())
    flags = "--label", "none", "--ids-from", name, "-o", "x.kith"
    kith.run("fit", "rows.npy", *flags, input=text.encode())
    assert Index.open(kith.folder / "x.kith").ids.tolist() == ids


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("ids.txt", "name\na\n\nc\n", "line 3 has no id"),
        ("ids.txt", "key\n1\n2\n", "2 ids under its header, for 3 rows"),
        ("ids.csv", "ID\na\n\nc\n", "2 ids under its header, for 3 rows"),
        ("ids.csv", "a,b\n1,2\n3,4\n5,6\n", "has 2 columns"),
        ("ids.txt", "a\n\xe9\nc\n", "--encoding windows-1252"),
        ("ids.txt", "", "0 ids"),
    ],
)
def test_ids_that_may_be_out_of_step_are_refused(kith, name, text, message):
    np.save(kith.folder / "rows.npy", np.eye(3))
    (kith.folder / name).write_text(text, "latin-1")
    assert message in kith.error("search", "rows.npy", "--ids-from", name)


def test_rows_take_their_ids_from_one_place(kith):
    kith.write("t.csv", ["id", "x"], [["a", 0.5], ["b", 2.5]])
    kith.write("new.csv", ["x"], [[1.5], [3.5]])
    (kith.folder / "ids.txt").write_text("c\nd\n")
    flags = "fit", "t.csv", "--label", "none", "--ids-from", "ids.txt", "-o", "x.kith"
    assert "has ids of its own" in kith.error(*flags, code=2)
    kith.run(*flags, "--drop", "id")
    assert Index.open(kith.folder / "x.kith").ids.tolist() == ["c", "d"]
    assert "give --ids-from" in kith.error("add", "x.kith", "new.csv")
    kith.run(*flags[:4], *flags[6:])
    assert "ids of its own" in kith.error("add", "x.kith", "t.csv", *flags[4:6], code=2)


@pytest.mark.parametrize(
    ("dtype", "metric"), [("float16", "inner_product"), ("int8", "sqeuclidean")]
)
def test_small_types_give_what_float64_does_in_every_command(kith, dtype, metric):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 120)
    values = 20 * (np.eye(3)[labels].repeat(2, 1) + random.normal(size=(120, 6)))
    np.save(kith.folder / "y.npy", labels)
    flags, outputs = ("--labels", "y.npy", "--metric", metric), []
    for rows in values.astype(dtype), values.astype(dtype).astype(float):
        np.save(kith.folder / "x.npy", rows)
        kith.run("fit", "x.npy", *flags, "--scale", "relevance", "-o", "m.kith")
        kith.run("shrink", "x.npy", *flags[:2], "--dims", 3, "-o", "s.kith")
        commands = [
            ("search", "x.npy", "x.npy", "--scale", "minmax"),
            ("search", "x.npy", "--scale", "standard", *flags[2:]),
            ("tune", "x.npy", *flags),
            ("eval", "x.npy", *flags[:2], "--scale", "learned"),
            ("audit", "x.npy", *flags),
            ("predict", "m.kith", "x.npy", "--proba"),
            ("explain", "m.kith", "x.npy", "--row", 2),
            ("search", "s.kith", "x.npy", "-k", 2),
        ]
        outputs.append([kith.run(*command) for command in commands])
    assert outputs[0] == outputs[1]


def test_before_tells_the_largest_64_bit_integers_apart(kith):
    top = 2**64 - 1
    (kith.folder / "rows.csv").write_text(f"x,t\n1.5,{top - 2}\n2.5,{top - 1}\n3.5,{top}\n")
    (kith.folder / "new.csv").write_text(f"x,t\n3.5,{top}\n")
    flags = "--label", "none", "--drop", "t", "--before", "t", "-k", 3
    assert [row["neighbor"] for row in kith.json("search", "rows.csv", "new.csv", *flags)] == [2, 1]
