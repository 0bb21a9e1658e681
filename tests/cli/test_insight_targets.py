"""The figures of docs/probabilities.md and explaining.md, on published data. -s shows them."""

import numpy as np
import pytest

REGRESSIONS = {
    "housing.csv": (True, "median_house_value", -2),
    "abalone.data": (False, "last", -1),
    "winequality-white.csv": (True, "quality", -1),
}


def split(kith, path, has_header, n_repeats=1):
    """Writes a random quarter of the lines to test.csv, and returns them, and the rest."""
    lines = path.read_text().splitlines()
    header, lines = lines[:has_header], np.random.default_rng(0).permutation(lines[has_header:])
    test, train = np.split(lines, [len(lines) // 4])
    (kith.folder / "train.csv").write_text("\n".join([*header, *np.tile(train, n_repeats)]))
    (kith.folder / "test.csv").write_text("\n".join([*header, *test]))
    return test


@pytest.mark.parametrize("options", [(), ("-k", 10)], ids=["default", "k=10"])
@pytest.mark.parametrize("name", REGRESSIONS)
def test_intervals_cover_and_are_narrow(kith, data, name, options):
    has_header, label, place = REGRESSIONS[name]
    test = split(kith, data / "tables" / name, has_header)
    kith.run("fit", "train.csv", "--label", label, "--task", "regress", *options, "-o", "m.kith")
    score = kith.json("eval", "m.kith", "test.csv", "--interval", 0.9)
    predicted = [row["prediction"] for row in kith.json("predict", "m.kith", "test.csv")]
    truth = [float(line.replace(";", ",").split(",")[place]) for line in test]
    constant_width = 2 * np.quantile(np.abs(np.subtract(truth, predicted)), 0.9, method="higher")
    ratio = score["mean_width"] / constant_width
    print(f"{name} {options}: coverage {score['coverage']:.1%}, width ratio {ratio:.2f}")
    assert 0.88 <= score["coverage"] <= 0.93
    assert ratio <= 1.1


def test_a_file_that_holds_each_row_twice_keeps_the_level(kith, data):
    split(kith, data / "tables" / "abalone.data", False, n_repeats=2)
    options = ("--label", "last", "--task", "regress", "-k", 20, "--weights", "distance")
    score = kith.json("eval", "train.csv", "test.csv", *options, "--interval", 0.9)
    print(f"abalone twice: coverage {score['coverage']:.1%}")
    assert 0.87 <= score["coverage"] <= 0.93  # 500 rows calibrate, so 1.3 points are noise


@pytest.mark.parametrize(
    ("files", "options", "largest_set"),
    [
        (["adult.data", "adult.test"], ("--label", "last"), 1.25),
        (["letter-recognition.data"], ("--label", 1, "--holdout", 0.25), 1.05),
    ],
    ids=["adult", "letter"],
)
def test_label_sets_cover(kith, data, files, options, largest_set):
    paths = [data / "tables" / name for name in files]
    score = kith.json("eval", *paths, *options, "--interval", 0.9)
    print(f"{files[0]}: coverage {score['coverage']:.1%}, set size {score['mean_set_size']:.2f}")
    assert score["coverage"] >= 0.88
    assert 1 <= score["mean_set_size"] <= largest_set


def test_flipped_labels_rank_first(kith, data):
    rows = np.loadtxt(data / "tables" / "pendigits.tra", delimiter=",", dtype=int)
    random = np.random.default_rng(0)
    flipped = random.choice(len(rows), len(rows) // 20, replace=False)
    original = rows[:, -1].copy()
    rows[flipped, -1] = (rows[flipped, -1] + random.integers(1, 10, len(flipped))) % 10
    np.savetxt(kith.folder / "noisy.csv", rows, fmt="%d", delimiter=",")
    found = kith.json("audit", "noisy.csv", "--label", "last", "--top", len(flipped))
    hits = [issue for issue in found["label_issues"] if issue["row"] - 1 in flipped]
    n_restored = sum(int(issue["suggested"]) == original[issue["row"] - 1] for issue in hits)
    print(f"pendigits: {len(hits)} of the first {len(flipped)} flipped, {n_restored} restored")
    assert len(hits) >= 0.9 * len(flipped)
    assert n_restored >= 0.95 * len(hits)


@pytest.mark.parametrize(
    "metric", [("euclidean",), ("manhattan",), ("chebyshev",), ("minkowski", "--p", 3)]
)
def test_explained_distances_are_those_of_search(kith, data, metric):
    train, test = (data / "tables" / f"titanic-{part}.csv" for part in ("train", "test"))
    kith.run("fit", train, "--label", "Survived", "-k", 7, "--metric", *metric, "-o", "m.kith")
    found = kith.json("search", "m.kith", test)
    for row in (1, 11):  # the second has no age
        neighbours = kith.json("explain", "m.kith", test, "--row", row)["neighbors"]
        expected = found[7 * (row - 1) : 7 * row]
        distances = [one["distance"] for one in neighbours]
        assert distances[:7] == [one["distance"] for one in expected]
        assert set(distances[6:]) == {distances[6]}  # any others share the last place
        for one in neighbours:
            total = sum(cell["share"] for cell in one["cells"])
            assert total == pytest.approx(1 if one["distance"] else 0, abs=1e-12)
