"""Rows that are mapped from a file, and the memory that their index may take."""

import mmap
import os
import re
import sys
import time
import weakref

import numpy as np

from .. import _kith
from .._arrays import Array, Matrix

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])I?)?B?\s*", re.IGNORECASE)


# The longest tick of the clock that stamps files.
_TICK_SECONDS = 0.01


class MappedFile:
    """The file under rows that a model uses in place. Writing over it changes them, or ends them.

    If they are read-only, NumPy takes this for the same rows in a mapping of the library's own.
    Reading those after the file has been cut short gives zeros, where the caller's would crash.
    That needs their offset, from a system that can vouch for the path.
    """

    def __init__(self, given: Array, path: bytes, offset: int | None) -> None:
        self.given, self._path, self._descriptor = given, path, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._stamp = modified_ns, n_bytes = self._read_stamp()
        if abs(time.time() - modified_ns / 1e9) < _TICK_SECONDS:
            time.sleep(_TICK_SECONDS)  # so that the next write gets another stamp
        self.__array_interface__ = dict(given.__array_interface__)
        if offset is None:
            return
        if offset + np.dot(np.subtract(given.shape, 1), given.strides) + given.itemsize > n_bytes:
            raise self._changed()
        if is_read_only_map(given) and (own := _kith.map_file(self._descriptor, n_bytes, path)):
            start, self._mapping = own
            self.__array_interface__["data"] = start + offset, True

    def _read_stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_mtime_ns, status.st_size

    def _changed(self) -> RuntimeError:
        return RuntimeError(
            f"{os.fsdecode(self._path)} has been written to, and the model's rows are mapped from "
            "it. Map it and fit again. To replace such a file, save under another name and rename."
        )

    def check(self) -> None:
        if self._read_stamp() != self._stamp:
            raise self._changed()


def _owner_of(array: object) -> object:
    while isinstance(array, np.ndarray | memoryview):
        array = array.base if isinstance(array, np.ndarray) else array.obj
    return array


def mapped_file_of(array: object) -> MappedFile | None:
    """Give the file of what `watched` gave."""
    owner = _owner_of(array)
    return owner if isinstance(owner, MappedFile) else None


def unwatched(array: Matrix) -> Matrix:
    """Give the caller's own array for what `watched` gave. joblib passes that on by its name."""
    return file.given if (file := mapped_file_of(array)) else array


def is_map(array: object) -> bool:
    return isinstance(_owner_of(unwatched(array)), mmap.mmap)


def is_read_only_map(array: object) -> bool:
    """Whether `array` is a view of a file that is mapped for reading alone."""
    owner = _owner_of(unwatched(array))
    return isinstance(owner, mmap.mmap) and memoryview(owner).readonly


def _watched_by_name(rows: Array) -> Array:
    """Go by the name that NumPy was given, which may be another file's by now."""
    array: object = rows
    while isinstance(array, np.ndarray) and not getattr(array, "filename", None):
        array = array.base
    path = getattr(array, "filename", None)
    is_file = path is not None and os.path.isfile(path)
    return np.asarray(MappedFile(rows, os.fsencode(path), None)) if path and is_file else rows


def watched(rows: Matrix) -> Matrix:
    """Give the same rows, over a MappedFile if they are mapped from a file that has a name."""
    if not (isinstance(rows, np.ndarray) and isinstance(_owner_of(rows), mmap.mmap)):
        return rows
    if not os.path.exists("/proc/self/maps") or os.name == "nt":
        return _watched_by_name(rows)
    with open("/proc/self/maps", "rb") as regions:  # since an mmap does not know its file
        for line in regions:
            addresses, _, offset, *_, path = line.rstrip(b"\n").split(maxsplit=5)
            start, end = (int(each, 16) for each in addresses.split(b"-"))
            if start <= rows.ctypes.data < end and path.startswith(b"/") and os.path.isfile(path):
                return np.asarray(
                    MappedFile(rows, path, rows.ctypes.data - start + int(offset, 16))
                )
    return rows


def parse_memory(memory: float | str) -> int:
    """Give the bytes in a size such as "512M", whose units are powers of 1024."""
    size = _SIZE.fullmatch(memory if isinstance(memory, str) else str(int(memory)))
    n_bytes = int(float(size[1]) * 1024 ** " KMGT".index((size[2] or " ").upper())) if size else 0
    if n_bytes == 0:
        raise ValueError(f"memory is {memory!r}: give bytes above 0, or a size such as '512M'.")
    return min(n_bytes, sys.maxsize)
