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
    assert ("compress it" if labels.endswith(".gz") else "would replace an input") in kith.error(
        *job, "-o", f"images/{labels}", code=2
    )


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
        (b"a,b\n1,2\n3,inf\n5,6\n", ["line 3, column 2 (b)"]),
        (b"a,b\n1,2\n3,four\n5,6\n", ["line 3", "four"]),
        (idx(IMAGES)[:-1], ["truncated"]),
        (gzip.compress(b"a,b\n1,2\n3,4\n")[:-9], ["truncated"]),
    ],
    ids=["empty", "no rows", "ragged", "infinity", "word", "cut IDX", "cut gzip"],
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


@pytest.mark.parametrize(
    ("training", "query", "scale", "place"),
    [
        ("-1e308", "1", "none", "t.csv: line 4, column 3 (b): distances from the value -1e+308"),
        ("-1e308", "1", "standard", "t.csv: line 4, column 3 (b)"),
        ("1", "1e308", "standard", "q.csv: line 3, column 1 (b)"),
        ("8e307", "-7e307", "none", "t.csv: line 4, column 3 (b)"),
        ("1e-300", "1e100", "minmax", "q.csv: line 3, column 1 (b)"),
        ("5e-324", "1", "standard", "t.csv: column 3 (b): the values differ by too little"),
    ],
)
def test_extreme_values_are_named_with_their_place(kith, training, query, scale, place):
    rows = [["", 0, 0], ["cat", 1, 0], ["dog", 2, training]]
    files = kith.write("t.csv", ["label", "a", "b"], rows), "q.csv"
    kith.write("q.csv", ["b", "a"], [[0, 1], [query, 1]])
    for command in ["predict", "search"]:
        assert place in kith.error(command, *files, "-k", 2, "--scale", scale)


def test_quiet_hides_choices_but_no_warning(kith):
    train = kith.write("t.csv", ["a", "label"], [[1, "cat"], [2, ""], [3, "dog"]])
    test = kith.write("q.csv", ["a", "label"], [[1, "cat"], [3, "fox"]])
    left_out, unseen, _ = kith.run("eval", train, test, "-k", 1, "--quiet")[1].splitlines()
    assert left_out == "kith: warning: left out 1 row without a label, first at t.csv: line 3"
    assert unseen.startswith("kith: warning: q.csv: column 2 (label): 1 row with a label that")


@pytest.mark.parametrize("odd", ["cat.", "CAT"])
def test_a_class_takes_its_commonest_spelling(kith, odd):
    table = kith.write("t.csv", ["a", "label"], [[1, odd], [2, "cat"], [3, "cat"], [9, "Dog"]])
    out, err = kith.run("predict", table, table, "-k", 1, "--proba", "--quiet")
    assert out.splitlines()[:2] == ["prediction,p_Dog,p_cat", "cat,0,1"]
    assert f"a final dot: '{odd}'" in err


def test_each_file_can_skip_its_own_lines(kith, tmp_path):
    (tmp_path / "t").write_text("1,cat\n5,dog\n9,dog\n")
    (tmp_path / "q").write_text("A title\n1,cat.\n8,dog.\n")
    job = ("eval", "t", "q", "-k", 1, "--label", "last", "--quiet", "--skip")
    scores = kith.json(*job, "0,1")
    assert (scores["n_train"], scores["correct"]) == (3, 2)
    assert "t: left out the first 1 line" in kith.run(*job, 1)[1]
    assert "whole number" in kith.error(*job, "1,2,3", code=2)


@pytest.mark.parametrize("flags", [(), ("--header", "yes")])
@pytest.mark.parametrize("title", ["Pets,,\n", "Pets,,\nYear,2024,\n,,\n", "Size,Kind,\n"])
def test_a_title_is_passed_over(kith, title, flags):
    text = f"{title}a,fur,label\n1,long,cat\n2,long,cat\n7,short,dog\n".encode()
    n_lines = title.count("\n")
    assert len(kith.json("search", "-", "-k", 1, *flags, input=text)) == 3
    assert len(kith.json("search", "-", "-k", 1, "--skip", n_lines, *flags, input=text)) == 3


def test_a_sep_line_gives_the_delimiter(kith):
    text = b"\xef\xbb\xbfsep=:\r\na:b\r\n0:0\r\n3:4\r\n"
    assert [row["distance"] for row in kith.json("search", "-", input=text)] == [5, 5]
    assert "line 5, column 2 (b)" in kith.error("search", "-", input=text + b"1:x\r\n")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["1.5", "2.5", "x", "1.5"], "line 4, column 2 (label): 'x'"),
        (["1.5", "2.5", "1e999", "1.5"], "line 4, column 2 (label): '1e999'"),
    ],
)
def test_amounts_do_not_become_classes_unasked(kith, labels, cause):
    table = kith.write("t.csv", ["a", "label"], enumerate(labels))
    job = ("predict", table, table, "-k", 1)
    assert cause in kith.error(*job)
    assert [row["prediction"] for row in kith.json(*job, "--task", "classify")] == labels


def test_a_dropped_column_is_not_offered_as_the_label(kith, pets):
    assert "--label 'height'" in kith.error("eval", pets[0], "-k", 1, "--drop", "label")


def test_a_list_of_no_columns(kith, pets):
    assert "names no column" in kith.error("predict", *pets, "-k", 1, "--keep", ",", code=2)


@pytest.mark.parametrize("header", ["", "size,colour,kind\n"])
def test_a_first_query_of_words_is_not_taken_for_a_header(kith, tmp_path, header):
    (tmp_path / "t").write_text(header + "big,red,x\nsmall,blue,y\n" * 3)
    kith.run("fit", "t", "--label", 3, "-k", 1, "-o", "m")
    for source in (["t", "--label", 3, "-k", 1], ["m"]):
        rows = kith.rows("predict", *source, "-", input=b"big,new\nsmall,blue\n")
        assert rows == [["prediction"], ["x"], ["y"]]


def test_a_first_query_of_unknown_words_is_left_to_the_user(kith, tmp_path):
    (tmp_path / "t").write_text("big,red,x\nsmall,blue,y\n" * 3)
    (tmp_path / "q").write_text("huge,pink\nsmall,blue\n")
    command = ["predict", "t", "q", "--label", 3, "-k", 1]
    assert "q: line 1 could be a header or a row" in kith.error(*command)
    assert len(kith.rows(*command, "--header", "no")) == 3
    assert kith.rows(*command, "--skip", "0,1") == [["prediction"], ["y"]]


@pytest.mark.parametrize(
    ("rows", "flags"),
    [("1,0,0,a\n2,9,9,b\n", ["--id", 1, "--label", 4]), ("0,0,0\n1,9,9\n", ["--label", 1])],
)
def test_a_gap_at_the_right_does_not_shift_the_features(kith, tmp_path, rows, flags):
    (tmp_path / "t").write_text(rows)
    command = ["search", "t", "-", "-k", 1, *flags]
    assert "column 3 is empty" in kith.error(*command, input=b"9,0,\n")
    assert kith.rows(*command, input=b"9,0,NA\n")[1][-1] == "4.5"


def test_an_empty_label_at_the_right_is_harmless(kith, tmp_path):
    (tmp_path / "t").write_text("0,0,a\n9,9,b\n")
    assert kith.rows("predict", "t", "-", "-k", 1, "--label", 3, input=b"9,8,\n")[1] == ["b"]
