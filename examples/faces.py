"""Recognises each photograph of a face by the nearest of all the others. Needs Pillow."""

import argparse
from pathlib import Path

import numpy as np
from kithnn import KNeighborsClassifier
from PIL import Image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder of PGM images for each person")
    folder = parser.parse_args().folder
    photos = sorted(folder.glob("*/*.pgm"))
    if not photos:
        parser.error(f"no file matches {folder}/*/*.pgm")
    pixels = np.stack([np.ravel(Image.open(photo)) for photo in photos])
    people = np.array([photo.parent.name for photo in photos])

    # With None for the queries, each row is left out of its own search.
    predicted = KNeighborsClassifier(n_neighbors=1).fit(pixels, people).predict(None)

    for row in np.flatnonzero(predicted != people):
        print(f"{photos[row].relative_to(folder)} is taken for {predicted[row]}")
    print(f"{np.sum(predicted == people)} of {len(people)} correct")


if __name__ == "__main__":
    main()
