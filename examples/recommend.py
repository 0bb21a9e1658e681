"""Recommends the films that were rated most like one film, by the same people. Needs pandas."""

import argparse
from pathlib import Path

import pandas as pd
from kithnn import NearestNeighbors
from scipy.sparse import csr_array


def read_ratings(folder: Path) -> tuple[list[str], csr_array]:
    """Returns the films' titles, and a row for each film with a column for each user."""
    films = pd.read_csv(folder / "movies.csv", index_col="movieId")
    ratings = pd.read_csv(folder / "ratings.csv")
    rows, film_ids = pd.factorize(ratings["movieId"], sort=True)
    columns, _ = pd.factorize(ratings["userId"])
    return list(films.loc[film_ids, "title"]), csr_array((ratings["rating"], (rows, columns)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds MovieLens's movies.csv and ratings.csv")
    parser.add_argument("title", nargs="?", default="Toy Story (1995)", help="as in movies.csv")
    parser.add_argument("--seen", nargs="+", default=[], metavar="TITLE", help="films to leave out")
    arguments = parser.parse_args()
    titles, ratings = read_ratings(arguments.folder)
    for title in (arguments.title, *arguments.seen):
        if title not in titles:
            parser.error(f"no rated film has the title {title!r}")
    film = titles.index(arguments.title)

    index = NearestNeighbors(n_neighbors=5, metric="cosine").fit(ratings)
    seen = [film, *(titles.index(title) for title in arguments.seen)]
    (distances,), (rows,) = index.kneighbors(ratings[[film]], exclude=[seen])

    for distance, row in zip(distances, rows, strict=True):
        print(f"{1 - distance:.3f}  {titles[row]}")


if __name__ == "__main__":
    main()
