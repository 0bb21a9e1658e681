"""How many threads a call uses, and which calls may overlap."""

import functools
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar, cast

import threadpoolctl
from joblib.parallel import get_active_backend

from . import _kith

Method = TypeVar("Method", bound=Callable[..., Any])


def count_threads(n_jobs: int | None) -> int:
    """Give the threads that `n_jobs` means, where 0 is all that the library may use."""
    if n_jobs is None:
        n_jobs = get_active_backend()[1]
    if n_jobs is None:
        return 0
    if n_jobs == 0:
        raise ValueError("n_jobs == 0 has no meaning: use 1 for one thread, or -1 for all.")
    return n_jobs if n_jobs > 0 else max(_kith.get_threads() + 1 + n_jobs, 1)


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
        self.door = threading.Lock()  # readers pass through; a writer holds it shut
        self.readers: set[int] = set()
        self.writer: int | None = None


class Guard:
    """Lets in any number of readers, or one writer.

    A forked child has none of its parent's other threads, so each process keeps its own record.
    """

    def __init__(self) -> None:
        self._by_process = {os.getpid(): _Users()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Guard, ()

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
        users, me = self._guard.users(), threading.get_ident()
        if me in users.readers or me == users.writer:
            return method(self, *args, **kwargs)
        try:
            with users.door:
                users.readers.add(me)
            return method(self, *args, **kwargs)
        finally:
            users.readers.discard(me)

    return cast(Method, guarded)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])


def writes(method: Method) -> Method:
    """Keep other threads out while `method` runs, and Ctrl-C, which could part rows from labels."""

    @functools.wraps(method)
    def guarded(self: _Guarded, *args: object, **kwargs: object) -> object:
        users, me = self._guard.users(), threading.get_ident()
        if me in users.readers or me == users.writer:
            raise RuntimeError("A model cannot be changed from within one of its own calls.")
        with users.door:
            while users.readers:  # polling here spares every reader a notification
                time.sleep(0.0005)
            try:
                users.writer = me
                with _ctrl_c_deferred():
                    return method(self, *args, **kwargs)
            finally:
                users.writer = None

    return cast(Method, guarded)
