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


def test_the_measured_recall_is_told_and_holds(kith, tmp_path):
    save_clusters(tmp_path, 60_000, 64)
    search = ["search", "rows.npy", "queries.npy", "-k", 10]
    out, messages = kith.run(*search, "--algorithm", "lsh", "--recall", "90%")
    assert float(re.search(r"LSH had a recall of ([\d.]+) at k = 10", messages)[1]) >= 0.88
    found, true = (
        {tuple(line.split(",")[::2]) for line in text.splitlines()[1:]}
        for text in (out, kith.run(*search)[0])
    )
    assert len(found & true) >= 0.88 * len(true)
    assert "would not fit in memory" in kith.run(*search, "--algorithm=lsh", "--memory=2M")[1]


def test_a_saved_model_keeps_its_recall_and_seed(kith, tmp_path):
    save_clusters(tmp_path, 60_000, 64)
    flags = ["-k", 10, "--algorithm", "lsh", "--recall", 0.3, "--seed", 4]
    kith.run("fit", "rows.npy", "--label", "none", *flags, "-o", "model")
    saved = kith.run("search", "model", "queries.npy")[0]
    assert saved == kith.run("search", "rows.npy", "queries.npy", *flags)[0]
    assert saved != kith.run("search", "model", "queries.npy", "--recall", 0.99)[0]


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


def test_a_recall_needs_lsh(kith, pets):
    assert "only with --algorithm lsh" in kith.error("search", *pets, "--recall", 0.9, code=2)
