"""Times one contender on one problem. Each gets a process of its own, so that no library's threads
or memory are in another's way."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from check import sample_of
from contenders import CONTENDERS
from machine import environment_for
from workloads import Problem

# Everyone gets the best of as many runs as start within this time, or a quarter of it after 8.
BUDGET_SECONDS = 3.0


@dataclass
class Measurement:
    seconds: float
    peak_bytes: int  # Above what the loaded data and libraries take; for a process, all of it.
    sampled_answers: list[Any] = field(default_factory=list)
    is_right: bool = True


def memory_bytes(name: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(name))


def best_seconds(job: Callable[[], Any]) -> float:
    times: list[float] = []
    while sum(times) < (BUDGET_SECONDS if len(times) < 8 else BUDGET_SECONDS / 4):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def measure_here(contender: str, problem: Problem, one_at_a_time: bool) -> Measurement:
    fit = CONTENDERS[contender]()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = memory_bytes("VmRSS")
    result = Measurement(0, 0)
    query = fit(problem) if one_at_a_time else None

    def job() -> None:
        if query:
            answers = [query(row[None])[0] for row in problem.queries]
        else:
            answers = fit(problem)(problem.queries)
        if not result.sampled_answers:
            result.peak_bytes = memory_bytes("VmHWM") - before
            result.sampled_answers = [copy(answers[i]) for i in sample_of(problem)]

    result.seconds = best_seconds(job)
    return result


def measure(contender: str, problem_file: Path, one_at_a_time: bool) -> Measurement:
    with tempfile.NamedTemporaryFile() as output:
        arguments = [contender, str(problem_file), str(int(one_at_a_time)), output.name]
        command = [sys.executable, __file__, *arguments]
        subprocess.run(command, env=environment_for(contender), check=True)
        return Measurement(**pickle.load(output))


def measure_process(contender: str, command: list[str]) -> Measurement:
    """Its one sampled answer is what it prints. The launcher is small, since a child's peak
    counts the process that it was forked from."""
    result = Measurement(0, 0)
    launcher = ["time", "--format=%M"]

    def job() -> None:
        environment = environment_for(contender)
        run = subprocess.run(launcher + command, env=environment, capture_output=True, check=True)
        result.peak_bytes = 1024 * int(run.stderr.splitlines()[-1])
        result.sampled_answers = [os.fsdecode(run.stdout)]

    result.seconds = best_seconds(job)
    return result


if __name__ == "__main__":
    name, problem_path, is_single, output_path = sys.argv[1:]
    with open(problem_path, "rb") as source:
        # Unpickled arrays lie in a bytes object. Copies get NumPy's own memory, as users' do.
        problem = deepcopy(pickle.load(source))
    measurement = measure_here(name, problem, is_single == "1")
    Path(output_path).write_bytes(pickle.dumps(vars(measurement)))
