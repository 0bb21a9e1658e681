"""The columns that `kith predict --interval` adds."""

import numpy as np


def test_intervals_surround_the_predictions_and_hold_their_share(kith):
    random = np.random.default_rng(4)
    x = random.random(1600)
    table = np.column_stack([x, 5 * x + random.normal(size=1600)])
    kith.write("train.csv", ["x", "y"], table[:800].tolist())
    kith.write("new.csv", ["x", "y"], table[800:].tolist())
    arguments = ("predict", "train.csv", "new.csv", "-k", 15)
    header, *rows = kith.rows(*arguments, "--interval", 0.9)
    assert header == ["prediction", "lower", "upper"]
    assert [row[:1] for row in rows] == kith.rows(*arguments)[1:]
    value, lower, upper = np.array(rows, float).T
    assert (lower < value).all()
    assert (value < upper).all()
    assert 0.85 < np.mean((lower <= table[800:, 1]) & (table[800:, 1] <= upper)) < 0.95


def test_sets_hold_the_prediction_and_are_arrays_in_json(kith, blobs):
    arguments = ("predict", "train.csv", "test.csv", "-k", 9, "--proba", "--interval", 0.9)
    header, *rows = kith.rows(*arguments)
    assert header == ["prediction", "p_0", "p_1", "p_2", "set"]
    sets = [row["set"] for row in kith.json(*arguments)]
    assert sets == [row[-1].split("|") for row in rows]
    assert all(row[0] in members for row, members in zip(rows, sets, strict=True))
    assert max(map(len, sets)) > 1


def test_too_few_rows_for_the_level_are_refused(kith, pets):
    assert "pets.csv" in kith.error("predict", *pets, "-k", 1, "--interval", 0.99)
