"""Counts known from exact integer arithmetic on published data."""

import gzip
import math

import numpy as np
import pytest

TRAIN, TEST = "train-images-idx3-ubyte.gz", "t10k-images-idx3-ubyte.gz"


def read_idx(path, n_header_bytes):
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=n_header_bytes)


@pytest.mark.parametrize(
    ("k", "correct", "macro_f1", "correct_by_lowest"),
    [
        (1, 9691, "0.968890", 9691),
        (3, 9717, "0.971529", 9705),
        (4, 9711, "0.970925", 9682),
        (10, 9673, "0.967362", 9665),
    ],
)
def test_mnist(kith, data, k, correct, macro_f1, correct_by_lowest):
    job = ("eval", data / "mnist" / TRAIN, data / "mnist" / TEST, "-k", k)
    score = kith.json(*job)
    assert (score["n_train"], score["n_test"], score["correct"]) == (60000, 10000, correct)
    assert f"{score['macro_f1']:.6f}" == macro_f1
    assert kith.json(*job, "--ties", "lowest")["correct"] == correct_by_lowest


def test_mnist_as_csv(kith, data, tmp_path):
    header = ",".join(["label", *(f"{y}x{x}" for y in range(1, 29) for x in range(1, 29))])
    spelled = np.array([str(value) for value in range(256)], dtype=object)
    files = {"train": tmp_path / "mnist_train.csv", "t10k": tmp_path / "mnist_test.csv"}
    for part, path in files.items():
        images = read_idx(data / "mnist" / f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784)
        labels = read_idx(data / "mnist" / f"{part}-labels-idx1-ubyte.gz", 8)
        with path.open("w") as file:
            print(header, file=file)
            for row in np.column_stack([labels, images]):
                print(",".join(spelled[row]), file=file)

    out, _ = kith.run("eval", *files.values(), "-k", 3)
    for path in files.values():
        path.unlink()  # pytest keeps old folders, and these are 128 MB
    assert "9,717 correct of 10,000" in out
    assert "Macro F1  0.971529" in out


def test_neighbours_of_the_first_mnist_test_image(kith, data, tmp_path):
    np.save(tmp_path / "first.npy", read_idx(data / "mnist" / TEST, 16)[:784].reshape(1, 28, 28))
    found = kith.json("search", data / "mnist" / TRAIN, "first.npy", "-k", 3)
    assert [row["neighbor"] - 1 for row in found] == [53843, 38620, 16186]
    assert [row["distance"] for row in found] == [math.sqrt(d) for d in (457766, 630415, 744211)]


@pytest.mark.parametrize(
    ("k", "ties", "correct"), [(1, "nearest", 3419), (1, "lowest", 3419), (3, "nearest", 3422)]
)
def test_pendigits(kith, data, k, ties, correct):
    files = data / "tables" / "pendigits.tra", data / "tables" / "pendigits.tes"
    score = kith.json("eval", *files, "--label", "last", "-k", k, "--ties", ties)
    assert (score["scale"], score["n_test"], score["correct"]) == ("none", 3498, correct)
