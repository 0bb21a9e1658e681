"""`save` destroys no other file, and leaves none behind."""

import os
import signal
import subprocess
import sys

import pytest
from kithnn import TableClassifier, load


@pytest.fixture
def model():
    return TableClassifier(1).fit([[1.0], [2.0]], ["a", "b"])


def test_only_a_model_is_replaced(model, tmp_path):
    (path := tmp_path / "train.csv").write_text("x,label\n")
    with pytest.raises(FileExistsError, match=r"no model.*train\.csv"):
        model.save(path)
    assert path.read_text() == "x,label\n"


@pytest.mark.skipif(os.name != "posix", reason="it sets a file's mode")
def test_a_private_model_stays_private(model, tmp_path):
    model.save(path := tmp_path / "model")
    path.chmod(0o600)
    model.save(path)
    assert (list(tmp_path.iterdir()), path.stat().st_mode & 0o777) == ([path], 0o600)
    assert load(path).predict([[2.0]]).tolist() == ["b"]


def test_kill_9_while_saving_leaves_no_file(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("this file system has no nameless files")
    program = """
import os, kithnn
from kithnn._common import files
files._write = lambda model, file: (file.write(bytes(100_000)), os.kill(os.getpid(), 9))
kithnn.TableClassifier(1).fit([[1.0], [2.0]], ["a", "b"]).save("m.kith")
"""
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False)
    assert (run.returncode, list(tmp_path.iterdir())) == (-signal.SIGKILL, [])
