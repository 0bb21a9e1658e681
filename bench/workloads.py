"""What is measured: each workload's data, search and target."""

from __future__ import annotations

import gzip
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FASHION = Path("/usr/share/datasets/fashion-mnist")
IDX_PARTS = ("train", "t10k")


@dataclass(frozen=True)
class Problem:
    train: Any  # An array, or a CSR matrix.
    queries: Any  # None for each row against the others.
    k: int = 10
    metric: str = "euclidean"
    radius: float | None = None
    labels: Array | None = None  # If given, the job is to classify.
    grid: dict[str, Any] | None = None  # To search first. Its winner has the k and metric above.
    tool: Literal["KNNImputer", "LocalOutlierFactor", "KDTree"] | None = (
        None  # In place of a search.
    )

    @property
    def shape(self) -> tuple[int, int, int]:
        queries = self.train if self.queries is None else self.queries
        return self.train.shape[0], queries.shape[0], self.train.shape[1]


@dataclass(frozen=True)
class Workload:
    name: str
    target: float  # The fastest peer's time over ours.
    load: Callable[[Path], Problem]  # From the data folder.
    timing: Literal["fit and query", "one at a time", "process"] = "fit and query"


def read_idx(folder: Path, part: str, kind: str) -> Array:
    name, header_bytes = {"images": ("images-idx3", 16), "labels": ("labels-idx1", 8)}[kind]
    data = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
    values = np.frombuffer(data, np.uint8, offset=header_bytes)
    return values.reshape(-1, 784) if kind == "images" else values


def images(folder: Path, k: int) -> Problem:
    train, test = (read_idx(folder, part, "images") / np.float32(255) for part in IDX_PARTS)
    return Problem(train, test, k)


def mnist(data: Path, n_queries: int | None = None, **changes: Any) -> Problem:
    problem = images(data / "mnist", 3)
    return replace(problem, queries=problem.queries[:n_queries], **changes)


def standardised(data: Path, n_queries: int | None = None, metric: str = "euclidean") -> Problem:
    problem = mnist(data, n_queries)
    mean, spread = problem.train.mean(axis=0), problem.train.std(axis=0)
    spread[spread == 0] = 1
    return Problem((problem.train - mean) / spread, (problem.queries - mean) / spread, 10, metric)


def split(rows: Array, n_queries: int, **settings: Any) -> Problem:
    return Problem(rows[:-n_queries], rows[-n_queries:], **settings)


def shuffled(rows: Array, n_queries: int, **settings: Any) -> Problem:
    return split(np.random.default_rng(0).permutation(rows), n_queries, **settings)


def gaussian(n: int, n_queries: int, d: int, dtype: Any = np.float32, **settings: Any) -> Problem:
    rows = np.random.default_rng(0).standard_normal((n + n_queries, d), dtype)
    return split(rows, n_queries, **settings)


def points(n: int, n_queries: int, **settings: Any) -> Problem:
    return split(np.random.default_rng(0).random((n + n_queries, 3)), n_queries, **settings)


def digits(_: Path) -> Problem:
    from sklearn.datasets import load_digits

    rows, labels = load_digits(return_X_y=True)
    return split(np.ascontiguousarray(rows), 500, k=5, labels=labels[:-500])


def tf_idf(data: Path) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    lines = (data / "tables" / "SMSSpamCollection").read_text("utf-8").split("\n")
    return TfidfVectorizer().fit_transform(line.partition("\t")[2] for line in lines if line)


def messages(data: Path) -> Problem:
    rows = tf_idf(data)
    rows.sort_indices()
    return Problem(rows, rows, 10, "cosine")


def embeddings(data: Path) -> Problem:
    from sklearn.decomposition import TruncatedSVD

    rows = TruncatedSVD(384, n_iter=2, random_state=0).fit_transform(tf_idf(data))
    return Problem(np.ascontiguousarray(rows, np.float32), None, 10, "cosine")


def sentences(data: Path) -> Problem:
    from embed import load

    embedded = load("sentences", data)
    return Problem(embedded.rows, embedded.queries, 10, "cosine")


def sift(data: Path) -> Problem:
    path = data / "vectors" / "sift-dataset-5k.tsv"
    return Problem(np.loadtxt(path, np.float32, usecols=range(128)), None)


def table(path: Path, columns: list[int], header: int | None = None) -> Array:
    import pandas as pd

    frame = pd.read_csv(path, header=header, usecols=columns, encoding_errors="replace")
    return np.ascontiguousarray(frame.dropna(), np.float64)


def adult(data: Path, columns: list[int]) -> Problem:
    return shuffled(table(data / "tables" / "adult.data", columns), 10_000)


def letter(data: Path) -> Problem:
    return split(table(data / "tables" / "letter-recognition.data", list(range(1, 17))), 4_000)


def pendigits(data: Path) -> Problem:
    train, test = (
        table(data / "tables" / f"pendigits.{x}", list(range(17))) for x in ("tra", "tes")
    )
    grid = {
        "n_neighbors": range(1, 30, 2),
        "weights": ["uniform", "distance"],
        "metric": ["euclidean", "manhattan"],
    }
    rows, labels = np.ascontiguousarray(train[:, :-1]), train[:, -1].astype(int)
    return Problem(rows, test[:20, :-1], 3, "manhattan", labels=labels, grid=grid)


def housing(data: Path) -> Problem:
    return Problem(table(data / "tables" / "housing.csv", list(range(9)), 0), None)


def housing_for(tool: Any, data: Path, k: int) -> Problem:
    """Standardised, as both tools need: otherwise the price alone picks the neighbours."""
    rows = housing(data).train
    return with_tool(tool, (rows - rows.mean(axis=0)) / rows.std(axis=0), k)


