"""Model files on disk."""

import errno
import gzip
import os
import secrets
import stat
import zlib
from contextlib import suppress
from pathlib import Path

_GZIP_MAGIC = b"\x1f\x8b"
_MODEL_MAGIC = b"\x89KITH"


def read_unzipped(path: str | os.PathLike[str]) -> bytes:
    content = Path(path).read_bytes()
    try:
        return gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is gzipped, but damaged or cut short: {error}") from None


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


def _replace(target: Path, draft: Path, content: bytes) -> None:
    mode = 0o600 if target.exists() else 0o666
    nameless = _open_nameless(target.parent, mode)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with open(os.open(draft, flags, mode) if nameless is None else nameless, "wb") as file:
        with suppress(FileNotFoundError):
            os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        if nameless is not None:
            with suppress(FileExistsError):
                _link(nameless, target)
                return
            _link(nameless, draft)  # as a link replaces no file
    draft.replace(target)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the model file, or the one that it links to, once all of `content` is on disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # such as a pipe, which must stay one
        target.write_bytes(content)
        return
    draft = target.with_name(f".kith-{secrets.token_hex(8)}.tmp")
    try:
        if _holds_other_data(target):
            raise FileExistsError(errno.EEXIST, "A file that is no model would be replaced")
        _replace(target, draft, content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
