import fcntl
import gzip
import resource
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

HEADER = ["id", "size", "colour", "secret", "label"]
ROWS = [
    ["a", 1, "red", "hunter2", "cat"],
    ["b", 2, "red", "hunter2", "cat"],
    ["c", "", "blue", "hunter2", "cat"],
    ["d", 8, "blue", "hunter2", "dog"],
    ["e", 9, "", "hunter2", "dog"],
]


@pytest.fixture
def model(kith):
    kith.run("fit", kith.write("t.csv", HEADER, ROWS), "-k", 1, "--drop", "secret", "-o", "m")
    return kith.folder / "m"


def names(kith, source="m"):
    return [row["query"] for row in kith.json("search", source, "-k", 1)]


def weights(kith, source):
    return [column.get("weight") for column in kith.json("info", source)["columns"]]


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--balanced",
        "--metric chebyshev",
        "-k 4 --ties lowest",
        "-k 5 --scale relevance --weights linear",
        "-k 3 --metric minkowski --p 1.5 --scale minmax",
        "--radius 0.9 --outside nearest",
    ],
)
@pytest.mark.usefixtures("blobs")
def test_a_model_answers_as_its_training_file_does(kith, flags):
    kith.run("fit", "train.csv", *flags.split(), "-o", "m")
    for job in (["predict", "--proba"], ["eval", "--json"]):
        expected, _ = kith.run(*job, "train.csv", "test.csv", *flags.split())
        assert kith.run(*job, "m", "test.csv")[0] == expected
    assert kith.json("eval", "m") == kith.json("eval", "train.csv", *flags.split())


@pytest.mark.usefixtures("blobs")
def test_flags_override_a_models_settings_but_not_its_columns(kith):
    kith.run("fit", "train.csv", "-k", 3, "-o", "m")
    for flags in (["-k", 7], ["-k", 3, "--scale", "none"], ["-k", 3, "--label", "label"]):
        job = ["test.csv", "--proba", *flags]
        assert kith.rows("predict", "m", *job) == kith.rows("predict", "train.csv", *job)
    assert kith.rows("search", "m") == kith.rows("search", "train.csv", "-k3", "--scale=standard")
    for flags in (["--label", "a"], ["--drop", "a"], ["--task", "regress"], ["--id", "b"]):
        assert "cannot change the model" in kith.error("eval", "m", *flags, code=2)
    assert "only the first file" in kith.error("predict", "train.csv", "m")


def test_a_model_can_come_through_a_pipe(kith, model):
    piped = kith.rows("predict", "-", "t.csv", input=model.read_bytes())
    assert piped == kith.rows("predict", "m", "t.csv")


def test_a_model_can_be_gzipped(kith, model):
    model.with_name("m.gz").write_bytes(gzip.compress(model.read_bytes()))
    assert names(kith, "m.gz") == list("abcde")


def test_values_of_dropped_columns_and_removed_rows_are_not_stored(kith, model):
    assert b"hunter2" not in model.read_bytes()
    assert b"dog" in model.read_bytes()
    kith.run("remove", "m", "--ids", "d,e")
    assert b"dog" not in model.read_bytes()
    hashes = [zlib.crc32(word).to_bytes(4, "little") for word in (b"cat", b"dog")]
    assert [one in model.read_bytes() for one in hashes] == [True, False]


def test_queries_without_a_header_keep_the_training_files_layout(kith, model):
    found = kith.rows("predict", model, "-", "--header", "no", input=b"x,9,blue,z\ny,1,red,z\n")
    assert found[1:] == [["x", "dog"], ["y", "cat"]]


def test_what_the_training_file_settled_carries_over(kith):
    text = (
        "day;size;label\n25/03/2020;0,5;a\n03/04/2020;1,25;b\n04/03/2020;1250;c\n26/03/2020;-1;d\n"
    )
    (kith.folder / "t").write_text(text)
    (kith.folder / "q").write_text("day;size\n03/04/2020;1,250\n26/03/2020;-1\n")
    flags = ["-k", 1, "--missing", -1, "--scale", "standard"]
    kith.run("fit", "t", *flags, "-o", "m")
    for job in (["m", "q"], ["t", "q", *flags]):
        found = [(row["neighbor"], row["distance"]) for row in kith.json("search", *job)]
        assert found == [(2, 0), (4, 0)]


