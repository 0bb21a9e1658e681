"""Each library's approximate index, by cosine distance and on one thread.

A library has a few ways of building, and each a list of search settings in order of rising recall.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from workloads import Array

K, GRAPH_K = 10, 15
BREADTHS = (10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320, 448, 640)
PROBES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)

# From queries to their neighbours' row numbers.
Search = Callable[[Array], Array]


@dataclass(frozen=True)
class Contender:
    library: str
    variant: str
    build: Callable[[Array], Any]
    search: Callable[[Any, Any], Search]  # For an index and a setting.
    settings: Sequence[Any]
    save: Callable[[Any, str], object] | None = None
    load: Callable[[str, Array], Any] | None = None

    @property
    def name(self) -> str:
        return f"{self.library}, {self.variant}"

    def cache_path(self, folder: Path) -> Path:
        return folder / "-".join(self.name.replace(",", "").split())


def kith(recall: float) -> Contender:
    def build(rows: Array) -> Any:
        from kithnn import Index

        index = Index(rows.shape[1], "cosine", recall=recall if recall < 1 else None, n_jobs=1)
        index.add(rows)
        index.search(rows[0])
        return index

    def search(index: Any, _: None) -> Search:
        return lambda queries: index.search(queries, K)[1]

    return Contender("Kith" if recall < 1 else "Kith exact", f"{recall}", build, search, [None])


def kith_lsh(recall: float) -> Contender:
    def build(rows: Array) -> Any:
        from kithnn import NearestNeighbors

        settings = {"metric": "cosine", "algorithm": "lsh", "recall": recall, "n_jobs": 1}
        return NearestNeighbors(n_neighbors=K, **settings).fit(rows)

    def search(index: Any, _: None) -> Search:
        return lambda queries: index.kneighbors(queries)[1]

    return Contender("Kith LSH", f"{recall}", build, search, [None])


def hnswlib(degree: int) -> Contender:
    def empty(rows: Array) -> Any:
        from hnswlib import Index

        return Index("ip", rows.shape[1])

    def build(rows: Array) -> Any:
        index = empty(rows)
        index.init_index(len(rows), M=degree, ef_construction=200)
        index.add_items(rows, num_threads=1)
        return index

    def load(path: str, rows: Array) -> Any:
        (index := empty(rows)).load_index(path)
        return index

    def search(index: Any, breadth: int) -> Search:
        index.set_ef(breadth)
        return lambda queries: index.knn_query(queries, K, num_threads=1)[0]

    def save(index: Any, path: str) -> None:
        index.save_index(path)

    return Contender("hnswlib", f"M {degree}", build, search, BREADTHS, save, load)


def faiss(library: str, recipe: str, settings: Sequence[str]) -> Contender:
    def module() -> Any:
        import faiss

        return faiss

    def build(rows: Array) -> Any:
        description = recipe.replace("IVF", f"IVF{int(2 * len(rows) ** 0.5)}")
        index = module().index_factory(rows.shape[1], description, module().METRIC_INNER_PRODUCT)
        if hasattr(index, "hnsw"):
            index.hnsw.efConstruction = 200
        index.train(rows[:: max(len(rows) // 80_000, 1)])
        index.add(rows)
        return index

    def search(index: Any, setting: str) -> Search:
        module().ParameterSpace().set_index_parameters(index, setting)
        return lambda queries: index.search(queries, K)[1]

    def save(index: Any, path: str) -> None:
        module().write_index(index, path)

    def load(path: str, _: Array) -> Any:
        return module().read_index(path)

    return Contender(library, recipe, build, search, settings, save, load)


def rabitqlib(library: str, n_bits: int) -> Contender:
    is_graph = library == "SymphonyQG"

    def index_class() -> Any:
        from rabitqlib import IvfIndex, SymqgIndex

        return SymqgIndex if is_graph else IvfIndex

    def build(rows: Array) -> Any:
        shape = [rows.shape[1]] + ([] if is_graph else [int(2 * len(rows) ** 0.5)])
        index = index_class()(*shape, nbits=n_bits, seed=0)
        index.add(rows, num_threads=1)
        return index

    def search(index: Any, setting: int) -> Search:
        return lambda queries: index.search(queries, K, setting, num_threads=1)[0]

    def load(path: str, _: Array) -> Any:
        return index_class().load(path)

    settings = BREADTHS if is_graph else PROBES
    return Contender(library, f"{n_bits} bits", build, search, settings, save_itself, load)


def lorann(width: int) -> Contender:
    def index_class() -> Any:
        from lorann import LorannIndex

        return LorannIndex

    def build(rows: Array) -> Any:
        index = index_class()(rows, int(2 * len(rows) ** 0.5), width, copy=True)
        index.build(n_threads=1)
        return index

    def search(index: Any, setting: tuple[int, int]) -> Search:
        return lambda queries: index.search(queries, K, *setting, n_threads=1)

    def load(path: str, _: Array) -> Any:
        return index_class().load(path)

    settings = [(n, n_reranked) for n in PROBES[2:] for n_reranked in (50, 100, 200, 400)]
    return Contender("LoRANN", f"{width} dimensions", build, search, settings, save_itself, load)


def save_itself(index: Any, path: str) -> None:
    index.save(path)


CONTENDERS = [
    *map(kith, (0.6, 0.8, 0.9, 0.95, 0.97, 0.985, 1)),
    *map(kith_lsh, (0.3, 0.5, 0.6)),
    *map(hnswlib, (16, 32)),
    faiss("FAISS HNSW", "HNSW32,Flat", [f"efSearch={breadth}" for breadth in BREADTHS]),
    faiss("FAISS IVF", "IVF,SQ8", [f"nprobe={n}" for n in PROBES]),
    faiss("FAISS IVF", "IVF,PQ192x4fs,RFlat", [f"nprobe={n},k_factor_rf=4" for n in PROBES]),
    rabitqlib("SymphonyQG", 32),
    rabitqlib("RaBitQ IVF", 32),
    *map(lorann, (128, 192)),
]


def kith_graph(rows: Array, recall: float) -> Array:
    from kithnn import NearestNeighbors

    settings = {"algorithm": "ivf", "recall": recall} if recall < 1 else {}
    search = NearestNeighbors(n_neighbors=GRAPH_K, metric="cosine", n_jobs=1, **settings)
    return np.asarray(search.fit(rows).kneighbors()[1])


def pynndescent_graph(rows: Array, n_neighbors: int) -> Array:
    """A longer list than is wanted raises its recall. Its lists include each row itself."""
    from pynndescent import NNDescent

    lists = NNDescent(rows, "dot", n_neighbors=n_neighbors, random_state=0, n_jobs=1).neighbor_graph
    is_own = lists[0] == np.arange(len(rows))[:, None]
    return np.take_along_axis(lists[0], np.argsort(is_own, kind="stable")[:, :GRAPH_K], axis=1)


GRAPHS: dict[str, tuple[Callable[[Array, Any], Array], Sequence[Any]]] = {
    "Kith": (kith_graph, (0.8, 0.9, 0.95)),
    "pynndescent": (pynndescent_graph, (16, 20, 25, 32, 48)),
}
