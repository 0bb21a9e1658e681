"""The CPU, and the environment in which each library runs at its best."""

from __future__ import annotations

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

PACKAGES = ["scikit-learn", "scikit-learn-intelex", "faiss-cpu", "scipy", "pykdtree", "pandas"]


def cpu_info(field: str) -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.partition(":")[0].strip() == field:
            return line.partition(":")[2].strip()
    return ""


def n_cores() -> int:
    return len(os.sched_getaffinity(0))


def environment_for(contender: str) -> dict[str, str]:
    """Settings for OpenBLAS can slow the peers. So can their absence: the copy in FAISS's wheel
    takes a CPU newer than itself for one without AVX."""
    hindrances = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    environment = {name: value for name, value in os.environ.items() if name not in hindrances}
    flags = cpu_info("flags").split()
    if contender == "FAISS" and "avx2" in flags:
        environment["OPENBLAS_CORETYPE"] = "SkylakeX" if "avx512vl" in flags else "Haswell"
    return environment


def use_environment_for(contender: str) -> None:
    """For this process, before it loads the library."""
    environment = environment_for(contender)
    os.environ.clear()
    os.environ.update(environment)


def peak_rates(program: Path) -> tuple[float, float]:
    """Float32 and 8-bit multiply-adds a second, with every core busy."""

    def run(_: int) -> list[float]:
        return [float(word) for word in subprocess.check_output([program]).split()]

    with ThreadPoolExecutor(n_cores()) as pool:
        floats, bytes_ = zip(*pool.map(run, range(n_cores())), strict=True)
    return sum(floats), sum(bytes_)


def describe(rates: tuple[float, float]) -> str:
    cpu = cpu_info("model name") or os.uname().machine
    family = f" (family {cpu_info('cpu family')})" if cpu_info("cpu family") else ""
    isa = f", with `KITH_ISA={os.environ['KITH_ISA']}`" if os.environ.get("KITH_ISA") else ""
    return (
        f"{n_cores()} cores of an {cpu}{family}{isa}. Measured peak: {rates[0] / 1e9:.0f} G "
        f"float32 and {rates[1] / 1e9:.0f} G 8-bit multiply-adds a second.\n"
        + ", ".join(f"{package} {version(package)}" for package in PACKAGES)
        + "."
    )
