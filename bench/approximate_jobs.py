"""The measurements of approximate search. Each runs in a process of its own, by CPU time."""

from __future__ import annotations

import ctypes
import json
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from approximate_peers import CONTENDERS, GRAPH_K, GRAPHS, Contender, K
from embed import CACHE, load, read_texts
from measure import memory_bytes
from workloads import Array

N_QUERIES, N_SINGLE, N_SAMPLED = 4000, 1000, 1000
GRAPH_RECALL, ENOUGH_RECALL = 0.95, 0.992


@dataclass
class Point:
    library: str
    setting: str
    recall: float
    seconds: float  # For a query in a batch, or for a whole graph.
    single_seconds: float = 0
    build_seconds: float = 0
    n_bytes: int = 0


def distances_to(rows: Array, queries: Array, found: Array) -> Array:
    """By cosine, in float64. Infinite for -1, and for a row that a list repeats."""
    found = np.sort(found.astype(np.int64), axis=1)
    near, own = rows[found].astype(float), queries.astype(float)
    lengths = np.linalg.norm(near, axis=2) * np.linalg.norm(own, axis=1, keepdims=True)
    is_void = (found < 0) | (np.diff(found, prepend=-1) == 0)
    return np.where(is_void, np.inf, 1 - np.einsum("qkj,qj->qk", near, own) / lengths)


def kth_distances(rows: Array, queries: Array, k: int, path: Path) -> Array:
    """By NumPy's brute force. Its float32 products pick many more rows than are then measured."""
    if not path.exists():
        parts = np.array_split(queries, 1 + len(queries) * len(rows) // 50_000_000)
        near = [np.argpartition(part @ rows.T, -4 * k)[:, -4 * k :].copy() for part in parts]
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.sort(distances_to(rows, queries, np.concatenate(near)))[:, k - 1 : k])
    return np.asarray(np.load(path))


def recall_of(rows: Array, queries: Array, found: Array, limits: Array) -> float:
    return float((distances_to(rows, queries, found) <= limits + 1e-12).mean())


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def resident_bytes() -> int:
    ctypes.CDLL(None).malloc_trim(0)
    return memory_bytes("VmRSS")


def index_for(contender: Contender, rows: Array, folder: Path) -> tuple[Any, float, int]:
    """With the seconds and the bytes that it took, when it was built."""
    path = contender.cache_path(folder)
    costs = path.with_name(f"{path.name}.json")
    if contender.load and costs.exists():
        seconds, n_bytes = json.loads(costs.read_text())
        return contender.load(str(path), rows), seconds, n_bytes
    with warnings.catch_warnings(action="ignore"):
        contender.build(rows[:7000])  # which loads the library
    before = resident_bytes()
    index, seconds = timed(partial(contender.build, rows))
    n_bytes = resident_bytes() - before
    if contender.save:
        contender.save(index, str(path))
        costs.write_text(json.dumps([seconds, n_bytes]))
    return index, seconds, n_bytes


def measure_searches(name: str, data: Path, number: int) -> list[Point]:
    contender, embeddings = CONTENDERS[number], load(name, data)
    rows, queries = embeddings.rows, embeddings.queries[:N_QUERIES]
    limits = kth_distances(rows, queries, K, CACHE / name / "limits.npy")
    index, *costs = index_for(contender, rows, CACHE / name)
    points: list[Point] = []
    for setting in contender.settings:
        search = contender.search(index, setting)
        found, seconds = timed(partial(search, queries))
        recall = recall_of(rows, queries, found, limits)
        if any(p.recall >= recall and p.seconds < 0.8 * seconds / len(queries) for p in points):
            continue
        for _ in range(min(int(0.5 / seconds), 4)):
            seconds = min(seconds, timed(partial(search, queries))[1])
        singles = queries[:: N_QUERIES // N_SINGLE, None]
        single_seconds = timed(partial(list, map(search, singles)))[1] / len(singles)
        words = contender.variant + ("" if setting is None else f", {setting}")
        times = seconds / len(queries), single_seconds
        points.append(Point(contender.library, words, recall, *times, costs[0], int(costs[1])))
        if recall > ENOUGH_RECALL:
            break
    return points


def measure_graphs(name: str, data: Path, library: str) -> list[Point]:
    rows, (make, settings) = load(name, data).rows, GRAPHS[library]
    sampled = np.linspace(0, len(rows) - 1, N_SAMPLED).astype(int)
    limits = kth_distances(rows, rows[sampled], GRAPH_K + 1, CACHE / name / "graph-limits.npy")
    make(rows[:10_000], settings[0])  # so that compiling is not counted
    points = []
    for setting in settings:
        lists, seconds = timed(partial(make, rows, setting))
        found = np.where(lists[sampled] == sampled[:, None], -1, lists[sampled])
        recall = recall_of(rows, rows[sampled], found, limits)
        points.append(Point(library, str(setting), recall, seconds))
        if recall >= GRAPH_RECALL and library != "Kith":
            break
    return points


def measure_other_source(data: Path, recalls: tuple[float, ...]) -> list[float]:
    """The recall of sentences from Wikipedia, among those of the other sources."""
    from kithnn import Index

    load("sentences", data)
    vectors = np.load(CACHE / "sentences.npy")
    is_query = np.array([text["source"] == "clinc_wiki" for text in read_texts(data)])
    rows, queries = vectors[~is_query], vectors[is_query][::14]
    limits = kth_distances(rows, queries, K, CACHE / "sentences" / "wiki-limits.npy")
    results = []
    for recall in recalls:
        (index := Index(rows.shape[1], "cosine", recall=recall)).add(rows)
        results.append(recall_of(rows, queries, index.search(queries, K)[1], limits))
    return results
