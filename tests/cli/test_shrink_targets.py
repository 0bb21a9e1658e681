"""What shrinking MNIST must reach, and the shrunken files that later releases must read."""

import struct
from pathlib import Path

import pytest

TRAIN, TEST = "train-images-idx3-ubyte.gz", "t10k-images-idx3-ubyte.gz"

# Never remake these files: they stand for the models that users have saved.
VERSION_1 = Path(__file__).with_name("version-1")


@pytest.mark.parametrize(
    ("flags", "n_rows", "least_correct", "most_bytes"),
    [([], 60000, 9740, 13_000_000), (["--rows", "10%"], 6000, 9680, 2_000_000)],
)
def test_mnist_in_50_dimensions(kith, data, flags, n_rows, least_correct, most_bytes):
    kith.run("shrink", data / "mnist" / TRAIN, "--dims", 50, *flags, "-o", "small.kith")
    score = kith.json("eval", "small.kith", data / "mnist" / TEST)
    assert (score["n_train"], score["n_test"]) == (n_rows, 10000)
    assert score["correct"] >= least_correct
    assert (kith.folder / "small.kith").stat().st_size < most_bytes


@pytest.mark.parametrize(
    ("name", "neighbours"),
    [
        ("points", [("a", 0.39706109011576024), ("e", 0.4124406162544168)]),
        ("centres", [("1", 0.9367612589934474), ("2", 1.4863689534317934)]),
        ("condensed", [("a", 0.534862186740502), ("d", 1.7552376768381872)]),
    ],
)
def test_shrunken_version_1_files_still_read(kith, name, neighbours):
    """Their table had ids, dates, decimal commas, -1 for a gap, a category and a dropped column."""
    queries = b"id;seen;size;colour\nq;03/04/2020;1,500;RED\nr;04/06/2020;-1;green\n"
    found = kith.rows("search", VERSION_1 / f"{name}.kith", "-", input=queries)[1:]
    assert [(row[2], float(row[3])) for row in found] == neighbours


def test_a_version_1_file_keeps_its_recall(kith):
    more = b"id;seen;size;colour;y\nz;13/05/2020;2,5;red;cat\n"
    kith.run("add", VERSION_1 / "lsh.kith", "-", "-o", "more.kith", input=more)
    asked_and_applied = struct.pack("<dd", 0.8, 0.8)
    assert asked_and_applied in (kith.folder / "more.kith").read_bytes()
    assert kith.json("info", "more.kith")["recall"] == 0.8


def test_an_ambiguous_number_is_refused_as_by_the_full_model(kith):
    (kith.folder / "whole.csv").write_text("a;b;y\n1000;2;x\n2000;3;z\n3000;1;z\n")
    kith.run("shrink", "whole.csv", "--dims", 1, "-k", 1, "-o", "small.kith")
    assert "ambiguous" in kith.error("predict", "small.kith", "-", input=b"a;b\n1.234;2\n")
