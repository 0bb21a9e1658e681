"""Rows that are mapped from a file, and the memory that their index may take."""

import mmap
import re
import sys

import numpy as np

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])I?)?B?\s*", re.IGNORECASE)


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
