import os
import resource
import signal
import stat
import subprocess

import numpy as np
import pytest

PREDICTIONS = "prediction\ncat\ndog\n"
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-inf"]


@pytest.fixture
def job(pets):
    return ("predict", *pets, "-k", 1, "--quiet")


@pytest.fixture
def long_job(kith):
    """Writes more than a pipe or a buffer holds."""
    return ("search", kith.write("line.csv", ["x"], [[i / 7] for i in range(300)]), "-k", 299, "-q")


def test_numbers_have_their_shortest_exact_form(kith, tmp_path):
    random = np.random.default_rng(0)
    powers = np.r_[2.0 ** np.arange(-1074, 1023), 10.0 ** np.arange(-320, 308)]
    values = np.concatenate(
        [
            powers,
            np.nextafter(powers, 0),
            np.nextafter(powers, np.inf),
            10 ** random.uniform(-12, 18, 50_000),
            random.integers(0, 10**6, 20_000) / 10.0 ** random.integers(0, 12, 20_000),
            random.integers(0, 2**53, 20_000) / 2.0 ** random.integers(0, 12, 20_000),
            random.integers(0, 0x7FD << 52, 5_000).view(float),
        ]
    )
    np.save(tmp_path / "values", values)
    np.save(tmp_path / "zero", np.zeros(1))
    rows = kith.rows("search", "zero.npy", "values.npy", "-k", 1, "--metric", "chebyshev")
    assert [row[3] for row in rows[1:]] == [repr(v).removesuffix(".0") for v in values.tolist()]


def test_json_numbers_are_short_too(kith, pets):
    assert '"majority_accuracy": 0.6,' in kith.run("eval", pets[0], "-k", 1, "--json")[0]


def test_formulas_stay_text_and_numbers_stay_numbers(kith):
    names = [*FORMULAS, "-1", "-2.5", "a=b"]
    table = kith.write("t.csv", ["=x", "label"], [[i, name] for i, name in enumerate(names)])
    job = ("predict", table, table, "-k", 1, "--keep", 1)
    header, *rows = kith.rows(*job)
    assert header == ["'=x", "prediction"]
    assert [row[1] for row in rows] == [f"'{name}" for name in FORMULAS] + names[-3:]
    assert [row["prediction"] for row in kith.json(*job)] == names


def test_control_characters_are_never_written_raw(kith):
    name = "a\x1b[2J\x9b\x7f\u202eé"
    shown = r"a\x1b[2J\u009b\x7f\u202eé"
    table = kith.write("t.csv", ["x", "label"], [[1, name], [5, "two\nlines"]])
    job = ("predict", table, table, "-k", 1)
    assert kith.rows(*job)[1:] == [[shown], ["two\nlines"]]
    assert kith.json(*job)[0]["prediction"] == name
    assert kith.run(*job, "--json")[0].replace("\n", "").isprintable()

    report, _ = kith.run("eval", table, table, "-k", 1)
    assert shown in report
    assert report.replace("\n", "").isprintable()
    assert shown in kith.error("search", name)
    assert shown in kith.error("search", table, "--metric", name, code=2)
    assert r"\x9b" in kith.error("search", os.fsdecode(b"\x9b"))


def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(kith, job, tmp_path):
    path = tmp_path / "out.csv"
    assert kith.run(*job, "-o", path, umask=0o027) == ("", "")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (PREDICTIONS, 0o640)
    path.write_text("old")
    path.chmod(0o600)
    kith.run(*job, "-o", path)
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (PREDICTIONS, 0o600)


def test_a_failed_run_leaves_the_old_file_and_nothing_else(kith, long_job, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (tmp_path / "out.csv").write_text("old")
    before = sorted(tmp_path.iterdir())
    message = kith.error(*long_job, "-o", "out.csv", preexec_fn=limit_file_size)
    assert "out.csv: File too large" in message
    kith.error("search", "absent.csv", "-o", "out.csv")
    kith.error("search", "absent.csv", "-o", "new.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(tmp_path.iterdir()) == before


def test_a_stopped_run_leaves_nothing(kith, tmp_path):
    with kith.start("search", "-", "-o", "out.csv", stdin=subprocess.PIPE) as process:
        process.stdin.write(b"1,1\n" * 100_000)  # more than a pipe holds, so the run is under way
        process.stdin.flush()
        process.terminate()
        process.wait()
    assert process.returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_an_input_is_never_replaced(kith, job, pets, tmp_path):
    (tmp_path / "link").symlink_to(pets[0])
    before = [(tmp_path / name).read_bytes() for name in pets]
    for path in [f"./{pets[1]}", "link"]:
        assert "would replace an input" in kith.error(*job, "-o", path, code=2)
    with open(tmp_path / pets[0]) as file:
        assert "would replace" in kith.error("search", "-", "-o", pets[0], stdin=file, code=2)
    assert [(tmp_path / name).read_bytes() for name in pets] == before


def test_messages_stay_out_of_the_results_when_stderr_is_closed(kith, pets, tmp_path):
    kith.run("predict", *pets, "-k", 1, "-o", "out.csv", preexec_fn=lambda: os.close(2))
    assert (tmp_path / "out.csv").read_text() == PREDICTIONS


def test_a_link_stays_a_link(kith, job, tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "link").symlink_to("target")
    kith.run(*job, "-o", "folder/link")
    assert (folder / "link").is_symlink()
    assert (folder / "target").read_text() == PREDICTIONS


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_names_for_standard_output(kith, job, tmp_path, name):
    assert kith.run(*job, "-o", name)[0] == PREDICTIONS
    (tmp_path / "log").write_text("earlier\n")
    with open(tmp_path / "log", "a") as log:
        kith.run(*job, "-o", name, stdout=log)
    assert (tmp_path / "log").read_text() == "earlier\n" + PREDICTIONS


def test_a_named_pipe(kith, job, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        kith.run(*job, "-o", "pipe")
        assert pipe.read() == PREDICTIONS


def test_a_failed_write_names_the_cause_and_the_file(kith, job):
    with open("/dev/full", "w") as full:
        for arguments in [job, ["--help"]]:
            assert "standard output: No space left" in kith.error(*arguments, stdout=full)
    assert "absent/out.csv: No such file" in kith.error(*job, "-o", "absent/out.csv")
    assert "Is a directory" in kith.error(*job, "-o", ".")


def test_a_closed_pipe_ends_quietly(kith, long_job):
    with kith.start(*long_job) as process:
        assert process.stdout.readline() == b"query,rank,neighbor,distance\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0
