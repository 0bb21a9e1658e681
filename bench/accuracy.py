"""Scores `kith eval`, told only the label, beside scikit-learn's usual pipeline.

Each table is split at random ten times, three rows to train on for each one held out, and both
sides get the same splits. The pipeline fills gaps with the mean, standardises, one-hot encodes and
takes k = 5. It is spared ids and free text, which Kith has to find for itself.

Exits with 1 unless Kith leads by 3 points on average and trails by less than 1.5 on every table.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

MEAN_LEAD, WORST_LEAD = 3.0, -1.5


def read_headless(path: Path, separator: str = ",") -> pd.DataFrame:
    frame = pd.read_csv(path, sep=separator, header=None, skipinitialspace=True, na_values="?")
    return frame.rename(columns=lambda place: f"c{place + 1}")


def read_arff(path: Path) -> pd.DataFrame:
    frame = pd.DataFrame(arff.loadarff(path)[0])
    return frame.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)


class Table(NamedTuple):
    file: str
    read: Callable[[Path], pd.DataFrame]
    label: str
    score: str = "accuracy"
    no_features: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


TABLES = [
    Table("adult.data", read_headless, "c15"),
    Table(
        "titanic-train.csv",
        pd.read_csv,
        "Survived",
        no_features=("PassengerId", "Name", "Ticket", "Cabin"),
    ),
    Table("credit-g.arff", read_arff, "class"),
    Table("letter-recognition.data", read_headless, "c1"),
    Table("winequality-red.csv", partial(pd.read_csv, sep=";"), "quality"),
    Table("winequality-white.csv", partial(pd.read_csv, sep=";"), "quality"),
    Table("abalone.data", read_headless, "c9", "r2", flags=("--task", "regress")),
    Table("auto-mpg.data", partial(read_headless, separator=r"\s+"), "c1", "r2", ("c9",)),
    Table("housing.csv", pd.read_csv, "median_house_value", "r2"),
    Table("pendigits.tra", read_headless, "c17"),
]


def score_pipeline(table: Table, train: pd.DataFrame, test: pd.DataFrame) -> float:
    features = train.drop(columns=[table.label, *table.no_features])
    numbers = features.select_dtypes("number").columns
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), features.columns.difference(numbers)),
        sparse_threshold=0,
    )
    neighbours = KNeighborsRegressor(5) if table.score == "r2" else KNeighborsClassifier(5)
    pipeline = make_pipeline(columns, neighbours).fit(features, train[table.label])
    return float(pipeline.score(test[features.columns], test[table.label]))


def score_kith(command: Path, table: Table, train: pd.DataFrame, test: pd.DataFrame) -> float:
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.csv"), Path(folder, "test.csv")
        train.to_csv(files[0], index=False)
        test.to_csv(files[1], index=False)
        arguments = [command, "eval", *files, "--label", table.label, *table.flags, "--json"]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{table.file}: {done.stderr}")
    return float(json.loads(done.stdout)[table.score])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder that holds the ten files")
    parser.add_argument("--kith", type=Path, default="build/release/kith", help="the command")
    parser.add_argument("--splits", type=int, default=10)
    options = parser.parse_args()
    if missing := [each.file for each in TABLES if not (options.tables / each.file).exists()]:
        parser.error(f"{options.tables} lacks {', '.join(missing)}")

    print("| Table | Score | scikit-learn | Kith | Lead |\n|---|---|---|---|---|")
    splitter = ShuffleSplit(options.splits, test_size=0.25, random_state=0)
    leads = []
    for table in TABLES:
        frame = table.read(options.tables / table.file)
        splits = [(frame.iloc[train], frame.iloc[test]) for train, test in splitter.split(frame)]
        theirs = 100 * np.mean([score_pipeline(table, *split) for split in splits])
        ours = 100 * np.mean([score_kith(options.kith, table, *split) for split in splits])
        leads.append(ours - theirs)
        figures = f"{theirs:.2f} | {ours:.2f} | {leads[-1]:+.2f}"
        print(f"| {table.file} | {table.score} | {figures} |", flush=True)
    print(f"\nMean lead {np.mean(leads):+.2f}, worst {min(leads):+.2f}.")
    return 0 if np.mean(leads) >= MEAN_LEAD and min(leads) > WORST_LEAD else 1


if __name__ == "__main__":
    sys.exit(main())
