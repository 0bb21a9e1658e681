"""Model files on disk."""

import errno
import gzip
import io
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .. import _kith
from .remedies import diagnosed

_GZIP_MAGIC = b"\x1f\x8b"
_MODEL_MAGIC = b"\x89KITH"


def _unzip(content: bytes, source: str) -> bytes:
    try:
        return gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{source} is gzipped, but damaged or cut short: {error}") from None


def open_model(
    path: str | os.PathLike[str], memory_bytes: int, n_threads: int, *, may_map: bool = False
) -> _kith.Model:
    name = os.fsdecode(path)
    source = name.encode(errors="backslashreplace").decode()  # a file's name need not be Unicode
    with Path(name).open("rb") as file, diagnosed():
        mapped = may_map and _kith.Model.map(file.fileno(), source, memory_bytes, n_threads)
        return mapped or _kith.Model.load(
            _unzip(file.read(), source), source, memory_bytes, n_threads
        )


def _write(model: _kith.Model, file: BinaryIO, *, with_index: bool = True) -> None:
    with diagnosed():
        model.save(file.write, with_index)


def model_bytes(model: _kith.Model) -> bytes:
    """Give the file for a pickle, without what suits only this machine."""
    file = io.BytesIO()
    _write(model, file, with_index=False)
    return file.getvalue()


def _holds_other_data(target: Path) -> bool:
    if not target.exists() or target.suffix == ".kith":
        return False
    with target.open("rb") as file:
        start = file.read(len(_MODEL_MAGIC))
    if start.startswith(_GZIP_MAGIC):
        with suppress(EOFError, gzip.BadGzipFile, zlib.error), gzip.open(target) as file:
            start = file.read(len(_MODEL_MAGIC))
    return not _MODEL_MAGIC.startswith(start)


def write_atomically(path: str | os.PathLike[str], model: _kith.Model) -> None:
    """Replace the model file, or the one that it links to, once all of the new one is on disk."""

    def write(place: Path | int) -> None:
        with open(place, "wb", closefd=isinstance(place, Path)) as file:
            _write(model, file)

    target = Path(path).resolve()
    try:
        if target.exists() and not target.is_file():  # such as a pipe, which must stay one
            write(target)
        elif _holds_other_data(target):
            raise FileExistsError(errno.EEXIST, "A file that is not a model would be replaced")
        else:
            _kith.replace_file(os.fsencode(target), write)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
