"""Classifies handwritten digits, and scores the classifier by five-fold cross-validation."""

import argparse
from pathlib import Path

import numpy as np
from kithnn import KNeighborsClassifier
from sklearn.model_selection import cross_val_predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table", type=Path, help="digits.csv: a header, then a digit and its pixels"
    )
    table = np.loadtxt(parser.parse_args().table, delimiter=",", skiprows=1, dtype=np.uint8)
    digits, pixels = table[:, 0], table[:, 1:]

    predicted = cross_val_predict(KNeighborsClassifier(n_neighbors=3), pixels, digits, cv=5)
    print(f"{np.sum(predicted == digits)} of {len(digits)} correct")


if __name__ == "__main__":
    main()
