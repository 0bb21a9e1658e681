import gzip
import os
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pages import ROOT


@pytest.fixture(scope="session")
def build():
    """The folder of the built command and library."""
    if "KITH_COMMAND" not in os.environ:
        pytest.fail("set KITH_COMMAND to the built command, as `make test` does")
    return Path(os.environ["KITH_COMMAND"]).resolve().parent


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
