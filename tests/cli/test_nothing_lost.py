"""No file is destroyed, laid open or left behind, and none that changes gives wrong answers."""

import contextlib
import os
import subprocess

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("command", "target", "words"),
    [
        ("predict", "other.kith", "would replace a model file"),
        ("predict", "nameless", "would replace a model file"),
        ("predict", "new.kith", "not what its name says"),
        ("predict", "out.parquet", "not what its name says"),
        ("predict", "out.XLSX", "not what its name says"),
        ("predict", "out.csv.gz", "compress it afterwards"),
        ("predict", "out.json", "give --json"),
        ("fit", "new.csv", "would replace a file that is not a model"),
        ("fit", "absent.csv", "not what its name says"),
        ("fit", "m.kith.gz", "compress it afterwards"),
    ],
)
def test_a_target_of_another_kind_is_refused(kith, pets, command, target, words):
    for model in "other.kith", "nameless":
        kith.run("fit", pets[0], "-k", 1, "-o", model)
    before = {path: path.read_bytes() for path in kith.folder.iterdir()}
    files = pets if command == "predict" else pets[:1]
    assert words in kith.error(command, *files, "-k", 1, "-o", target, code=2)
    assert {path: path.read_bytes() for path in kith.folder.iterdir()} == before


@pytest.mark.parametrize(("mode", "copied"), [(0o600, 0o600), (0o640, 0o640), (0o444, 0o644)])
def test_what_is_made_of_a_private_file_is_private(kith, pets, mode, copied):
    usual = {"umask": 0o022}
    (kith.folder / pets[0]).chmod(mode)
    kith.run("fit", pets[0], "-k", 1, "-o", "m.kith", **usual)
    kith.run("remove", "m.kith", "--ids", 1, "-o", "copy.kith", **usual)
    kith.run("eval", "m.kith", "-o", "out.txt", "--report", "page.html", **usual)
    for name in "m.kith", "copy.kith", "out.txt", "page.html":
        assert (kith.folder / name).stat().st_mode & 0o777 == copied


def test_a_model_with_private_ids_is_private(kith):
    (kith.folder / "rows.csv").write_text("x,y\n1.5,2.5\n3.5,4.5\n")
    (kith.folder / "ids.txt").write_text("ann\nbob\n")
    (kith.folder / "rows.csv").chmod(0o644)
    (kith.folder / "ids.txt").chmod(0o600)
    flags = "--label", "none", "--ids-from", "ids.txt"
    kith.run("fit", "rows.csv", *flags, "-o", "m.kith", umask=0o022)
    assert (kith.folder / "m.kith").stat().st_mode & 0o777 == 0o600


@contextlib.contextmanager
def waiting_for_queries(kith, *arguments):
    """A run that has read SOURCE, and has its output open."""
    with kith.start(*arguments, stdin=subprocess.PIPE) as run:
        assert b" rows, " in run.stderr.readline()
        yield run


@pytest.mark.parametrize("exists", [False, True])
def test_kill_9_leaves_no_file(kith, pets, exists):
    try:
        os.close(os.open(kith.folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no nameless files")
    if exists:
        (kith.folder / "out.csv").write_text("old")
    before = {path: path.read_bytes() for path in kith.folder.iterdir()}
    with waiting_for_queries(kith, "predict", pets[0], "-", "-o", "out.csv") as run:
        run.kill()
    assert {path: path.read_bytes() for path in kith.folder.iterdir()} == before


@pytest.mark.parametrize("n_rows", [10, 5000])
def test_saving_over_a_mapped_file_is_an_error_that_names_it(kith, n_rows):
    random, path = np.random.default_rng(0), kith.folder / "rows.npy"
    np.save(path, random.random((5000, 2)))
    os.utime(path, (1, 1))  # the clock of files is coarse
    with waiting_for_queries(kith, "search", "rows.npy", "-", "-k", 1) as run:
        np.save(path, random.random((n_rows, 2)))
        out, err = run.communicate(b"0.5,0.5\n")
    assert (run.returncode, out) == (1, b"")
    assert b"error: rows.npy: it was changed while in use" in err


def test_renaming_over_a_mapped_file_leaves_the_old_answers(kith):
    random = np.random.default_rng(0)
    for name in "rows.npy", "next.npy":
        np.save(kith.folder / name, random.random((5000, 2)))
    arguments = ("search", "rows.npy", "-", "-k", 1)
    expected = kith.run(*arguments, input=b"0.5,0.5\n")[0]
    with waiting_for_queries(kith, *arguments) as run:
        (kith.folder / "next.npy").replace(kith.folder / "rows.npy")
        assert run.communicate(b"0.5,0.5\n")[0].decode() == expected
