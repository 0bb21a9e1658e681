"""Queries in parts, and training rows that stay in their file."""

import gzip
import os
import select
import subprocess

import numpy as np
import pytest

IN_PARTS = ("--memory", "16K")  # parts of 1 KiB


def told(messages):
    """The messages in any order, less those on how the search ran."""
    return sorted(
        m for m in messages.splitlines() if "--algorithm" not in m and "--memory" not in m
    )


def check_parts_like_whole(kith, *arguments, **options):
    whole, whole_messages = kith.run(*arguments, **options)
    cut, cut_messages = kith.run(*arguments, *IN_PARTS, **options)
    assert cut == whole
    assert told(cut_messages) == told(whole_messages)
    return whole, whole_messages


@pytest.fixture
def shop(kith):
    """Queries with something to be told about them every few parts."""
    random = np.random.default_rng(8)

    def rows(n):
        return [
            [f"{random.normal():.2f}", random.choice(["red", "blue"]), f"{1 + i % 28}/3/2021"]
            for i in range(n)
        ]

    training = [[*row, random.choice(["x", "y", "z"])] for row in rows(90)]
    queries = [[f"q{i}", *row] for i, row in enumerate(rows(600))]
    for i in range(100, 600, 37):
        queries[i][1] = ""
        queries[i + 1][2] = f"green {i}"
        queries[i + 2][2] = "RED"
        queries[i + 3][1] = str(1000 + i)
        queries[i + 4][0] = f"two\nlines {i}"
    queries[300:300] = [["", "", "", ""]] * 2
    total = sum(float(row[1] or 0) for row in queries)
    kith.write("train.csv", ["size", "colour", "day", "label"], training)
    kith.write("new.csv", ["id", "size", "colour", "day"], [*queries, ["Total", total, "", ""]])


@pytest.mark.parametrize(
    "command",
    [
        "predict -k 3 --proba --keep day",
        "predict --radius 0.3 --json",
        "predict -k 5 --interval 0.8",
        "search -k 40 --json",
        "search --radius 0.5",
    ],
)
def test_parts_give_the_whole_files_output_and_messages(kith, shop, command):
    name, *flags = command.split()
    _, messages = check_parts_like_whole(kith, name, "train.csv", "new.csv", *flags)
    for words in "600 rows", "2 rows with nothing", "totals", "14 missing", "14 rows with a cat":
        assert words in messages
    assert "'RED'" in messages


def test_far_values_are_counted_over_all_parts(kith, shop):
    _, messages = check_parts_like_whole(kith, "predict", "train.csv", "new.csv", "-k", 3)
    assert "line 105, column 2 (size): 1100 is far" in messages
    assert "(14 such values" in messages


def test_a_model_of_points_takes_parts_in_its_original_columns(kith, shop):
    kith.run("shrink", "train.csv", "-k", 3, "--dims", 2, "-o", "small.kith")
    out, messages = check_parts_like_whole(kith, "predict", "small.kith", "new.csv")
    assert out.startswith("id,prediction\nq0,")
    assert "14 missing" in messages
    assert "(14 such values" in messages


def test_gzip_encodings_and_models_come_in_parts_too(kith, shop):
    text = (kith.folder / "new.csv").read_bytes()
    kith.run("fit", "train.csv", "-k", 3, "-o", "shop.kith")
    whole, _ = kith.run("predict", "shop.kith", "new.csv")
    members = gzip.compress(text[:5000]) + gzip.compress(text[5000:])
    assert kith.run("predict", "shop.kith", "-", *IN_PARTS, input=members)[0] == whole
    wide = text.decode().encode("utf-16")
    flags = (*IN_PARTS, "--encoding", "utf-16")
    assert kith.run("predict", "shop.kith", "-", *flags, input=wide)[0] == whole


@pytest.mark.parametrize("kind", ["<f4", ">f8", "<i2", "fortran"])
def test_arrays_come_in_parts(kith, kind):
    random = np.random.default_rng(1)
    np.save(kith.folder / "rows.npy", random.normal(size=(50, 5)))
    queries = random.normal(size=(400, 5)) * 2
    queries[333, 1] = 900
    np.save(
        kith.folder / "q.npy",
        np.asfortranarray(queries) if kind == "fortran" else queries.astype(kind),
    )
    out, messages = check_parts_like_whole(kith, "search", "rows.npy", "q.npy")
    assert out.splitlines()[-1].startswith("400,5,")
    assert "row 334, column 2: 900" in messages


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "hamming"])
def test_sparse_queries_may_widen_late(kith, metric):
    lines = [f"{i % 2} {1 + i % 3}:{i % 7 + 1} {4 + i // 100 * 9}:1\n" for i in range(500)]
    (kith.folder / "train.svm").write_text("".join(lines[:60]))
    (kith.folder / "new.svm").write_text("".join(lines))
    check_parts_like_whole(kith, "search", "train.svm", "new.svm", "--metric", metric)


@pytest.mark.parametrize("flags", [("-k", 50), ("--radius", 1)])
def test_rows_against_each_other_come_in_batches(kith, flags):
    rows = np.random.default_rng(2).integers(0, 6, (300, 2)).astype(float)  # with many copies
    np.save(kith.folder / "rows.npy", rows)
    check_parts_like_whole(kith, "search", "rows.npy", *flags)


