"""Recall against speed on embeddings: Kith's IVF and LSH, and the peers at their best settings.

Every answer is judged against a brute force. The peers' indexes are slow to build, so they are kept
beside the embeddings, with the time and memory that they took. Delete them to measure those again.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from approximate_jobs import (
    GRAPH_RECALL,
    Point,
    measure_graphs,
    measure_other_source,
    measure_searches,
)
from approximate_peers import CONTENDERS, GRAPHS, K
from embed import QUERY_STEPS
from machine import cpu_info, use_environment_for
from matplotlib.figure import Figure
from report import save, table

RECALLS = (0.95, 0.985)
TIMINGS = {"seconds": "in a batch", "single_seconds": "one a call"}
LIBRARIES = list(dict.fromkeys([*(each.library for each in CONTENDERS), *GRAPHS]))


def in_process(name: str, job: Callable[..., list[Any]], *arguments: object) -> list[Any]:
    """A library that cannot run on this CPU may take its process with it."""
    print(f"{name}...", file=sys.stderr)
    start = {"initializer": use_environment_for, "initargs": (name.split(maxsplit=1)[0],)}
    with ProcessPoolExecutor(1, get_context("spawn"), **start) as pool:  # type: ignore[call-overload]
        try:
            return list(pool.submit(job, *arguments).result())
        except (BrokenProcessPool, ImportError) as error:
            if name.startswith("Kith"):
                raise
            print(f"{name} cannot run on this machine: {error}\n")
            return []


def frontier(points: list[Point], library: str, timing: str) -> list[tuple[float, float]]:
    """The recalls and seconds of the library's unbeaten settings, lowest recall first."""
    best: list[tuple[float, float]] = []
    for point in sorted(points, key=attrgetter(timing)):
        if point.library == library and (not best or point.recall > best[-1][0]):
            best.append((point.recall, getattr(point, timing)))
    return best


def seconds_at(points: list[Point], library: str, timing: str, recall: float) -> float:
    """Between the two settings on either side of the recall. Infinite if none reaches it."""
    best = np.array(frontier(points, library, timing))
    if not len(best) or best[-1, 0] < recall:
        return np.inf
    return float(np.exp(np.interp(recall, best[:, 0], np.log(best[:, 1]))))


def microseconds(seconds: float) -> str:
    return f"{1e6 * seconds:,.0f} µs" if seconds < np.inf else "not reached"


def comparison(points: list[Point]) -> str:
    """A library's build is its quickest, and its memory its least."""
    columns = [(timing, recall) for timing in TIMINGS for recall in RECALLS]
    rows = []
    for library in dict.fromkeys(point.library for point in points):
        own = [point for point in points if point.library == library]
        times = [microseconds(seconds_at(own, library, *column)) for column in columns]
        build, n_bytes = min(p.build_seconds for p in own), min(p.n_bytes for p in own)
        rows.append([library, *times, f"{build:.3g} s", f"{n_bytes / 1e6:,.0f} MB"])
    titles = [f"{recall}, {TIMINGS[timing]}" for timing, recall in columns]
    return table(["Library", *titles, "Build", "Memory"], rows)


def promises(points: list[Point]) -> str:
    rows = []
    for p in points:
        if p.library.startswith("Kith"):
            times = microseconds(p.seconds), microseconds(p.single_seconds)
            rows.append([p.library, p.setting, f"{p.recall:.3f}", *times])
    return table(["Search", "Recall asked for", "Delivered", "In a batch", "One a call"], rows)


def graphs(points: list[Point]) -> str:
    rows = [[p.library, p.setting, f"{p.recall:.3f}", f"{p.seconds:.3g} s"] for p in points]
    for library in dict.fromkeys(point.library for point in points):
        seconds = seconds_at(points, library, "seconds", GRAPH_RECALL)
        rows.append([library, "interpolated", f"{GRAPH_RECALL:.3f}", f"{seconds:.3g} s"])
    return table(["Graph", "Setting", "Recall", "Time"], rows)


def draw(results: dict[str, list[Point]], path: Path) -> None:
    figure = Figure(figsize=(10, 3.8 * len(results)), layout="constrained")
    grid = figure.subplots(len(results), len(TIMINGS), squeeze=False, sharey="row")
    for (name, points), row in zip(results.items(), grid, strict=True):
        for (timing, words), axes in zip(TIMINGS.items(), row, strict=True):
            for number, library in enumerate(LIBRARIES):
                if best := frontier(points, library, timing):
                    recalls, seconds = np.array(best).T
                    style = {"label": library, "color": f"C{number}", "markersize": 3}
                    axes.plot(recalls, 1 / seconds, "o-", zorder=2 + (number == 0), **style)
            axes.set(title=f"{name}, {words}", xlabel=f"Recall at k = {K}", yscale="log")
            axes.set(xlim=(0.75, 1.003), ylabel="Queries a second")
            axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right", frameon=False)
    save(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds texts/")
    parser.add_argument("--chart", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", choices=QUERY_STEPS, default=list(QUERY_STEPS))
    parser.add_argument("--libraries", nargs="+", choices=LIBRARIES, default=LIBRARIES)
    parser.add_argument("--jobs", nargs="+", choices=(jobs := ["search", "graph"]), default=jobs)
    asked = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    print(f"One thread of an {cpu_info('model name')} (family {cpu_info('cpu family')}).")

    results: dict[str, list[Point]] = {}
    for name in asked.sets:
        print(f"\n### {name}\n", flush=True)
        points, whole = [], []
        for number, each in enumerate(CONTENDERS if "search" in asked.jobs else []):
            if each.library in asked.libraries:
                points += in_process(each.name, measure_searches, name, asked.data, number)
        if points:
            results[name] = points
            print(comparison(points), promises(points), sep="\n\n", end="\n\n", flush=True)
        for library in GRAPHS if "graph" in asked.jobs else []:
            if library in asked.libraries:
                whole += in_process(library, measure_graphs, name, asked.data, library)
        if whole:
            print(graphs(whole), end="\n\n", flush=True)
    if not results:
        return
    draw(results, asked.chart)
    ours = [p for points in results.values() for p in points if p.library.startswith("Kith")]
    kept = [(float(p.setting), p.recall) for p in ours]
    if "Kith" in asked.libraries:
        found = in_process("Kith", measure_other_source, asked.data, RECALLS)
        kept += (other := list(zip(RECALLS, found, strict=True)))
        print("Queries from another source:", *(f"{b:.3f} for {a}." for a, b in other))
    if any(found < wanted - 0.01 for wanted, found in kept):
        sys.exit("Kith fell short of a recall that was asked for.")


if __name__ == "__main__":
    main()
