"""Rows at the k-th distance share its place, so the order of the rows decides nothing."""

import numpy as np
import pytest


def table(seed, n_rows, n_levels, task):
    """Rows on a grid, sorted by their label."""
    random = np.random.default_rng(seed)
    rows = random.integers(0, n_levels, (n_rows, 3))
    signal = rows[:, 0] / n_levels + random.normal(size=n_rows) / 2
    labels = np.digitize(signal, [0.2, 0.7]) if task == "classify" else signal.round(3)
    return [[*rows[i].tolist(), labels[i].item()] for i in np.argsort(labels)]


def in_both_orders(kith, rows, seed):
    shuffled = [rows[i] for i in np.random.default_rng(seed).permutation(len(rows))]
    return [kith.write(f"{i}.csv", [*"abcy"], each) for i, each in enumerate([rows, shuffled])]


def numbers(records, names):
    return np.array([[record[name] for name in names] for record in records], float)


@pytest.mark.parametrize("seed", range(24))
def test_shuffling_changes_no_prediction(kith, seed):
    random = np.random.default_rng(seed)
    task = ["classify", "regress"][seed % 2]
    n_levels = random.choice([2, 3, 8])
    flags = ["--label", "y", "--id", "none", "--task", task, "-k", random.choice([1, 2, 5, 40])]
    flags += ["--weights", random.choice(["uniform", "distance", "linear"])]
    flags += ["--metric", random.choice(["euclidean", "manhattan", "chebyshev", "hamming"])]
    flags += ["--scale", "none", "--interval", 0.9]
    flags += ["--proba"] if task == "classify" else []
    kith.write("q.csv", [*"abc"], (random.integers(0, 2 * n_levels, (80, 3)) / 2).tolist())
    sources = in_both_orders(kith, table(seed, 400, n_levels, task), seed)
    one, other = (kith.json("predict", source, "q.csv", *flags) for source in sources)
    names = ["p_0", "p_1", "p_2"] if task == "classify" else ["prediction", "lower", "upper"]
    np.testing.assert_allclose(numbers(one, names), numbers(other, names), atol=1e-9)
    if task == "classify":
        second, first = np.sort(numbers(one, names))[:, -2:].T
        differs = numbers(one, ["prediction"]) != numbers(other, ["prediction"])
        assert not differs[first - second > 1e-9].any()


@pytest.mark.parametrize("seed", range(6))
def test_nor_does_it_under_the_default_scaling(kith, seed):
    """Steps of a tenth differ in their last bits, which a weight may or may not round away."""
    rows = [[a / 10, b * 3 / 10, c * 7, y] for a, b, c, y in table(seed, 300, 8, "regress")]
    kith.write("q.csv", [*"abc"], [row[:3] for row in rows])
    for row in rows[::9]:
        row[0] = ""
    one, other = (
        numbers(kith.json("predict", source, "q.csv", "-k", 7), ["prediction"])
        for source in in_both_orders(kith, rows, seed)
    )
    np.testing.assert_allclose(one, other, atol=1e-9)


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_shuffling_changes_no_tuning_score_and_no_audit(kith, task):
    rows = table(0, 400, 3, task)
    rows[-1][-1] = 2 if task == "classify" else 9.5
    sources = in_both_orders(kith, rows, 0)
    flags = "--label", "y", "--id", "none", "--task", task, "--scale", "none"
    score = "brier" if task == "classify" else "rmse"
    tuned = [kith.json("tune", source, *flags, "-k", "1,4,30")["candidates"] for source in sources]
    np.testing.assert_allclose(*(numbers(each, [score]) for each in tuned))
    audits = [
        kith.json("audit", source, *flags, "--top", 400)["label_issues"] for source in sources
    ]
    assert audits[0]
    np.testing.assert_allclose(*(numbers(each, ["score"]) for each in audits))


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_equal_rows_sorted_by_class(kith, is_shuffled):
    """Each of four cells has its own majority, of 70%."""
    cells = [
        (a, b, 0, int((a ^ b) == (i < 70))) for a in (0, 1) for b in (0, 1) for i in range(100)
    ]
    source = in_both_orders(kith, sorted(cells, key=lambda row: row[-1]), 0)[is_shuffled]
    job = "eval", source, "--label", "y"
    assert kith.json(*job)["accuracy"] == kith.json(*job, "-k", 5)["accuracy"] == 0.7
    if not is_shuffled:
        assert kith.json(*job, "-k", 5, "--ties", "lowest")["accuracy"] == 0.5


def test_an_explanation_counts_all_that_share_a_place(kith):
    rows = [[0, "a"], *([[1, "a"]] * 100), *([[-1, "b"]] * 300), [5, "b"]]
    job = kith.write("t.csv", ["x", "y"], rows), kith.write("q.csv", ["x"], [[0]])
    why = kith.json("explain", *job, "--label", "y", "--row", 1, "-k", 5)
    assert (why["prediction"], why["n_voters"]) == ("b", 401)
    assert [vote["share"] for vote in why["votes"]] == pytest.approx([0.6, 0.4])
    assert [row["vote_share"] for row in why["neighbors"][:2]] == pytest.approx([0.2, 0.002])
    shown = [row["label"] for row in why["neighbors"][1:]]
    assert shown.count("b") / len(shown) == pytest.approx(0.75, abs=0.05)


def test_the_rule_is_saved_with_the_model(kith):
    kith.write("t.csv", ["x", "y"], [[0, 1.5], [0, 2.5], [0, 8.0], [4, 0.5]])
    kith.write("q.csv", ["x"], [[0]])
    for ties, mean in ("nearest", 4), ("lowest", 2):
        flags = "--label", "y", "--task", "regress", "-k", 2, "--ties", ties
        kith.run("fit", "t.csv", *flags, "-o", f"{ties}.kith")
        assert kith.json("predict", f"{ties}.kith", "q.csv")[0]["prediction"] == mean
