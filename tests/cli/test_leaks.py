"""What would flatter a score is left out or told."""

import numpy as np
import pytest

N = 150
CLASSES = np.repeat([*"abc"], N // 3)
NOISE = np.random.default_rng(0).random(N)
SIGNAL = np.random.default_rng(2).normal(size=N)


def table(kith, column, labels=CLASSES, order=range(N)):
    rows = [[NOISE[i], column[i], labels[i]] for i in order]
    return kith.write("t.csv", ["a", "b", "label"], rows)


@pytest.mark.parametrize(
    "order",
    [range(N - 1, -1, -1), np.random.default_rng(1).permutation(N), np.flatnonzero(NOISE < 0.7)],
    ids=["reversed", "shuffled", "filtered"],
)
def test_serial_numbers_are_ids_after_sorting_or_filtering(kith, order):
    train = table(kith, range(1, N + 1), order=order)
    assert kith.json("eval", train)["accuracy"] < 0.5
    assert kith.json("eval", train, "--id", "none")["accuracy"] > 0.9


@pytest.mark.parametrize(
    "column",
    [(NOISE * 1e6).astype(int), np.arange(N) // 2, np.arange(N) + 0.5, [*range(N - 1), 7]],
    ids=["sparse", "pairs", "fractions", "one repeat"],
)
def test_other_numbers_are_features(kith, column):
    assert kith.json("info", table(kith, column))["columns"][1]["role"] == "number"


@pytest.mark.parametrize(
    ("column", "labels", "is_leak"),
    [
        (np.repeat([7, 2, 5], N // 3), CLASSES, True),
        (np.repeat([*"xyz"], N // 3), CLASSES, True),
        ((SIGNAL * 180 + 32).round(2), SIGNAL * 100, True),
        (np.repeat([7, 2, 7], N // 3), CLASSES, False),
        ([5] * 5 + [*np.repeat([7, 2, 5], N // 3)[5:]], CLASSES, False),
        (-(SIGNAL**3), SIGNAL, True),
        (np.repeat([*"uvwxyz"], N // 6), CLASSES, True),
        (np.repeat([1, 4, 2, 5, 3, 6], N // 6), CLASSES, True),
        (SIGNAL.round(2), SIGNAL > 0.2, True),
        (SIGNAL, abs(SIGNAL) > 0.7, True),
        (np.where(SIGNAL > 0, NOISE[::-1].astype(str), ""), SIGNAL > 0, True),
        (SIGNAL + NOISE[::-1] / 2, SIGNAL > 0.2, False),
        (SIGNAL + NOISE[::-1] / 5, SIGNAL, False),
        (np.ones(N), SIGNAL, False),
    ],
)
def test_a_feature_that_gives_the_label_away_is_told(kith, column, labels, is_leak):
    _, err = kith.run("eval", table(kith, column, labels), "-k", 3, "--quiet")
    assert ("the label is given away by column 'b'" in err) == is_leak


@pytest.mark.parametrize("kind", ["threshold", "subtype", "logarithm"])
def test_a_leak_is_found_beyond_the_first_sample(kith, kind):
    a, b, c = np.random.default_rng(0).normal(size=(3, 3000))
    subtype = (b * 20).astype(int)
    column, label = {
        "threshold": (b.round(3), b > 2),
        "subtype": ([f"s{each}" for each in subtype], subtype % 3),
        "logarithm": (b.round(3), np.exp(b)),
    }[kind]
    train = kith.write("t.csv", [*"abc", "label"], zip(a, column, c, label, strict=True))
    assert "given away by column 'b', which" in kith.run("fit", train, "-k", 3, "-o", "m")[1]


@pytest.mark.parametrize("labels", [SIGNAL > 0, SIGNAL], ids=["classes", "values"])
def test_copies_make_no_leak(kith, labels):
    train = table(kith, np.arange(N) % 3, labels, order=[*range(N), *range(N)])
    assert "given away" not in kith.run("eval", train, "-k", 3)[1]


def test_classes_that_lie_far_apart_are_no_leak(kith):
    rows = [[NOISE[i] + i % 2 * 9, SIGNAL[i] + i % 2 * 9, "ab"[i % 2]] for i in range(N)]
    assert "given away" not in kith.run("eval", kith.write("t.csv", [*"pq", "label"], rows))[1]


def test_ids_of_queries_alone_are_found_by_name_whatever_their_values(kith, pets):
    header = ["shop_id", "ID", "length", "height"]
    queries = kith.write("q.csv", header, [[1, 5, 1, 1], [2, 5, 9, 9]])
    expected = [["ID", "prediction"], ["5", "cat"], ["5", "dog"]]
    assert kith.rows("predict", pets[0], queries, "-k", 1) == expected


def test_test_rows_that_repeat_training_rows_are_counted(kith, pets):
    header, fresh = ["length", "height", "label"], [[3, 3, "cat"], [7, 7, "dog"]]
    test = kith.write("q.csv", header, [[1, 2, "cat"], *fresh, [9, 8, "dog"]])
    assert "2 of 4 test rows are at distance 0" in kith.run("eval", pets[0], test, "-k", 1)[0]
    test = kith.write("q.csv", header, fresh)
    assert "distance 0" not in kith.run("eval", pets[0], test, "-k", 1)[0]


def test_an_id_that_rows_share_is_a_group(kith):
    visits = [[i, i // 5, NOISE[i // 5], "ab"[i // 5 % 2]] for i in range(N)]
    train = kith.write("t.csv", ["visit_id", "patient_id", "a", "label"], visits)
    roles = [column["role"] for column in kith.json("info", train)["columns"]]
    assert roles == ["id", "group", "number", "label"]
    assert kith.json("eval", train, "-k", 1)["accuracy"] < 0.7
