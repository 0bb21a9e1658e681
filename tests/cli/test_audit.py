import numpy as np
import pytest


@pytest.fixture
def flawed(kith):
    """Two clusters, in columns of unlike scales. Row 4 has the wrong label, row 10 is far out in
    the narrow column, rows 21 to 23 are equal, and rows 31 and 32 differ only in their labels."""
    random = np.random.default_rng(2)
    sides = np.arange(120) % 2
    points = (random.normal(size=(120, 2)) + 8 * sides[:, None]) * [1000, 0.001]
    rows = [[*p, "ab"[side]] for p, side in zip(points.tolist(), sides, strict=True)]
    rows[3][2] = "a"
    rows[9][1] = 0.05
    rows[21] = rows[22] = rows[20]
    rows[31] = [*rows[30][:2], "b"]
    kith.write("unlabelled.csv", ["wide", "narrow"], [row[:2] for row in rows])
    return kith.write("flawed.csv", ["wide", "narrow", "label"], rows)


def test_each_flaw_is_found(kith, flawed):
    audit = kith.json("audit", flawed)
    assert (audit["k"], audit["n_label_issues"], audit["n_duplicates"]) == (15, 2, 3)
    assert {(i["id"], i["label"], i["suggested"]) for i in audit["label_issues"]} == {
        ("4", "a", "b"),
        ("32", "b", "a"),
    }
    assert audit["outliers"][0]["row"] == 10
    groups = [(g["conflicting"], [r["row"] for r in g["rows"]]) for g in audit["duplicates"]]
    assert groups == [(True, [31, 32]), (False, [21, 22, 23])]

    lines = [line.split() for line in kith.run("audit", flawed)[0].splitlines()]
    assert ["4", "a", "b", "100%"] in [line[:4] for line in lines]
    assert lines[-2:] == [
        ["2", "(differs)", "31", "(a),", "32", "(b)"],
        ["3", "a", "21,", "22,", "23"],
    ]


def test_outliers_have_the_mean_distances_and_the_factors_of_search(kith, flawed):
    hits = kith.json("search", flawed, "-k7", "--scale=standard")
    distances, rows = (
        np.reshape([hit[x] for hit in hits], (120, 7)) for x in ("distance", "neighbor")
    )
    last = distances[:, -1]
    reaches = np.maximum(distances, last[rows - 1]).mean(axis=1) + np.sort(last)[60] / 10
    factors, means = (reaches[:, None] / reaches[rows - 1]).mean(axis=1), distances.mean(axis=1)
    outliers = kith.json("audit", flawed, "-k7", "--top", 120, "--plain-folds")["outliers"]
    assert [o["score"] for o in outliers] == pytest.approx(sorted(factors, reverse=True))
    assert [o["mean_distance"] for o in outliers] == pytest.approx(
        [means[o["row"] - 1] for o in outliers]
    )


def test_outliers_of_a_dense_cluster_outrank_a_sparse_cluster(kith):
    random, angles = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 15, endpoint=False)
    ring = 0.8 * np.column_stack([np.cos(angles), np.sin(angles)])
    rows = np.vstack([ring, random.normal(0, 0.1, (500, 2)), random.normal(10, 2, (500, 2))])
    table = kith.write("clusters.csv", ["u", "v"], rows.tolist())
    assert sum(o["row"] <= 15 for o in kith.json("audit", table, "--top", 15)["outliers"]) >= 13


@pytest.mark.parametrize("flags", [[], ["--plain-folds"]])
@pytest.mark.parametrize("n_piled", [20, 400])
def test_a_pile_of_duplicates_neither_is_an_outlier_nor_makes_one(kith, n_piled, flags):
    rows = [[9, 9], *np.random.default_rng(0).normal(size=(200, 2)).tolist(), *[[0, 0]] * n_piled]
    table = kith.write("piled.csv", ["u", "v"], rows)
    first, second = kith.json("audit", table, "--top", 2, *flags)["outliers"]
    assert first["row"] == 1
    assert first["score"] > 2 * second["score"]