def test_added_rows_bring_classes_and_categories_under_the_old_scaling(kith, model):
    before = weights(kith, model)
    more = [["fox", "green", 50, "f"], ["owl", "grey", 70, "g"], ["", "red", 1, "h"]]
    _, err = kith.run("add", "m", kith.write("more.csv", ["Label", "colour", "size", "ID"], more))
    assert "'fox', 'owl'" in err
    assert "1 row without a label" in err
    assert names(kith) == list("abcdefg")
    assert kith.rows("predict", "m", "more.csv")[1:3] == [["f", "fox"], ["g", "owl"]]
    assert weights(kith, "m") == before

    kith.run("fit", "m", "-o", "new")
    rows = ROWS + [[name, size, colour, "", label] for label, colour, size, name in more]
    kith.run("fit", kith.write("all.csv", HEADER, rows), "-k", 1, "--drop", "secret", "-o", "all")
    assert weights(kith, "new") == weights(kith, "all") != before
    assert kith.rows("search", "new") == kith.rows("search", "all")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,size,colour,label\nf,1,red,cat\nb,1,red,cat\n", "line 3, column 1 (id): duplicate id"),
        ("id,size,colour,label\nf,1,red,cat\nf,2,red,cat\n", "an earlier row is 'f' too"),
        ("id,size,colour,label\n,1,red,cat\n", "this has none"),
        ("size,colour,label\n1,red,cat\n", "without the id"),
        ("id,size,colour\nf,1,red\n", "without the label"),
        ("id,size,label\nf,1,cat\n", "lacks the column 'colour'"),
        ("id,size,colour,label\nf,2,red,cat\ng,big,red,cat\n", "'big'"),
        ("id,size,colour,label\nf,1e308,red,cat\n", "overflow"),
    ],
)
def test_a_refused_addition_changes_nothing(kith, model, text, cause):
    before = model.read_bytes()
    assert cause in kith.error("add", "m", "-", input=text.encode())
    assert model.read_bytes() == before


@pytest.mark.parametrize(
    ("ids", "cause"),
    [("a,z", "unknown id 'z'"), ("a,a", "listed twice"), ("a,b,c,d,e", "leave m 0 rows")],
)
def test_a_refused_removal_changes_nothing(kith, model, ids, cause):
    before = model.read_bytes()
    assert cause in kith.error("remove", "m", "--ids", ids)
    assert model.read_bytes() == before


def test_a_failed_add_says_nothing_of_its_rows(kith):
    kith.run("fit", kith.write("t.csv", HEADER, ROWS), "-k", 1, "--drop", "secret", "-o", "m")
    rows = "id,size,colour,label\nf,1,red,cat\n{},,red,cat\n"
    assert "stands in" not in kith.run("add", "m", "-", input=rows.format("b").encode(), code=1)[1]
    assert "stands in" in kith.run("add", "m", "-", input=rows.format("g").encode())[1]


def test_a_data_file_is_never_edited(kith, pets):
    assert "not a model file" in kith.error("add", pets[0], pets[0])
    assert "would replace an input" in kith.error("fit", pets[0], "-o", pets[0], code=2)


def test_ids_that_repeat_make_no_model(kith):
    table = kith.write("t.csv", ["name", "a", "label"], [["x", 1, "p"], ["x", 2, "q"]])
    assert "duplicate id" in kith.error("fit", table, "--id", "name", "-k", 1, "-o", "m")
    assert not (kith.folder / "m").exists()


def test_row_numbers_are_never_shifted_or_reused(kith):
    table = kith.write("t.csv", ["a", "label"], [[1, "x"], [2, ""], [3, "y"], [4, "y"], [5, "y"]])
    kith.run("fit", table, "-k", 1, "-o", "m")
    kith.run("remove", "m", "--ids", "3, 5")
    kith.run("fit", "m", "-o", "new")
    assert "numbered from 6" in kith.run("add", "new", "-", input=b"a,label\n7,z\n")[1]
    assert names(kith, "new") == [1, 4, 6]
    assert "unknown id '5'" in kith.error("remove", "new", "--ids", 5)


def test_an_edit_can_go_to_a_copy(kith, model):
    assert kith.json("remove", model, "--ids", "a", "-o", "copy")["n_rows"] == 4
    assert (names(kith), names(kith, "copy")) == (list("abcde"), list("bcde"))


def test_additions_at_once_lose_nothing(kith, model):
    new = [f"n{i}" for i in range(8)]
    with model.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # so that all of them wait on a file that gets replaced
        files = [kith.write(name, HEADER, [[name, 3, "red", "", "cat"]]) for name in new]
        jobs = [kith.start("add", "m", file) for file in files]
        with pytest.raises(subprocess.TimeoutExpired):
            jobs[0].wait(0.2)
    for job in jobs:
        _, err = job.communicate()
        assert job.returncode == 0, err
    assert sorted(names(kith)) == [*"abcde", *new]


