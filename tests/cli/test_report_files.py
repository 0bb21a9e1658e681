"""Where a report goes, and the coverage that eval --interval gives. No browser is needed."""

import os
import resource
import threading

import numpy as np
import pytest

EVAL = ("eval", "train.csv", "test.csv", "-k", 3)


def names_in(kith):
    return sorted(path.name for path in kith.folder.iterdir())


@pytest.mark.parametrize("command", [EVAL, ("eval", "train.csv"), ("tune", "train.csv")])
def test_a_report_changes_no_result_and_shares_a_run_with_an_output_file(kith, blobs, command):
    plain, _ = kith.run(*command, "--json")
    out, _ = kith.run(*command, "--json", "-o", "out.json", "--report", "page.html")
    assert out == ""
    assert (kith.folder / "out.json").read_text() == plain
    assert (kith.folder / "page.html").read_text().endswith("</html>\n")
    assert names_in(kith) == ["out.json", "page.html", "test.csv", "train.csv"]


def test_the_results_and_the_page_both_go_to_files(kith, pets, tmp_path):
    before = {path.name for path in tmp_path.iterdir()}
    kith.run("audit", pets[0], "-o", "audit.txt", "--report", "audit.html")
    assert (tmp_path / "audit.txt").read_text() == kith.run("audit", pets[0])[0]
    assert (tmp_path / "audit.html").read_text().rstrip().endswith("</html>")
    kith.error("audit", pets[0], "-o", "lost.txt", "--report", "nowhere/audit.html")
    assert {path.name for path in tmp_path.iterdir()} - before == {"audit.txt", "audit.html"}


def test_a_page_is_the_same_for_any_threads_and_names_no_folder(kith, blobs):
    kith.run("eval", "train.csv", "--threads", 1, "--report", "one.html")
    kith.run("eval", kith.folder / "train.csv", "--threads", 3, "--report", "three.html")
    assert (kith.folder / "one.html").read_bytes() == (kith.folder / "three.html").read_bytes()


@pytest.mark.parametrize("command", ["eval", "tune"])
@pytest.mark.parametrize("path", ["nowhere/page.html", "."])
def test_a_bad_path_is_refused_before_the_work(kith, blobs, command, path):
    """That work would fail, as k is too large."""
    message = kith.error(command, "train.csv", "-k", 999, "-o", "out.txt", "--report", path)
    assert f"cannot write to {path}" in message
    assert names_in(kith) == ["test.csv", "train.csv"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--report", "./train.csv"), "would replace an input file"),
        (("--report", "test.csv"), "would replace an input file"),
        (("--report", "notes.csv"), "not named as a web page"),
        (("--report", "page", "-o", "./page"), "where the results go too"),
        (("--report", "-"), "where the results go too"),
        (("--report", "page.html", "--image", "3x3"), "needs 9 features"),
    ],
)
def test_a_report_destroys_nothing(kith, blobs, flags, cause):
    kith.write("notes.csv", ["precious"], [])
    before = {path: path.read_bytes() for path in kith.folder.iterdir()}
    assert cause in kith.error(*EVAL, *flags, code=2)
    assert {path: path.read_bytes() for path in kith.folder.iterdir()} == before


def test_a_failed_run_or_write_leaves_the_old_page(kith, blobs):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    (kith.folder / "page.html").write_text("old")
    kith.error("eval", "train.csv", "-k", 999, "--report", "page.html", code=2)
    message = kith.error(*EVAL, "--report", "page.html", preexec_fn=limit_files)
    assert "cannot write to page.html" in message
    assert (kith.folder / "page.html").read_text() == "old"
    assert names_in(kith) == ["page.html", "test.csv", "train.csv"]


def test_a_page_can_go_to_standard_output_or_a_pipe(kith, blobs):
    page, _ = kith.run(*EVAL, "--report", "-", "-o", "out.txt")
    assert page.startswith("<!DOCTYPE html>")
    pipe, received = kith.folder / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    kith.run(*EVAL, "--report", "pipe")
    reader.join()
    assert received == [page]


@pytest.fixture
def curve(kith):
    random = np.random.default_rng(2)
    x = random.uniform(0, 6, 900)
    rows = np.column_stack([x, np.sin(x) + random.normal(size=900) * x / 10]).tolist()
    kith.write("train.csv", ["x", "y"], rows[:600])
    kith.write("test.csv", ["x", "y"], rows[600:])
    return np.array(rows[600:])[:, 1]


def test_coverage_is_that_of_the_intervals_that_predict_gives(kith, curve):
    flags = ("train.csv", "test.csv", "-k", 9, "--interval", 0.9)
    bounds = np.array(kith.rows("predict", *flags)[1:], dtype=float)
    lower, upper = bounds[:, -2], bounds[:, -1]
    covered = int(((lower <= curve) & (curve <= upper)).sum())
    scores = kith.json("eval", *flags)
    assert (scores["interval"], scores["covered"]) == (0.9, covered)
    assert scores["coverage"] == covered / 300
    assert scores["mean_width"] == pytest.approx((upper - lower).mean())
    text, _ = kith.run("eval", *flags)
    assert f"Coverage  {covered / 3:.2f}% ({covered} of 300 intervals hold the truth; 90%" in text
    assert f"Width     {scores['mean_width']:.6g} on average" in text


def test_coverage_by_folds_follows_the_level_and_changes_no_score(kith, curve):
    plain = kith.json("eval", "train.csv", "-k", 9)
    assert "coverage" not in plain
    for level in [0.5, 0.9]:
        scores = kith.json("eval", "train.csv", "-k", 9, "--interval", level)
        assert scores["coverage"] == pytest.approx(level, abs=0.05)
        assert plain.items() <= scores.items()


def test_sets_of_classes_grow_with_the_level(kith, blobs):
    low, high = (kith.json(*EVAL, "--interval", level) for level in [0.1, 0.9])
    assert 1 <= low["mean_set_size"] < high["mean_set_size"] <= 3
    assert low["accuracy"] <= low["coverage"] < high["coverage"]
    text, _ = kith.run(*EVAL, "--interval", 0.9)
    assert f"Set size  {high['mean_set_size']:.4f} on average" in text