@pytest.mark.parametrize("label", [1, 5])
@pytest.mark.parametrize(
    "command",
    [
        "eval ROWS",
        "predict ROWS rows.npy --metric cosine -k 9 --interval 0.8",
        "search ROWS --scale standard",
        "audit ROWS -k 3",
        "shrink ROWS -k 3 --dims 2 -o model",
        "fit ROWS -k 3 -o model",
    ],
)
def test_mapped_rows_beside_a_label_serve_as_copied_ones_do(kith, command, label):
    rows = np.random.default_rng(5).normal(size=(120, 5))
    rows[:, label - 1] = rows[:, 2] > 0
    np.save(kith.folder / "rows.npy", rows)
    results = []
    for name, piped in ("rows.npy", b""), ("-", (kith.folder / "rows.npy").read_bytes()):
        out, _ = kith.run(*command.replace("ROWS", name).split(), "--label", label, input=piped)
        out = out.replace("standard input", "rows.npy")
        results.append((kith.folder / "model").read_bytes() if "model" in command else out)
    assert results[0] == results[1]


def test_a_late_fault_names_its_line_and_leaves_no_file(kith, pets):
    kith.write("new.csv", ["length", "height"], [[1, 1]] * 900 + [[1, "tall"]])
    arguments = ("predict", *pets, "-k", 1, *IN_PARTS)
    assert "line 902, column 2" in kith.error(*arguments, "-o", "out.csv")
    assert sorted(os.listdir(kith.folder)) == ["new.csv", "pets.csv"]
    out, _ = kith.run(*arguments, code=1)
    assert out.startswith("prediction\ncat\n")


def read_line(process):
    assert select.select([process.stdout], [], [], 60)[0], "no answer"
    return process.stdout.readline().decode()


@pytest.mark.parametrize("is_gzipped", [False, True])
@pytest.mark.parametrize("header", [b"height,length\n", b""])
def test_a_slow_producer_gets_each_answer_before_its_next_row(kith, pets, header, is_gzipped):
    pack = gzip.compress if is_gzipped else bytes
    arguments = ("predict", pets[0], "-", "-k", 1)
    with kith.start(*arguments, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(pack(header + b"1,1\n9,"))
        assert [read_line(process), read_line(process)] == ["prediction\n", "cat\n"]
        process.stdin.write(pack(b"9\n"))
        assert read_line(process) == "dog\n"
        rest, messages = process.communicate()
    assert (rest, process.returncode) == (b"", 0)
    assert b"standard input: 2 rows, 2 columns" in messages


def test_an_endless_producer_is_dropped_when_the_reader_leaves(kith, pets):
    with subprocess.Popen(["yes", "9,9"], stdout=subprocess.PIPE) as producer:
        with kith.start("predict", pets[0], "-", "-k", 1, *IN_PARTS, stdin=producer.stdout) as run:
            assert [run.stdout.readline(), run.stdout.readline()] == [b"prediction\n", b"dog\n"]
            run.stdout.close()
            assert b"rows so far" in run.stderr.read()
        producer.kill()
    assert run.returncode == 0


@pytest.fixture
def capped(cap):
    return cap(40)


@pytest.mark.parametrize("flags", [(), ("--drop", "last", "--threads", 2)])
def test_rows_larger_than_memory_are_searched_in_their_file(kith, capped, flags):
    rows = np.random.default_rng(3).random((200_000, 64), np.float32)
    np.save(kith.folder / "rows.npy", rows)
    np.save(kith.folder / "q.npy", rows[::5000])
    arguments = ("search", "rows.npy", "q.npy", *flags)
    out, messages = kith.run(*arguments, **capped)
    assert "indexes them in blocks" in messages
    assert out == kith.run(*arguments)[0]
    assert "\n40,1,195001,0\n" in out


def test_queries_larger_than_memory_pass_through_a_pipe(kith, pets, capped):
    rows = b"1.0000000000000000000000000001,1\n9,9.0000000000000000000000000001\n" * 700_000
    out, messages = kith.run("predict", pets[0], "-", "-k", 1, input=rows, **capped)
    assert out == "prediction\n" + "cat\ndog\n" * 700_000
    assert "1,400,000 rows" in messages


def test_lists_larger_than_memory_are_written_as_they_are_found(kith, capped):
    np.save(kith.folder / "rows.npy", np.zeros((1700, 1), np.uint8))
    out, _ = kith.run("search", "rows.npy", "--radius", 0, **capped)
    assert out.count("\n") == 1 + 1700 * 1699
    assert out.endswith("\n1700,1699,1699,0\n")


def test_probabilities_of_many_classes_come_in_slices(kith):
    kith.write("train.csv", ["x", "label"], [[i / 2, f"c{i}"] for i in range(2100)])
    kith.write("new.csv", ["x", "note"], [[i / 2, i] for i in range(2100)])
    out, _ = kith.run("predict", "train.csv", "new.csv", "-k", 1, "--proba", "--keep", "note")
    starts = [line.split(",", 2)[:2] for line in out.splitlines()[1:]]
    assert starts == [[str(i), f"c{i}"] for i in range(2100)]


@pytest.mark.parametrize("cell", ["03/04/2020", "1,234"])
def test_what_is_ambiguous_in_an_unused_column_stays_as_written(kith, cell):
    kith.write("train.csv", ["x", "note", "label"], [[1, cell, "a"], [9, cell, "b"]])
    kith.write("new.csv", ["extra", "note", "x"], [[cell, cell, 8]])
    assert "ambiguous" in kith.error("predict", "train.csv", "new.csv", "-k", 1)
    kith.run("fit", "train.csv", "-k", 1, "--drop", "note", "-o", "model.kith")
    for source in ("train.csv", "-k", 1, "--drop", "note"), ("model.kith",):
        rows = kith.rows("predict", source[0], "new.csv", *source[1:], "--keep", "note")
        assert rows == [["note", "prediction"], [cell, "b"]]
