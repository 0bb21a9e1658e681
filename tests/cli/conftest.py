import csv
import io
import json
import os
import resource
import subprocess

import numpy as np
import pytest


class Kith:
    """Runs the command in a test's own folder."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([self.path, *map(str, arguments)], cwd=self.folder, **options)

    def run(self, *arguments, code=0, input=b"", **options):
        process = self.start(*arguments, **{"stdin": subprocess.PIPE, **options})
        out, err = process.communicate(input, timeout=600)
        assert process.returncode == code, err
        return (out or b"").decode(), (err or b"").decode()

    def error(self, *arguments, code=1, **options):
        """The one error message of a run that must fail without results."""
        out, err = self.run(*arguments, code=code, **options)
        assert out == ""
        (message,) = [line for line in err.splitlines() if line.startswith("kith: error: ")]
        return message

    def rows(self, *arguments, **options):
        out, _ = self.run(*arguments, **options)
        return list(csv.reader(io.StringIO(out, newline="")))

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options)[0])

    def write(self, name, header, rows):
        with open(self.folder / name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return name


@pytest.fixture
def kith(tmp_path):
    if "KITH_COMMAND" not in os.environ:
        pytest.fail("set KITH_COMMAND to the built command, as `make test` does")
    return Kith(os.path.abspath(os.environ["KITH_COMMAND"]), tmp_path)


@pytest.fixture
def cap(kith):
    """Gives the options for a run that may allocate so many MiB."""
    with open(kith.path, "rb") as command:
        program = command.read()
    if b"san_init" in program or program.startswith(b"#!"):
        pytest.skip("a sanitizer, or the emulator behind a script, maps more than the cap")
    return lambda mib: {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (mib << 20, mib << 20))
    }


@pytest.fixture
def pets(kith):
    """A tiny training file and its queries."""
    rows = [[1, 1, "cat"], [2, 1, "cat"], [1, 2, "cat"], [8, 9, "dog"], [9, 8, "dog"]]
    return (
        kith.write("pets.csv", ["length", "height", "label"], rows),
        kith.write("new.csv", ["length", "height"], [[1, 1], [9, 9]]),
    )


@pytest.fixture
def blobs(kith):
    """Overlapping classes, in train.csv and test.csv, with columns of unlike scales."""
    random = np.random.default_rng(1)
    labels = random.integers(0, 3, 160)
    rows = (random.normal(size=(160, 4)) + labels[:, None] / 2) * [1, 2, 30, 0.1]
    table = [[*row, label] for row, label in zip(rows.tolist(), labels, strict=True)]
    kith.write("train.csv", [*"abcd", "label"], table[:120])
    kith.write("test.csv", [*"abcd", "label"], table[120:])
    return rows[:120], labels[:120], rows[120:], labels[120:]
