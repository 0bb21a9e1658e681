"""Model files on disk."""

import gzip
import os
import secrets
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

_GZIP_MAGIC = b"\x1f\x8b"


def read_unzipped(path: str | os.PathLike[str]) -> bytes:
    content = Path(path).read_bytes()
    try:
        return gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is gzipped, but damaged or cut short: {error}") from None


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file, or the one that it links to, only once all of `content` is on disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # such as a pipe, which must stay one
        target.write_bytes(content)
        return
    draft = target.with_name(f".kith-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
