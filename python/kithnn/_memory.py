"""Rows that are mapped from a file, and the memory that their index may take."""

import mmap
import os
import re
import sys
import time
import weakref

import numpy as np

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])I?)?B?\s*", re.IGNORECASE)


# The longest tick of the clock that stamps files.
_TICK_SECONDS = 0.01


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


class MappedFile:
    """A file whose rows a model uses in place. Writing over it changes them, or takes them away."""

    def __init__(self, path: str) -> None:
        self._path, self._descriptor = path, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._stamp = self._read_stamp()
        if abs(time.time() - self._stamp[0] / 1e9) < _TICK_SECONDS:
            time.sleep(_TICK_SECONDS)  # so that the next write gets another stamp

    def _read_stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_mtime_ns, status.st_size

    def check(self) -> None:
        if self._read_stamp() != self._stamp:
            raise RuntimeError(
                f"{self._path} has been written to since the fit, and the model's rows are mapped "
                "from it. Fit again. To replace such a file, save under another name and rename."
            )


def find_mapped_file(array: object) -> MappedFile | None:
    """Give None unless `array` is mapped from a file that still has a name."""
    if not (isinstance(array, np.ndarray) and is_map(array)):
        return None
    with open("/proc/self/maps", "rb") as regions:  # since an mmap does not know its file
        for addresses, *fields in (line.rstrip(b"\n").split(maxsplit=5) for line in regions):
            start, end = (int(each, 16) for each in addresses.split(b"-"))
            if start <= array.ctypes.data < end and os.path.isfile(fields[-1]):
                return MappedFile(os.fsdecode(fields[-1]))
    return None


def parse_memory(memory: float | str) -> int:
    """Give the bytes in a size such as "512M", whose units are powers of 1024."""
    size = _SIZE.fullmatch(memory if isinstance(memory, str) else str(int(memory)))
    n_bytes = int(float(size[1]) * 1024 ** " KMGT".index((size[2] or " ").upper())) if size else 0
    if n_bytes == 0:
        raise ValueError(f"memory is {memory!r}: give bytes above 0, or a size such as '512M'.")
    return min(n_bytes, sys.maxsize)
