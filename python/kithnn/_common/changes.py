"""Changing a model wholly or not at all, whatever raises and wherever.

A signal handler can raise between any two bytecodes, and so can a lack of memory. So a change is
made to a shallow copy, whose attributes are replaced and never written into. What has to happen in
place is put off, and then done together with the adoption of the copy.
"""

import functools
import operator
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeAlias, TypeVar, cast

from .._threads import Method

Step: TypeAlias = Callable[[], object]
_Owner = TypeVar("_Owner")


def shallow_copy(owner: _Owner) -> _Owner:
    copy = object.__new__(type(owner))
    copy.__dict__.update(owner.__dict__)
    return copy


def run_together(steps: Iterable[Step]) -> None:
    """Call functions of C with no bytecode between them. Only the first may fail."""
    deque(map(operator.call, list(steps)), maxlen=0)


def all_or_nothing(method: Method) -> Method:
    """Bring back the attributes if `method`, which must only replace them, does not finish."""

    @functools.wraps(method)
    def guarded(self: object, *args: object, **kwargs: object) -> object:
        before = self.__dict__.copy()
        try:
            return method(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, guarded)
