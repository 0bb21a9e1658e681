"""Times MNIST on two one-thread Dask workers beside two threads in one process.

Each side fits the training images and predicts the test images, from arrays that are already in
its memory. Starting the cluster and sending it the arrays do not count. The two take turns, each
one's best time counts, and their neighbours, distances and predictions must have the same bits.
"""

import argparse
import gzip
import sys
import time
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import kithnn
import kithnn.dask
import numpy as np
from distributed import Client, LocalCluster, wait
from numpy.typing import NDArray

K = 3
N_WORKERS = 2
TARGET_RATIO = 2
# Each file, with the bytes of its header and the shape of its items.
FILES = {
    "train-images-idx3-ubyte.gz": (16, (28 * 28,)),
    "train-labels-idx1-ubyte.gz": (8, ()),
    "t10k-images-idx3-ubyte.gz": (16, (28 * 28,)),
}


def read_mnist(folder: Path, n_rows: int | None) -> list[NDArray[np.uint8]]:
    arrays = []
    for name, (header_bytes, shape) in FILES.items():
        items = np.frombuffer(gzip.decompress((folder / name).read_bytes())[header_bytes:], "u1")
        arrays.append(items.reshape(-1, *shape)[:n_rows])
    return arrays


def spread(client: Client, array: NDArray[np.uint8]) -> da.Array:
    """Give each worker one block of the rows."""
    workers = client.scheduler_info()["workers"]
    blocks = [
        da.from_delayed(client.scatter(block, [worker], hash=False), block.shape, block.dtype)
        for block, worker in zip(np.array_split(array, N_WORKERS), workers, strict=True)
    ]
    spread_out = da.concatenate(blocks).persist()
    wait(spread_out)
    return spread_out


def time_model(model: Any, X: Any, y: Any, queries: Any) -> tuple[float, list[Any]]:
    start = time.perf_counter()
    predicted = np.asarray(model.fit(X, y).predict(queries))
    seconds = time.perf_counter() - start
    return seconds, [predicted, *dask.compute(*model.kneighbors(queries))]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds MNIST's gzipped IDX files")
    parser.add_argument("--runs", type=int, default=5, help="of each side (default: 5)")
    parser.add_argument("--rows", type=int, help="take only this many of each file, as a trial")
    arguments = parser.parse_args()
    if arguments.runs < 1 or (arguments.rows is not None and arguments.rows < K):
        parser.error(f"--runs must be at least 1, and --rows at least {K}")
    for name in FILES:
        if not (arguments.folder / name).is_file():
            parser.error(f"{arguments.folder} does not hold {name}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    arrays = read_mnist(arguments.folder, arguments.rows)
    threads, workers = [], []
    with (
        LocalCluster(
            n_workers=N_WORKERS,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        lazy = [spread(client, array) for array in arrays]
        print(f"{len(arrays[0])} rows, {len(arrays[2])} queries, k = {K}, Dask {dask.__version__}")
        print(f"{'run':>4}  {'two threads':>11}  {'two workers':>11}")
        for run in range(1, arguments.runs + 1):
            one, expected = time_model(kithnn.KNeighborsClassifier(K, n_jobs=N_WORKERS), *arrays)
            many, found = time_model(kithnn.dask.KNeighborsClassifier(K), *lazy)
            if not all(map(np.array_equal, found, expected)):
                sys.exit("the workers' answers differ from the threads'")
            threads.append(one)
            workers.append(many)
            print(f"{run:>4}  {one:>9.3f} s  {many:>9.3f} s", flush=True)

    ratio = min(workers) / min(threads)
    print(f"best  {min(threads):>9.3f} s  {min(workers):>9.3f} s")
    print("the answers are identical")
    print(f"workers / threads: {ratio:.2f} (the target is at most {TARGET_RATIO})")
    if ratio > TARGET_RATIO and arguments.rows is None:
        sys.exit("the target is missed")


if __name__ == "__main__":
    main()