def with_tool(tool: Any, rows: Array, k: int) -> Problem:
    """The imputer gets a tenth of the cells hidden."""
    if tool == "KNNImputer":
        rows = np.where(np.random.default_rng(0).random(rows.shape) < 0.1, np.nan, rows)
    return Problem(rows, None, k, tool=tool)


def mnist_for(tool: Any, data: Path, k: int) -> Problem:
    return with_tool(tool, read_idx(data / "mnist", "train", "images")[:5_000] / 255, k)


def cities(data: Path, metric: str) -> Problem:
    places = table(data / "tables" / "world.cities.csv", [4, 5], 0)
    return Problem(np.radians(places), None, 10, metric)


def far_clusters(_: Path) -> Problem:
    rng = np.random.default_rng(0)
    centres = 1e3 * rng.standard_normal((8, 64))
    return split(centres[rng.integers(0, 8, 105_000)] + rng.standard_normal((105_000, 64)), 5_000)


def shell(_: Path) -> Problem:
    """Every row is at nearly the same distance from every query, so no bound rules any out."""
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((50_000, 64))
    rows *= (1 + 1e-9 * rng.random((50_000, 1))) / np.linalg.norm(rows, axis=1, keepdims=True)
    return Problem(rows, 1e-11 * rng.standard_normal((2_000, 64)))


MAIN = [
    Workload("mnist", 28, mnist),
    Workload("fashion", 28, lambda _: images(FASHION, 10)),
    Workload("standardised", 12, standardised),
    Workload("manhattan", 16, lambda data: mnist(data, 1_000, metric="manhattan")),
    Workload("gaussian", 5.5, lambda _: gaussian(100_000, 10_000, 128)),
    Workload("cosine", 4, lambda _: gaussian(100_000, 2_000, 768, metric="cosine")),
    Workload("table", 9, lambda _: gaussian(200_000, 10_000, 16, np.float64)),
    Workload("points", 6, lambda _: points(2_000_000, 1_000_000)),
    Workload("one-query", 10, lambda data: mnist(data, 200), "one at a time"),
    Workload("small", 3.5, digits),
    Workload("sparse", 5, messages),
    Workload("tune", 100, pendigits),
    Workload("csv", 15, mnist, "process"),
]

OTHER_SEARCHES = [
    Workload("mnist-k100", 1, lambda data: mnist(data, 2_000, k=100)),
    Workload("mnist-k1000", 1, lambda data: mnist(data, 2_000, k=1_000)),
    Workload("table-k1000", 1, lambda _: gaussian(200_000, 2_000, 16, np.float64, k=1_000)),
    Workload("points-k100", 1, lambda _: points(500_000, 100_000, k=100)),
    Workload("points-k1000", 1, lambda _: points(500_000, 10_000, k=1_000)),
    Workload("mnist-radius", 1, lambda data: mnist(data, 2_000, radius=5.0)),
    Workload("points-radius", 1, lambda _: points(500_000, 100_000, radius=0.025)),
    Workload("mnist-self", 1, lambda data: Problem(mnist(data).train[:15_000], None)),
    Workload("points-self", 1, lambda _: Problem(points(500_000, 1).train, None)),
]

OTHER_DATA = [
    Workload("embeddings", 4, embeddings),
    Workload("sentences", 4, sentences),
    Workload("sift", 3.5, sift),
    Workload("letter", 1, letter),
    Workload("housing", 2.2, housing),
    Workload("adult", 2, lambda data: adult(data, [0, 2, 4, 10, 11, 12])),
    Workload("duplicates", 1.5, lambda data: adult(data, [0, 4, 10, 11, 12])),
    Workload("cities", 2.2, lambda data: cities(data, "euclidean")),
    Workload("haversine", 1, lambda data: cities(data, "haversine")),
    Workload("far-clusters", 1, far_clusters),
    Workload("heavy-tails", 1, lambda data: standardised(data, 500, "manhattan")),
    Workload("chebyshev", 1, lambda _: gaussian(50_000, 2_000, 32, metric="chebyshev")),
    Workload("shell", 1, shell),
]

TOOLS = [
    Workload("impute-housing", 15, lambda data: housing_for("KNNImputer", data, 5)),
    Workload("impute-mnist", 15, lambda data: mnist_for("KNNImputer", data, 5)),
    Workload("lof-housing", 8, lambda data: housing_for("LocalOutlierFactor", data, 20)),
    Workload("lof-mnist", 8, lambda data: mnist_for("LocalOutlierFactor", data, 20)),
    Workload("tree-points", 1, lambda _: points(2_000_000, 1_000_000, tool="KDTree")),
]


def grown(name: str, make: Callable[[int, int], Problem], n: int, n_queries: int) -> list[Workload]:
    return [
        Workload(f"{name}-base", 0, lambda _: make(n, n_queries)),
        Workload(f"{name}-rows", 0, lambda _: make(10 * n, n_queries)),
        Workload(f"{name}-queries", 0, lambda _: make(n, 10 * n_queries)),
    ]


GROWTH = [
    *grown("gaussian", lambda n, n_queries: gaussian(n, n_queries, 128), 100_000, 10_000),
    *grown("table", lambda n, n_queries: gaussian(n, n_queries, 16, np.float64), 200_000, 10_000),
    *grown("points", points, 2_000_000, 1_000_000),
]

WORKLOADS = {
    workload.name: workload for workload in MAIN + OTHER_SEARCHES + OTHER_DATA + TOOLS + GROWTH
}
