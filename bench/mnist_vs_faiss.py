"""Times a whole `kith eval` run on MNIST beside FAISS's flat search alone.

Kith's time is that of its process: it starts, unpacks and reads the four IDX files, indexes,
searches, votes and prints. FAISS is handed a filled index and float32 queries in memory. The
two take turns, on all cores, and each one's best time counts.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_info


def cpu_info(field: str) -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith(field):
            return line.partition(":")[2].strip()
    return ""


def give_openblas_its_best_kernels() -> None:
    """Settings in the environment can slow FAISS, and so can their absence: the OpenBLAS in its
    wheel takes a CPU newer than itself for one without AVX."""
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    os.environ.pop("OPENBLAS_CORETYPE", None)
    flags = cpu_info("flags").split()
    if "avx512vl" in flags:
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
    elif "avx2" in flags:
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"


# OpenBLAS reads the environment as it loads.
give_openblas_its_best_kernels()

import faiss  # noqa: E402
import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

K = 3
N_PIXELS = 28 * 28
IDX_HEADER_BYTES = 16
TRAIN = "train-images-idx3-ubyte.gz"
TEST = "t10k-images-idx3-ubyte.gz"
CORRECT, MACRO_F1 = 9717, 0.971529
FIRST_QUERY_NEIGHBOURS = [53843, 38620, 16186]
TARGET_RATIO = 3


def read_images(path: Path) -> NDArray[np.float32]:
    pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=IDX_HEADER_BYTES)
    return pixels.reshape(-1, N_PIXELS).astype(np.float32)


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


def time_faiss(index: faiss.IndexFlatL2, queries: NDArray[np.float32]) -> float:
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
    index.add(read_images(arguments.folder / TRAIN))
    queries = read_images(arguments.folder / TEST)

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
