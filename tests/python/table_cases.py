"""Made-up tables with every kind of column, and the command to compare with."""

import io
import os
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

BACKENDS = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "pyarrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
}


def customers(n_rows=300, seed=0, first_id=1000):
    """'plan' is a class, and 'spend' an amount."""
    rng = np.random.default_rng(seed)
    age, town = rng.integers(18, 80, n_rows), rng.choice(["Oslo", "Århus", "Lund"], n_rows)
    income = np.round(rng.lognormal(10, 0.4, n_rows), 2)
    score = age / 20 + (town == "Oslo") + income / 30000 + rng.normal(0, 0.3, n_rows)
    frame = pd.DataFrame(
        {
            "customer_id": first_id + rng.permutation(n_rows),
            "name": [f"Person {seed}-{i}" for i in range(n_rows)],
            "age": age,
            "income": income,
            "town": town,
            "member": rng.random(n_rows) < 0.4,
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 900, n_rows), "D"),
            "plan": np.array(["basic", "plus", "top"])[np.digitize(score, [3, 4.2])],
            "spend": np.round(score * 100 + rng.normal(0, 9, n_rows), 2),
        }
    )
    frame.loc[rng.random(n_rows) < 0.05, "income"] = np.nan
    frame.loc[rng.random(n_rows) < 0.05, "town"] = None
    return frame


def kith(*arguments):
    if not os.environ.get("KITH_COMMAND"):
        pytest.skip("needs the command: set KITH_COMMAND")
    command = [os.environ["KITH_COMMAND"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_exactly(source, **options):
    """pandas's default parser may be one bit off."""
    return pd.read_csv(source, float_precision="round_trip", **options)


def kith_frame(*arguments):
    return read_exactly(io.StringIO(kith(*arguments)))
