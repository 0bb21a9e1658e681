"""How many threads a call uses, and which calls may overlap."""

import functools
import multiprocessing
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

import threadpoolctl

from . import _kith

if TYPE_CHECKING:
    from ._common.memory import MappedFile

Method = TypeVar("Method", bound=Callable[..., Any])


@functools.cache
def _count_cores() -> int:
    return int(sys.modules["joblib"].cpu_count())


@functools.cache
def _count_pool_processes(process: int) -> int:
    """Count the children of a process's parent that run its command, give or take the numbers."""

    def identify(folder: Path) -> tuple[bytes, bytes] | None:
        with suppress(OSError, IndexError):  # it has ended
            parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[1]
            return parent, re.sub(rb"\d+", b"", (folder / "cmdline").read_bytes())
        return None

    own = identify(Path("/proc", str(process)))
    return max(sum(identify(folder) == own for folder in Path("/proc").glob("[0-9]*")), 1)


def _count_workers() -> int:
    """Count the workers of joblib's pool. It tells none of them, and limits only loky's."""
    me, n_workers = threading.current_thread(), 1
    if me is not threading.main_thread():
        n_workers = sum(type(each) is type(me) for each in threading.enumerate())
    if multiprocessing.current_process().daemon:
        n_workers *= _count_pool_processes(os.getpid())
    return n_workers


def count_threads(n_jobs: int | None) -> int:
    """Give the threads that `n_jobs` means, where 0 is all that the library may use."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    parallel = sys.modules.get("joblib.parallel")  # no pool is running unless it is imported
    backend, configured = parallel.get_active_backend() if parallel else (None, None)
    n_jobs = configured if n_jobs is None else n_jobs
    if n_jobs == 0:
        raise ValueError("n_jobs == 0 has no meaning: use 1 for one thread, or -1 for all.")
    n_workers = _count_workers() if backend and backend.nesting_level else 1
    if n_jobs is None and n_workers == 1:
        return 0
    n_all = _kith.get_threads()
    if n_workers > 1:
        n_all = min(n_all, _count_cores() // n_workers)
    return n_jobs if n_jobs and n_jobs > 0 else max(n_all + 1 + (n_jobs or -1), 1)


class _Controller(threadpoolctl.LibController):  # type: ignore[misc]
    # Limits that were written for scikit-learn's search name OpenMP, and must keep working.
    user_api = "openmp"
    internal_api = "kith"
    filename_prefixes = ("_kith.",)
    check_symbols = ("PyInit__kith",)

    def get_num_threads(self) -> int:
        return _kith.get_threads()

    def set_num_threads(self, num_threads: int) -> None:
        _kith.set_threads(max(int(num_threads), 1))

    def get_version(self) -> str:
        return _kith.version


threadpoolctl.register(_Controller)


class _Users:
    """The threads of one process that are using a model."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # a reader holds it only to enter, and a writer throughout
        self.readers: set[int] = set()
        self.writer: int | None = None


class Guard:
    """Lets in any number of readers, or one writer, while any file under the model is unchanged.

    A forked child has none of its parent's other threads, so each process keeps its own record.
    """

    def __init__(self, mapped_file: "MappedFile | None" = None) -> None:
        self._by_process = {os.getpid(): _Users()}
        self.mapped_file = mapped_file

    def __reduce__(self) -> tuple[Any, ...]:
        return Guard, ()

    def handed_to(self, other: "Guard") -> "Guard":
        """Give a guard for the model that `other` guards, at which this one's threads wait too."""
        guard = Guard(other.mapped_file)
        guard._by_process = self._by_process
        return guard

    def check_file(self) -> None:
        if self.mapped_file:
            self.mapped_file.check()

    def users(self) -> _Users:
        process = os.getpid()
        if process not in self._by_process:
            if any(users.writer for users in list(self._by_process.values())):
                raise RuntimeError(
                    "This process was forked while another thread was changing the model, so "
                    "its copy is incomplete. Fit it again."
                )
            self._by_process.setdefault(process, _Users())
        return self._by_process[process]


class _Guarded(Protocol):
    @property
    def _guard(self) -> Guard: ...


def reads(method: Method) -> Method:
    """Keep writers out while `method` runs."""

    @functools.wraps(method)
    def guarded(self: _Guarded, *args: object, **kwargs: object) -> object:
        guard = self._guard
        users, me = guard.users(), threading.get_ident()
        if me in users.readers or me == users.writer:
            return method(self, *args, **kwargs)
        try:
            with users.lock:
                users.readers.add(me)
            guard.check_file()
            return method(self, *args, **kwargs)
        finally:
            users.readers.discard(me)
            guard.check_file()

    return cast(Method, guarded)


def writes(method: Method) -> Method:
    """Keep other threads out while `method` runs."""

    @functools.wraps(method)
    def guarded(self: _Guarded, *args: object, **kwargs: object) -> object:
        users, me = self._guard.users(), threading.get_ident()
        if me in users.readers or me == users.writer:
            raise RuntimeError("A model cannot be changed from within one of its own calls.")
        with users.lock:
            while users.readers:  # polling here spares every reader a notification
                time.sleep(0.0005)
            try:
                users.writer = me
                return method(self, *args, **kwargs)
            finally:
                users.writer = None

    return cast(Method, guarded)