def test_a_full_disk_leaves_the_old_model(kith, model):
    before = sorted(kith.folder.iterdir()), model.read_bytes()
    message = kith.error(
        *("remove", "m", "--ids", "a"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert "cannot write to m" in message
    assert (sorted(kith.folder.iterdir()), model.read_bytes()) == before


def test_a_kill_leaves_the_old_model_and_no_lock(kith, model):
    job = kith.start("add", "m", "-", stdin=subprocess.PIPE)
    job.stdin.write(b"id,size,colour,label\n" + b"f,1,red,cat\n" * 50_000)  # more than a pipe holds
    job.kill()
    job.communicate()
    kith.run("remove", model, "--ids", "a")
    assert names(kith) == list("bcde")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda old: old[:-9], "truncated"),
        (lambda old: old + b"\n", "goes on past"),
        (lambda old: old.replace(b"cat", b"bat"), "checksum"),
        (lambda old: old.replace(b"\r\n", b"\n"), "copied as text"),
        (lambda old: old[:12] + b"\xff" * 8 + old[20:], "truncated"),
    ],
)
def test_damage_is_refused(kith, model, damage, cause):
    model.write_bytes(damage(model.read_bytes()))
    assert cause in kith.error("predict", "m", "t.csv")


def test_arrays_with_labels_of_their_own(kith, tmp_path):
    arrays = {"x": np.eye(3, dtype=np.uint8), "y": [4, 5, 6], "more": [[0.5, 9, 0]], "z": [7]}
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
    kith.run("fit", "x.npy", "--labels", "y.npy", "-k", 1, "-o", "m")
    assert "--labels FILE" in kith.error("add", "m", "more.npy")
    kith.run("add", "m", "more.npy", "--labels", "z.npy")
    kith.run("remove", "m", "--ids", 1)
    assert kith.rows("predict", "m", "more.npy")[1:] == [["7"]]
    assert kith.rows("predict", "m", "x.npy")[2:] == [["5"], ["6"]]


def test_sparse_files_are_as_wide_as_the_wider(kith, tmp_path):
    (tmp_path / "t").write_text("+1 1:3\n-1 2:9\n")
    (tmp_path / "wide").write_text("2 7:4\n")
    kith.run("fit", "t", "-k", 1, "-o", "m")
    for source in ["t", "m"]:
        assert kith.json("search", source, "wide", "-k", 1)[0]["distance"] == 5
    kith.run("add", "m", "wide")
    assert [row["distance"] for row in kith.json("search", "m")] == [5, 90**0.5, 5]
    assert kith.rows("predict", "m", "t")[1:] == [["1"], ["-1"]]


def test_a_model_for_search_alone(kith):
    towns = kith.write("t.csv", ["name", "long", "lat"], [["x, y", 0, 60], ["z", 180, 60]])
    flags = ["--id", "name", "--metric", "haversine", "--label", "none"]
    kith.run("fit", towns, *flags, "-o", "m")
    assert kith.rows("search", "m") == kith.rows("search", towns, *flags)
    assert "serves only kith search" in kith.error("predict", "m", towns)
    assert kith.json("remove", "m", "--ids", r"x\, y")["n_rows"] == 1


# Never remake these files: they stand for the models that users have saved.
VERSION_1 = Path(__file__).with_name("version-1")


def test_a_version_1_table_still_reads(kith):
    """It has ids, dates, decimal commas, -1 for a gap, a category and a dropped column."""
    queries = b"id;seen;size;colour\nq;03/04/2020;1,500;RED\nr;04/05/2020;-1;green\n"
    assert kith.rows("predict", VERSION_1 / "table.kith", "-", "--proba", input=queries) == [
        ["id", "prediction", "p_cat", "p_dog", "p_fox"],
        ["q", "cat", "1", "0", "0"],
        ["r", "cat", "0.35945778662033234", "0.29943538741011516", "0.3411068259695525"],
    ]


def test_version_1_arrays_still_read(kith):
    sparse, array = VERSION_1 / "sparse.kith", VERSION_1 / "array.kith"
    assert kith.rows("predict", sparse, "-", input=b"0 1:3\n")[1:] == [["2.5"]]
    assert kith.rows("predict", array, "-", input=b"0,1\n7,8\n")[1:] == [["7"], ["8"]]
    assert names(kith, array) == [1, 2, 4]


def test_the_fuzzers_seeds_are_sound(kith):
    """One that is refused reaches nothing. scripts/fuzz-models writes them afresh."""
    seeds = list((Path(__file__).parents[1] / "fuzz/inputs/model").glob("*-v2.kith"))
    assert seeds
    for seed in seeds:
        assert kith.json("info", seed)["n_rows"] > 0
