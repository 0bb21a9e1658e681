"""kithnn.Index on real embeddings: filters, inner product and bits beside FAISS, and its file.

Each library searches in a process of its own. Only the searches are timed.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import embed
import numpy as np
from machine import environment_for
from measure import best_seconds, memory_bytes
from report import table
from workloads import Array

K, N_CHECKED = 10, 10
N_QUERIES = {"sentences": 1000, "tokens": 200}
SHARES = {f"{100 * share:g}% allowed": share for share in (0.001, 0.01, 0.1, 0.5)}
TARGETS = {**dict.fromkeys(SHARES, 1), "inner product": 2, "Hamming": 1}
MOST_FILTER_COST = 1.2
MOST_BYTES = {"float16": 3.7, "int8": 2.7}

Searches = dict[str, Callable[[], Array]]


def load(name: str, data: Path) -> tuple[Array, Array]:
    both = embed.load(name, data)
    return both.rows, both.queries[:: len(both.queries) // N_QUERIES[name]][: N_QUERIES[name]]


def allowed(n_rows: int, share: float) -> Array:
    return np.flatnonzero(np.random.default_rng(0).random(n_rows) < share)


def bits(vectors: Array) -> Array:
    return np.packbits(vectors > 0, axis=1)


def kith_searches(rows: Array, queries: Array) -> Searches:
    from kithnn import Index

    def searcher(metric: str, given: Array, asked: Array) -> Callable[..., Array]:
        index = Index(rows.shape[1], metric)
        index.add(given)
        return lambda allow=None: index.search(asked, K, allow=allow)[1]

    cosine = searcher("cosine", rows, queries)
    return {
        "no filter": cosine,
        **{case: partial(cosine, allowed(len(rows), share)) for case, share in SHARES.items()},
        "inner product": searcher("inner_product", rows, queries),
        "Hamming": searcher("hamming", bits(rows), bits(queries)),
    }


def faiss_searches(rows: Array, queries: Array) -> Searches:
    """The rows have length 1, so the inner product serves for cosine too."""
    import faiss

    flat, binary = faiss.IndexFlatIP(rows.shape[1]), faiss.IndexBinaryFlat(rows.shape[1])
    flat.add(rows)
    binary.add(bits(rows))

    def filtered(share: float) -> Callable[[], Array]:
        is_allowed = np.isin(np.arange(len(rows)), allowed(len(rows), share))
        bitmap = np.packbits(is_allowed, bitorder="little")

        def search() -> Array:
            selector = faiss.IDSelectorBitmap(bitmap)
            return flat.search(queries, K, params=faiss.SearchParameters(sel=selector))[1]

        return search

    return {
        **{case: filtered(share) for case, share in SHARES.items()},
        "inner product": lambda: flat.search(queries, K)[1],
        "Hamming": lambda: binary.search(bits(queries), K)[1],
    }


def is_right(case: str, rows: Array, queries: Array, found: Array) -> bool:
    """By a brute force, to float32's rounding. The tests hold Kith to float64's."""
    places = allowed(len(rows), SHARES.get(case, 1))
    packed = bits(rows) if case == "Hamming" else None
    for query, own in zip(queries[:N_CHECKED], found, strict=False):
        if packed is None:
            true = -(rows @ query)
        else:
            true = np.bitwise_count(packed ^ bits(query[None])).sum(axis=1, dtype=float)
        expected = np.sort(true[places])[:K]
        if not (np.isin(own, places).all() and np.allclose(true[own], expected, atol=1e-5)):
            return False
    return True


def time_searches(library: str, name: str, data: Path) -> dict[str, float]:
    rows, queries = load(name, data)
    times = {}
    searches = (kith_searches if library == "Kith" else faiss_searches)(rows, queries)
    for case, search in searches.items():
        times[case] = best_seconds(search) / len(queries)
        if not is_right(case, rows, queries, search()):
            sys.exit(f"{library} is wrong on {name}, {case}")
    return times


def build_files(folder: Path, data: Path) -> tuple[float, dict[str, float]]:
    """Gives the time to build the float32 index, and the other types' bytes a value."""
    from kithnn import Index

    rows, queries = load("tokens", data)
    np.save(folder / "query.npy", queries[0])
    seconds = best_seconds(lambda: Index(rows.shape[1], "cosine").add(rows))
    sizes = {}
    for dtype in (*MOST_BYTES, "float32"):
        index = Index(rows.shape[1], "cosine", dtype)
        index.add(np.rint(rows * (127 / np.abs(rows).max())) if dtype == "int8" else rows)
        index.save(folder / "index.kith")
        sizes[dtype] = (folder / "index.kith").stat().st_size / rows.size
    return seconds, sizes


def open_file(folder: Path) -> tuple[float, int]:
    """Gives the time to open the index and answer one query, and the private memory that took."""
    from kithnn import Index

    query, before = np.load(folder / "query.npy"), memory_bytes("RssAnon")
    start = time.perf_counter()
    index = Index.open(folder / "index.kith")
    index.search(query, K)
    return time.perf_counter() - start, memory_bytes("RssAnon") - before


def in_process(library: str, job: Callable[..., Any], *arguments: Any) -> Any:
    request = pickle.dumps((job.__name__, arguments))
    command, environment = [sys.executable, __file__], environment_for(library)
    return pickle.loads(subprocess.check_output(command, input=request, env=environment))


def judged(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}, missed"


def search_rows(name: str, data: Path) -> list[list[str]]:
    ours, theirs = (in_process(each, time_searches, each, name, data) for each in ("Kith", "FAISS"))
    rows = []
    for case, target in TARGETS.items():
        ratio, cost = theirs[case] / ours[case], ours[case] / ours["no filter"]
        times = [f"{1e3 * each[case]:.3g} ms" for each in (ours, theirs)]
        verdict = [f"**{ratio:.1f}**", judged(str(target), ratio >= target)]
        share = judged(f"{cost:.2f}", cost <= MOST_FILTER_COST) if case in SHARES else ""
        rows.append([f"`{name}`", case, *times, *verdict, share])
    return rows


def file_rows(data: Path) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        building, sizes = in_process("Kith", build_files, folder, data)
        opening, n_private = min(in_process("Kith", open_file, folder) for _ in range(3))
        n_bytes = (folder / "index.kith").stat().st_size
    return [
        [
            "Opening, and one query",
            f"{1e3 * opening:.0f} ms; building takes {building:.2f} s",
            judged("a tenth", opening < building / 10),
        ],
        [
            "Private memory after that",
            f"{n_private / 1e6:.0f} MB; the file has {n_bytes / 1e6:,.0f} MB",
            judged("5%", n_private < n_bytes / 20),
        ],
        *(
            [
                f"Bytes a value in {dtype}",
                f"{sizes[dtype]:.2f}",
                judged(str(most), sizes[dtype] <= most),
            ]
            for dtype, most in MOST_BYTES.items()
        ),
    ]


def print_tables(data: Path) -> None:
    if not (data / "texts").exists():
        print(f"index: skipped, without {data / 'texts'}", file=sys.stderr)
        return
    header = ["Rows", "Search", "Kith", "FAISS", "Ratio", "Target", "Time over no filter's"]
    print("\n" + table(header, [row for name in N_QUERIES for row in search_rows(name, data)]))
    print("\n" + table(["`tokens`", "Measured", "At most"], file_rows(data)))


if __name__ == "__main__":
    job_name, job_arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(globals()[job_name](*job_arguments), sys.stdout.buffer)
