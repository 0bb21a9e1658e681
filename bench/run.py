"""Runs workloads on Kith and its peers, checks the answers, and prints Markdown tables."""

from __future__ import annotations

import argparse
import json
import pickle
import sys
import tempfile
from pathlib import Path

import index
import machine
import numpy as np
import report
from check import judge_for, sample_of
from contenders import TREE_COLUMNS, peers_for
from measure import Measurement, measure, measure_process
from report import Result
from workloads import (
    GROWTH,
    IDX_PARTS,
    MAIN,
    OTHER_DATA,
    OTHER_SEARCHES,
    TOOLS,
    WORKLOADS,
    Problem,
    Workload,
    read_idx,
)

GROUPS = {
    "main": MAIN,
    "searches": OTHER_SEARCHES,
    "data": OTHER_DATA,
    "tools": TOOLS,
    "growth": GROWTH,
}

PANDAS_AND_SCIKIT_LEARN = """
import sys, pandas
from sklearn.neighbors import KNeighborsClassifier
train, test = map(pandas.read_csv, sys.argv[1:])
model = KNeighborsClassifier(3, n_jobs=-1).fit(train.drop(columns="label"), train["label"])
print((model.predict(test.drop(columns="label")) == test["label"]).sum())
"""
# The two break tied votes differently.
MNIST_CORRECT = {"Kith": 9717, "scikit-learn": 9705}


def write_mnist_csv(data: Path, part: str, path: Path) -> str:
    columns = [read_idx(data / "mnist", part, kind) for kind in ("labels", "images")]
    header = ",".join(["label"] + [f"{y}x{x}" for y in range(1, 29) for x in range(1, 29)])
    np.savetxt(path, np.column_stack(columns), "%d", ",", header=header, comments="")
    return str(path)


def run_processes(data: Path, build: Path, folder: Path, peers: bool) -> dict[str, Measurement]:
    files = [write_mnist_csv(data, part, folder / f"{part}.csv") for part in IDX_PARTS]
    ours = measure_process("Kith", [str(build / "kith"), "eval", *files, "-k", "3", "--json"])
    ours.is_right = json.loads(ours.sampled_answers[0])["correct"] == MNIST_CORRECT["Kith"]
    if not peers:
        return {"Kith": ours}
    theirs = measure_process(
        "scikit-learn", [sys.executable, "-c", PANDAS_AND_SCIKIT_LEARN, *files]
    )
    theirs.is_right = int(theirs.sampled_answers[0]) == MNIST_CORRECT["scikit-learn"]
    return {"Kith": ours, "scikit-learn": theirs}


def our_engines(problem: Problem) -> list[str]:
    """Less those that would take minutes, and cannot be the best."""
    n_rows, n_queries, n_columns = problem.shape
    is_quick_to_scan = n_rows * n_queries * n_columns < 1e10 and n_columns > 4
    names = ["Kith filter"] * (problem.metric != "haversine") + ["Kith scan"] * is_quick_to_scan
    return names + ["Kith kd_tree"] * (n_columns <= 4 * TREE_COLUMNS)


def run_contenders(
    names: list[str], workload: Workload, problem: Problem, folder: Path
) -> dict[str, Measurement]:
    problem_file = folder / "problem"
    problem_file.write_bytes(pickle.dumps(problem))
    is_single = workload.timing == "one at a time"
    measurements = {name: measure(name, problem_file, is_single) for name in names}
    for i, query in enumerate(sample_of(problem)):
        judge = judge_for(problem, query)
        for measured in measurements.values():
            measured.is_right &= judge(measured.sampled_answers[i])
    return measurements


def run(workload: Workload, arguments: argparse.Namespace) -> Result:
    problem = workload.load(arguments.data)
    with tempfile.TemporaryDirectory() as name:
        if workload.timing == "process":
            measured = run_processes(arguments.data, arguments.build, Path(name), arguments.peers)
        else:
            names = ["Kith"] + our_engines(problem) * (workload in OTHER_DATA)
            names += peers_for(problem) * (arguments.peers and workload not in GROWTH)
            measured = run_contenders(names, workload, problem, Path(name))
    times = ", ".join(f"{name} {report.duration(one)}" for name, one in measured.items())
    print(f"{workload.name}: {times}; {report.megabytes(measured['Kith'])}", file=sys.stderr)
    is_one_product = isinstance(problem.train, np.ndarray) and not (problem.grid or problem.tool)
    return Result(workload, problem.shape, is_one_product, measured)


def print_tables(results: list[Result], arguments: argparse.Namespace) -> None:
    rates = machine.peak_rates(arguments.build / "kith_peak")
    print(machine.describe(rates))
    for group in GROUPS.values():
        chosen = [result for result in results if result.workload in group]
        if group is GROWTH and len(chosen) == len(group):
            print("\n" + report.growth(chosen))
        if group is not GROWTH and chosen and arguments.peers:
            print("\n" + report.comparison(chosen, rates[1]))
        if group is OTHER_DATA and chosen:
            print("\n" + report.engines(chosen))
        if group is MAIN and len(chosen) == len(group) and arguments.peers and arguments.chart:
            report.draw(chosen, arguments.chart)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*GROUPS, "index", *WORKLOADS]
    parser.add_argument("names", nargs="*", help=f"default: all. Any of: {' '.join(names)}")
    parser.add_argument("--data", type=Path, required=True, help="holds mnist/, tables/, vectors/")
    parser.add_argument("--build", type=Path, required=True, help="holds kith and kith_peak")
    parser.add_argument("--chart", type=Path, help="where to draw the main workloads' ratios")
    parser.add_argument("--alone", dest="peers", action="store_false", help="leave the peers out")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = []
    names = arguments.names or [*GROUPS, "index"]
    for name in (name for name in names if name != "index"):
        for workload in GROUPS.get(name) or [WORKLOADS[name]]:
            try:
                results.append(run(workload, arguments))
            except FileNotFoundError as error:
                print(f"{workload.name}: skipped, without {error.filename}", file=sys.stderr)
    print_tables(results, arguments)
    if "index" in names:
        index.print_tables(arguments.data)
    for result in results:
        for name, measured in result.measurements.items():
            if name.startswith("Kith") and not measured.is_right:
                sys.exit(f"{name} is wrong on {result.workload.name}")


if __name__ == "__main__":
    main()
