"""scripts/fetch-mnist, with a folder for its mirror."""

import gzip
import os
import subprocess
from pathlib import Path

import pytest

FETCH = Path(__file__).parents[2] / "scripts" / "fetch-mnist"
FIRST_FILE = "train-images-idx3-ubyte.gz"


def fetch(mirror, folder):
    environment = {**os.environ, "KITH_MNIST_URL": mirror.resolve().as_uri()}
    return subprocess.run([FETCH, folder], env=environment, capture_output=True, text=True)


def test_fetches_what_is_missing_or_damaged(tmp_path):
    if not os.environ.get("KITH_DATA"):
        pytest.skip("KITH_DATA is not set")
    mirror = Path(os.environ["KITH_DATA"]) / "mnist"
    assert fetch(mirror, tmp_path).stderr.count("Downloading") == 4

    os.truncate(tmp_path / "t10k-labels-idx1-ubyte.gz", 100)
    run = fetch(mirror, tmp_path)
    assert (run.returncode, run.stderr.count("Downloading")) == (0, 1)
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (mirror / path.name).read_bytes()


@pytest.mark.parametrize(
    "content", [gzip.compress(b"other images"), b"<html>Sign in</html>"], ids=["gzip", "page"]
)
def test_refuses_another_file(tmp_path, content):
    (tmp_path / FIRST_FILE).write_bytes(content)
    run = fetch(tmp_path, tmp_path / "mnist")
    assert run.returncode == 1
    assert f"{FIRST_FILE} is not MNIST's file" in run.stderr
    assert not list((tmp_path / "mnist").iterdir())


def test_says_what_to_do_when_the_mirror_fails(tmp_path):
    run = fetch(tmp_path, tmp_path / "mnist")
    assert run.returncode == 1
    assert "Set KITH_MNIST_URL" in run.stderr
