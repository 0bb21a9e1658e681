import re

import numpy as np
import pytest


def save_clusters(folder, n_rows, n_columns):
    random = np.random.default_rng(0)
    centres = random.integers(30, 220, (200, n_columns))
    rows = centres[random.integers(0, 200, n_rows + 100)]
    rows = (rows + random.integers(-25, 26, rows.shape)).astype(np.uint8)
    np.save(folder / "rows.npy", rows[100:])
    np.save(folder / "queries.npy", rows[:100])


@pytest.mark.parametrize(("flags", "name"), [([], "IVF"), (["--algorithm", "lsh"], "LSH")])
def test_the_measured_recall_is_told_and_holds(kith, tmp_path, flags, name):
    save_clusters(tmp_path, 60_000, 64)
    search = ["search", "rows.npy", "queries.npy", "-k", 10]
    out, messages = kith.run(*search, *flags, "--recall", "90%")
    assert float(re.search(rf"{name} had a recall of ([\d.]+) at k = 10", messages)[1]) >= 0.88
    found, true = (
        {tuple(line.split(",")[::2]) for line in text.splitlines()[1:]}
        for text in (out, kith.run(*search)[0])
    )
    assert len(found & true) >= 0.88 * len(true)
    assert "would not fit in memory" in kith.run(*search, *flags, "--recall=.9", "--memory=2M")[1]


@pytest.mark.parametrize("algorithm", ["ivf", "lsh"])
def test_a_saved_model_keeps_its_recall_and_seed(kith, tmp_path, algorithm):
    save_clusters(tmp_path, 60_000, 64)
    flags = ["-k", 10, "--algorithm", algorithm, "--recall", 0.3, "--seed", 4]
    kith.run("fit", "rows.npy", "--label", "none", *flags, "-o", "model")
    saved = kith.run("search", "model", "queries.npy")[0]
    assert saved == kith.run("search", "rows.npy", "queries.npy", *flags)[0]
    again, messages = kith.run("search", "model", "queries.npy", "--recall", 0.995)
    assert saved != again
    assert algorithm.upper() in messages


@pytest.mark.parametrize(
    ("n_columns", "flags", "reason"),
    [
        (40, "-k3", "under 32,768 rows"),
        (8, "-k3", "under 32 features"),
        (40, "-k3 --metric manhattan", "only the Euclidean and cosine metrics"),
        (40, "--radius 130", "not --radius"),
    ],
)
def test_an_exact_search_says_why(kith, tmp_path, n_columns, flags, reason):
    save_clusters(tmp_path, 300, n_columns)
    search = ["search", "rows.npy", "queries.npy", "-q", *flags.split()]
    out, messages = kith.run(*search, "--algorithm", "lsh")
    assert re.search(f"the search is exact.*{reason}", messages)
    assert out == kith.run(*search)[0]


def test_a_recall_alone_asks_for_ivf(kith, pets):
    assert "IVF would be no faster with under 8,192" in kith.run("search", *pets, "--recall=.9")[1]
    kith.run("fit", pets[0], "-k1", "--recall", 0.9, "-o", "model")
    assert kith.json("info", "model")["algorithm"] == "ivf"
    assert "IVF" not in kith.run("search", "model", pets[1], "--algorithm", "auto")[1]
