"""Rows that are mapped from a file, and the memory that their index may take."""

import mmap
import re
import resource
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])I?)?B?\s*", re.IGNORECASE)
# A control group's limit, by its controllers in /proc/self/cgroup: version 2 names none.
_GROUP_LIMITS = {
    "": ("/sys/fs/cgroup", "memory.max"),
    "memory": ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
}


def _mapping_of(array: object) -> mmap.mmap | None:
    while isinstance(array, np.ndarray | memoryview):
        array = array.base if isinstance(array, np.ndarray) else array.obj
    return array if isinstance(array, mmap.mmap) else None


def is_map(array: object) -> bool:
    return _mapping_of(array) is not None


def is_read_only_map(array: object) -> bool:
    """Whether `array` is a view of a file that is mapped for reading alone."""
    mapping = _mapping_of(array)
    return mapping is not None and memoryview(mapping).readonly


def parse_memory(memory: float | str) -> int:
    """Give the bytes in a size such as "512M", whose units are powers of 1024."""
    size = _SIZE.fullmatch(memory if isinstance(memory, str) else str(int(memory)))
    n_bytes = int(float(size[1]) * 1024 ** " KMGT".index((size[2] or " ").upper())) if size else 0
    if n_bytes == 0:
        raise ValueError(f"memory is {memory!r}: give bytes above 0, or a size such as '512M'.")
    return min(n_bytes, sys.maxsize)


def _read(path: str | Path) -> str:
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


def _group_limits() -> Iterator[int]:
    for controllers, group in re.findall(r"^\d+:(\w*):/(.*)", _read("/proc/self/cgroup"), re.M):
        if controllers in _GROUP_LIMITS:
            root, name = _GROUP_LIMITS[controllers]
            for folder in Path(group), *Path(group).parents:
                if (limit := _read(root / folder / name).strip()).isdigit():
                    yield int(limit)


def allocatable_bytes() -> int:
    """Give what the process can still allocate, within its limits, its container's and RAM."""
    report = _read("/proc/meminfo") + _read("/proc/self/status")
    sizes = {name: int(n) << 10 for name, n in re.findall(r"^(\w+):\s+(\d+) kB", report, re.M)}
    rooms = [sizes.get("MemAvailable", sys.maxsize)]
    rooms += [limit - sizes.get("RssAnon", 0) for limit in _group_limits()]
    for kind, used in (resource.RLIMIT_DATA, "VmData"), (resource.RLIMIT_AS, "VmSize"):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            rooms.append(limit - sizes.get(used, 0))
    return max(min(rooms), 0)


def default_memory() -> int:
    """Leave half to queries, results, threads and the file's own pages."""
    return max(allocatable_bytes() // 2, 1)
