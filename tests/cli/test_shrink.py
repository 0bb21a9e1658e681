"""The command's side of shrinking. The methods themselves are tested in C."""

import numpy as np
import pytest


@pytest.fixture
def digits(kith, request):
    header, *rows = (request.config.rootpath / "examples/digits.csv").read_text().splitlines()
    header, rows = header.split(","), [row.split(",") for row in rows]
    kith.write("train.csv", header, rows[:600])
    kith.write("test.csv", header, rows[600:800])


def test_the_table_tells_the_truth_about_the_saved_model(kith, digits, tmp_path):
    flags = ["--dims", "20", "--rows", "25%"]
    result = kith.json("shrink", "train.csv", "test.csv", *flags, "-o", "small")
    full, small = result["full"], result["shrunken"]
    assert (result["n_validation"], full["n_rows"], full["n_dims"]) == (200, 600, 64)
    assert (small["flags"].split(), small["n_rows"], small["n_dims"]) == (flags, 150, 20)
    assert small["file_bytes"] == (tmp_path / "small").stat().st_size < full["file_bytes"]
    evaluation = kith.json("eval", "small", "test.csv")
    assert (evaluation["k"], evaluation["accuracy"]) == (small["k"], small["score"])
    assert small["score"] > 0.85
    assert small["loss"] == pytest.approx(100 * (full["score"] - small["score"]))


def test_a_shrunken_model_takes_the_original_columns(kith, digits):
    kith.run("shrink", "train.csv", "--dims", "80%", "--rows", 100, "-k2", "-o", "small")
    predictions = kith.json("predict", "small", "test.csv")
    explanation = kith.json("explain", "small", "test.csv", "--row", 3)
    assert (explanation["prediction"], explanation["k"]) == (predictions[2]["prediction"], 2)
    text = " ".join(kith.run("explain", "small", "test.csv", "--row", 3)[0].split())
    assert "no original values" in text
    assert "made up" in text
    assert f"{float(explanation['columns'][0]['value']):.4g}" in text.split()
    assert kith.json("audit", "small")["n_rows"] == 100
    assert kith.json("add", "small", "test.csv")["n_rows"] == 300


def test_centres_are_not_passed_off_as_original_values(kith, digits):
    kith.run("shrink", "train.csv", "--rows", 30, "--scale", "standard", "-k1", "-o", "small")
    text = kith.run("explain", "small", "test.csv", "--row", 1)[0]
    assert "in its own units" in " ".join(text.split())


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_centres_and_their_queries_are_drawn_as_the_images_that_they_are(kith, digits, scale):
    settings = ["train.csv", "-k1", "--scale", scale]
    kith.run("fit", *settings, "-o", "full")
    kith.run("shrink", *settings, "--rows", 600, "-o", "centres")
    full, centres = (
        kith.run("explain", model, "test.csv", "--row", 1, "--image", "8x8")[0].splitlines()[-8:]
        for model in ("full", "centres")
    )
    assert len(set(full)) > 4
    alike = [a == b for a, b in zip("".join(centres), "".join(full), strict=True)]
    assert np.mean(alike) > 0.9  # float32 can tip a pixel into the next shade


def test_a_model_shrinks_as_its_table_does(kith, digits):
    kith.run("fit", "train.csv", "-k1", "-o", "full")
    for source in ("train.csv", "full"):
        kith.run("shrink", source, "test.csv", "--method", "condense", "-k1", "-o", "small")
        assert kith.json("info", "small")["n_rows"] < 200
        assert kith.json("eval", "small", "train.csv")["accuracy"] == 1


def test_max_loss_saves_the_smallest_that_qualifies(kith, digits, tmp_path):
    result = kith.json("shrink", "train.csv", "--max-loss", 3, "-o", "picked")
    within = [size for size in result["sizes"] if size["loss"] <= 3]
    tried = [size["flags"] for size in result["sizes"]]
    assert "--rows 10%" in tried
    assert "--rows 30%" not in tried  # as float32, they would outweigh all the rows
    assert 0 < len(within) < len(result["sizes"])
    flags = min(within, key=lambda size: size["file_bytes"])["flags"]
    assert result["shrunken"]["flags"] == flags
    kith.run("shrink", "train.csv", *flags.split(), "-o", "named")
    assert (tmp_path / "picked").read_bytes() == (tmp_path / "named").read_bytes()


def test_without_a_size_there_is_a_table_and_no_file(kith, digits, tmp_path):
    (tmp_path / "old").write_text("kept")
    text, messages = kith.run("shrink", "train.csv", "-o", "old", "--report", "sizes.html", "-q")
    assert "nothing was saved to old" in messages
    assert (tmp_path / "old").read_text() == "kept"
    lines = [line.split() for line in text.splitlines()]
    assert ["rows", "dims", "k", "file", "time", "accuracy", "loss", "flags"] in lines
    assert text.count("--dims") >= 3
    assert "--dims" in (tmp_path / "sizes.html").read_text()


