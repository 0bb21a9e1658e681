"""Times a whole `kith eval` run on MNIST beside FAISS's flat search alone.

Kith's time is that of its process: it starts, unpacks and reads the four IDX files, indexes,
searches, votes and prints. FAISS is handed a filled index and float32 queries in memory. The
two take turns, on all cores, and each one's best time counts.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from machine import cpu_info, use_environment_for
from threadpoolctl import threadpool_info

use_environment_for("FAISS")

import faiss  # noqa: E402
import numpy as np  # noqa: E402
from workloads import Array, read_idx  # noqa: E402

K = 3
N_PIXELS = 28 * 28
TRAIN = "train-images-idx3-ubyte.gz"
TEST = "t10k-images-idx3-ubyte.gz"
CORRECT, MACRO_F1 = 9717, 0.971529
FIRST_QUERY_NEIGHBOURS = [53843, 38620, 16186]
TARGET_RATIO = 3


def time_kith(command: str, folder: Path) -> float:
    arguments = [command, "eval", str(folder / TRAIN), str(folder / TEST), "-k", str(K), "--json"]
    start = time.perf_counter()
    run = subprocess.run(arguments, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start

    if run.returncode != 0:
        sys.exit(f"kith failed with status {run.returncode}:\n{run.stderr}")
    report = json.loads(run.stdout)
    answer = report["correct"], round(report["macro_f1"], 6)
    if answer != (CORRECT, MACRO_F1):
        sys.exit(f"kith's correct count and macro F1 are {answer}, not {CORRECT, MACRO_F1}")
    return seconds


def time_faiss(index: faiss.IndexFlatL2, queries: Array) -> float:
    start = time.perf_counter()
    _, rows = index.search(queries, K)
    seconds = time.perf_counter() - start

    if rows[0].tolist() != FIRST_QUERY_NEIGHBOURS:
        sys.exit(f"FAISS's first neighbours are {rows[0]}, not {FIRST_QUERY_NEIGHBOURS}")
    return seconds


def print_setting() -> None:
    cpu = cpu_info("model name") or os.uname().machine
    print(f"{cpu}, {faiss.omp_get_max_threads()} threads, FAISS {faiss.__version__}")
    for library in threadpool_info():
        if library["internal_api"] == "openblas" and "faiss" in Path(library["filepath"]).parts[-2]:
            print(f"FAISS's OpenBLAS: {library['version']}, {library['architecture']} kernels")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the kith command to time")
    parser.add_argument("folder", type=Path, help="holds MNIST's four gzipped IDX files")
    parser.add_argument("--runs", type=int, default=3, help="of each side (default: 3)")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    for name in TRAIN, TEST:
        if not (arguments.folder / name).is_file():
            parser.error(f"{arguments.folder} does not hold {name}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    index = faiss.IndexFlatL2(N_PIXELS)
    index.add(read_idx(arguments.folder, "train", "images").astype(np.float32))
    queries = read_idx(arguments.folder, "t10k", "images").astype(np.float32)

    print_setting()
    print(f"{'run':>4}  {'kith, whole run':>15}  {'FAISS, search':>13}")
    ours, theirs = [], []
    for run in range(1, arguments.runs + 1):
        ours.append(time_kith(arguments.command, arguments.folder))
        theirs.append(time_faiss(index, queries))
        print(f"{run:>4}  {ours[-1]:>13.3f} s  {theirs[-1]:>11.3f} s", flush=True)

    ratio = min(theirs) / min(ours)
    print(f"best  {min(ours):>13.3f} s  {min(theirs):>11.3f} s")
    print(f"kith got {CORRECT} right, macro F1 {MACRO_F1}")
    print(f"FAISS / kith: {ratio:.2f} (the target is {TARGET_RATIO})")
    if ratio < TARGET_RATIO:
        sys.exit("the target is missed")


if __name__ == "__main__":
    main()
