"""Model files on disk."""

import errno
import gzip
import io
import os
import secrets
import stat
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from . import _kith
from ._remedies import diagnosed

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
    source = os.fsdecode(path)
    with Path(source).open("rb") as file, diagnosed():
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


def _open_nameless(folder: Path, mode: int) -> int | None:
    """Open a file that not even kill -9 leaves behind, where the system has such files."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


def _link(descriptor: int, path: Path) -> None:
    # Only with a dir_fd does Python call linkat, which follows the link. The path is absolute, so
    # any descriptor will do.
    os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)


def _replace(target: Path, draft: Path, model: _kith.Model) -> None:
    mode = 0o600 if target.exists() else 0o666
    nameless = _open_nameless(target.parent, mode)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with open(os.open(draft, flags, mode) if nameless is None else nameless, "wb") as file:
        with suppress(FileNotFoundError):
            os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
        _write(model, file)
        file.flush()
        os.fsync(file.fileno())
        if nameless is not None:
            with suppress(FileExistsError):
                _link(nameless, target)
                return
            _link(nameless, draft)  # as a link replaces no file
    draft.replace(target)


def write_atomically(path: str | os.PathLike[str], model: _kith.Model) -> None:
    """Replace the model file, or the one that it links to, once all of the new one is on disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # such as a pipe, which must stay one
        with target.open("wb") as file:
            _write(model, file)
        return
    draft = target.with_name(f".kith-{secrets.token_hex(8)}.tmp")
    try:
        if _holds_other_data(target):
            raise FileExistsError(errno.EEXIST, "A file that is no model would be replaced")
        _replace(target, draft, model)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
