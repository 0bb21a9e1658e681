"""`save` destroys no other file, and leaves none behind."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from kithnn import Index, TableClassifier, load


@pytest.fixture
def model():
    return TableClassifier(1).fit([[1.0], [2.0]], ["a", "b"])


def test_only_a_model_is_replaced(model, tmp_path):
    (path := tmp_path / "train.csv").write_text("x,label\n")
    with pytest.raises(FileExistsError, match=r"not a model.*train\.csv"):
        model.save(path)
    assert path.read_text() == "x,label\n"


@pytest.mark.parametrize("name", ["m.kith", "Århus 模型 🙂", "\udcff.kith"], ids=ascii)
def test_any_name_is_saved_and_opened(name, model, tmp_path):
    if not name.isprintable() and sys.platform != "linux":
        pytest.skip("names are Unicode here")
    (folder := tmp_path / "données").mkdir()
    for _ in range(2):
        model.save(folder / name)
    assert os.listdir(folder) == [name]
    assert load(folder / name).predict([[2.0]]).tolist() == ["b"]


def test_an_open_index_is_saved_over_its_own_file(tmp_path, rng):
    vectors, path = rng.random((3_000, 64)), tmp_path / "索引.kith"
    index = Index(64)
    index.add(vectors)
    index.save(path)
    reader, writer = Index.open(path), Index.open(path)
    for id in range(2):
        writer.remove(id)
        writer.save(path)
        assert Index.open(path).ids[0] == id + 1
    assert np.array_equal(reader.get(range(3_000)), vectors)
    del reader, writer  # Windows keeps a replaced file, under a hidden name, while it is open
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_save_keeps_the_old_file_and_leaves_no_other(model, tmp_path, monkeypatch):
    def interrupt(model, file):
        file.write(bytes(100_000))
        raise KeyboardInterrupt

    model.save(path := tmp_path / "model")
    before = path.read_bytes()
    monkeypatch.setattr("kithnn._common.files._write", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        model.save(tmp_path / "nowhere" / "model")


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
