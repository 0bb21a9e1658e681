"""Recall against speed on a million rows, one query at a time: Kith's LSH, its exact search,
FAISS's IndexLSH with refinement, and hnswlib.

The rows are MNIST's training images, each shifted by up to two pixels. The queries are real test
images. hnswlib's graph takes long to build, so it is kept in the build folder.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from report import save, table
from workloads import Array, read_idx

N_ROWS, N_QUERIES, K = 1_000_000, 1_000, 10
SIDE, MARGIN = 28, 2

# A library, a setting, and a search from one query to its neighbours' row numbers.
Entry = tuple[str, str, Callable[[Array], Array]]


@dataclass
class Point:
    name: str
    setting: str
    recall: float
    seconds: float


def shifted_images(folder: Path) -> Array:
    images = read_idx(folder, "train", "images").reshape(-1, SIDE, SIDE)
    padded = np.pad(images, [(0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)])
    n_offsets = 2 * MARGIN + 1
    draws = np.random.default_rng(0).permutation(n_offsets**2 * len(images))[:N_ROWS]
    image, shift = np.divmod(draws, n_offsets**2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (SIDE, SIDE), (1, 2))
    return windows[image, *np.divmod(shift, n_offsets)].reshape(N_ROWS, -1)


def kith_entries(rows: Array) -> Iterator[Entry]:
    from kithnn import NearestNeighbors

    def searcher(index: NearestNeighbors) -> Callable[[Array], Array]:
        return lambda query: index.kneighbors(query)[1]

    yield "Kith exact", "", searcher(NearestNeighbors(n_neighbors=K).fit(rows))
    for recall in 0.5, 0.8, 0.9, 0.99:
        index = NearestNeighbors(n_neighbors=K, algorithm="lsh", recall=recall).fit(rows)
        yield "Kith LSH", f"recall {recall}, reported {index.recall_:.3f}", searcher(index)


def faiss_entries(rows: Array) -> Iterator[Entry]:
    import faiss

    floats = rows.astype(np.float32)
    for n_bits in 128, 256:
        index = faiss.IndexRefineFlat(faiss.IndexLSH(SIDE**2, n_bits, True, True))
        index.train(floats[:50_000])
        index.add(floats)
        for factor in 3, 10, 30, 100:
            index.k_factor = factor
            yield (
                f"FAISS LSH, {n_bits} bits",
                f"k_factor {factor}",
                lambda query, index=index: index.search(query.astype(np.float32), K)[1],
            )


def hnswlib_graph(rows: Array, path: Path) -> Any:
    import hnswlib

    graph = hnswlib.Index("l2", SIDE**2)
    if path.exists():
        graph.load_index(str(path))
        return graph
    graph.init_index(N_ROWS, M=16, ef_construction=100)
    for part in np.array_split(rows, 100):
        graph.add_items(part.astype(np.float32))
    graph.save_index(str(path.with_suffix(".part")))
    path.with_suffix(".part").rename(path)
    return graph


def hnswlib_entries(rows: Array, path: Path) -> Iterator[Entry]:
    graph = hnswlib_graph(rows, path)
    for ef in 10, 20, 40, 100:
        graph.set_ef(ef)
        yield "hnswlib", f"ef {ef}", lambda query: graph.knn_query(query.astype(np.float32), K)[0]


def measure(rows: Array, queries: Array, *libraries: Iterator[Entry]) -> Iterator[Point]:
    """The first entry is exact, and sets the distance that a true neighbour is within."""
    limits = None
    for entries in libraries:
        for name, setting, search in entries:
            start = time.perf_counter()
            found = np.concatenate([search(query[None]) for query in queries])
            seconds = (time.perf_counter() - start) / len(queries)
            squares = ((rows[found].astype(np.int32) - queries[:, None]) ** 2).sum(axis=2)
            limits = squares[:, -1:] if limits is None else limits
            yield Point(name, setting, (squares <= limits).mean(), seconds)


def draw(points: list[Point], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, group in groupby(points, lambda point: point.name):
        axes.plot(*zip(*[(p.recall, 1 / p.seconds) for p in group], strict=True), "o-", label=name)
    axes.set(xlabel=f"Recall at k = {K}", ylabel="Queries a second, one at a time", yscale="log")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    save(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds mnist/")
    parser.add_argument("--build", type=Path, required=True, help="where to keep hnswlib's graph")
    parser.add_argument("--chart", type=Path, required=True)
    arguments = parser.parse_args()
    rows = shifted_images(arguments.data / "mnist")
    queries = read_idx(arguments.data / "mnist", "t10k", "images")[:N_QUERIES]
    graph_path = arguments.build / "shifted-mnist.hnsw"
    libraries = kith_entries(rows), faiss_entries(rows), hnswlib_entries(rows, graph_path)
    points = list(measure(rows, queries, *libraries))
    cells = [[p.name, p.setting, f"{p.recall:.3f}", f"{1e3 * p.seconds:.3g} ms"] for p in points]
    print(table(["Search", "Setting", "Recall", "A query"], cells))
    draw(points, arguments.chart)


if __name__ == "__main__":
    main()
