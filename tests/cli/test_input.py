import gzip
import struct

import numpy as np
import pytest

IMAGES = np.array([[[0, 0]], [[9, 0]], [[200, 255]], [[250, 250]]], np.uint8)
LABELS = np.array([4, 4, 7, 7], np.uint8)


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        ("a-images-idx3-ubyte", "a-labels-idx1-ubyte"),
        ("a-images.idx3-ubyte", "a-labels.idx1-ubyte"),
        ("a-images-idx3-ubyte.gz", "a-labels-idx1-ubyte"),
        ("a-images-idx3-ubyte", "a-labels-idx1-ubyte.gz"),
    ],
)
def test_labels_are_found_beside_images(kith, tmp_path, images, labels):
    (tmp_path / "images").mkdir()
    for name, array in {images: IMAGES, labels: LABELS}.items():
        pack = gzip.compress if name.endswith(".gz") else bytes
        (tmp_path / "images" / name).write_bytes(pack(idx(array)))
    job = ("eval", f"images/{images}", f"images/{images}", "-k", 1)
    out, err = kith.run(*job)
    assert "4 correct of 4" in out
    assert f"images/{labels} (--labels)" in err
    assert f"images/{labels} (--test-labels)" in err
    assert "would replace an input" in kith.error(*job, "-o", f"images/{labels}", code=2)


def test_labels_in_files_of_their_own(kith, tmp_path):
    for name, array in {"x": IMAGES / 255, "y": LABELS, "t": [4, 7, 7, 7], "few": [1]}.items():
        np.save(tmp_path / name, array)
    job = ("eval", "x.npy", "x.npy", "-k", 1)
    assert kith.json(*job, "--labels", "y.npy", "--test-labels", "t.npy")["correct"] == 3
    assert "--labels" in kith.error(*job)
    assert "few.npy" in kith.error(*job, "--labels", "few.npy")
    assert "only to text files" in kith.error("search", "x.npy", "--skip", 1, code=2)


def test_either_file_can_be_standard_input(kith, pets, tmp_path):
    train, queries = ((tmp_path / name).read_bytes() for name in pets)
    expected = [["prediction"], ["cat"], ["dog"]]
    assert kith.rows("predict", "-", pets[1], "-k", 1, input=gzip.compress(train)) == expected
    assert kith.rows("predict", pets[0], "-", "-k", 1, input=queries) == expected


def test_empty_rows_are_not_dropped_in_silence(kith):
    _, err = kith.run("search", "-", "--quiet", input=b"a,b\n1,2\n,\n3,4\n")
    assert "standard input: left out 1 row" in err


def test_the_readers_flags(kith):
    text = b"A title\n1|2\n0|0\n3|4\n"
    job = ("search", "-", "-k", 1, "--skip", 1, "--delimiter", "|", "--header")
    assert [row["distance"] for row in kith.json(*job, "yes", input=text)] == [5, 5]
    assert len(kith.json(*job, "no", input=text)) == 3


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        (b"", ["empty"]),
        (b"a,b\n", ["no rows"]),
        (b"a,b\n1,2\n3\n5,6\n", ["line 3"]),
        (b"a,b\n1,2\n3,inf\n5,6\n", ["line 3", "column 'b'"]),
        (b"a,b\n1,2\n3,NaN\n5,6\n", ["line 3", "column 2"]),
        (b"a,b\n1,2\n3,four\n5,6\n", ["line 3", "four"]),
        (idx(IMAGES)[:-1], ["truncated"]),
        (gzip.compress(b"a,b\n1,2\n3,4\n")[:-9], ["truncated"]),
    ],
    ids=["empty", "no rows", "ragged", "infinity", "NaN", "word", "cut IDX", "cut gzip"],
)
def test_bad_data_is_named_with_its_place(kith, tmp_path, content, causes):
    (tmp_path / "bad").write_bytes(content)
    message = kith.error("search", "bad", "-k", 1)
    assert all(cause in message for cause in ["bad", *causes]), message


def test_a_file_that_cannot_be_read(kith):
    assert "No such file" in kith.error("search", "absent.csv")
    assert "is a directory" in kith.error("search", ".")


def test_k_above_the_row_count(kith, pets):
    assert "k is 6" in kith.error("predict", *pets, "-k", 6, code=2)
    assert "k is 5" in kith.error("search", pets[0], "-k", 5, code=2)
    assert "k is 5" in kith.error("eval", pets[0], "-k", 5, code=2)
    assert "k is" in kith.error("search", *pets, "-k", 2**62, code=2)


def test_mismatched_widths(kith, pets, tmp_path):
    np.save(tmp_path / "wide", np.eye(5))
    np.save(tmp_path / "narrow", np.eye(3))
    message = kith.error("search", "wide.npy", "narrow.npy", "-k", 1)
    assert all(part in message for part in ["narrow.npy", "3", "5"]), message
    queries = kith.write("q.csv", ["length"], [[1]])
    assert "height" in kith.error("predict", pets[0], queries, "-k", 1, "--label", "label")


def test_distances_that_overflow(kith):
    huge = kith.write("huge.csv", ["x"], [[1.5e308], [-1.5e308]])
    assert "overflow" in kith.error("search", huge, "-k", 1)