def test_a_small_pile_of_near_duplicates_makes_no_outlier(kith):
    random = np.random.default_rng(0)
    pile = random.normal(size=(25, 6)) / 1000
    rows = np.vstack([[[5, 5, 5, 0, 0, 0]], pile, random.normal(size=(300, 6))])
    table = kith.write("piled.csv", [*"abcdef"], rows.tolist())
    first, second = kith.json("audit", table, "--top", 2, "--plain-folds")["outliers"]
    assert first["row"] == 1
    assert first["score"] > 1.5 * second["score"]


def test_identical_rows_have_a_factor_of_one(kith):
    table = kith.write("same.csv", ["u", "v"], [[1.5, 2.5]] * 40)
    assert {o["score"] for o in kith.json("audit", table, "--plain-folds")["outliers"]} == {1}


def test_without_a_label_the_outliers_and_duplicates_are_the_same(kith, flawed):
    labelled, audit = kith.json("audit", flawed), kith.json("audit", "unlabelled.csv")
    assert (audit["scale"], audit["label_issues"], audit["n_duplicates"]) == ("standard", None, 3)
    assert [(o["row"], o["score"]) for o in audit["outliers"]] == [
        (o["row"], pytest.approx(o["score"], rel=0.01)) for o in labelled["outliers"]
    ]
    text, messages = kith.run("audit", "unlabelled.csv", "-q")
    assert "labels are not checked" in messages
    assert "Labels" not in text
    assert kith.run("audit", "unlabelled.csv", "-q", "--label", "none") == (text, "")


def test_columns_of_one_range_are_not_scaled_without_a_label_either(kith):
    kith.write("pixels.csv", [*"abc"], np.random.default_rng(0).random((30, 3)).tolist())
    assert kith.json("audit", "pixels.csv")["scale"] == "none"


def test_a_model_is_audited_in_its_space_whatever_its_k(kith, flawed):
    kith.run("fit", flawed, "-k1", "--metric", "manhattan", "-o", "model")
    assert kith.json("audit", "model") == kith.json("audit", flawed, "--metric", "manhattan")


def test_a_wrong_value_in_regression(kith):
    rows = [[x, 90 if x == 7 else x + 0.5] for x in np.random.default_rng(0).permutation(60)]
    kith.write("line.csv", ["x", "y"], rows)
    command = ["audit", "line.csv", "--id", "none"]
    (issue,) = kith.json(*command)["label_issues"]
    assert (issue["label"], issue["suggested"]) == ("90", pytest.approx(7.5, abs=1.5))
    assert "off by" in kith.run(*command)[0]


def test_a_small_table_is_compared_with_all_its_other_rows(kith, pets):
    assert kith.json("audit", pets[0])["k"] == kith.json("audit", pets[0], "-k", 50)["k"] == 4


def test_a_label_that_was_named_must_exist(kith, flawed):
    assert "'kind'" in kith.error("audit", flawed, "--label", "kind")


def test_flipped_labels_of_pendigits_rank_first(kith, data):
    table = np.loadtxt(data / "tables/pendigits.tra", int, delimiter=",")
    random = np.random.default_rng(0)
    flipped = random.choice(len(table), len(table) // 20, replace=False)
    table[flipped, -1] = (table[flipped, -1] + random.integers(1, 10, len(flipped))) % 10
    kith.write("flipped.csv", [*"abcdefghijklmnop", "label"], table.tolist())
    issues = kith.json("audit", "flipped.csv", "--top", len(flipped))["label_issues"]
    assert np.isin([issue["row"] - 1 for issue in issues], flipped).sum() >= 0.9 * len(flipped)


def test_of_equally_doubted_labels_the_clearer_suggestion_comes_first(kith):
    places = [0, 1, 2, 3, 100, 101, 102, 103]
    kith.write("ties.csv", ["x", "label"], zip(places, "abccabbb", strict=True))
    issues = kith.json("audit", "ties.csv", "-k3", "--id", "none")["label_issues"]
    assert [issue["row"] for issue in issues if issue["score"] == 1] == [5, 2, 1]
