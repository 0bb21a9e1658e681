"""Each page's `kith` lines run in a shell as they are written, in order, in a folder of its own."""

import gzip
import os
import re
import struct
import subprocess

import numpy as np
import pandas as pd
import pytest
from pages import PAGES, ROOT, shell_lines

CALLS_KITH = re.compile(r"(^|[|(&] ?)kith ")
SYNOPSIS = re.compile(r"kith \w+ +(SOURCE|TABLE|TRAIN|MODEL)\b")

# FLAGS stands for a row of the table below it. A minimal system has groff, but no man.
PRELUDE = "set -eo pipefail; man() { groff -man -Tutf8; }; "
PLACEHOLDERS = {"FLAGS": "--dims 50 --rows 10%"}


def examples(page):
    lines = shell_lines(page)
    return [line for line in lines if CALLS_KITH.search(line) and not SYNOPSIS.match(line)]


def write_idx(path, array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    path.write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes(), 1))


@pytest.fixture
def folder(tmp_path):
    """Holds examples/, and a small file for each name that the pages make up."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    random = np.random.default_rng(0)

    people = pd.DataFrame(
        {
            "PassengerId": range(1, 301),
            "Sex": random.choice(["female", "male"], 300),
            "Age": random.integers(1, 80, 300),
            "Fare": random.uniform(5, 100, 300).round(2),
        }
    )
    people["Survived"] = ((people.Sex == "female") | (people.Age < 10)).astype(int)
    people[:250].to_csv(tmp_path / "passengers.csv", index=False)
    people[:250].to_csv(tmp_path / "train.csv", index=False)
    people[250:280].to_csv(tmp_path / "more.csv", index=False)
    for name in ("new.csv", "new.csv.gz"):
        people[280:].drop(columns="Survived").to_csv(tmp_path / name, index=False)

    status = np.where(people.Fare > 90, "fraud", "sound")
    people[["Sex", "Age", "Fare"]].assign(status=status).to_csv(
        tmp_path / "payments.csv", index=False
    )
    messages = [f"ham\tsee you at {n}\nspam\twin {n} prizes now\n" for n in range(30)]
    (tmp_path / "SMSSpamCollection").write_text("".join(messages))

    np.save(tmp_path / "vectors.npy", random.random((200, 16), np.float32))
    (tmp_path / "ids.txt").write_text("".join(f"doc-{n}\n" for n in range(200)))
    houses = {"city": people.Sex, "sold": pd.date_range("2020", periods=300), "area": people.Age}
    pd.DataFrame(houses | {"price": people.Fare}).to_csv(tmp_path / "houses.csv", index=False)
    np.save(tmp_path / "queries.npy", random.random((5, 16), np.float32))

    digits = np.loadtxt(ROOT / "examples/digits.csv", delimiter=",", skiprows=1, max_rows=400)
    for name, rows in (("train", digits[:300]), ("t10k", digits[300:])):
        write_idx(tmp_path / f"{name}-images-idx3-ubyte.gz", rows[:, 1:].reshape(-1, 8, 8))
        write_idx(tmp_path / f"{name}-labels-idx1-ubyte.gz", rows[:, 0])
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_examples_run(page, build, folder):
    environment = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}", "HOME": str(folder)}
    for line in examples(page):
        script = " ".join(PLACEHOLDERS.get(word, word) for word in line.split(" "))
        result = subprocess.run(
            ["bash", "-c", PRELUDE + script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, f"{line}\n{result.stderr}"
        for name in re.findall(r"(?:-o|--report|>) (?:~/)?(\S+)", line):
            assert (folder / name).stat().st_size > 0, line


def test_examples_are_found_in_both_kinds_of_block_and_in_pipes():
    assert "kith eval examples/iris.csv" in examples("docs/cli.md")
    assert any(line.startswith("kith fit ") for line in examples("README.md"))
    assert any("| kith predict" in line for line in examples("docs/scaling.md"))


def test_the_synopsis_is_that_of_the_help(build):
    usage = subprocess.check_output([build / "kith", "--help"], text=True).splitlines()
    documented, actual = (
        [line.split() for line in lines if SYNOPSIS.match(line.strip())]
        for lines in (shell_lines("docs/cli.md"), usage)
    )
    assert documented == actual != []