def test_nothing_is_saved_if_no_size_qualifies(kith, tmp_path):
    rows = np.random.default_rng(0).normal(size=(400, 8))
    kith.write("sums.csv", [*"abcdefgh", "y"], np.c_[rows, rows.sum(axis=1)].tolist())
    message = kith.error("shrink", "sums.csv", "--max-loss", 0.5, "-o", "small")
    assert "no smaller model is within --max-loss 0.5: the nearest, --dims" in message
    assert not (tmp_path / "small").exists()


def test_the_source_is_never_replaced(kith, digits):
    kith.run("fit", "train.csv", "-k1", "-o", "full")
    assert "would replace" in kith.error("shrink", "full", "--dims", 5, "-o", "full", code=2)


@pytest.mark.parametrize(
    ("flags", "projection", "method", "words"),
    [
        ("--dims 5", "pca", None, "to principal components ("),
        ("--dims 5 --projection random --rows 50", "random", "centres", "projections and made-up"),
        ("--rows 50", None, "centres", "to made-up centres, so it holds no original values"),
        ("--method condense", None, "condense", "to the rows that were needed"),
    ],
)
def test_every_command_says_that_a_model_was_shrunk(
    kith, digits, tmp_path, flags, projection, method, words
):
    kith.run("shrink", "train.csv", "-k1", *flags.split(), "-o", "small")
    explanation = kith.json("explain", "small", "test.csv", "--row", 1, "--report", "why.html")
    messages = kith.run("fit", "small", "-o", "again")[1]
    texts = [kith.run(command, "again")[0] for command in ("info", "audit")]
    for text in messages, (tmp_path / "why.html").read_text(), *texts:
        assert "from 600 rows and 64 features" in text
        assert words in " ".join(text.split())
    shrunken = kith.json("info", "again")["shrunken"]
    assert shrunken == explanation["shrunken"]
    assert (shrunken["projection"], shrunken["method"]) == (projection, method)
    assert shrunken["original_values"] == (method == "condense")


def test_a_full_model_is_not_called_shrunken(kith, pets):
    assert kith.json("fit", pets[0], "-k1", "-o", "full")["shrunken"] is None
    assert "Shrunk" not in kith.run("info", "full")[0]


@pytest.mark.parametrize("flags", ["--method edit", "--method condense", "--rows 20%"])
def test_pruned_rows_neither_choose_nor_score(kith, blobs, flags):
    kith.run("shrink", "train.csv", *flags.split(), "-o", "small")
    before, after = kith.json("info", "small"), kith.json("fit", "small", "-o", "again")
    assert all(before[key] == after[key] for key in ("k", "metric", "scale", "weights", "columns"))
    small, again = (
        kith.rows("predict", name, "test.csv", "--proba") for name in ("small", "again")
    )
    assert small == again
    assert kith.json("fit", "small", "-k2", "-o", "again")["k"] == 2

    for command in "eval", "tune":
        assert "cannot score each other" in kith.error(command, "small", code=2)
    assert kith.json("eval", "small", "test.csv")["n_test"] == 40
    assert kith.json("shrink", "small", "--method", "condense")["shrunken"]["score"] is None
    assert "small was pruned" in kith.error("shrink", "small", "--max-loss", 5)
    assert kith.json("shrink", "small", "test.csv", "--method", "condense")["n_validation"] == 40


@pytest.mark.parametrize("flags", ["--dims 2", "--rows 30"])
def test_explain_names_the_gaps_of_a_query_that_became_a_point(kith, blobs, flags):
    kith.run("shrink", "train.csv", "-k3", *flags.split(), "-o", "small")
    kith.write("gaps.csv", [*"dcba"], [[0, 1, 2, 3], ["", 1, "NA", 3]])
    explain = ["explain", "small", "gaps.csv", "--row"]
    assert [kith.json(*explain, row)["n_filled"] for row in (1, 2)] == [0, 2]
    assert "The query has no value for b, d;" in kith.run(*explain, 2)[0]


def test_info_tells_of_lsh_which_outlasts_shrinking(kith, blobs):
    kith.run("fit", "train.csv", "-k3", "--algorithm", "lsh", "--recall", 0.8, "-o", "full")
    kith.run("shrink", "full", "--dims", 2, "-o", "small")
    for model in "full", "small":
        assert "by LSH where that is faster, for a recall of 0.8\n" in kith.run("info", model)[0]
        assert kith.json("info", model)["recall"] == 0.8
    assert kith.json("fit", "train.csv", "-k3", "--algorithm=lsh", "-o", "full")["recall"] == 0.95
